# Both libraries use GLib alone, so that tilescope-probe can link them statically. Whoever links them
# brings GLib and layout/base.c.
probe_glib = dependency('glib-2.0').partial_dependency(compile_args: true, includes: true)
probe_includes = include_directories('..')

sample_library = static_library('tilescope-sample',
  files('matrix.c', 'options.c', 'sample.c'),
  include_directories: probe_includes,
  dependencies: probe_glib,
)

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))

gpu_library = static_library('tilescope-gpu',
  files('driver.c'),
  include_directories: probe_includes,
  dependencies: [probe_glib, cc.find_library('dl', required: false)],
)
