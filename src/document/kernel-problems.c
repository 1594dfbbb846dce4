#include "document/kernel-problems.h"

#include "document/kernel-words.h"

static const char *title_of_fault(TsFaultKind kind) {
  static const char *const titles[TS_N_FAULT_KINDS] = {
      N_("Race"), N_("Wrong layout"),  N_("Hang"), N_("Out of bounds"),
      N_("Leak"), N_("Never written"), N_("Trap"), N_("Illegal instruction")};
  return _(titles[kind]);
}

static char *name_line(const TsKernelRun *run, TsArena *arena, int site) {
  return ts_arena_adopt(arena, ts_kernel_line_name(run, ts_kernel_site_line(run, site, true)));
}

static int compare_excess(gconstpointer a, gconstpointer b) {
  const TsSum *x = &((const TsSiteCost *)a)->sum, *y = &((const TsSiteCost *)b)->sum;
  int64_t more = (y->actual - y->ideal) - (x->actual - x->ideal);
  return (more > 0) - (more < 0);
}

static void add_costs(GArray *all, const TsKernelRun *run, TsArena *arena, bool is_global) {
  const TsCostTable *table = is_global ? &run->report->global : &run->report->shared;
  TsWords words = {run->report, arena};
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(TsSiteCost));
  g_array_append_vals(lines, table->lines, (guint)table->n_lines);
  g_array_sort(lines, compare_excess);
  for (guint i = 0; i < lines->len; i++) {
    const TsSiteCost *line = &g_array_index(lines, TsSiteCost, i);
    if (line->sum.actual <= line->sum.ideal)
      break;
    TsProblem problem = {
        is_global ? TS_SEVERITY_WARNING : TS_SEVERITY_ERROR,
        ts_format(arena, is_global ? _("Uncoalesced access at %s") : _("Bank conflict at %s"),
                  ts_report_where(run->report, line->site)),
        ts_words_join(words, ts_words_op(words, line->site, line->n_sites), TS_DOT,
                      ts_words_cost(words, line->sum, is_global)),
        {.line = name_line(run, arena, line->site)}};
    g_array_append_val(all, problem);
  }
}

const TsSiteCheck *ts_kernel_find_difference(const TsKernelRun *run, TsKernelLine line) {
  const TsKernelCheck *check = run->report->check;
  for (int i = 0; check && i < check->n_sites; i++)
    if (check->sites[i].match == TS_MATCH_DIFFERENT &&
        ts_kernel_line_has_site(run, line, check->sites[i].site))
      return &check->sites[i];
  return NULL;
}

/* One for each line of the source. */
static void add_differences(GArray *all, const TsKernelRun *run, TsArena *arena) {
  const TsKernelCheck *check = run->report->check;
  for (int i = 0; check && i < check->n_sites; i++) {
    const TsSiteCheck *site = &check->sites[i];
    if (site->match != TS_MATCH_DIFFERENT ||
        ts_kernel_find_difference(run, ts_kernel_site_line(run, site->site, true)) != site)
      continue;
    TsProblem problem = {
        TS_SEVERITY_ERROR,
        ts_format(arena, _("The GPU differs at %s"), ts_report_where(run->report, site->site)),
        ts_site_check_text(arena, site),
        {.line = name_line(run, arena, site->site)}};
    g_array_append_val(all, problem);
  }
}

GArray *ts_kernel_list_problems(const TsKernelRun *run, TsArena *arena) {
  const TsKernelReport *report = run->report;
  GArray *all = g_array_new(FALSE, FALSE, sizeof(TsProblem));
  for (int i = 0; i < report->outcome.n_faults; i++) {
    const TsFault *fault = &report->outcome.faults[i];
    const char *title = title_of_fault(fault->kind);
    if (fault->site >= 0)
      title = ts_format(arena, _("%s at %s"), title, ts_report_where(report, fault->site));
    g_array_append_vals(
        all, &(TsProblem){TS_SEVERITY_ERROR, title, fault->message, {.fault = i + 1}}, 1);
  }
  add_differences(all, run, arena);
  add_costs(all, run, arena, false);
  add_costs(all, run, arena, true);
  return all;
}

