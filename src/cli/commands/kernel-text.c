/* A kernel's report for a terminal: what is wrong comes first. Expressions are never wrapped, so
 * that they can be copied. */
#include "base/text.h"
#include "cli/commands/kernel.h"
#include "cli/kernel-check.h"
#include "cli/output.h"
#include "document/kernel-words.h"

#define WIDTH 100
#define LABEL 9
#define MOST_LISTED 8 /* elements, stages or places, in a row of the short form */

static void print_heading(const char *title) { printf("\n%s\n", title); }

/* @text after @label, with its lines broken only at a @separator. */
static void print_broken(int indent, const char *label, int label_width, const char *text,
                         const char *separator) {
  printf("%*s", indent, "");
  if (label_width)
    ts_print_padded(label, label_width);
  int column = indent + (label_width ? MAX(label_width, ts_text_columns(label) + 1) : 0);
  g_auto(GStrv) parts = g_strsplit(text, separator, -1);
  for (char **part = parts; *part; part++) {
    int gap = part > parts ? ts_text_columns(separator) : 0;
    if (gap && column + gap + ts_text_columns(*part) > WIDTH) {
      column = indent + (label_width ? label_width : 2);
      printf("\n%*s", column, "");
      gap = 0;
    }
    printf("%s%s", gap ? separator : "", *part);
    column += gap + ts_text_columns(*part);
  }
  putchar('\n');
}

void ts_print_wrapped(int indent, const char *label, int label_width, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++, label = "")
    print_broken(indent, label, label_width, *line, " ");
}

static void print_facts(int indent, const char *label, int label_width, const char *text) {
  print_broken(indent, label, label_width, text, TS_DOT);
}

static const char *count_of(TsWords p, const char *format, int64_t count) {
  return ts_format(p.arena, format, count);
}

/* Each line, or each that is over its ideal. */
static void print_costs(TsWords p, int indent, const TsSiteCost *lines, int count, bool is_global,
                        bool all) {
  int widths[2] = {0};
  for (int prints = 0; prints < 2; prints++)
    for (const TsSiteCost *line = lines; line < lines + count; line++) {
      if (!all && line->sum.actual == line->sum.ideal)
        continue;
      const char *cells[] = {ts_report_where(p.report, line->site),
                             ts_words_op(p, line->site, line->n_sites)};
      if (line->merged_bytes)
        cells[1] = ts_format(p.arena, _("%s, merged to b%d"), cells[1], 8 * line->merged_bytes);
      for (int i = 0; i < 2; i++)
        widths[i] = MAX(widths[i], ts_text_columns(cells[i]) + 2);
      if (!prints)
        continue;
      printf("%*s", indent, "");
      ts_print_padded(cells[0], widths[0]);
      ts_print_padded(cells[1], widths[1]);
      puts(line->sum.actual
               ? ts_words_cost(p, line->sum, is_global)
               : ts_format(p.arena, _("counted at %s"), ts_report_where(p.report, line->leader)));
    }
}

static void print_title(TsWords p) {
  const TsKernelReport *report = p.report;
  const TsLaunch *launch = &report->launch->launch;
  const char *name = ts_words_name(p, report->launch->kernel->name);
  printf(report->is_measured ? _("%s · %s · simulated, with wavefronts from measured addresses\n")
                             : _("%s · %s · simulated\n"),
         name, ts_ptx_module_target(report->launch->module));
  int64_t ctas = ts_dim3_size(launch->grid), size = ts_dim3_size(launch->cluster);
  int threads = (int)ts_dim3_size(launch->block);
  const char *grid = ts_format(
      p.arena,
      ngettext("%" PRId64 " CTA of %d threads", "%" PRId64 " CTAs of %d threads", (gulong)ctas),
      ctas, threads);
  if (size > 1)
    grid = ts_format(p.arena, _("%s, in clusters of %" PRId64), grid, size);
  const int *cta = report->cta;
  if (ctas == 1)
    puts(grid);
  else
    printf(report->n_clusters == report->grid_clusters
               ? _("%s. All ran; the tiles are those of CTA %d,%d,%d.\n")
           : size > 1 ? _("%s. The cluster of CTA %d,%d,%d ran; --all runs the grid.\n")
                      : _("%s. CTA %d,%d,%d ran; --all runs the grid.\n"),
           grid, cta[0], cta[1], cta[2]);
}

