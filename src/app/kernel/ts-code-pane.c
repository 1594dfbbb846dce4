#include "app/kernel/ts-code-pane.h"

#include "app/kernel/ts-code-view.h"
#include "app/kernel/ts-kernel-parts.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-widgets.h"
#include "kernel/launch-form.h"

struct _TsCodePane {
  TsPane parent;
  TsCodeView *source, *ptx;
  GtkWidget *source_frame, *ptx_frame, *line, *name, *note;
  GtkDropDown *files;
  GSimpleActionGroup *actions;
  const char *wanted; /* "source", "ptx" or "both" */

  TsKernelRun *run; /* these two are what the views show */
  bool has_marks;
  int file;        /* in the source view, or 0 */
  bool has_source; /* it has text */
  bool has_ptx;    /* the run's, which is loaded only when it is shown */
  int lit[4];      /* what the lights were last set for */
};

G_DEFINE_FINAL_TYPE(TsCodePane, ts_code_pane, TS_TYPE_PANE)

/* A view, and then its scroll bars. GtkSourceView changes its extent while it is allocated and
 * while it is drawn, and a GtkScrolledWindow's own bars would then be drawn without an allocation.
 * These are allocated after it, and drawn before it. */
G_DECLARE_FINAL_TYPE(TsCodeFrame, ts_code_frame, TS, CODE_FRAME, GtkGrid)
struct _TsCodeFrame {
  GtkGrid parent;
};
G_DEFINE_FINAL_TYPE(TsCodeFrame, ts_code_frame, GTK_TYPE_GRID)

static void snapshot_backwards(GtkWidget *frame, GtkSnapshot *snapshot) {
  for (GtkWidget *child = gtk_widget_get_last_child(frame); child;
       child = gtk_widget_get_prev_sibling(child))
    gtk_widget_snapshot_child(frame, child, snapshot);
}

static void ts_code_frame_class_init(TsCodeFrameClass *klass) {
  GTK_WIDGET_CLASS(klass)->snapshot = snapshot_backwards;
}

static void ts_code_frame_init(TsCodeFrame *self G_GNUC_UNUSED) {}

static void load(TsCodePane *self, TsCodeView *view, int index) {
  const TsKernelFile *file = &self->run->files[index];
  g_autoptr(TsArena) arena = ts_arena_new();
  ts_code_view_load(view, index ? file->name : ".ptx", file->text);
  ts_code_view_clear_marks(view);
  for (int line = 1; self->has_marks && line <= file->n_lines; line++) {
    TsLineMark mark = ts_kernel_mark_line(self->run, (TsKernelLine){index, line}, arena);
    if (mark.badge)
      ts_code_view_mark(view, line, mark);
  }
}

static void light_site(TsCodePane *self, int site) {
  TsKernelLine source = ts_kernel_site_line(self->run, site, true);
  ts_code_view_light(self->ptx, ts_kernel_site_line(self->run, site, false).line);
  if (source.file && source.file == self->file)
    ts_code_view_light(self->source, source.line);
}

/* The instruction that stands for the figure, or -1. */
static int find_site(TsCodePane *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  const TsKernelFocus *focus = evaluation->focus;
  const TsTimeline *timeline = self->run->report->timeline;
  int step = evaluation->input.step;
  if (focus->is_machine && timeline && step > 0 && step <= timeline->n_events)
    return timeline->events[step - 1].site;
  const TsLineFacts *facts = ts_kernel_line_facts(self->run, focus->line);
  return focus->site >= 0 ? focus->site : facts->n_sites ? facts->site : -1;
}

static void show_file(TsCodePane *self, int file) {
  self->file = file;
  self->has_source = file && self->run->files[file].text;
  if (file)
    load(self, self->source, file);
}

static void name_file(TsCodePane *self, bool shows_source) {
  const TsKernelRun *run = self->run;
  bool has_choice = run && run->n_files > 2 && (shows_source || !self->has_source);
  gtk_widget_set_visible(GTK_WIDGET(self->files), has_choice);
  ts_label_show(self->name,
                run && !has_choice ? run->files[shows_source ? self->file : 0].name : NULL);
  g_autofree char *note = NULL;
  if (run && !self->has_source)
    note = self->file ? g_strdup_printf(_("%s was not found, so this is its PTX."),
                                        run->files[self->file].name)
                      : g_strdup(_("The PTX names no source. nvcc adds that with -lineinfo."));
  else if (run && shows_source && run->files[self->file].is_newer)
    note = g_strdup_printf(_("%s is newer than its PTX, so the marks may be on the wrong lines."),
                           run->files[self->file].name);
  ts_label_show(self->note, note);
}

