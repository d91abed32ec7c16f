executable('time-analysis', 'time-analysis.c', dependencies: core)
executable('time-search', 'time-search.c', dependencies: core)

# Frame pointers and real calls give perf its call chains.
executable('perf-workload', 'perf-workload.c', c_args: ['-fno-omit-frame-pointer', '-fno-optimize-sibling-calls'],
           dependencies: dependency('threads'))