static void print_faults(TsWords p) {
  const TsPtxOutcome *outcome = &p.report->outcome;
  if (outcome->n_faults)
    print_heading(_("Faults"));
  for (const TsFault *fault = outcome->faults; fault < outcome->faults + outcome->n_faults; fault++)
    ts_print_wrapped(2, ts_fault_word(fault->kind), LABEL + 2, fault->message);
}

static const char *list_colliding(TsWords p, const TsConflict *conflict, uint32_t lanes) {
  const char *list = NULL;
  uint32_t named = 0;
  TS_EACH_LANE (lane, lanes)
    named |= (uint32_t)(conflict->worst.elements[lane] != NULL) << lane;
  int count = __builtin_popcount(named), others = __builtin_popcount(lanes) - count, index = 0;
  TS_EACH_LANE (lane, named) {
    bool is_cut = !p.is_long && count > MOST_LISTED && index > MOST_LISTED - 3 && index < count - 1;
    if (!is_cut || index == MOST_LISTED - 2)
      list = ts_words_join(p, list, ", ", is_cut ? "…" : conflict->worst.elements[lane]);
    index++;
  }
  return list && others
             ? ts_format(p.arena,
                         ngettext("%s; %d other lane moves no tensor's element",
                                  "%s; %d other lanes move no tensor's element", (gulong)others),
                         list, others)
             : list;
}

static void print_fixes(TsWords p, const TsConflict *conflict) {
  if (!conflict->worst.walk && conflict->n_fixes)
    ts_print_wrapped(
        4, _("Layout"), LABEL,
        ts_format(
            p.arena,
            _("None was recovered that fits every access, so its 128-byte lines stand for it: %s"),
            conflict->layout));
  for (int i = 0; i < conflict->n_fixes; i++) {
    const TsKernelFix *fix = &conflict->fixes[i];
    const char *change =
        ts_format(p.arena, _("%s: %" PRId64 " → %" PRId64 " wavefronts in this buffer"),
                  fix->summary, conflict->before.actual, fix->after.actual);
    if (fix->after.actual > fix->after.ideal)
      change = ts_format(p.arena, _("%s, against %" PRId64), change, fix->after.ideal);
    if (fix->wasted)
      change = ts_format(p.arena, _("%s; %" PRId64 " bytes unused"), change, fix->wasted);
    ts_print_wrapped(4, i ? _("Or") : _("Fix"), LABEL, change);
    if (fix->outlook)
      ts_print_wrapped(4, "", LABEL, ts_words_outlook(p, fix));
    if (fix->may_merge_more)
      ts_print_wrapped(4, "", LABEL,
                       _("It makes new neighbours: if ptxas merges those, the count may differ."));
    ts_print_indented(4, LABEL, "", fix->text);
    if (fix->index)
      ts_print_indented(4, LABEL, _("Index"), fix->index);
    if (fix->acceptance)
      ts_print_wrapped(4, "", LABEL, fix->acceptance);
  }
  if (conflict->verdict)
    ts_print_wrapped(4, conflict->n_fixes ? "" : _("No fix"), LABEL, conflict->verdict);
}

static void print_conflict(TsWords p, const TsConflict *conflict) {
  const TsKernelTile *tile = conflict->tile;
  const char *variable = ts_words_variable(p, conflict->variable);
  printf("  %s\n",
         tile ? ts_format(p.arena, _("%s in %s"), tile->block.tensor, variable) : variable);
  print_costs(p, 4, conflict->lines, conflict->n_lines, false, false);
  const TsPhase *phase = &conflict->worst.cost.phases[ts_cost_worst_phase(&conflict->worst.cost)];
  ts_print_wrapped(4, _("Worst"), LABEL,
                   ts_format(p.arena, _("PTX line %d, warp %d. %s"),
                             ts_report_site(p.report, conflict->worst.site)->line,
                             conflict->worst.warp, ts_phase_text(p.arena, phase)));
  const char *elements = list_colliding(p, conflict, phase->colliding);
  if (elements)
    ts_print_wrapped(4, "", LABEL, elements);
  print_fixes(p, conflict);
}

