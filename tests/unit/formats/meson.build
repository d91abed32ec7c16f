unit_tests += {'formats': ['cpel', 'ctf', 'elog', 'gist', 'roles', 'vpp-traces']}
