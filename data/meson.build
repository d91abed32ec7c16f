datadir = get_option('datadir')

install_man(configure_file(input: 'tracelane.1.in', output: 'tracelane.1',
                           configuration: {'VERSION': meson.project_version(),
                                           'DATADIR': get_option('prefix') / datadir}))
install_data('completion/tracelane.bash', rename: 'tracelane', install_dir: datadir / 'bash-completion/completions')
zsh_folder = get_option('zsh_completions')
install_data('completion/_tracelane', install_dir: zsh_folder != '' ? zsh_folder : datadir / 'zsh/site-functions')
install_subdir('samples', install_dir: datadir / 'tracelane')

if not get_option('gui')
  subdir_done()
endif

i18n.merge_file(input: application_id + '.desktop.in', output: application_id + '.desktop', type: 'desktop',
                po_dir: '../po', install: true, install_dir: datadir / 'applications')
i18n.merge_file(input: application_id + '.metainfo.xml.in', output: application_id + '.metainfo.xml',
                po_dir: '../po', install: true, install_dir: datadir / 'metainfo')
install_data(application_id + '.mime.xml', rename: application_id + '.xml', install_dir: datadir / 'mime/packages')
install_data(application_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
install_symlink('tracelane-gui.1', pointing_to: 'tracelane.1', install_dir: get_option('mandir') / 'man1')
meson.add_install_script('refresh-caches.sh', datadir)

# What the window needs to run from the build folder.
uninstalled_data = [
  import('gnome').compile_schemas(depend_files: application_id + '.gschema.xml'),
  custom_target(output: 'samples.link',
                command: ['sh', '-c', 'ln -sfn "$1" "$2/samples" && touch "$3"', 'sh',
                          meson.current_source_dir() / 'samples', '@OUTDIR@', '@OUTPUT@']),
]
