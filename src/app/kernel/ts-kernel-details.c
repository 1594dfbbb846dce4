#include "app/kernel/ts-kernel-details.h"

#include "app/kernel/ts-kernel-parts.h"
#include "app/widgets/ts-widgets.h"

#define MOST_PROBLEMS 40
#define MOST_OPS 6
#define LONGEST_PRINTED 4000 /* characters */

struct _TsKernelDetails {
  TsPane parent;
  TsKernelRun *run;
  TsKernelView view; /* that is described, but for its fix and its element */
};

G_DEFINE_FINAL_TYPE(TsKernelDetails, ts_kernel_details, TS_TYPE_PANE)

static GtkWidget *add(gpointer box, GtkWidget *child) {
  gtk_box_append(box, child);
  return child;
}

static void add_text(gpointer box, const char *text, const char *classes) {
  if (text)
    add(box, ts_paragraph_new(text, classes));
}

static void add_fact(GtkWidget *form, const char *name, const char *text) {
  if (text)
    ts_form_append_text(form, name, text);
}

static void add_verdict(gpointer box, TsSeverity severity, const char *title, const char *text) {
  GtkWidget *row = add(box, ts_row_new(8));
  gtk_widget_add_css_class(row, "finding");
  gtk_widget_add_css_class(row, ts_severity_class(severity));
  add(row, g_object_new(GTK_TYPE_IMAGE, "icon-name", ts_severity_icon(severity), "valign",
                        GTK_ALIGN_START, NULL));
  GtkWidget *lines = add(row, gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  add_text(lines, title, "heading numeric");
  add_text(lines, text, "numeric");
}

static GtkWidget *button_new(const char *label, const char *action, GVariant *target,
                             const char *spoken) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "action-target", target,
                                   "action-name", action, NULL);
  return ts_named(button, spoken);
}

static void add_fix(TsKernelDetails *self, TsWords words, const TsConflict *conflict, int index) {
  const TsKernelFix *fix = &conflict->fixes[index];
  TsArena *arena = words.arena;
  GtkWidget *card = add(self, gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
  gtk_widget_add_css_class(card, "fix");
  GtkWidget *row = add(card, ts_row_new(6)),
            *lines = add(row, gtk_box_new(GTK_ORIENTATION_VERTICAL, 1));
  add_text(lines, fix->summary, "heading");
  const char *change = ts_format(arena, _("%" PRId64 " → %" PRId64 " wavefronts in this buffer"),
                                 conflict->before.actual, fix->after.actual);
  if (fix->after.actual > fix->after.ideal)
    change = ts_format(arena, _("%s, against %" PRId64), change, fix->after.ideal);
  if (fix->wasted)
    change = ts_format(arena, _("%s; %" PRId64 " bytes unused"), change, fix->wasted);
  add_text(lines, change, "numeric");
  GtkWidget *show = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _("Show"), "valign",
                                 GTK_ALIGN_START, "action-target", g_variant_new_int32(index + 1),
                                 "action-name", "win.show-fix", NULL);
  add(row, ts_named(show, ts_format(arena, _("Show: %s"), fix->summary)));
  const char *code = ts_kernel_fix_code(arena, conflict, fix);
  GtkWidget *copy = button_new(code ? _("Copy Code") : C_("button", "Copy"), "win.copy-text",
                               g_variant_new_string(code ? code : fix->text),
                               ts_format(arena, _("Copy as code: %s"), fix->summary));
  gtk_widget_set_valign(add(row, copy), GTK_ALIGN_START);
  add_text(card, code ? strstr(fix->index, "-> ") + strlen("-> ") : fix->text, "monospace code");
  add_text(card, ts_words_outlook(words, fix), "dim-label caption");
  if (fix->may_merge_more)
    add_text(card, _("It makes new neighbours: if ptxas merges those, the count may differ."),
             "dim-label caption");
  add_text(card, fix->acceptance, "dim-label caption");
}

