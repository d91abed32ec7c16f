unit_tests += {'model': ['align', 'event-key', 'index']}
