#include "kernel/measure.h"
#include "trace/spawn.h"

#include <glib/gstdio.h>

/* Writes PTX to the file @output. */
static bool run_nvcc(const char *path, const TsLaunchOptions *options, const char *output,
                     GError **error) {
  g_autofree char *nvcc = g_find_program_in_path("nvcc");
  g_autofree char *source = g_canonicalize_filename(path, NULL);
  if (!nvcc)
    return ts_refuse(error, _("a .cu file needs nvcc, which is not in PATH: install CUDA's "
                              "toolkit, or open the PTX from 'nvcc -ptx -lineinfo'"));
  /* nvcc starts its own stages through a shell. */
  if (strpbrk(source, "$`\"\\"))
    return ts_refuse(error, _("nvcc cannot safely take a path with $, `, \" or \\ in it"));
  /* "sm90" has all of that architecture's instructions, as it does elsewhere in Tilescope. */
  const char *arch = options->arch ? options->arch : "sm90";
  guint64 number;
  bool is_short = g_str_has_prefix(arch, "sm") &&
                  g_ascii_string_to_unsigned(arch + 2, 10, 0, 999, &number, NULL);
  g_autofree char *target = is_short
                                ? g_strdup_printf("-arch=sm_%s%s", arch + 2, number < 90 ? "" : "a")
                                : g_strconcat("-arch=", arch, NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, nvcc, "-ptx", "-lineinfo", target, "-o", output, source, NULL);
  if (options->nvcc_flags)
    g_strv_builder_addv(builder, (const char **)options->nvcc_flags);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_autoptr(GBytes) said = ts_spawn_watched((const char *const *)argv, INT32_MAX, error);
  if (said)
    return true;
  ts_error_set_hint(error, TS_HINT_NONE, NULL); /* its braces name no options */
  return ts_fail_in(error, _("nvcc failed:\n"));
}

static GBytes *compile(const char *path, const TsLaunchOptions *options, GError **error) {
  g_autofree char *folder = g_dir_make_tmp("tilescope-XXXXXX", error);
  if (!folder)
    return NULL;
  g_autofree char *output = g_build_filename(folder, "kernel.ptx", NULL);
  GBytes *ptx = run_nvcc(path, options, output, error) ? ts_file_load(output, error) : NULL;
  g_unlink(output);
  g_rmdir(folder);
  return ptx;
}

static bool is_source(const char *path) {
  return g_str_has_suffix(path, ".ptx") || g_str_has_suffix(path, ".cu");
}

/* Makes the launch's file from @path, whose @text is NULL for a folder or a source. */
static bool describe(TsKernelLaunch *launch, const char *path, GBytes *text,
                     const TsLaunchOptions *options, GError **error) {
  bool is_cuda = !text && g_str_has_suffix(path, ".cu");
  if (!is_cuda && (options->arch || options->nvcc_flags)) {
    ts_refuse(error, _("it is compiled already: only a .cu file takes an architecture or flags "
                       "for nvcc"));
    return false;
  }
  g_autofree char *folder = g_path_get_dirname(path);
  if (text && ts_file_names_format(text, TS_KERNEL_TRACE_FORMAT)) {
    if (memcmp(options, &(TsLaunchOptions){0}, sizeof *options) == 0)
      return ts_kernel_trace_open(launch, text, folder, error);
    ts_refuse(error, _("a trace is of one launch, which cannot be changed"));
    return false;
  }
  if (text ? ts_is_triton_metadata(text) : !is_source(path))
    return (launch->file = ts_launch_from_triton(path, options, error));
  launch->file = text ? ts_launch_file_read(text, folder, error) : ts_launch_file_new(".");
  if (!launch->file)
    return false;
  if (!text)
    ts_tree_set_string(launch->file->root, "ptx", path);
  return ts_launch_apply_options(launch->file, options, error) &&
         ts_launch_apply_arguments(launch->file, options->arguments, error) &&
         (!is_cuda || (launch->ptx = compile(path, options, error)));
}

