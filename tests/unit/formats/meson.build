unit_tests += {'formats': ['cache', 'call-phrases', 'calls', 'changing', 'chrome', 'cpel', 'ctf', 'ctf-following', 'ctf-title', 'elog', 'gist', 'preview', 'roles', 'sched', 'sieve', 'vpp-traces']}
