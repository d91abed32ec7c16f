unit_tests += {'cli': ['options', 'out-of-memory']}
