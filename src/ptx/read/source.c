/* .file and .loc: where in the source an instruction comes from. */
#include "ptx/read/reader.h"

typedef struct {
  const char *path;
  int interest; /* how much its lines tell the user */
} File;

struct TsPtxLocation {
  TsSourceLine source;
  int file, column;
  const TsSourceLine *innermost, *own; /* of the frames that have a file and a line */
  int interest;                        /* of the own one */
};

static bool is_library(const char *path) {
  static const char *const folders[] = {"/include/cute/",
                                        "/include/cutlass/",
                                        "/include/cuda/",
                                        "/include/crt/",
                                        "/include/cccl/",
                                        "/include/cub/",
                                        "/include/thrust/",
                                        "/include/cooperative_groups",
                                        "/include/c++/",
                                        "/usr/include/",
                                        "/usr/local/cuda",
                                        "-linux/include/",
                                        "/CUDA/v",
                                        "-packages/nvidia/",
                                        "/triton/language/",
                                        "/triton/experimental/",
                                        "/nvidia_cutlass_dsl/",
                                        "/CuTeDSL/cutlass/",
                                        "/tl_templates/"};
  /* Compilers and build systems can leave out the folder that a file was found in. */
  static const char *const relative[] = {"cute/*", "cutlass/*", "cuda/*",
                                         "crt/*",  "cub/*",     "standard.py"};
  static const char *const names[] = {
      "sm_*_intrinsics.h*", "sm_*_rt.h*",        "*_functions.hpp", "cuda_*.hpp",
      "cuda_pipeline*.h",   "cuda_awbarrier*.h", "mma.hpp",         "ptx.cuh"};
  g_autofree char *rooted = g_strdelimit(g_strconcat("/", path, NULL), "\\", '/');
  for (char *p = rooted, *out = rooted; (*out = *p); p++) /* Windows's paths come with \\ */
    out += *p != '/' || p[1] != '/';
  bool found = false;
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    found |= strstr(rooted, folders[i]) != NULL;
  for (size_t i = 0; !found && i < G_N_ELEMENTS(relative); i++)
    found = g_pattern_match_simple(relative[i], path);
  for (size_t i = 0; !found && i < G_N_ELEMENTS(names); i++)
    found = g_pattern_match_simple(names[i], strrchr(rooted, '/') + 1);
  return found && !g_str_has_suffix(path, ".cu");
}

void ts_ptx_read_file(TsPtxModule *module, TsPtxLexer *lexer) {
  int number = ts_ptx_read_count(lexer);
  if (lexer->kind != TS_PTX_STRING)
    ts_ptx_expected(lexer, _("a file's name"));
  File *file = ts_ptx_new(module, File, 1);
  /* LLVM may give the folder first. */
  for (int i = 0; i < 2 && lexer->kind == TS_PTX_STRING; i++, ts_ptx_next(lexer)) {
    const char *part = ts_ptx_copy_text(module, lexer->start + 1, lexer->length - 2);
    file->path =
        i && *part != '/' ? ts_join(module->pool.arena, file->path, "/", part, NULL) : part;
    /* In CUTLASS, these say which role an instruction has, where barrier.h would not. */
    bool has_role = strstr(file->path, "/collective/") || strstr(file->path, "/kernel/") ||
                    strstr(file->path, "/threadblock/");
    file->interest = is_library(file->path) ? has_role : 2;
    g_hash_table_insert(module->files, GINT_TO_POINTER(number), file);
  }
  while (ts_ptx_accept(lexer, ',')) /* its time and size */
    ts_ptx_read_integer(lexer);
}

static guint hash_location(gconstpointer key) {
  const TsPtxLocation *at = key;
  return ((guint)at->file * 8191 + (guint)at->source.line) * 127 + (guint)at->column;
}

static gboolean are_same_location(gconstpointer a, gconstpointer b) {
  const TsPtxLocation *x = a, *y = b;
  return x->file == y->file && x->source.line == y->source.line && x->column == y->column;
}

GHashTable *ts_ptx_new_locations(void) {
  return g_hash_table_new(hash_location, are_same_location);
}

static TsPtxLocation read_position(TsPtxLexer *lexer) {
  TsPtxLocation at = {.file = ts_ptx_read_count(lexer)};
  at.source.line = ts_ptx_read_count(lexer);
  at.column = ts_ptx_read_count(lexer);
  return at;
}

static const TsPtxLocation *add_location(TsPtxLinker *linker, TsPtxLocation position,
                                         const TsPtxLocation *caller) {
  const File *file = g_hash_table_lookup(linker->module->files, GINT_TO_POINTER(position.file));
  TsPtxLocation *at = ts_ptx_new(linker->module, TsPtxLocation, 1);
  *at = position;
  if (caller) {
    at->innermost = at->source.inlined_at = caller->innermost;
    at->own = caller->own;
    at->interest = caller->interest;
  }
  if (file && at->source.line) {
    at->source.file = file->path;
    at->innermost = &at->source;
    if (file->interest && file->interest >= at->interest) {
      at->own = &at->source;
      at->interest = file->interest;
    }
  }
  g_hash_table_add(linker->locations, at);
  return at;
}

/* inlined_at names the latest .loc at that position, which may itself be inlined. */
void ts_ptx_read_location(TsPtxLinker *linker) {
  TsPtxLexer *lexer = &linker->lexer;
  /* LLVM numbers the lines of inline assembly on from its statement's, as if the source spelt them
   * out there. In Triton and the CuTe DSL, those lines belong to other statements. */
  bool is_invented = lexer->is_in_asm;
  ts_ptx_next(lexer);
  TsPtxLocation position = read_position(lexer);
  const TsPtxLocation *caller = NULL;
  while (ts_ptx_accept(lexer, ',')) {
    if (ts_ptx_accept_word(lexer, "function_name")) {
      ts_ptx_next(lexer);
      if (ts_ptx_accept(lexer, '+'))
        ts_ptx_read_count(lexer);
    } else if (ts_ptx_accept_word(lexer, "inlined_at")) {
      TsPtxLocation site = read_position(lexer);
      caller = g_hash_table_lookup(linker->locations, &site);
      caller = caller ? caller : add_location(linker, site, NULL);
    } else {
      ts_ptx_expected(lexer, "inlined_at");
    }
  }
  if (!is_invented)
    linker->location = add_location(linker, position, caller);
}

void ts_ptx_locate(const TsPtxLinker *linker, TsPtxInstruction *instruction) {
  const TsPtxLocation *at = linker->location;
  instruction->innermost = at ? at->innermost : NULL;
  instruction->source = at && at->own ? at->own : instruction->innermost;
}

const char *ts_source_line_text(TsArena *arena, const TsSourceLine *source) {
  if (!source)
    return NULL;
  const char *name = source->file + strlen(source->file);
  while (name > source->file && name[-1] != '/' && name[-1] != '\\')
    name--;
  return ts_format(arena, "%s:%d", name, source->line);
}
