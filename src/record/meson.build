core_sources += files('perf-options.c', 'recorder.c')
