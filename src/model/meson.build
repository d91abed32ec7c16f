core_sources += files(
  'align.c',
  'cache-annex.c',
  'cache-facts.c',
  'cache-file.c',
  'cache-folder.c',
  'cache-index.c',
  'cache.c',
  'decoder.c',
  'density.c',
  'event-key.c',
  'event.c',
  'grouping.c',
  'index-builder.c',
  'index-select.c',
  'index-sort.c',
  'index-summary.c',
  'index.c',
  'load.c',
  'merge.c',
  'regroup.c',
  'report.c',
  'slots.c',
  'threads.c',
  'timeline.c',
  'trace-files.c',
  'trace.c',
  'value.c',
)

# An index that other code built is never read, whatever the version says.
core_sources += vcs_tag(
  input: 'source-digest.c.in',
  output: 'source-digest.c',
  command: [
    'sh', '-c', 'cd "$0" && find base model symbols formats analysis -type f | LC_ALL=C sort | xargs cat | sha256sum',
    meson.project_source_root() / 'src',
  ],
)
