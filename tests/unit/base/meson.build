unit_tests += {'base': ['atomic-file', 'digits', 'mapped-file', 'units']}
