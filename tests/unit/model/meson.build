unit_tests += {'model': ['align', 'index']}