static void add_fixes(TsKernelDetails *self, TsWords words, const TsConflict *conflict) {
  if (!conflict->worst.walk && conflict->n_fixes)
    add_text(self,
             ts_format(words.arena,
                       _("No recovered layout fits every access, so the buffer is taken as "
                         "128-byte lines: %s"),
                       conflict->layout),
             "dim-label");
  for (int i = 0; i < conflict->n_fixes; i++)
    add_fix(self, words, conflict, i);
  add_text(self, conflict->verdict, "dim-label prose");
}

/* A merged access that costs nothing is counted at its leader. */
static void add_costs(TsKernelDetails *self, TsWords words, TsKernelLine line, bool is_global) {
  const TsCostTable *table = is_global ? &words.report->global : &words.report->shared;
  bool is_ptx = line.file == TS_PTX_FILE;
  const TsSiteCost *costs = is_ptx ? table->sites : table->lines;
  for (const TsSiteCost *cost = costs; cost < costs + (is_ptx ? table->count : table->n_lines);
       cost++) {
    if (!ts_kernel_line_has_site(self->run, line, cost->site))
      continue;
    const char *op = ts_words_op(words, cost->site, cost->n_sites);
    if (cost->merged_bytes)
      op = ts_format(words.arena, _("%s, merged to b%d"), op, 8 * cost->merged_bytes);
    TsSeverity severity = cost->sum.actual == cost->sum.ideal ? TS_SEVERITY_NOTE
                          : is_global                         ? TS_SEVERITY_WARNING
                                                              : TS_SEVERITY_ERROR;
    add_verdict(
        self, severity,
        cost->sum.actual || cost->leader < 0
            ? ts_words_cost(words, cost->sum, is_global)
            : ts_format(words.arena, _("Counted at %s"), ts_words_site(words, cost->leader)),
        ts_words_join(words, op, TS_DOT, ts_report_where(words.report, cost->site)));
    add_text(self, cost->caveat, "dim-label prose");
  }
}

static void add_tile(TsKernelDetails *self, TsWords words, const TsKernelTile *tile) {
  TsArena *arena = words.arena;
  add_text(self, ts_tile_title(arena, tile), "heading");
  GtkWidget *buttons =
      add(self, g_object_new(GTK_TYPE_BOX, "spacing", 6, "homogeneous", TRUE, NULL));
  add(buttons, button_new(_("Explore"), "win.open-in", g_variant_new_string("explore"),
                          _("Open in Explore")));
  add(buttons, button_new(_("Compare"), "win.open-in", g_variant_new_string("compare"),
                          _("Open in Compare")));
  if (tile->storage == TS_IN_SHARED)
    add(buttons,
        button_new(_("Banks"), "win.open-in", g_variant_new_string("banks"), _("Open in Banks")));
  GtkWidget *form = add(self, ts_form_new());
  add_fact(form, _("Layout"), tile->text);
  add_fact(form, _("Name"), tile->n_names ? tile->names[0] : NULL);
  add_fact(form, _("Shape"), ts_words_shape(words, tile));
  add_fact(form, _("Holds"), tile->block.text);
  add_fact(form, _("Place"),
           ts_words_join(words, tile->variable ? ts_words_variable(words, tile->variable) : NULL,
                         TS_DOT,
                         (tile->storage == TS_IN_REGISTERS ? ts_words_threads
                                                           : ts_words_stages)(words, tile)));
  add_fact(form, _("From"),
           ts_words_join(words, ts_words_op(words, tile->site, tile->n_sites), TS_DOT,
                         ts_words_site(words, tile->site)));
  add_fact(form, "TMA", tile->tma);
}

static void add_site(TsKernelDetails *self, TsWords words, int site) {
  if (site < 0)
    return;
  GtkWidget *item = add(self, ts_item_new("go-next-symbolic", ts_words_site(words, site),
                                          ts_words_op(words, site, 1)));
  g_autofree char *name =
      ts_kernel_line_name(self->run, ts_kernel_site_line(self->run, site, false));
  ts_button_set_view(item, (TsKernelView){.line = name});
}

