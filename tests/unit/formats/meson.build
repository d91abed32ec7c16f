unit_tests += {'formats': ['cpel', 'ctf', 'elog', 'gist', 'vpp-traces']}
