core_sources += files('compressed.c', 'follower.c', 'formats.c', 'resaved.c')

core_sources += files(
  'cpel/cpel.c',
  'cpel/gist.c',
  'cpel/indexer.c',
  'cpel/log.c',
  'cpel/pointdefs.c',
  'cpel/render.c',
  'cpel/roles.c',
  'cpel/sift.c',
  'cpel/source.c',
  'common/directive.c',
  'common/sifting.c',
  'elog/argument.c',
  'elog/decode.c',
  'elog/elog.c',
  'elog/indexer.c',
  'elog/real.c',
  'elog/sift.c',
  'elog/tables.c',
  'foreign.c',
  'common/tally.c',
  'common/vpp.c',
)

subdir('chrome')
subdir('linux')
subdir('perf')
subdir('ftrace')
subdir('ctf')
