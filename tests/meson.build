test_arguments = [
  '-DTS_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  '-DTS_CLI="@0@"'.format(cli.full_path()),
  '-DTS_STATIC_PROBE=@0@'.format(get_option('static_probe').to_int()),
]
support = static_library('test-support', 'support.c', 'trial.c', hint_sources,
  c_args: [test_arguments, '-DTS_CACHE_DIR="@0@"'.format(meson.current_build_dir() / 'cache')],
  dependencies: [core, check],
)

test_environment = {
  'LC_ALL': 'C.UTF-8',
  'CK_TAP_LOG_FILE_NAME': '-',
  'CK_VERBOSITY': 'silent',
  'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

names = [
  'amd',
  'annotations',
  'atoms',
  'banks',
  'cards',
  'cases',
  'cli',
  'colors',
  'compare',
  'coordinates',
  'descriptors',
  'tma',
  'examples',
  'export',
  'figure',
  'fuzz',
  'identify',
  'index-maps',
  'intel',
  'kernel',
  'kernel-lessons',
  'kernel-figures',
  'kernels',
  'language',
  'launch',
  'laws',
  'lesson-wording',
  'lessons',
  'libraries',
  'limits',
  'logs',
  'machine',
  'mapping',
  'measure',
  'model',
  'model-faults',
  'notes',
  'outline',
  'partitions',
  'pastes',
  'path',
  'picture',
  'pipeline',
  'programs',
  'ptx-arithmetic',
  'ptx-atoms',
  'ptx-blackwell',
  'ptx-faults',
  'ptx-origins',
  'ptx-sums',
  'ptx-programs',
  'ptx-reader',
  'ptx-wmma',
  'real-input',
  'sample',
  'suggestions',
  'sequence',
  'source',
  'terminal',
  'tikz',
  'tilelang',
  'timeline',
  'rubin',
  'tmem',
  'trace',
  'triton',
  'unfold',
  'units',
  'workspace',
]
foreach name : names
  program = executable('test-' + name, 'test-' + name + '.c',
    c_args: test_arguments,
    link_with: support,
    dependencies: [core, check],
  )
  test(name, program, depends: [cli, probe], env: test_environment, protocol: 'tap', timeout: 900)
endforeach

# Meson puts a library that a test depends on in its LD_LIBRARY_PATH.
stand_in = shared_library('cuda', 'stand-in-cuda.c', soversion: '1',
  link_with: engine_library,
  dependencies: [glib_headers, dependency('glib-2.0'), cc.find_library('m', required: false)],
)
test('probe',
  executable('test-probe', 'test-probe.c',
    c_args: [
      test_arguments,
      '-DTS_PROBE="@0@"'.format(probe.full_path()),
      '-DTS_HAS_KERNELS=@0@'.format(nvcc.found().to_int()),
    ],
    link_with: support,
    dependencies: [core, check],
  ),
  depends: [probe, stand_in],
  env: test_environment,
  protocol: 'tap',
  timeout: 900,
)

subdir('recorded')
test('record',
  executable('test-record', 'test-record.c',
    c_args: [
      test_arguments,
      '-DTS_PROBE="@0@"'.format(probe.full_path()),
      '-DTS_PROGRAM="@0@"'.format(recorded_program.full_path()),
      '-DTS_CUPTI="@0@"'.format(recorded_driver.full_path()),
    ],
    link_with: support,
    link_depends: recorded_program,
    dependencies: [core, check],
  ),
  depends: [cli, probe],
  env: test_environment,
  protocol: 'tap',
  timeout: 900,
)

# clang-tidy needs its flags even where there is no nvcc to make its input.
sample_ptx = executable('test-sample-ptx', 'test-sample-ptx.c',
  c_args: [test_arguments, '-DTS_PTX_DIR="@0@"'.format(meson.current_build_dir())],
  link_with: support,
  dependencies: [core, check],
  build_by_default: nvcc.found(),
)
if nvcc.found()
  compiled = []
  foreach name, target : {'sm80': '89', 'sm90': '90a', 'sm100': '100a'}
    compiled += custom_target(name + '.ptx',
      input: '../src/probe/kernels' / name + '.c',
      output: name + '.ptx',
      depfile: name + '.d',
      command: [nvcc, '--ptx', '-x', 'cu', '-arch=compute_' + target,
        '-I', meson.project_source_root() / 'src', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
      build_by_default: true,
    )
  endforeach
  test('sample-ptx', sample_ptx, depends: compiled, env: test_environment, protocol: 'tap', timeout: 900)
endif

# The sanitized build runs a sample of the matrix instead, in test-trace.
if get_option('b_sanitize') == 'none'
  test('matrix', probe, args: ['matrix', '--simulate'], timeout: 900)
  test('install', find_program('install.sh'),
    args: [meson.project_build_root(), get_option('prefix')],
    env: {'LC_ALL': 'C.UTF-8', 'LANGUAGE': ''},
    timeout: 300,
  )
endif

xvfb_run = find_program('xvfb-run', required: get_option('tests').enabled() and adwaita.found())
if adwaita.found() and xvfb_run.found()
  driver = static_library('test-driver', 'driver.c', dependencies: [core, adwaita, check])
  configure_file(input: 'stand-in-probe.in', output: 'tilescope-probe',
    configuration: {'DRIVER': meson.current_build_dir(), 'PROBE': probe.full_path()},
  )
  display = 200
  window_environment = test_environment + {
    'GSETTINGS_BACKEND': 'memory',
    'GIO_USE_VFS': 'local',
    'DBUS_SESSION_BUS_ADDRESS': 'disabled:',
    # GTK keeps much that it never frees.
    'ASAN_OPTIONS': 'detect_leaks=0',
  }
  window_names = [
    'window',
    'window-access',
    'window-autosave',
    'window-banks',
    'window-details',
    'window-files',
    'window-follow',
    'window-gemm',
    'window-identify',
    'window-kernel',
    'window-learn',
    'window-manual',
    'window-notes',
    'window-paste',
    'window-present',
    'window-random',
    'window-small',
    'window-start',
    'window-steps',
    'window-tabs',
  ]
  foreach name : window_names
    program = executable('test-' + name, 'test-' + name + '.c',
      c_args: test_arguments,
      link_with: [driver, support],
      dependencies: [app, check],
    )
    # Each has a display of its own, from a range of its own, so that two never take the same one.
    # With -r, a key whose release comes late does not repeat.
    display += 10
    test(name, xvfb_run,
      args: ['--server-num=@0@'.format(display), '--auto-servernum',
        '--server-args=-screen 0 1600x1000x24 -noreset -r', program],
      depends: [cli, probe, stand_in],
      env: window_environment,
      protocol: 'tap',
      priority: 1, # they are the slowest, and so start first
      timeout: 1800,
    )
  endforeach
endif
