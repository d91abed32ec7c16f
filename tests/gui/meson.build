held_window = executable(
  'held-window',
  'held-load.c',
  objects: tracelane_gui.extract_all_objects(recursive: false),
  link_args: ['-Wl,--wrap=tl_open', '-Wl,--wrap=tl_pace_preview_share'],
  dependencies: [session, gtk],
)

foreach name : [
  'accessibility',
  'analysis',
  'comparing',
  'desktop',
  'finding',
  'highlights',
  'keyboard',
  'lanes',
  'live',
  'loading',
  'preview',
  'query',
  'profiler',
  'shortcuts',
  'text',
  'timeline',
  'undo',
]
  test(
    'gui-' + name,
    python,
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {
      'TRACELANE': tracelane.full_path(),
      'HELD_WINDOW': held_window.full_path(),
      'MAKE_TRACE': make_trace.full_path(),
    },
    depends: [tracelane, tracelane_gui, held_window, make_trace],
    suite: 'gui',
    timeout: 1200,
  )
endforeach
