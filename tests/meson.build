tests_include = include_directories('.')

test_environment = environment({
  'G_DEBUG': 'fatal-warnings',
  'CK_DEFAULT_TIMEOUT': '120',
  'GSETTINGS_BACKEND': 'memory',
})

subdir('writers')
subdir('support')
subdir('unit')
subdir('cli')
subdir('tools')