static int count_over_ideal(const TsCostTable *table) {
  int count = 0;
  for (int i = 0; i < table->n_lines; i++)
    count += table->lines[i].sum.actual > table->lines[i].sum.ideal;
  return count;
}

static const char *count_problems(const TsKernelReport *report, TsArena *arena) {
  int faults = report->outcome.n_faults, conflicts = count_over_ideal(&report->shared);
  if (!faults && !conflicts)
    return report->atomics.count
               ? _("No fault in this schedule. The bank conflicts of its atomics are not modelled")
               : _("No fault in this schedule, and no bank conflict");
  return ts_words_join(
      (TsWords){report, arena},
      faults ? ts_format(arena, ngettext("%d fault", "%d faults", (gulong)faults), faults) : NULL,
      TS_DOT,
      conflicts ? ts_format(arena,
                            ngettext("%d line with a bank conflict", "%d lines with bank conflicts",
                                     (gulong)conflicts),
                            conflicts)
                : NULL);
}

const char *ts_kernel_summary(const TsKernelRun *run, TsArena *arena) {
  const TsKernelReport *report = run->report;
  const char *text = count_problems(report, arena);
  if (report->outcome.n_faults || report->n_clusters == report->grid_clusters)
    return text;
  int64_t ctas = ts_dim3_size(run->launch->launch.cluster);
  return ts_format(arena, _("%s · only %" PRId64 " of %" PRId64 " CTAs ran"), text,
                   report->n_clusters * ctas, report->grid_clusters * ctas);
}

bool ts_kernel_doubts_form(const TsKernelRun *run) {
  return run->report->outcome.n_faults && run->setup.options.tensors;
}

static const char *abridge(TsArena *arena, int64_t count) {
  return count < 100000     ? ts_format(arena, "%" PRId64, count)
         : count < 10000000 ? ts_format(arena, "%" PRId64 "k", (count + 500) / 1000)
                            : ts_format(arena, "%" PRId64 "M", (count + 500000) / 1000000);
}

TsLineMark ts_kernel_mark_line(const TsKernelRun *run, TsKernelLine line, TsArena *arena) {
  const TsLineFacts *facts = ts_kernel_line_facts(run, line);
  if (facts->fault) {
    const TsFault *fault = &run->report->outcome.faults[facts->fault - 1];
    return (TsLineMark){TS_SEVERITY_ERROR, ts_fault_word(fault->kind), fault->message};
  }
  const TsSiteCheck *difference = facts->n_sites ? ts_kernel_find_difference(run, line) : NULL;
  if (difference)
    return (TsLineMark){TS_SEVERITY_ERROR, "≠ GPU", ts_site_check_text(arena, difference)};
  if (facts->is_merged && !facts->shared.actual)
    return (TsLineMark){TS_SEVERITY_NOTE, _("merged"),
                        facts->merged_into
                            ? ts_format(arena,
                                        _("ptxas merges this access into that of PTX line %d"),
                                        facts->merged_into)
                            : _("ptxas merges this access into that of another line")};
  bool is_global =
      facts->shared.actual == facts->shared.ideal && facts->global.actual > facts->global.ideal;
  TsSum sum = is_global ? facts->global : facts->shared;
  if (!sum.requests)
    return (TsLineMark){0};
  TsLineMark mark = {TS_SEVERITY_NOTE, abridge(arena, sum.actual),
                     ts_words_cost((TsWords){run->report, arena}, sum, is_global)};
  if (sum.actual > sum.ideal) {
    mark.severity = is_global ? TS_SEVERITY_WARNING : TS_SEVERITY_ERROR;
    mark.badge = ts_join(arena, mark.badge, "/", abridge(arena, sum.ideal), NULL);
  }
  if (facts->is_merged && !is_global) {
    mark.badge = ts_format(arena, _("%s merged"), mark.badge);
    mark.text = ts_format(arena, _("%s, as ptxas merges its accesses"), mark.text);
  }
  return mark;
}

