# Under ThreadSanitizer, every program is linked with what tells it of GLib's synchronisation.
thread_checks = []
if get_option('b_sanitize') == 'thread'
  glib = dependency('gio-2.0')
  wraps = []
  foreach name : ['atomic_rc_box_release', 'atomic_rc_box_release_full', 'cond_wait', 'file_monitor_directory',
                  'get_home_dir', 'get_tmp_dir', 'get_user_cache_dir', 'get_user_data_dir', 'mutex_lock',
                  'mutex_unlock', 'ptr_array_unref', 'task_new', 'task_run_in_thread', 'thread_pool_free',
                  'thread_pool_new', 'thread_pool_push']
    wraps += '-Wl,--wrap=g_' + name
  endforeach
  glib_order = static_library('glib-order', 'glib-order.c', dependencies: glib)
  thread_checks = declare_dependency(link_with: glib_order, link_args: wraps)

  two_locks = executable('two-locks', 'two-locks.c', dependencies: [thread_checks, glib])
  test('lock-is-seen', two_locks, suite: 'threads')
  # Meson takes the status 99 for an error even where failure is expected.
  test('race-is-seen', two_locks, args: 'apart', env: {'TSAN_OPTIONS': 'exitcode=1'}, should_fail: true,
       suite: 'threads')
endif
