unit_tests += {'view': ['flame', 'lanes', 'scene', 'subject', 'view-file', 'viewport']}
