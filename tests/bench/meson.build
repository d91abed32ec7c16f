executable('time-analysis', 'time-analysis.c', dependencies: core)
executable('time-profile', 'time-profile.c', dependencies: core)
executable('time-search', 'time-search.c', dependencies: core)
executable('time-updates', 'time-updates.c', dependencies: core)

# Frame pointers and real calls give perf its call chains, and DWARF its inlined frames.
executable('perf-workload', 'perf-workload.c', c_args: ['-g', '-fno-omit-frame-pointer', '-fno-optimize-sibling-calls'],
           dependencies: dependency('threads'))

executable('time-paint', 'time-paint.c', dependencies: core)
executable('time-tracks', 'time-tracks.c', dependencies: core)
if get_option('gui')
  executable('empty-window', 'empty-window.c', dependencies: gtk)
  executable('time-following', 'time-following.c', dependencies: session)
endif
