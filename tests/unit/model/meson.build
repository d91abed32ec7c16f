unit_tests += {'model': ['align', 'event-key', 'growth', 'index', 'threads']}
