perf_support = static_library('perf-support', 'recordings.c', dependencies: support)

foreach name : ['containers', 'damage', 'samples', 'side-band', 'tracepoints']
  program = executable('test-perf-' + name, 'test-@0@.c'.format(name), link_with: perf_support,
                       dependencies: support)
  test('perf-' + name, program, suite: 'unit', env: test_environment, timeout: 600)
endforeach
