test('tools', python, args: ['-B', '-m', 'unittest', 'test_tools'], workdir: meson.current_source_dir())
