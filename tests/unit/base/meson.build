unit_tests += {'base': ['atomic-file', 'digits', 'json', 'mapped-file', 'pace', 'revision', 'units']}
