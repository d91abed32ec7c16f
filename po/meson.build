# The loaders and analyses name their phases in English, and the window translates them.
i18n.gettext(
  meson.project_name(),
  preset: 'glib',
  args: ['--keyword=tl_describe_count:2,3', '--keyword=tl_progress_begin:2', '--keyword=tl_scope_walk:4',
         '--keyword=tl_progress_begin_reading:2', '--add-comments=Translators'],
)
