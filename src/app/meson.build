gtk = dependency('gtk+-3.0', version: '>= 3.24')

resources = import('gnome').compile_resources(
  'resources',
  meson.project_source_root() / 'ui/tracelane.gresource.xml',
  source_dir: ['../../ui', '../../icons'],
)

tracelane_gui = executable(
  'tracelane-gui',
  'actions-file.c',
  'actions-navigation.c',
  'actions-notes.c',
  'actions-search.c',
  'actions-time.c',
  'actions-tracks.c',
  'actions-window.c',
  'actions.c',
  'autosave.c',
  'canvas-clicks.c',
  'canvas-keys.c',
  'canvas-pointer.c',
  'canvas-tooltip.c',
  'canvas.c',
  'detail-tree.c',
  'details-page.c',
  'event-table.c',
  'info-page.c',
  'loading-page.c',
  'loading.c',
  'main.c',
  'messages.c',
  'notes-page.c',
  'prompt.c',
  'recent-list.c',
  'search-bar.c',
  'search-completion.c',
  'session.c',
  'table-page.c',
  'task.c',
  'track-finder.c',
  'type-list.c',
  'welcome-page.c',
  'widgets.c',
  'window.c',
  resources,
  dependencies: [options, gtk],
  install: true,
)

install_data(
  meson.project_source_root() / 'icons' / application_id + '.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
)
