unit_tests += {'view': ['flame', 'lanes', 'scene', 'subject', 'theme', 'view-carry', 'view-file', 'viewport']}
