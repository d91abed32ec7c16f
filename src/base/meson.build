core_libraries += [
  dependency('gio-2.0', version: '>= 2.68'),
  dependency('threads'),
  dependency('liblzma'),
  dependency('libzstd'),
  dependency('zlib'),
  cc.find_library('bz2', has_headers: ['bzlib.h']),
  cc.find_library('m', required: false),
]

core_sources += files(
  'arena.c',
  'atomic-file.c',
  'disk.c',
  'error.c',
  'fault-guard.c',
  'inflate.c',
  'json-check.c',
  'mapped-file.c',
  'pace.c',
  'pages.c',
  'parallel.c',
  'progress.c',
  'sink.c',
  'spool.c',
  'text.c',
  'units.c',
)
