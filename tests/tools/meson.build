test('tools', python, args: ['-B', '-m', 'unittest', 'discover'], workdir: meson.current_source_dir())
