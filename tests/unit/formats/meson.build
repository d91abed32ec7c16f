unit_tests += {'formats': ['cache', 'changing', 'cpel', 'ctf', 'elog', 'gist', 'preview', 'roles', 'vpp-traces']}
