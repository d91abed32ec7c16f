foreach name : ['manual', 'without_gtk'] + (get_option('gui') ? ['desktop_files', 'translations'] : [])
  test(
    'install-' + name,
    python,
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {'TRACELANE': tracelane.full_path(), 'MAKE_TRACE': make_trace.full_path()},
    suite: 'install',
    timeout: 600,
  )
endforeach