/* An index is "(row:64, column:64) -> row*64 + column". */
const char *ts_kernel_fix_code(TsArena *arena, const TsConflict *conflict, const TsKernelFix *fix) {
  const char *arrow = fix->index ? strstr(fix->index, ") -> ") : NULL;
  if (!arrow)
    return NULL;
  const char *domain = ts_format(arena, "%.*s", (int)(arrow - fix->index - 1), fix->index + 1);
  g_autoptr(GRegex) axis = g_regex_new("(\\w+):\\d+", 0, 0, NULL);
  g_autofree char *parameters = g_regex_replace(axis, domain, -1, 0, "int \\1", 0, NULL);
  g_autofree char *name =
      g_strcanon(g_strdup(conflict->worst.walk ? conflict->tile->block.tensor : "shared"),
                 G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  const char *growth =
      fix->wasted ? ts_format(arena, "// Each stage needs %" PRId64 " bytes more.\n", fix->wasted)
                  : "";
  return ts_format(arena,
                   "// Offset in elements, for (%s). Use it for every access to the buffer.\n%s"
                   "__device__ inline int offset_%s(%s) { return %s; }\n",
                   domain, growth, name, parameters, arrow + strlen(") -> "));
}

/* Whether the first instruction of @threads has lanes as far apart as @seen has. */
static bool repeats(const TsSiteSample *sample, const TsMapping *mapping, const char *threads,
                    const TsLanes *seen) {
  g_autoptr(TsArena) arena = ts_arena_new();
  g_auto(TsAccess) access = {0};
  TsMemoryOp op = sample->op;
  ts_memory_op_set_name(&op);
  const TsWalk *walk = ts_access_init(&access, op.name, threads, NULL, NULL, NULL)
                           ? ts_walk_new(arena, &access, mapping, NULL)
                           : NULL;
  if (!walk)
    return false;
  TsLanes *lanes = ts_new(arena, TsLanes, 1);
  ts_walk_read(walk, 0, lanes);
  bool is_same = lanes->active == seen->active;
  TS_EACH_LANE (lane, seen->active)
    is_same &= lanes->elements[lane][0] - lanes->elements[0][0] ==
               seen->elements[lane][0] - seen->elements[0][0];
  return is_same;
}

/* How many rows, or columns, @lane lies from lane 0. */
static int64_t find_stride(const TsLanes *seen, const TsKernelTile *tile, int axis, int lane) {
  int64_t own = seen->elements[lane][0], first = seen->elements[0][0], rows = tile->shape[0];
  return axis ? own / rows - first / rows : own % rows - first % rows;
}

const char *ts_kernel_sample_threads(TsArena *arena, const TsSiteSample *sample) {
  const TsKernelTile *tile = sample->walk ? sample->tile : NULL;
  g_autoptr(TsDocument) document =
      tile ? ts_document_open(tile->text, strlen(tile->text),
                              &(TsOptions){.dtype = tile->dtype, .unit = TS_UNIT_ELEMENTS}, NULL)
           : NULL;
  if (!document)
    return NULL;
  TsLanes *seen = ts_new(arena, TsLanes, 1);
  ts_walk_read(sample->walk, 0, seen);
  /* Each bit of a lane's number moves it by a stride. Like bits make one term. */
  const char *terms[2] = {0};
  for (int axis = 0; axis < 2; axis++)
    for (int bit = 1, width; bit < TS_WARP && ts_has_lane(seen->active, bit); bit *= width) {
      int64_t stride = find_stride(seen, tile, axis, bit);
      for (width = 2; bit * width < TS_WARP && ts_has_lane(seen->active, bit * width) &&
                      find_stride(seen, tile, axis, bit * width) == stride * width;)
        width *= 2;
      const char *term = ts_format(arena, "t%s%%%d%s", bit > 1 ? ts_format(arena, "/%d", bit) : "",
                                   width, stride == 1 ? "" : ts_format(arena, "*%" PRId64, stride));
      terms[axis] =
          ts_words_join((TsWords){.arena = arena}, terms[axis], " + ", stride ? term : NULL);
    }
  const char *choices[] = {"along", "across",
                           ts_format(arena, "(t:%d, v:1) -> (%s, %s)",
                                     __builtin_popcount(seen->active), terms[0] ? terms[0] : "0",
                                     terms[1] ? terms[1] : "0")};
  for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
    if (repeats(sample, document->parts->mapping, choices[i], seen))
      return choices[i];
  return NULL;
}
