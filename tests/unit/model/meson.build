unit_tests += {'model': ['index']}
