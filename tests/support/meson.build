support_sources = files('analyses.c', 'ctf-session.c', 'diagnostics.c', 'fixtures.c', 'following.c', 'machine.c', 'script.c', 'sealing.c', 'suite.c', 'synthetic.c', 'workloads.c')

support_library = static_library('test-support', support_sources, writer_sources,
                                 include_directories: tests_include, dependencies: [core, check])
support = declare_dependency(link_with: support_library, include_directories: tests_include,
                             dependencies: [core, check])
