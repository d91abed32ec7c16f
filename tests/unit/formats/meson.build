unit_tests += {'formats': ['changing', 'cpel', 'ctf', 'elog', 'gist', 'preview', 'roles', 'vpp-traces']}
