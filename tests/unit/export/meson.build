unit_tests += {'export': ['json', 'records']}
