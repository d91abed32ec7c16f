unit_tests += {'base': ['atomic-file', 'digits', 'mapped-file', 'pace', 'revision', 'units']}
