unit_tests += {'view': ['carry', 'content-range', 'history', 'view-file', 'view-memory', 'view-merge', 'viewport']}