static bool load_ptx(TsKernelLaunch *launch, GBytes *(*read)(const char *name), const char **entry,
                     GError **error) {
  TsLaunchFile *file = launch->file;
  if (!ts_launch_check_keys(file, file->root,
                            "format, version, ptx, kernel, grid, block, cluster, shared, tensors, "
                            "arguments, recorded",
                            error))
    return false;
  if (ts_launch_member(file, file->root, "kernel") &&
      !(*entry = ts_launch_string(file, file->root, "kernel", error)))
    return false;
  g_autofree char *path = ts_launch_path(file, file->root, "ptx", error);
  if (!path)
    return false;
  g_autofree char *name = ts_file_name(path);
  launch->ptx_name = ts_join(launch->arena, name, launch->ptx && !file->trace ? ".ptx" : "", NULL);
  if (!launch->ptx && g_str_has_suffix(path, ".cu"))
    return ts_refuse(error, _("\"ptx\" takes a file of PTX, not of CUDA"));
  if (read && !file->trace)
    launch->ptx = read(path);
  launch->ptx_path = launch->ptx ? NULL : ts_join(launch->arena, path, NULL);
  if (!launch->ptx && *entry && ts_tree_member(file->root, "recorded") &&
      !g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autofree char *plain = ts_ptx_plain_name(*entry);
    return ts_refuse(error, _("the recording has no PTX yet: copy the file that has %s to %s"),
                     plain, path);
  }
  return launch->ptx || (launch->ptx = ts_file_load(path, error));
}

/* Its errors name the PTX. */
static bool link_kernel(TsKernelLaunch *launch, const char *entry, GError **error) {
  launch->module = ts_ptx_read(launch->ptx, launch->ptx_name, error);
  if (!launch->module)
    return false;
  launch->kernel = ts_ptx_module_link(launch->module, entry, error);
  const char *const *entries = ts_ptx_module_entries(launch->module);
  if (!launch->kernel && !entry && entries[0] && entries[1])
    ts_error_set_hint(error, TS_HINT_LAUNCH, "kernel");
  return launch->kernel;
}

/* Asks at once for all that is missing. */
static bool check_is_complete(const TsKernelLaunch *launch, GError **error) {
  TsTree *root = launch->file->root;
  const char *keys[] = {"grid", "block", "arguments"}, *missing[4] = {0};
  bool is_needed[] = {true, !launch->kernel->required_block[0], launch->kernel->n_parameters};
  for (int i = 0, count = 0; i < 3; i++)
    if (is_needed[i] && !ts_tree_member(root, keys[i]))
      missing[count++] = keys[i];
  if (!missing[0])
    return true;
  g_autofree char *list = g_strjoinv(", ", (char **)missing);
  g_autofree char *needs = g_strjoinv("|", (char **)missing);
  g_autofree char *parameters = ts_launch_list_parameters(launch->kernel);
  ts_launch_visit(launch->file, NULL);
  ts_fail(error, TS_ERROR_UNKNOWN_VALUE, _("it does not say the launch's %s%s"), list,
          strstr(needs, "arguments") ? parameters : "");
  return ts_error_set_hint(error, TS_HINT_LAUNCH, needs);
}

/* @required is zeros if the PTX leaves it open. */
static bool read_size(TsLaunchFile *file, const char *key, const int required[3], int size[3],
                      GError **error) {
  int64_t given[] = {1, 1, 1};
  bool is_given = ts_launch_member(file, file->root, key);
  if (is_given && !ts_launch_integers(file, file->root, key, 1, 3, given, error))
    return false;
  for (int axis = 0; axis < 3; axis++) {
    if (given[axis] > INT32_MAX)
      return ts_fail(error, TS_ERROR_LIMIT, _("\"%s\" is past the limit of 2^31"), key);
    size[axis] = is_given ? (int)given[axis] : MAX(required[axis], 1);
    if (required[0] && size[axis] != MAX(required[axis], 1))
      return ts_refuse(error, _("the kernel requires a %s of %d x %d x %d"), key, required[0],
                       MAX(required[1], 1), MAX(required[2], 1));
  }
  return true;
}

