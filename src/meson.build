src_include = include_directories('.')

# Each folder adds its files and the libraries that it needs. The core does not link GTK.
core_sources = []
core_libraries = [thread_checks]

subdir('base')
subdir('model')
subdir('symbols')
subdir('formats')
subdir('analysis')
subdir('query')
subdir('view')
subdir('scene')
subdir('paint')
subdir('export')
subdir('record')
subdir('open')

core_library = static_library('tracelane-core', core_sources, include_directories: src_include,
                              dependencies: core_libraries)
core = declare_dependency(link_with: core_library, include_directories: src_include,
                          dependencies: core_libraries)

subdir('cli')
if get_option('gui')
  subdir('app')
endif