static void add_instructions(TsKernelDetails *self, TsWords words, TsKernelLine line) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  const char *list = NULL;
  for (int site = 0; site < self->run->launch->kernel->n_instructions; site++) {
    const char *op = ts_report_site(words.report, site)->opcode;
    if (ts_kernel_line_has_site(self->run, line, site) && g_hash_table_add(seen, (gpointer)op) &&
        g_hash_table_size(seen) <= MOST_OPS + 1)
      list = ts_words_join(words, list, ", ", g_hash_table_size(seen) > MOST_OPS ? "…" : op);
  }
  int count = ts_kernel_line_facts(self->run, line)->n_sites;
  add_text(self,
           ts_format(words.arena,
                     ngettext("%d instruction, with no tile to show",
                              "%d instructions, with no tile to show", (gulong)count),
                     count),
           "heading");
  add_text(self, list, "numeric");
}

static void describe_focus(TsKernelDetails *self, TsWords words, const TsKernelFocus *focus) {
  if (focus->fault) {
    g_autoptr(GArray) problems = ts_kernel_list_problems(self->run, words.arena);
    add_verdict(self, TS_SEVERITY_ERROR,
                g_array_index(problems, TsProblem, self->view.fault - 1).title,
                focus->fault->message);
    add_site(self, words, focus->fault->site);
    add_site(self, words, focus->fault->other_site);
  } else if (self->view.line || focus->conflict) {
    const TsSiteCheck *difference = ts_kernel_find_difference(self->run, focus->line);
    if (difference)
      add_verdict(self, TS_SEVERITY_ERROR, _("The GPU differs"),
                  ts_site_check_text(words.arena, difference));
    add_costs(self, words, focus->line, false);
  }
  if (focus->conflict && !focus->fault)
    add_fixes(self, words, focus->conflict);
  if (self->view.line)
    add_costs(self, words, focus->line, true);
  if (focus->mma) {
    add_text(self, ts_words_op(words, focus->mma->site, 1), "heading");
    ts_box_append_operands(GTK_WIDGET(self), words, focus->mma);
  }
  if (focus->tile)
    add_tile(self, words, focus->tile);
  if (!gtk_widget_get_first_child(GTK_WIDGET(self)))
    add_instructions(self, words, focus->line);
  ts_button_set_view(add(self, ts_item_new("go-previous-symbolic", _("The whole run"), NULL)),
                     (TsKernelView){0});
}

static void add_totals(TsKernelDetails *self, TsWords words) {
  const TsKernelReport *report = words.report;
  const TsLaunch *launch = &report->launch->launch;
  TsArena *arena = words.arena;
  GtkWidget *form = add(self, ts_form_new());
  int64_t ctas = ts_dim3_size(launch->grid);
  add_fact(form, _("Grid"),
           ts_format(arena,
                     ngettext("%" PRId64 " CTA of %d threads", "%" PRId64 " CTAs of %d threads",
                              (gulong)ctas),
                     ctas, (int)ts_dim3_size(launch->block)));
  if (report->n_clusters < report->grid_clusters)
    add_fact(form, _("Counted"),
             ts_format(arena,
                       _("the cluster of CTA %d,%d,%d alone. For the whole grid, type “all” as the "
                         "form's CTA"),
                       report->cta[0], report->cta[1], report->cta[2]));
  add_fact(form, _("Shared"),
           report->shared.total.requests ? ts_words_cost(words, report->shared.total, false)
                                         : _("no ld, st, ldmatrix or stmatrix"));
  add_fact(form, _("Note"), ts_words_caveat(words));
  add_fact(form, _("Global"),
           report->global.count ? ts_words_cost(words, report->global.total, true) : NULL);
  add_fact(form, _("Atomics"),
           report->atomics.count
               ? ts_format(arena,
                           _("%" PRId64 " on shared memory, whose wavefronts are not modelled"),
                           report->atomics.total.requests)
               : NULL);
  add_fact(
      form, _("Run"),
      ts_format(arena,
                report->outcome.is_complete
                    ? _("%" PRId64 " warp instructions")
                    : _("stopped after %" PRId64 " warp instructions, so the counts are partial"),
                report->outcome.steps));
  if (!report->outcome.printed || !*report->outcome.printed)
    return;
  g_autofree char *valid = g_utf8_make_valid(report->outcome.printed, -1);
  g_autofree char *start =
      g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_PRINTED));
  add_text(self, _("Printed"), "heading");
  add_text(self, g_strchomp(start), "monospace");
}

