python = find_program('python3')

foreach name : ['cache', 'changing', 'compressed', 'ctf', 'ctf_drafts', 'ctf_random', 'dump', 'export', 'filter', 'info', 'limits', 'progress', 'real_files', 'render', 'stats', 'threads', 'usage', 'view']
  test(
    'cli-' + name,
    python,
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {'TRACELANE': tracelane.full_path(), 'MAKE_TRACE': make_trace.full_path(), 'G_DEBUG': 'fatal-warnings'},
    depends: [tracelane, make_trace],
    suite: 'cli',
    timeout: 300,
  )
endforeach
