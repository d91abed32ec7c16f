core_libraries += [
  dependency('gio-2.0', version: '>= 2.68'),
  dependency('threads'),
  cc.find_library('m', required: false),
]

core_sources += files(
  'arena.c',
  'error.c',
  'mapped-file.c',
  'pages.c',
  'parallel.c',
  'progress.c',
  'spool.c',
  'text.c',
  'units.c',
)
