engine_sources += files(
  'arena.c',
  'base.c',
  'file.c',
  'job.c',
  'json-parser.c',
  'json-tree.c',
  'memory.c',
  'packing.c',
  'text.c',
)
core_sources += files('json-file.c')
