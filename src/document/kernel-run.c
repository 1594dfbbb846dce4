#include "document/kernel-run.h"

#include "document/bundle.h"
#include "document/file-kind.h"
#include "kernel/launch-file.h"
#include "kernel/measurement.h"

#include <glib/gstdio.h>

#define MOST_FILES 64
#define MOST_LINES (1 << 21)
#define LONGEST_STATEMENT 100 /* lines */
#define COPYING_SECONDS 2 /* by which files that are copied or checked out together may differ */

static void *refuse_example(const char *name, GError **error) {
  g_auto(GStrv) files = ts_bundle_list("kernels");
  g_autoptr(GString) all = g_string_new(NULL);
  for (char **file = files; *file; file++)
    if (g_str_has_suffix(*file, ".json") && !g_str_equal(*file, "index.json"))
      g_string_append_printf(all, "%s%.*s", all->len ? ", " : "",
                             (int)(strlen(*file) - strlen(".json")), *file);
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return ts_refuse(error, _("there is no example '%s'; there are %s"), valid, all->str);
}

static GBytes *read_example(const char *name) { return ts_bundle_read("kernels", name); }

static TsKernelLaunch *open_launch(const char *path, const TsLaunchOptions *options,
                                   TsLaunchForm **form, GError **error) {
  if (!ts_is_example(path))
    return ts_kernel_launch_open_form(path, options, form, error);
  const char *name = path + strlen(TS_EXAMPLE_PREFIX);
  g_autofree char *file = g_strconcat(name, ".json", NULL);
  g_autoptr(GBytes) text = read_example(file);
  return text && ts_file_names_format(text, TS_LAUNCH_FORMAT)
             ? ts_kernel_launch_read(path, text, read_example, options, form, error)
             : refuse_example(name, error);
}

TsKernelLaunch *ts_kernel_open(const char *path, const TsLaunchOptions *options, GError **error) {
  return open_launch(path, options, NULL, error);
}

static char *keep_text(TsArena *arena, GBytes *file) {
  g_autoptr(GBytes) text = file ? ts_file_text(file, "", NULL) : NULL;
  size_t length = 0;
  const char *data = text ? g_bytes_get_data(text, &length) : NULL;
  return text ? ts_arena_adopt(arena, g_strndup(data ? data : "", length)) : NULL;
}

static void read_source(const TsKernelRun *run, TsKernelFile *file) {
  bool is_example = ts_is_example(run->setup.path);
  file->path = is_example ? NULL : ts_launch_find_source(run->launch->file, run->arena, file->file);
  g_autoptr(GBytes) bytes = is_example   ? read_example(file->name)
                            : file->path ? ts_file_load(file->path, NULL)
                                         : NULL;
  file->text = keep_text(run->arena, bytes);
  GStatBuf source, ptx;
  file->is_newer = file->path && run->launch->ptx_path && g_stat(file->path, &source) == 0 &&
                   g_stat(run->launch->ptx_path, &ptx) == 0 &&
                   source.st_mtime > ptx.st_mtime + COPYING_SECONDS;
}

typedef struct {
  TsKernelFile file;
  int n_sites;
} Found;

static int compare_found(gconstpointer a, gconstpointer b) {
  return ((const Found *)b)->n_sites - ((const Found *)a)->n_sites;
}

static GArray *find_sources(const TsPtxKernel *kernel) {
  GArray *all = g_array_new(FALSE, TRUE, sizeof(Found));
  for (int site = 0; site < kernel->n_instructions; site++) {
    const TsSourceLine *source = kernel->instructions[site].source;
    if (!source || source->line < 1 || source->line > MOST_LINES)
      continue;
    guint i = 0;
    while (i < all->len && !g_str_equal(g_array_index(all, Found, i).file.file, source->file))
      i++;
    if (i == MOST_FILES)
      continue;
    Found *found = &g_array_index(g_array_set_size(all, MAX(all->len, i + 1)), Found, i);
    found->file.file = source->file;
    found->file.n_lines = MAX(found->file.n_lines, source->line);
    found->n_sites++;
  }
  g_array_sort(all, compare_found);
  return all;
}

