core_sources += files(
  'chrome.c',
  'decode.c',
  'document.c',
  'entry.c',
  'indexer.c',
  'list.c',
  'log.c',
  'meanings.c',
  'stacks.c',
  'tracks.c',
  'values.c',
)