static bool read_sizes(TsKernelLaunch *launch, GError **error) {
  const TsPtxKernel *kernel = launch->kernel;
  TsLaunchFile *file = launch->file;
  TsLaunch *sizes = &launch->launch;
  if (!read_size(file, "grid", (int[3]){0}, sizes->grid, error) ||
      !read_size(file, "cluster", kernel->required_cluster, sizes->cluster, error) ||
      !read_size(file, "block", kernel->required_block, sizes->block, error))
    return false;
  /* .maxntid limits only the product. */
  const int *largest = kernel->largest_block;
  int64_t most = ts_dim3_size((int[]){largest[0], MAX(largest[1], 1), MAX(largest[2], 1)});
  if (most && ts_dim3_size(sizes->block) > most)
    return ts_refuse(error, _("the kernel allows a block of up to %" PRId64 " threads"), most);
  int64_t dynamic = 0;
  sizes->is_rubin = g_str_has_prefix(ts_ptx_module_target(launch->module), "sm_107");
  if (!ts_launch_integer(file, file->root, "shared",
                         sizes->is_rubin ? TS_RUBIN_SHARED_BYTES : TS_MAX_SHARED_BYTES, &dynamic,
                         error))
    return false;
  sizes->shared_bytes = kernel->static_shared_bytes + (int)dynamic;
  ts_launch_visit(file, NULL);
  return ts_launch_check(sizes, error);
}

static void *fail_in_file(const TsKernelLaunch *launch, const char *path, GError **error) {
  g_autofree char *name = ts_file_name(path);
  int line = launch->file ? launch->file->line : 0;
  if (line)
    g_prefix_error(error, "%s:%d: ", name, line);
  else if (!launch->file || !launch->file->is_in_option)
    g_prefix_error(error, "%s: ", name);
  /* A message may quote any bytes, or cut a character short. */
  if (error && *error)
    ts_error_take_message(*error, g_utf8_make_valid((*error)->message, -1));
  return NULL;
}

/* On failure, @launch has what was read so far. */
static void *read_launch(TsKernelLaunch *launch, const char *path, GBytes *text,
                         GBytes *(*read)(const char *name), const TsLaunchOptions *options,
                         GError **error) {
  /* An option that is misspelled is no fault of the file. */
  g_autoptr(TsLaunchFile) trial = ts_launch_file_new(".");
  if (!ts_launch_apply_options(trial, options, error)) {
    if (error)
      ts_error_take_message(*error, g_utf8_make_valid((*error)->message, -1));
    return NULL;
  }
  const char *entry = NULL;
  if (!describe(launch, path, text, options, error) || !load_ptx(launch, read, &entry, error))
    return fail_in_file(launch, path, error);
  if (!link_kernel(launch, entry, error))
    return NULL;
  if (!check_is_complete(launch, error))
    return fail_in_file(launch, path, error);
  if (!read_sizes(launch, error))
    return !launch->file->line &&
                   (options->grid || options->block || options->cluster || options->shared)
               ? NULL
               : fail_in_file(launch, path, error);
  if (!ts_launch_read_tensors(launch, error) || !ts_launch_read_arguments(launch, error))
    return fail_in_file(launch, path, error);
  if (!(launch->file->trace ? ts_kernel_trace_finish : ts_launch_read_outputs)(launch, error))
    return fail_in_file(launch, path, error);
  g_ptr_array_add(launch->file->inputs, g_strdup(path));
  return launch;
}

/* @text is NULL for a folder or a source, and @read may be. */
TsKernelLaunch *ts_kernel_launch_read(const char *path, GBytes *text,
                                      GBytes *(*read)(const char *name),
                                      const TsLaunchOptions *options, TsLaunchForm **form,
                                      GError **error) {
  static const TsLaunchOptions none = {0};
  options = options ? options : &none;
  g_autoptr(TsKernelLaunch) launch = g_new0(TsKernelLaunch, 1);
  launch->arena = ts_arena_new();
  bool is_read = read_launch(launch, path, text, read, options, error);
  if (form)
    *form = launch->file && launch->file->trace ? NULL : ts_launch_form_new(launch, path, options);
  return is_read ? g_steal_pointer(&launch) : NULL;
}

TsKernelLaunch *ts_kernel_launch_open_form(const char *path, const TsLaunchOptions *options,
                                           TsLaunchForm **form, GError **error) {
  g_autofree char *inside = g_build_filename(path, "launch.json", NULL);
  if (*path && g_file_test(inside, G_FILE_TEST_IS_REGULAR))
    path = inside;
  bool is_text = !g_file_test(path, is_source(path) ? G_FILE_TEST_EXISTS : G_FILE_TEST_IS_DIR);
  g_autoptr(GBytes) text = is_text ? ts_file_load(path, error) : NULL;
  return is_text && !text ? NULL : ts_kernel_launch_read(path, text, NULL, options, form, error);
}

