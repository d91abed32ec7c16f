unit_tests += {'view': ['lanes']}
