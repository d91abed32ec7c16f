unit_tests += {'base': ['atomic-file', 'digits', 'units']}