static void print_tile(TsWords p, const TsKernelTile *tile, int width) {
  const TsKernelReport *report = p.report;
  bool is_held = tile->storage == TS_IN_REGISTERS;
  const char *line = ts_words_join(p, ts_words_shape(p, tile), TS_DOT,
                                   (is_held ? ts_words_threads : ts_words_stages)(p, tile));
  const char *where = ts_report_where(report, tile->site);
  print_facts(2, tile->block.tensor, width, ts_words_join(p, line, TS_DOT, where));
  ts_print_indented(2, width, "",
                    tile->text ? tile->text
                               : ts_format(p.arena, _("No layout holds at every element of %s"),
                                           tile->block.text));
  const char *names = tile->tma ? ts_join(p.arena, "TMA ", tile->tma, NULL) : NULL;
  if (tile->lead)
    names = ts_words_join(
        p, names, TS_DOT,
        ts_format(p.arena, _("it starts %d bytes into its swizzle's pattern"), tile->lead));
  if (!p.is_long && tile->n_names && !g_str_has_prefix(tile->names[0], "tma_box"))
    names = ts_words_join(p, tile->names[0], TS_DOT, names);
  for (int i = 0; p.is_long && i < tile->n_names; i++)
    ts_print_indented(2, width, "", tile->names[i]);
  if (names)
    print_facts(2, "", width, names);
  const char *op = ts_words_op(p, tile->site, tile->n_sites);
  if (is_held && tile->holding >= TS_MMA_A)
    op = ts_format(p.arena, _("%s of %s"), ts_holding_names[tile->holding], op);
  if (p.is_long)
    ts_print_wrapped(2, "", width,
                     ts_format(p.arena, _("%s, by %s at PTX line %d"), tile->block.text, op,
                               ts_report_site(report, tile->site)->line));
  bool has_gaps = false;
  for (int axis = 0; axis < tile->block.rank; axis++)
    has_gaps |= tile->block.last[axis] - tile->block.first[axis] >= tile->block.counts[axis];
  if (has_gaps && tile->text && !p.is_long)
    ts_print_wrapped(
        2, "", width,
        ts_format(p.arena, _("Its elements are not neighbours: %s"), tile->block.text));
  if (tile->is_ragged)
    ts_print_wrapped(
        2, "", width,
        ts_format(p.arena, _("It reaches past the tensor's edge, and holds %s"), tile->block.text));
}

static void print_tiles(TsWords p, TsStorage storage, const TsPtxVariable *variable,
                        const char *title) {
  const TsKernelTile *tiles = p.report->tiles;
  int width = 0;
  for (const TsKernelTile *tile = tiles; tile < tiles + p.report->n_tiles; tile++)
    width = tile->storage == storage ? MAX(width, ts_text_columns(tile->block.tensor) + 2) : width;
  for (const TsKernelTile *tile = tiles; tile < tiles + p.report->n_tiles; tile++)
    if (tile->storage == storage && tile->variable == variable) {
      if (title)
        print_heading(g_steal_pointer(&title));
      print_tile(p, tile, width);
    }
}

static void print_memory(TsWords p) {
  const TsKernelLaunch *launch = p.report->launch;
  const TsPtxKernel *kernel = launch->kernel;
  const char *others = NULL;
  for (const TsPtxVariable *v = kernel->shared; v < kernel->shared + kernel->n_shared; v++) {
    const char *text = v->size
                           ? ts_format(p.arena, _("%s, %d bytes"), ts_words_variable(p, v), v->size)
                           : ts_format(p.arena, _("%s, %d dynamic bytes"), ts_words_variable(p, v),
                                       launch->launch.shared_bytes - kernel->static_shared_bytes);
    bool has_tiles = false;
    for (int i = 0; i < p.report->n_tiles; i++)
      has_tiles |= p.report->tiles[i].variable == v;
    if (!has_tiles && ts_kernel_find_variable(kernel, v->offset) == v)
      others = ts_words_join(p, others, "; ", text);
    print_tiles(p, TS_IN_SHARED, v, ts_format(p.arena, _("Shared memory: %s"), text));
  }
  print_tiles(p, TS_IN_SHARED, NULL, _("Shared memory"));
  if (others) {
    print_heading(_("Shared memory with no tile"));
    ts_print_wrapped(2, "", 0, others);
  }
  print_tiles(p, TS_IN_TMEM, NULL, _("Tensor memory"));
}

