unit_tests += {'analysis': ['anomaly', 'chase', 'completion', 'filter', 'filter-language', 'gaps', 'sequence']}
