bundle = gnome.compile_resources('ts-bundle', 'bundle.gresource.xml',
  c_name: 'ts_bundle',
)
install_subdir('traces', install_dir: get_option('datadir') / 'tilescope')

if not adwaita.found()
  subdir_done()
endif

i18n.merge_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)
install_data(application_id + '.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
)