/* The first of the like ones of a source line stands for them, but for descriptors in long form. */
static void print_mmas(TsWords p) {
  const TsMmaSite *all = p.report->mmas, *end = all + p.report->n_mmas;
  g_autofree bool *is_shown = g_new0(bool, p.report->n_mmas);
  if (end > all)
    print_heading(_("MMAs, as each first ran"));
  for (const TsMmaSite *mma = all; mma < end; mma++) {
    if (is_shown[mma - all])
      continue;
    int n_sites = 0;
    int64_t count = 0;
    bool is_alone = p.is_long && mma->operands[1].operand.storage != TS_IN_REGISTERS;
    for (const TsMmaSite *other = mma; other < (is_alone ? mma + 1 : end); other++)
      if (ts_words_same_mma(p, mma, other)) {
        is_shown[other - all] = true;
        n_sites++;
        count += other->count;
      }
    const char *text = ts_words_op(p, mma->site, n_sites);
    if (mma->instruction)
      text = ts_format(p.arena, "%s · m%dn%dk%d", text, mma->m * MAX(mma->ctas, 1), mma->n, mma->k);
    if (mma->instruction && p.is_long)
      text = ts_format(p.arena, "%s · 0x%08x", text, mma->instruction);
    text = ts_words_join(
        p, text, TS_DOT,
        count_of(p, ngettext("%" PRId64 " run", "%" PRId64 " runs", (gulong)count), count));
    print_facts(2, "", 0,
                ts_words_join(p, text, TS_DOT,
                              p.is_long ? ts_words_site(p, mma->site)
                                        : ts_report_where(p.report, mma->site)));
    for (int i = 0; i < 3; i++)
      print_facts(4, ts_holding_names[TS_MMA_A + i], 3, ts_words_operand(p, &mma->operands[i]));
  }
}

static const char *describe_place(TsWords p, const TsPlace *place) {
  const char *text =
      place->storage == TS_IN_SHARED ? ts_format(p.arena, _("byte %d of %s"), place->byte,
                                                 ts_words_variable(p, place->variable))
      : place->storage == TS_IN_TMEM
          ? ts_format(p.arena, _("lane %d, column %d"), place->tmem_lane, place->tmem_column)
          : ts_format(p.arena, _("thread %d, %s"), place->thread, place->name);
  if (place->bit)
    text = ts_format(p.arena, _("%s, from bit %d"), text, place->bit);
  return ts_dim3_size(p.report->launch->launch.cluster) > 1
             ? ts_format(p.arena, _("CTA %d, %s"), place->cta, text)
             : text;
}

/* The short form leaves out moves and arithmetic within a thread, and gives the places of one
 * instruction one row. Returns how many @place stands for. */
static int count_shown(TsWords p, const TsJourney *journey, const TsPlace *place) {
  int count = 1;
  for (const TsPlace *other = journey->places;
       !p.is_long && other < journey->places + journey->count; other++) {
    bool is_same_thread = other->storage == TS_IN_REGISTERS && other->cta == place->cta &&
                          other->thread == place->thread;
    if (other < place && (other->site == place->site || (!place->is_transfer && is_same_thread)))
      return 0;
    count += other > place && other->site == place->site;
  }
  return count;
}

/* "ld", or "tcgen05.ld". */
static const char *name_op(TsWords p, int site) {
  const char *op = ts_report_site(p.report, site)->opcode;
  size_t length = strcspn(op, ".");
  if (ts_opcode_is(op, "cp") || ts_opcode_is(op, "tcgen05"))
    length += 1 + strcspn(op + length + 1, ".");
  return strstr(op, ".bulk.tensor") ? "TMA" : ts_format(p.arena, "%.*s", (int)length, op);
}

static void print_journey(TsWords p, const TsJourney *journey) {
  print_heading(journey->element);
  if (journey->note)
    ts_print_wrapped(2, "", 0, journey->note);
  int widths[3] = {0};
  for (int prints = 0; prints < 2; prints++)
    for (const TsPlace *place = journey->places; place < journey->places + journey->count;
         place++) {
      int count = count_shown(p, journey, place);
      const char *cells[] = {ts_storage_names[place->storage], describe_place(p, place),
                             name_op(p, place->site)};
      if (count > 1)
        cells[1] = ts_format(p.arena, _("%s (+%d)"), cells[1], count - 1);
      for (int i = 0; count && i < 3; i++) {
        widths[i] = MAX(widths[i], ts_text_columns(cells[i]));
        if (prints)
          printf("  %s%*s", cells[i], widths[i] - ts_text_columns(cells[i]), "");
      }
      if (count && prints)
        printf("  %s\n", ts_words_site(p, place->site));
    }
  if (journey->stored_at >= 0)
    printf(_("  Stored to global memory at %s\n"), ts_words_site(p, journey->stored_at));
}