static void arrange(TsCodePane *self) {
  const char *shown = self->has_source ? self->wanted : "ptx";
  bool shows_ptx = !g_str_equal(shown, "source"), shows_source = !g_str_equal(shown, "ptx");
  ts_action_set_state(self->actions, "show", g_variant_new_string(shown));
  ts_actions_enable(self->actions, "show", self->has_source);
  gtk_widget_set_visible(self->source_frame, shows_source);
  gtk_widget_set_visible(self->ptx_frame, shows_ptx);
  gtk_widget_set_visible(self->line, shows_source && shows_ptx);
  name_file(self, shows_source);
  if (self->run && shows_ptx && !self->has_ptx)
    load(self, self->ptx, TS_PTX_FILE);
  self->has_ptx |= shows_ptx;
}

static void update_lights(TsCodePane *self, int site) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  const TsKernelFocus *focus = evaluation->focus;
  ts_code_view_clear_lights(self->source);
  ts_code_view_clear_lights(self->ptx);
  if (site < 0)
    return;
  light_site(self, site);
  if (focus->fault && focus->fault->other_site >= 0)
    light_site(self, focus->fault->other_site);
  for (int i = 0;
       !focus->fault && focus->line.file && i < self->run->launch->kernel->n_instructions; i++)
    if (ts_kernel_line_has_site(self->run, focus->line, i))
      light_site(self, i);
  TsKernelLine source = ts_kernel_site_line(self->run, site, true);
  if (source.file && source.file == self->file)
    ts_code_view_go_to(self->source, source.line);
  if (gtk_widget_get_visible(self->ptx_frame))
    ts_code_view_go_to(self->ptx, ts_kernel_site_line(self->run, site, false).line);
}

static int find_lit_site(TsCodePane *self) { return self->has_marks ? find_site(self) : -1; }

static void on_file_chosen(TsCodePane *self) {
  show_file(self, (int)gtk_drop_down_get_selected(self->files) + 1);
  arrange(self);
  update_lights(self, find_lit_site(self));
}

/* With nothing lit, the code opens at its first problem, or else where the kernel starts. */
static void go_to_start(TsCodePane *self) {
  int index = self->has_source ? self->file : TS_PTX_FILE;
  const TsKernelFile *file = &self->run->files[index];
  g_autoptr(TsArena) arena = ts_arena_new();
  int best = 0, severity = -1;
  for (int line = 1; self->has_marks && line <= file->n_lines; line++) {
    TsLineMark mark = ts_kernel_mark_line(self->run, (TsKernelLine){index, line}, arena);
    if (mark.badge && (int)mark.severity > severity) {
      best = line;
      severity = (int)mark.severity;
    }
  }
  TsKernelLine first = ts_kernel_site_line(self->run, 0, self->has_source);
  ts_code_view_go_to(self->has_source ? self->source : self->ptx, best                  ? best
                                                                  : first.file == index ? first.line
                                                                                        : 1);
}

/* Until there is a run, the form is filled in beside what it is about. */
static void show_unrun(TsCodePane *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  const char *path =
      evaluation->input.page == TS_PAGE_KERNEL ? evaluation->input.kernel.setup.path : NULL;
  g_autoptr(GBytes) source =
      path && g_str_has_suffix(path, ".cu") && g_file_test(path, G_FILE_TEST_IS_REGULAR)
          ? ts_file_load(path, NULL)
          : NULL;
  GBytes *ptx = evaluation->form ? evaluation->form->ptx : NULL;
  ts_code_view_load(self->source, ".cu", source ? g_bytes_get_data(source, NULL) : NULL);
  ts_code_view_load(self->ptx, ".ptx", ptx ? g_bytes_get_data(ptx, NULL) : NULL);
  ts_code_view_clear_marks(self->source);
  ts_code_view_clear_marks(self->ptx);
  update_lights(self, -1);
  self->file = 0;
  self->has_source = source;
  arrange(self);
}

