gtk = dependency('gtk+-3.0', version: '>= 3.24')

resources = import('gnome').compile_resources(
  'resources',
  meson.project_source_root() / 'ui/tracelane.gresource.xml',
  source_dir: ['../../ui', '../../icons'],
)

folder_arguments = []
foreach folder : ['prefix', 'bindir', 'datadir', 'localedir']
  folder_arguments += '-DTL_@0@="@1@"'.format(folder.to_upper(), get_option(folder))
endforeach

tracelane_gui = executable(
  'tracelane-gui',
  'actions-file.c',
  'actions-lanes.c',
  'actions-navigation.c',
  'actions-notes.c',
  'actions-search.c',
  'actions-time.c',
  'actions-tracks.c',
  'actions-window.c',
  'actions.c',
  'analysing.c',
  'analysis-page.c',
  'autosave.c',
  'canvas-clicks.c',
  'canvas-keys.c',
  'canvas-pointer.c',
  'canvas-tooltip.c',
  'canvas.c',
  'detail-tree.c',
  'details-page.c',
  'event-table.c',
  'export-dialog.c',
  'flame-page.c',
  'flame-view.c',
  'info-page.c',
  'installation.c',
  'lane-menus.c',
  'loading-page.c',
  'loading.c',
  'main.c',
  'messages.c',
  'notes-page.c',
  'prompt.c',
  'recent-list.c',
  'rules-dialog.c',
  'search-bar.c',
  'search-completion.c',
  'session.c',
  'span-pane.c',
  'statistics-page.c',
  'table-page.c',
  'table-view.c',
  'task.c',
  'track-finder.c',
  'type-list.c',
  'welcome-page.c',
  'widgets.c',
  'window.c',
  resources,
  c_args: folder_arguments,
  dependencies: [options, gtk],
  install: true,
)

install_data(
  meson.project_source_root() / 'icons' / application_id + '.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
)
