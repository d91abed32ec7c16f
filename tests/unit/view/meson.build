unit_tests += {'view': ['flame', 'lanes', 'subject']}
