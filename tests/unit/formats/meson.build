unit_tests += {'formats': ['cpel', 'elog', 'gist', 'vpp-traces']}
