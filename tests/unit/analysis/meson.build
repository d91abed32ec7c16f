unit_tests += {'analysis': ['anomaly', 'call-tree', 'carrying-on', 'chase', 'completion', 'counter', 'cpu-load', 'critical-path', 'filter', 'filter-language',
                            'flows', 'trail', 'type-scan', 'gaps', 'highlights', 'lane', 'noise', 'profile', 'reported-spans', 'scheduling', 'sequence', 'source-file', 'span-pieces', 'span-search', 'span-survey', 'spans', 'stack-chart']}
