# Without GLib's own allocator, what is freed shows in the C library's count.
session_test = executable('test-app-session', 'test-session.c', dependencies: [support, session])
test('app-session', session_test, suite: 'unit', timeout: 600,
     env: {'G_DEBUG': 'fatal-warnings', 'G_SLICE': 'always-malloc', 'CK_DEFAULT_TIMEOUT': '500'})

edits_test = executable('test-app-edits', 'test-edits.c', dependencies: [support, session])
test('app-edits', edits_test, suite: 'unit', timeout: 600,
     env: {'G_DEBUG': 'fatal-warnings', 'CK_DEFAULT_TIMEOUT': '500'})

several_test = executable('test-app-several-traces', 'test-several-traces.c', dependencies: [support, session])
test('app-several-traces', several_test, suite: 'unit', timeout: 600, env: test_environment)

live_test = executable('test-app-live', 'test-live.c', dependencies: [support, session])
test('app-live', live_test, suite: 'unit', timeout: 600, env: test_environment)
