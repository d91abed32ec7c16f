core_sources += files(
  'following.c',
  'open.c',
  'options.c',
  'out-of-memory.c',
)
