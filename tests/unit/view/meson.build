unit_tests += {'view': ['flame', 'lanes', 'scene', 'subject', 'theme', 'view-file', 'viewport']}