static void list_files(TsKernelRun *run) {
  const TsPtxKernel *kernel = run->launch->kernel;
  g_autoptr(GArray) sources = find_sources(kernel);
  run->n_files = (int)sources->len + 1;
  TsKernelFile *files = ts_new(run->arena, TsKernelFile, run->n_files);
  run->files = files;
  files->name = ts_arena_adopt(run->arena, g_path_get_basename(run->launch->ptx_name));
  files->text = keep_text(run->arena, run->launch->ptx);
  for (int site = 0; site < kernel->n_instructions; site++)
    files->n_lines = MAX(files->n_lines, kernel->instructions[site].line);
  for (int i = 1; i < run->n_files; i++) {
    files[i] = g_array_index(sources, Found, i - 1).file;
    files[i].name = ts_arena_adopt(run->arena, g_filename_display_basename(files[i].file));
    read_source(run, &files[i]);
  }
  for (int i = 0; i < run->n_files; i++)
    files[i].lines = ts_new(run->arena, TsLineFacts, files[i].n_lines + 1);
}

/* Its line of the PTX, and then that of its source. Returns how many. */
static int facts_of_site(const TsKernelRun *run, int site, TsLineFacts *facts[2]) {
  for (int i = 0; site >= 0 && i < 2; i++) {
    TsKernelLine line = ts_kernel_site_line(run, site, i);
    facts[i] = (TsLineFacts *)&run->files[line.file].lines[line.line];
  }
  return site < 0 ? 0 : facts[0] == facts[1] ? 1 : 2;
}

static void add_costs(const TsKernelRun *run, const TsCostTable *table, bool is_shared) {
  TsLineFacts *facts[2];
  for (const TsSiteCost *cost = table->sites; cost < table->sites + table->count; cost++)
    for (int i = facts_of_site(run, cost->site, facts); i--;) {
      ts_sum_add(is_shared ? &facts[i]->shared : &facts[i]->global, cost->sum);
      facts[i]->is_merged |= cost->leader >= 0;
      if (i == 0 && cost->leader >= 0 && cost->leader != cost->site)
        facts[i]->merged_into = ts_report_site(run->report, cost->leader)->line;
    }
}

static void gather_facts(const TsKernelRun *run) {
  TsLineFacts *facts[2];
  for (int site = 0; site < run->launch->kernel->n_instructions; site++)
    for (int i = facts_of_site(run, site, facts); i--;)
      facts[i]->site = facts[i]->n_sites++ ? facts[i]->site : site;
  add_costs(run, &run->report->shared, true);
  add_costs(run, &run->report->global, false);
  const TsPtxOutcome *outcome = &run->report->outcome;
  for (int number = outcome->n_faults; number > 0; number--) {
    const TsFault *fault = &outcome->faults[number - 1];
    for (int end = 0; end < 2; end++)
      for (int i = facts_of_site(run, end ? fault->other_site : fault->site, facts); i--;)
        facts[i]->fault = number;
  }
}

static void list_inputs(TsKernelRun *run) {
  const GPtrArray *own = run->launch->file->inputs;
  const char **inputs = ts_new(run->arena, const char *, own->len + (guint)run->n_files + 1);
  run->inputs = inputs;
  for (guint i = 0; !ts_is_example(run->setup.path) && i < own->len; i++)
    *inputs++ = own->pdata[i];
  for (int i = 0; i < run->n_files; i++)
    if (run->files[i].path)
      *inputs++ = run->files[i].path;
}

/* A kernel that has been edited since it was measured still runs. */
static void lay_trace_over(TsKernelRun *run) {
  g_autoptr(GError) error = NULL;
  const char *path = run->setup.trace;
  g_autoptr(TsKernelLaunch) traced =
      g_str_has_suffix(path, ".cu") || g_str_has_suffix(path, ".ptx") || g_str_equal(path, "-")
          ? ts_refuse(&error, _("that launch has not been measured: use tilescope-probe run"))
          : ts_kernel_open(path, NULL, &error);
  if (!traced || !ts_kernel_take_measurement(run->launch, traced, &error))
    run->trace_error = ts_format(run->arena, _("Not compared: %s"), error->message);
}

static void clear_run(gpointer data) {
  TsKernelRun *run = data;
  g_clear_pointer(&run->report, ts_kernel_report_free);
  g_clear_pointer(&run->launch, ts_kernel_launch_free);
  ts_kernel_setup_clear(&run->setup);
  ts_arena_unref(run->arena);
}

TsKernelRun *ts_kernel_run_ref(const TsKernelRun *run) {
  return g_atomic_rc_box_acquire((gpointer)run);
}

void ts_kernel_run_unref(TsKernelRun *run) { g_atomic_rc_box_release_full(run, clear_run); }