static void print_summary(TsWords p) {
  const TsKernelReport *report = p.report;
  TsSum copies = {0};
  for (const TsSiteCost *line = report->shared.lines;
       line < report->shared.lines + report->shared.n_lines; line++)
    ts_sum_add(&copies, line->is_async ? line->sum : (TsSum){0});
  bool is_listed_alike = report->listed.actual == report->shared.total.actual &&
                         report->listed.ideal == report->shared.total.ideal;
  const char *rows[][2] = {
      {_("Shared"), report->shared.total.requests ? ts_words_cost(p, report->shared.total, false)
                                                  : _("no ld, st, ldmatrix or stmatrix")},
      {"", is_listed_alike ? NULL
                           : ts_format(report->arena,
                                       _("Nsight Compute's Source page would list %" PRId64
                                         " against %" PRId64),
                                       report->listed.actual, report->listed.ideal)},
      {"", ts_words_caveat(p)},
      {"cp.async", copies.requests ? ts_words_cost(p, copies, false) : NULL},
      {_("Atomics"),
       report->atomics.count
           ? count_of(p, _("%" PRId64 " on shared memory, whose wavefronts are not modelled"),
                      report->atomics.total.requests)
           : NULL},
      {_("Global"), report->global.count ? ts_words_cost(p, report->global.total, true) : NULL},
      {_("Faults"), report->outcome.n_faults ? count_of(p, "%" PRId64, report->outcome.n_faults)
                                             : _("none in this schedule")},
      {_("Run"),
       count_of(p,
                report->outcome.is_complete
                    ? _("%" PRId64 " warp instructions")
                    : _("stopped after %" PRId64 " warp instructions, so the counts are partial"),
                report->outcome.steps)},
  };
  print_heading(_("Summary"));
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (rows[i][1])
      ts_print_indented(2, LABEL + 2, rows[i][0], rows[i][1]);
}

static void print_findings(TsWords p) {
  const TsKernelReport *report = p.report;
  if (report->n_conflicts)
    print_heading(_("Bank conflicts"));
  for (int i = 0; i < report->n_conflicts; i++)
    print_conflict(p, &report->conflicts[i]);
  if (!p.is_long && report->global.total.actual > report->global.total.ideal) {
    print_heading(_("Uncoalesced global accesses"));
    print_costs(p, 2, report->global.lines, report->global.n_lines, true, false);
  }
  print_memory(p);
  print_mmas(p);
}

static void print_details(TsWords p) {
  print_tiles(p, TS_IN_REGISTERS, NULL, _("Registers"));
  for (int is_global = 0; is_global < 2; is_global++) {
    const TsCostTable *table = is_global ? &p.report->global : &p.report->shared;
    if (table->count)
      print_heading(is_global ? _("Accesses to global memory") : _("Accesses to shared memory"));
    print_costs(p, 2, table->lines, table->n_lines, is_global, true);
  }
}

static void print_recording_notes(TsWords p) {
  const TsKernelLaunch *launch = p.report->launch;
  if (launch->measurement && !p.report->check)
    puts(_("--all also compares the simulation with the recorded run."));
  if (!launch->unshaped)
    return;
  putchar('\n');
  ts_print_wrapped(
      0, "", 0,
      ts_format(p.arena,
                _("The recording has no shape for %s. Such a tensor has one axis here, "
                  "and runs on to the next. Its tiles have no rows, and no layout fault "
                  "is found in it. Add --tensor NAME=TYPE:SHAPE for each."),
                launch->unshaped));
}

void ts_print_kernel_text(const TsKernelReport *report, bool is_long) {
  TsWords p = {report, report->arena, is_long};
  print_title(p);
  print_recording_notes(p);
  if (report->check) {
    putchar('\n');
    ts_print_kernel_check(report->check);
  }
  print_faults(p);
  if (report->journey)
    print_journey(p, report->journey);
  if (report->timeline)
    ts_print_kernel_timeline(report);
  if (!(report->journey || report->timeline) || is_long)
    print_findings(p);
  if (is_long)
    print_details(p);
  if (report->outcome.printed && *report->outcome.printed) {
    print_heading(_("Printed"));
    ts_print_row(
        2, "", g_strchomp(ts_arena_adopt(p.arena, g_utf8_make_valid(report->outcome.printed, -1))));
  }
  print_summary(p);
}
