icon_folder = get_option('datadir') / 'icons/hicolor'
install_data(application_id + '.svg', install_dir: icon_folder / 'scalable/apps')
install_data(application_id + '-symbolic.svg', install_dir: icon_folder / 'symbolic/apps')
