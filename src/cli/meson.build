# The window links this too.
options_library = static_library('tracelane-options', 'analyses.c', 'open.c', 'options.c', 'out-of-memory.c',
                                 dependencies: core)
options = declare_dependency(link_with: options_library, dependencies: core)

tracelane = executable(
  'tracelane',
  'command-cache.c',
  'command-dump.c',
  'command-export.c',
  'command-info.c',
  'command-render.c',
  'command-stats.c',
  'launch.c',
  'main.c',
  'progress-line.c',
  dependencies: options,
  install: true,
)