static void list_files(TsCodePane *self) {
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  for (int i = 1; i < self->run->n_files; i++)
    gtk_string_list_append(names, self->run->files[i].name);
  gtk_drop_down_set_model(self->files, G_LIST_MODEL(names));
}

/* The user's own file is the likeliest to be there. */
static int choose_file(const TsKernelRun *run) {
  for (int i = 1; i < run->n_files; i++)
    if (run->files[i].text)
      return i;
  return run->n_files > 1;
}

static void on_scene_changed(TsCodePane *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  bool is_rerun = self->run && evaluation->run &&
                  g_str_equal(self->run->setup.path, evaluation->run->setup.path);
  bool is_new =
      ts_hold_run(&self->run, evaluation->run) || self->has_marks != !!ts_pane_get_run(self);
  self->has_marks = ts_pane_get_run(self);
  if (!self->run) {
    show_unrun(self);
    return;
  }
  int site = find_lit_site(self);
  int lit[] = {site, evaluation->focus->line.file, evaluation->focus->line.line,
               evaluation->input.kernel.view.fault};
  if (!is_new && memcmp(lit, self->lit, sizeof lit) == 0)
    return;
  memcpy(self->lit, lit, sizeof lit);
  int file = site >= 0 ? ts_kernel_site_line(self->run, site, true).file : 0;
  if (!file || !self->run->files[file].text)
    file = is_new ? choose_file(self->run) : self->file;
  g_signal_handlers_block_by_func(self->files, on_file_chosen, self);
  if (is_new)
    list_files(self);
  gtk_drop_down_set_selected(self->files, (guint)MAX(file - 1, 0));
  g_signal_handlers_unblock_by_func(self->files, on_file_chosen, self);
  if (is_new || file != self->file)
    show_file(self, file);
  self->has_ptx &= !is_new;
  arrange(self);
  update_lights(self, site);
  if (is_new && site < 0 && !is_rerun)
    go_to_start(self);
}

static void on_line_chosen(TsCodePane *self, int number, TsCodeView *view) {
  if (!self->run)
    return;
  TsKernelLine line = ts_kernel_statement_line(
      self->run, (TsKernelLine){view == self->source ? self->file : TS_PTX_FILE, number});
  const TsLineFacts *facts = ts_kernel_line_facts(self->run, line);
  if (!facts->n_sites)
    return;
  g_autofree char *name = facts->fault ? NULL : ts_kernel_line_name(self->run, line);
  ts_pane_show_view(self, (TsKernelView){.line = name, .fault = facts->fault});
}

TS_ACTION(change_shown, TsCodePane) {
  self->wanted = g_intern_string(g_variant_get_string(value, NULL));
  arrange(self);
  if (self->run)
    update_lights(self, find_lit_site(self));
}

static gboolean ts_code_pane_grab_focus(GtkWidget *widget) {
  TsCodePane *self = TS_CODE_PANE(widget);
  return gtk_widget_grab_focus(
      GTK_WIDGET(gtk_widget_get_visible(self->source_frame) ? self->source : self->ptx));
}

static void ts_code_pane_finalize(GObject *object) {
  ts_hold_run(&TS_CODE_PANE(object)->run, NULL);
  g_object_unref(TS_CODE_PANE(object)->actions);
  G_OBJECT_CLASS(ts_code_pane_parent_class)->finalize(object);
}

static void ts_code_pane_class_init(TsCodePaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_code_pane_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_code_pane_grab_focus;
  gtk_source_init();
  g_type_ensure(ts_code_frame_get_type());
  g_type_ensure(TS_TYPE_CODE_VIEW);
  ts_widget_class_set_template(klass, "ts-code-pane.ui");
  TS_BIND_CHILDREN(klass, TsCodePane, source, ptx, source_frame, ptx_frame, line, name, note,
                   files);
  TS_BIND_CALLBACKS(klass, on_file_chosen, on_line_chosen);
}

static void ts_code_pane_init(TsCodePane *self) {
  static const GActionEntry actions[] = {{"show", NULL, "s", "'source'", change_shown}};
  self->wanted = "source";
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), actions, 1, self);
  ts_widget_init_template(self);
  ts_drop_down_shorten(self->files);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "code", G_ACTION_GROUP(self->actions));
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