TsKernelRun *ts_kernel_run_new(const TsKernelSetup *setup, TsLaunchForm **form, GError **error) {
  if (g_str_has_suffix(setup->path, ".cu") && !setup->may_compile)
    return ts_fail(error, TS_ERROR_UNKNOWN_VALUE,
                   _("a saved file does not start nvcc: run this kernel from the Kernel page"));
  g_autoptr(TsKernelRun) run = g_atomic_rc_box_new0(TsKernelRun);
  run->arena = ts_arena_new();
  ts_kernel_setup_copy(&run->setup, setup);
  TsKernelRequest request = {.has_cta = true,
                             .is_all = setup->is_all,
                             .wants_samples = true,
                             .wants_timeline = true,
                             .compares = true};
  memcpy(request.cta, setup->cta, sizeof request.cta);
  if (!(run->launch = open_launch(setup->path, &setup->options, form, error)))
    return NULL;
  if (setup->trace)
    lay_trace_over(run);
  if (!(run->report = ts_kernel_report_new(run->launch, &request, error)))
    return NULL;
  list_files(run);
  gather_facts(run);
  list_inputs(run);
  return g_steal_pointer(&run);
}

TsKernelLine ts_kernel_site_line(const TsKernelRun *run, int site, bool prefers_source) {
  const TsPtxInstruction *instruction = &run->launch->kernel->instructions[site];
  const TsSourceLine *source = prefers_source ? instruction->source : NULL;
  for (int i = 1; source && i < run->n_files; i++)
    if (source->line >= 1 && source->line <= run->files[i].n_lines &&
        g_str_equal(source->file, run->files[i].file))
      return (TsKernelLine){i, source->line};
  return (TsKernelLine){TS_PTX_FILE, instruction->line};
}

bool ts_kernel_line_has_site(const TsKernelRun *run, TsKernelLine line, int site) {
  TsKernelLine own = ts_kernel_site_line(run, site, line.file != TS_PTX_FILE);
  return own.file == line.file && own.line == line.line;
}

const TsLineFacts *ts_kernel_line_facts(const TsKernelRun *run, TsKernelLine line) {
  const TsKernelFile *file = &run->files[line.file];
  return &file->lines[line.line >= 1 && line.line <= file->n_lines ? line.line : 0];
}

/* The last character of the string or the line's comment that starts at @at; or else @at. */
static const char *skip_prose(const char *at, bool is_python) {
  if (is_python ? *at == '#' : *at == '/' && at[1] == '/')
    return at + strcspn(at, "\n") - 1;
  const char *end = *at == '"' ? at + 1 + strcspn(at + 1, "\"\n") : at;
  return *end == '"' ? end : at;
}

TsKernelLine ts_kernel_statement_line(const TsKernelRun *run, TsKernelLine line) {
  const TsKernelFile *file = &run->files[line.file];
  if (line.file == TS_PTX_FILE || !file->text || ts_kernel_line_facts(run, line)->n_sites)
    return line;
  bool is_python = strstr(file->name, ".py");
  int first = 1, last = 1, depth = 0;
  for (const char *at = file->text; *at; at++) {
    at = skip_prose(at, is_python);
    depth = MAX(depth + (*at == '(') - (*at == ')'), 0);
    if (*at != '\n')
      continue;
    if (!depth && last >= line.line)
      break;
    last++;
    first = depth ? first : last;
  }
  for (int i = last; last - first < LONGEST_STATEMENT && i >= first; i--)
    if (ts_kernel_line_facts(run, (TsKernelLine){line.file, i})->n_sites)
      return (TsKernelLine){line.file, i};
  return line;
}

/* Two files of one name are told apart by their folders. */
static const char *distinct_name(const TsKernelRun *run, int file) {
  for (int i = 1; i < file; i++)
    if (g_str_equal(run->files[i].name, run->files[file].name))
      return run->files[file].file;
  return run->files[file].name;
}

char *ts_kernel_line_name(const TsKernelRun *run, TsKernelLine line) {
  return line.file == TS_PTX_FILE
             ? g_strdup_printf("%d", line.line)
             : g_strdup_printf("%s:%d", distinct_name(run, line.file), line.line);
}

bool ts_kernel_line_parse(const TsKernelRun *run, const char *name, TsKernelLine *line,
                          GError **error) {
  const char *colon = strrchr(name, ':');
  guint64 number;
  if (!g_ascii_string_to_unsigned(colon ? colon + 1 : name, 10, 1, G_MAXINT, &number, NULL))
    return ts_refuse(error, _("a line is FILE:NUMBER, or a number of the PTX, and not '%s'"), name);
  g_autofree char *file = colon ? g_strndup(name, (size_t)(colon - name)) : NULL;
  for (*line = (TsKernelLine){0, (int)number}; line->file < run->n_files; line->file++)
    if (!file || g_str_equal(file, distinct_name(run, line->file)))
      return true;
  *line = (TsKernelLine){0};
  return ts_refuse(error, _("no instruction of the kernel comes from '%s'"), file);
}
