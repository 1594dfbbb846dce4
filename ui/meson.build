ui_resources = gnome.compile_resources('ts-resources', 'tilescope.gresource.xml',
  source_dir: ['.', '../data'],
  c_name: 'ts',
)