static void add_check(TsKernelDetails *self, const TsKernelCheck *check) {
  static const TsSeverity severities[] = {
      [TS_MATCH_UNCHECKED] = TS_SEVERITY_WARNING, [TS_MATCH_DIFFERENT] = TS_SEVERITY_ERROR};
  add_verdict(self, severities[check->match], check->source, check->summary);
  for (int i = 0; i < check->n_outputs; i++)
    if (check->outputs[i].match != TS_MATCH_SAME)
      add_text(self, check->outputs[i].text, "numeric");
}

static void describe_run(TsKernelDetails *self, TsWords words) {
  if (words.report->check) {
    add_check(self, words.report->check);
    add_text(
        self,
        words.report->is_measured
            ? _("Below, wavefronts are counted from the GPU's addresses. The rest is simulated.")
            : _("All that follows is simulated, not measured."),
        "dim-label");
  }
  g_autoptr(GArray) problems = ts_kernel_list_problems(self->run, words.arena);
  GtkWidget *list = problems->len ? add(self, gtk_box_new(GTK_ORIENTATION_VERTICAL, 0)) : NULL;
  for (guint i = 0; i < MIN(problems->len, MOST_PROBLEMS); i++) {
    const TsProblem *problem = &g_array_index(problems, TsProblem, i);
    GtkWidget *item =
        add(list, ts_item_new(ts_severity_icon(problem->severity), problem->title, problem->text));
    gtk_widget_add_css_class(item, ts_severity_class(problem->severity));
    ts_button_set_view(item, problem->view);
  }
  if (problems->len > MOST_PROBLEMS)
    add_text(self,
             ts_format(words.arena, _("And %u more, which Next Problem reaches."),
                       problems->len - MOST_PROBLEMS),
             "dim-label");
  add_totals(self, words);
}

static void on_scene_changed(TsKernelDetails *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  TsKernelView view = evaluation->input.kernel.view;
  view = evaluation->view_error || ts_pane_has_lost_view(self)
             ? (TsKernelView){0}
             : (TsKernelView){view.tile, view.line, view.fault};
  if (!ts_hold_run(&self->run, ts_pane_get_run(self)) && ts_kernel_view_equal(&view, &self->view))
    return;
  ts_kernel_view_clear(&self->view);
  ts_kernel_view_copy(&self->view, &view);
  GtkWidget *widget = GTK_WIDGET(self),
            *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
  bool had_focus = gtk_widget_get_focus_child(widget);
  if (had_focus)
    gtk_root_set_focus(gtk_widget_get_root(widget), NULL);
  ts_remove_children(widget);
  if (!self->run)
    return;
  g_autoptr(TsArena) arena = ts_arena_new();
  TsWords words = {self->run->report, arena};
  if (view.tile || view.line || view.fault)
    describe_focus(self, words, evaluation->focus);
  else
    describe_run(self, words);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller)), 0);
  if (had_focus && !gtk_widget_child_focus(widget, GTK_DIR_TAB_FORWARD))
    gtk_widget_activate_action(widget, "win.focus-expression", NULL);
}

static void ts_kernel_details_finalize(GObject *object) {
  ts_hold_run(&TS_KERNEL_DETAILS(object)->run, NULL);
  ts_kernel_view_clear(&TS_KERNEL_DETAILS(object)->view);
  G_OBJECT_CLASS(ts_kernel_details_parent_class)->finalize(object);
}

static void ts_kernel_details_class_init(TsKernelDetailsClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_kernel_details_finalize;
}

static void ts_kernel_details_init(TsKernelDetails *self) {
  gtk_box_set_spacing(GTK_BOX(self), 8);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
