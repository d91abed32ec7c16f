core_sources += files(
  'csv.c',
  'json.c',
  'picture.c',
  'record-csv.c',
  'record-jsonl.c',
  'record-text.c',
  'records.c',
  'summary-json.c',
  'summary-text.c',
  'summary.c',
  'table-writer.c',
)
