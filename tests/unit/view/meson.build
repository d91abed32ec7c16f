unit_tests += {'view': ['carry', 'content-growth', 'content-range', 'history', 'view-file', 'view-memory', 'view-merge', 'viewport']}
