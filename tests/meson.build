tests_include = include_directories('.')

test_environment = environment({
  'G_DEBUG': 'fatal-warnings',
  'CK_DEFAULT_TIMEOUT': '120',
  'GSETTINGS_BACKEND': 'memory',
  'TL_SAMPLES': meson.project_source_root() / 'data' / 'samples',
  'XDG_CACHE_HOME': meson.current_build_dir(),
  'TL_TESTS': meson.current_source_dir(),
})

subdir('writers')
subdir('support')
subdir('unit')
subdir('bench')
subdir('cli')
if get_option('gui')
  subdir('gui')
endif
subdir('fuzz')
subdir('install')
subdir('tools')