TsKernelLaunch *ts_kernel_launch_open(const char *path, const TsLaunchOptions *options,
                                      GError **error) {
  return ts_kernel_launch_open_form(path, options, NULL, error);
}

bool ts_is_launch_text(GBytes *text) {
  /* A trace names the format of the launch inside it. */
  return ts_file_is_json(text) && ts_file_names_format(text, TS_LAUNCH_FORMAT);
}

/* A trace may have any name, and a log is not worth loading to find that it is none. */
static bool starts_as_trace(const char *path) {
  char head[128];
  FILE *stream = fopen(path, "rbe");
  size_t size = stream ? fread(head, 1, sizeof head, stream) : 0;
  if (stream)
    (void)fclose(stream);
  return g_strstr_len(head, (gssize)size, "\"" TS_KERNEL_TRACE_FORMAT "\"");
}

bool ts_is_kernel_path(const char *path) {
  if (is_source(path) || g_file_test(path, G_FILE_TEST_IS_DIR))
    return true;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return false;
  if (starts_as_trace(path))
    return true;
  g_autoptr(GBytes) text = g_str_has_suffix(path, ".json") ? ts_file_load(path, NULL) : NULL;
  return text && (ts_file_names_format(text, TS_LAUNCH_FORMAT) || ts_is_triton_metadata(text));
}

bool ts_kernel_launch_save(const TsKernelLaunch *launch, const char *path, GError **error) {
  return ts_launch_file_save(launch->file, launch->ptx_path ? NULL : launch->ptx, path, error);
}

static void add_input(GHashTable *inputs, const char *path) {
  char *identity = g_file_test(path, G_FILE_TEST_EXISTS) ? ts_file_identity(path) : NULL;
  if (identity)
    g_hash_table_insert(inputs, identity, (gpointer)path);
}

static bool claim(GHashTable *inputs, GHashTable *outputs, const char *path, GError **error) {
  char *identity = path ? ts_file_identity(path) : NULL;
  if (!identity)
    return true;
  const char *input = g_hash_table_lookup(inputs, identity);
  bool is_new = g_hash_table_add(outputs, identity);
  if (input)
    return ts_refuse(
        error, _("writing '%s' would replace an input of this launch, '%s': choose another path"),
        path, input);
  return is_new ||
         ts_refuse(error, _("two outputs would be written to '%s': give each its own path"), path);
}

bool ts_kernel_launch_check_outputs(const TsKernelLaunch *launch, const char *const *paths,
                                    const char *saved, GError **error) {
  g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(TsArena) arena = ts_arena_new();
  const char *last = NULL;
  if (saved && launch->file->trace)
    return ts_refuse(error, _("a trace holds its tensors itself, so no launch file can name them"));
  for (int i = 0; (*paths || saved) && i < launch->kernel->n_instructions; i++) {
    const TsSourceLine *source = launch->kernel->instructions[i].source;
    if (!source || !g_strcmp0(source->file, last))
      continue;
    add_input(inputs, last = source->file);
    /* A folder that has moved has its source beside the PTX, and not where it was compiled. */
    const char *found = ts_launch_find_source(launch->file, arena, last);
    if (found)
      add_input(inputs, found);
  }
  for (guint i = 0; i < launch->file->inputs->len; i++)
    add_input(inputs, launch->file->inputs->pdata[i]);
  for (; *paths; paths++)
    if (!claim(inputs, outputs, *paths, error))
      return false;
  g_autofree char *beside = saved && !launch->ptx_path ? ts_launch_ptx_beside(saved) : NULL;
  return claim(inputs, outputs, saved, error) && claim(inputs, outputs, beside, error);
}

void ts_kernel_launch_free(TsKernelLaunch *launch) {
  if (!launch)
    return;
  g_clear_pointer(&launch->file, ts_launch_file_free);
  g_clear_pointer(&launch->module, ts_ptx_module_free);
  g_clear_pointer(&launch->ptx, g_bytes_unref);
  ts_arena_unref(launch->arena);
  g_free(launch);
}
