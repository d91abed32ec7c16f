project(
  'tracelane',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

application_id = 'org.tracelane.Tracelane'
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DG_LOG_DOMAIN="Tracelane"',
  '-DGETTEXT_PACKAGE="tracelane"',
  '-DTL_VERSION="@0@"'.format(meson.project_version()),
  '-DTL_APPLICATION_ID="@0@"'.format(application_id),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wformat-security', '-Wvla', '-fno-math-errno'),
  language: 'c',
)

if get_option('gui')
  i18n = import('i18n')
  subdir('po')
  subdir('icons')
endif
subdir('data')
subdir('tests/threads')
subdir('src')

check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('tests')
endif
