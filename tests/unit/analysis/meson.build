unit_tests += {'analysis': ['anomaly', 'call-tree', 'chase', 'completion', 'counter', 'filter', 'filter-language',
                            'gaps', 'lane', 'scheduling', 'sequence', 'spans']}
