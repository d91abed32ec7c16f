# Trace writers, shared by the tests, the benchmarks and the samples.
writer_sources = files(
  'chrome-traces.c',
  'convoy-program.c',
  'convoy-sample.c',
  'cpel-writer.c',
  'ctf-traces.c',
  'ctf-writer.c',
  'elf-writer.c',
  'elog-writer.c',
  'ftrace-traces.c',
  'ftrace-writer.c',
  'output.c',
  'perf-producers.c',
  'perf-traces.c',
  'perf-writer.c',
  'router-sample.c',
  'vpp-traces.c',
  'workload.c',
)

make_trace = executable('make-trace', 'make-trace.c', writer_sources, include_directories: tests_include,
                        dependencies: core)
