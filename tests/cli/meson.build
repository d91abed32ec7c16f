python = find_program('python3')

foreach name : ['cache', 'changing', 'chrome', 'compressed', 'critical_path', 'ctf', 'ctf_containers', 'ctf_drafts', 'ctf_live', 'ctf_random', 'ctf_repair', 'ctf_scale', 'ctf_spans', 'diff', 'dump', 'export', 'filter', 'flows', 'follow', 'ftrace', 'ftrace_programs', 'highlights', 'info', 'limits', 'progress', 'query', 'query_agrees', 'real_files', 'recordings', 'render', 'same_threads', 'span_names', 'split', 'stats', 'symbols', 'threads', 'titles', 'usage', 'v8_profiles', 'view']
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

# Without debug information, so that the function that it inlines has no frame of its own.
known_times = executable(
  'known-times',
  'known-times.c',
  c_args: ['-g0', '-fno-omit-frame-pointer'],
  dependencies: dependency('threads'),
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
)
foreach name : ['record', 'recorded', 'recorded_live']
  test(
    'cli-' + name,
    python,
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {'TRACELANE': tracelane.full_path(), 'KNOWN_TIMES': known_times.full_path(), 'G_DEBUG': 'fatal-warnings'},
    depends: [tracelane, known_times],
    # Its switches would name the threads of the other two, which are called like its own.
    is_parallel: name != 'recorded',
    suite: 'cli',
    timeout: 300,
  )
endforeach
