unit_tests += {'export': ['export', 'json', 'records']}
