executable('time-search', 'time-search.c', dependencies: core)
