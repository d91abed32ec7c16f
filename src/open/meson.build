core_sources += files(
  'building.c',
  'following.c',
  'open.c',
  'options.c',
  'out-of-memory.c',
)
