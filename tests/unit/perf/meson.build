perf_support = static_library('perf-support', 'recordings.c', dependencies: support)
traceevent = dependency('libtraceevent', include_type: 'system') # the reference for labels

foreach name : ['containers', 'damage', 'following', 'guesses', 'producers', 'samples', 'side-band', 'tracepoints']
  program = executable('test-perf-' + name, 'test-@0@.c'.format(name), link_with: perf_support,
                       dependencies: [support, name == 'tracepoints' ? traceevent : []])
  test('perf-' + name, program, suite: 'unit', env: test_environment, timeout: 600)
endforeach
