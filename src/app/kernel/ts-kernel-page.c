#include "app/kernel/ts-kernel-page.h"

#include "app/kernel/ts-kernel-inspector.h"
#include "app/kernel/ts-kernel-parts.h"
#include "app/kernel/ts-kernel-watch.h"
#include "app/kernel/ts-launch-pane.h"
#include "app/kernel/ts-memory-map.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-player.h"
#include "app/widgets/ts-split-view.h"
#include "app/widgets/ts-widgets.h"
#include "base/job.h"

#define LONGEST_ERROR 6000 /* characters; nvcc may print pages */
#define SHORT_ERROR 160

struct _TsKernelPage {
  TsPage parent;
  TsLaunchPane *launch;
  TsKernelInspector *inspector;
  TsPlayer *player;
  GtkWidget *banner, *icon, *source, *comparison, *summary, *next;
  GtkWidget *failure, *failure_icon, *failure_title, *failure_text, *failure_frame,
      *failure_scroller, *retry;
  GtkWidget *heading, *title, *subtitle, *notice;
  TsKernelRun *run; /* that the banner is of */
};

G_DEFINE_FINAL_TYPE(TsKernelPage, ts_kernel_page, TS_TYPE_PAGE)

static const TsInput *input_of(TsKernelPage *self) {
  return ts_session_get_input(ts_pane_get_session(self));
}

static void update_banner(TsKernelPage *self) {
  const TsKernelRun *run = self->run;
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GArray) problems = ts_kernel_list_problems(run, arena);
  const char *name = ts_words_name((TsWords){run->report, arena}, run->launch->kernel->name);
  const TsKernelCheck *check = run->report->check;
  bool is_measured = check && run->launch->measurement->device;
  const char *comparison = NULL, *source = _("Simulated");
  if (is_measured) {
    source = run->report->is_measured
                 ? check->source
                 : ts_format(arena, _("Simulated; its outputs compared with %s"),
                             run->launch->measurement->device);
    comparison = ts_kernel_check_differs(check)       ? _("The GPU differs from the simulation")
                 : check->match == TS_MATCH_UNCHECKED ? _("Not all could be compared")
                 : check->match == TS_MATCH_ALLOWED   ? _("The GPU differs only as PTX allows")
                                                      : _("The GPU agrees with the simulation");
  } else if (!check && run->launch->measurement) {
    comparison = _("To compare with the recorded run, type “all” as the form's CTA");
  }
  ts_widget_set_class(self->banner, "measured", run->report->is_measured);
  gtk_image_set_from_icon_name(GTK_IMAGE(self->icon), run->report->is_measured
                                                          ? "application-x-firmware-symbolic"
                                                          : "applications-science-symbolic");
  gtk_label_set_text(GTK_LABEL(self->source),
                     ts_join(arena, name, TS_DOT, ts_ptx_module_target(run->launch->module), TS_DOT,
                             source, NULL));
  ts_label_show(self->comparison, comparison);
  ts_widget_set_class(self->comparison, "error", ts_kernel_check_differs(check));
  gtk_label_set_text(GTK_LABEL(self->summary), ts_kernel_summary(run, arena));
  bool has_error = run->report->outcome.n_faults;
  for (int i = 0; i < run->report->shared.n_lines; i++)
    has_error |= run->report->shared.lines[i].sum.actual > run->report->shared.lines[i].sum.ideal;
  ts_widget_set_class(self->summary, "error", has_error);
  gtk_widget_set_visible(self->next, problems->len > 0);
}

/* Two of them are questions, and no mistakes. */
static void update_failure(TsKernelPage *self, const TsEvaluation *evaluation) {
  const GError *error = evaluation->run_error;
  gtk_widget_set_visible(self->failure, error != NULL);
  if (!error)
    return;
  const TsKernelSetup *setup = &evaluation->input.kernel.setup;
  g_autoptr(TsArena) arena = ts_arena_new();
  const char *name = ts_arena_adopt(arena, ts_kernel_setup_name(setup)),
             *text = ts_error_text(arena, error);
  bool awaits_consent = g_str_has_suffix(setup->path, ".cu") && !setup->may_compile;
  bool awaits_form = ts_error_get_hint(error) == TS_HINT_LAUNCH;
  const char *title = evaluation->run ? _("This is the last good run. The newest failed")
                                      : ts_format(arena, _("%s did not run"), name);
  if (awaits_consent) {
    g_autofree char *flags =
        setup->options.nvcc_flags ? g_strjoinv(" ", setup->options.nvcc_flags) : NULL;
    g_autofree char *path = g_filename_display_name(setup->path);
    title = ts_format(arena, _("%s has to be compiled"), name);
    text = flags ? ts_format(arena,
                             _("That starts nvcc on %s, with flags that could run any program: %s"),
                             path, flags)
                 : ts_format(arena, _("That starts nvcc on %s."), path);
  } else if (awaits_form && !evaluation->run) {
    title = ts_format(arena, _("%s does not say how it is launched"), name);
    text = _("Check what the form suggests, and run it.");
  } else if (error->domain == TS_JOB_CANCELLED) {
    title = evaluation->run ? _("This is the last good run. The newest was cancelled")
                            : _("The run was cancelled");
    text = NULL;
  }
  bool is_question = awaits_consent || awaits_form;
  ts_widget_set_class(self->failure, "bad", !is_question);
  gtk_image_set_from_icon_name(GTK_IMAGE(self->failure_icon),
                               is_question ? "dialog-question-symbolic"
                                           : ts_severity_icon(TS_SEVERITY_ERROR));
  gtk_label_set_text(GTK_LABEL(self->failure_title), title);
  gtk_widget_set_visible(self->failure_frame, text != NULL);
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  g_autofree char *start = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LONGEST_ERROR));
  gtk_label_set_text(GTK_LABEL(self->failure_text), start);
  ts_widget_set_class(self->failure_text, "monospace", strchr(start, '\n') != NULL);
  /* A scroll bar is taller than a short message. */
  g_object_set(self->failure_scroller, "vscrollbar-policy",
               strlen(start) > SHORT_ERROR ? GTK_POLICY_AUTOMATIC : GTK_POLICY_EXTERNAL, NULL);
  gtk_button_set_label(GTK_BUTTON(self->retry), awaits_consent ? _("Compile") : _("Run"));
}

static void update_heading(TsKernelPage *self, const TsEvaluation *evaluation) {
  const TsScene *scene = ts_session_get_scene(ts_pane_get_session(self));
  const GError *error = evaluation->view_error
                            ? evaluation->view_error
                            : ts_session_get_scene_error(ts_pane_get_session(self));
  bool has_view = self->run && scene && !evaluation->focus->is_machine;
  gtk_widget_set_visible(self->heading, has_view);
  /* A lesson's reader may not know the notation of a layout. */
  bool is_described =
      has_view && (evaluation->focus->fault || !ts_session_is_in_lesson(ts_pane_get_session(self)));
  const char *subtitle = is_described ? scene->subtitle : NULL;
  gtk_label_set_text(GTK_LABEL(self->title), has_view && scene->title ? scene->title : "");
  ts_label_show(self->subtitle, subtitle);
  gtk_widget_set_tooltip_text(self->subtitle, subtitle);
  g_autofree char *message = error && self->run ? ts_error_word(error, NULL) : NULL;
  if (self->run && ts_pane_has_lost_view(self)) {
    g_free(message);
    message =
        g_strdup(evaluation->input.kernel.view.fault
                     ? _("The fault that was shown is gone, so this is the whole run.")
                     : _("The chosen line has no instruction now, so this is the whole run."));
  } else if (message && evaluation->view_error) {
    g_autofree char *cause = message;
    message = g_strdup_printf(_("This is the whole run, since %s."), cause);
  }
  ts_widget_set_class(self->notice, "error", message && error && !evaluation->view_error);
  if (!message && self->run && self->run->launch->unshaped)
    message =
        g_strdup_printf(_("The recording has no shape for %s, so their tiles have no rows and "
                          "no layout fault is found in them. Give each its shape in the form."),
                        self->run->launch->unshaped);
  if (!message && self->run && ts_kernel_doubts_form(self->run))
    message = g_strdup(_("Check the form first: even a correct kernel fails with a wrong shape, "
                         "block or argument."));
  if (!message && self->run && self->run->report->n_clusters > 1 && evaluation->focus->is_machine)
    message =
        g_strdup(_("Counts and faults are the whole grid's. The picture is of its first cluster."));
  ts_label_show(self->notice, message);
}

static void on_scene_changed(TsKernelPage *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  GActionMap *actions = ts_page_get_actions(self);
  if (ts_hold_run(&self->run, ts_pane_get_run(self)) && self->run)
    update_banner(self);
  gtk_widget_set_visible(self->banner, self->run && !evaluation->run_error &&
                                           !ts_session_is_in_lesson(ts_pane_get_session(self)));
  update_failure(self, evaluation);
  update_heading(self, evaluation);
  ts_actions_enable(actions, "show-view show-fix next-difference find inspect", self->run);
  ts_actions_enable(actions, "open-in pin", self->run && evaluation->focus->tile);
  ts_actions_enable(actions, "play",
                    evaluation->run && evaluation->focus->is_machine && evaluation->n_steps);
  ts_action_set_state(actions, "show-fix", g_variant_new_int32(evaluation->input.kernel.view.fix));
  ts_kernel_watch(ts_pane_get_session(self));
}

static void on_input_changed(TsKernelPage *self) { ts_kernel_watch(ts_pane_get_session(self)); }

static void on_buffer_activated(TsKernelPage *self) {
  int index = ts_session_get_buffer(ts_pane_get_session(self))->tile;
  if (!self->run || index < 0 || !self->run->report->tiles[index].text)
    return;
  g_autofree char *name = ts_kernel_tile_name(self->run->report, &self->run->report->tiles[index]);
  ts_pane_show_view(self, (TsKernelView){.tile = name});
}

TS_ACTION(show_view, TsKernelPage) {
  TsKernelView view = {0};
  g_variant_get(value, "(&s&si)", &view.tile, &view.line, &view.fault);
  ts_pane_show_view(self, (TsKernelView){*view.tile ? view.tile : NULL,
                                         *view.line ? view.line : NULL, MAX(view.fault, 0)});
}

/* The same again goes back to the layout as it is. */
TS_ACTION(show_fix, TsKernelPage) {
  TsKernelView view = input_of(self)->kernel.view;
  view.fix = view.fix == g_variant_get_int32(value) ? 0 : MAX(g_variant_get_int32(value), 0);
  ts_pane_show_view(self, view);
}

/* One line may have several problems in a row, and is shown once for them all. */
TS_ACTION(next_problem, TsKernelPage) {
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GArray) problems = ts_kernel_list_problems(self->run, arena);
  g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(TsKernelView));
  TsKernelView now = input_of(self)->kernel.view;
  now.fix = 0;
  guint next = 0;
  for (guint i = 0; i < problems->len; i++) {
    const TsKernelView *view = &g_array_index(problems, TsProblem, i).view;
    bool is_new = true;
    for (guint j = 0; j < views->len; j++)
      is_new &= !ts_kernel_view_equal(view, &g_array_index(views, TsKernelView, j));
    if (is_new)
      g_array_append_vals(views, view, 1);
    next = is_new && ts_kernel_view_equal(view, &now) ? views->len : next;
  }
  if (views->len)
    ts_pane_show_view(self, g_array_index(views, TsKernelView, next % views->len));
}

/* Compare has the tile as B, and a fix or the tile again as A. Banks has the access that is drawn.
 */
static void open_tile(TsKernelPage *self, const char *place) {
  const TsKernelFocus *focus = ts_pane_get_evaluation(self)->focus;
  const TsConflict *conflict =
      focus->conflict && focus->conflict->worst.walk ? focus->conflict : NULL;
  const TsKernelFix *fix = conflict ? focus->fix : NULL;
  bool compares = g_str_equal(place, "compare");
  if (compares && !fix && conflict && conflict->n_fixes)
    fix = conflict->fixes;
  g_autoptr(TsArena) arena = ts_arena_new();
  TsInput input = {
      {(char *)(fix ? fix->text : focus->tile->text), compares ? (char *)focus->tile->text : NULL},
      .dtype = focus->tile->dtype,
      .units = {TS_UNIT_ELEMENTS, TS_UNIT_ELEMENTS},
      .page = compares ? TS_PAGE_COMPARE : TS_PAGE_EXPLORE,
      .banks.is_shown = g_str_equal(place, "banks")};
  const TsSiteSample *sample = focus->sample;
  TsMemoryOp op = sample ? sample->op : (TsMemoryOp){.bytes = 16};
  ts_memory_op_set_name(&op);
  if (input.banks.is_shown) {
    int access = op.stores ? TS_WRITER : TS_READER;
    input.banks.ops[access] = op.name;
    input.banks.threads[access] = sample ? (char *)ts_kernel_sample_threads(arena, sample) : NULL;
    if (sample && !input.banks.threads[access])
      ts_toast(self, _("Banks has the kernel's instruction, but cannot take its lanes"));
  }
  ts_session_visit(ts_pane_get_session(self), &input);
}

TS_ACTION(open_in, TsKernelPage) { open_tile(self, g_variant_get_string(value, NULL)); }
TS_ACTION(pin, TsKernelPage) { open_tile(self, "compare"); }

static void show_column(TsKernelPage *self, const char *property) {
  g_object_set(gtk_widget_get_ancestor(GTK_WIDGET(self), TS_TYPE_SPLIT_VIEW), property, TRUE, NULL);
}

/* The keys of Explore's three tabs. */
TS_ACTION(inspect, TsKernelPage) {
  const char *name = g_variant_get_string(value, NULL);
  show_column(self, "show-inspector");
  ts_kernel_inspector_focus_tab(self->inspector, g_str_equal(name, "identify") ? "tiles"
                                                 : g_str_equal(name, "banks")  ? "mmas"
                                                                               : "details");
}

TS_ACTION(find, TsKernelPage) {
  show_column(self, "show-inspector");
  ts_kernel_inspector_focus_tab(self->inspector, "element");
}

TS_ACTION(edit_launch, TsKernelPage) {
  show_column(self, "show-sidebar");
  if (gtk_widget_is_visible(GTK_WIDGET(self->launch)))
    gtk_widget_grab_focus(GTK_WIDGET(self->launch));
}

TS_ACTION(run, TsKernelPage) { ts_launch_pane_run(self->launch); }
TS_ACTION(play, TsKernelPage) { ts_player_toggle(self->player); }

static gboolean ts_kernel_page_grab_focus(GtkWidget *widget) {
  TsKernelPage *self = TS_KERNEL_PAGE(widget);
  return gtk_widget_grab_focus(gtk_widget_is_visible(GTK_WIDGET(self->inspector))
                                   ? GTK_WIDGET(self->inspector)
                                   : GTK_WIDGET(self->player));
}

static void ts_kernel_page_leave_session(TsPane *pane) {
  ts_kernel_watch_pause(ts_pane_get_session(pane));
}

static void ts_kernel_page_finalize(GObject *object) {
  ts_hold_run(&TS_KERNEL_PAGE(object)->run, NULL);
  G_OBJECT_CLASS(ts_kernel_page_parent_class)->finalize(object);
}

static void ts_kernel_page_class_init(TsKernelPageClass *klass) {
  static const GActionEntry actions[] = {
      {"show-view", show_view, "(ssi)"},
      {"show-fix", show_fix, "i", "0"},
      {"next-difference", next_problem},
      {"open-in", open_in, "s"},
      {"pin", pin},
      {"inspect", inspect, "s"},
      {"find", find},
      {"edit-launch", edit_launch},
      {"run", run},
      {"play", play},
      {NULL},
  };
  TS_PAGE_CLASS(klass)->actions = actions;
  TS_PANE_CLASS(klass)->leave_session = ts_kernel_page_leave_session;
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_kernel_page_grab_focus;
  G_OBJECT_CLASS(klass)->finalize = ts_kernel_page_finalize;
  g_type_ensure(TS_TYPE_KERNEL_INSPECTOR);
  g_type_ensure(TS_TYPE_LAUNCH_PANE);
  g_type_ensure(TS_TYPE_MEMORY_MAP);
  g_type_ensure(TS_TYPE_PLAYER);
  ts_widget_class_set_template(klass, "ts-kernel-page.ui");
  TS_BIND_CHILDREN(klass, TsKernelPage, launch, inspector, player);
  TS_BIND_CHILDREN(klass, TsKernelPage, banner, icon, source, comparison, summary, next);
  TS_BIND_CHILDREN(klass, TsKernelPage, failure, failure_icon, failure_title, failure_text,
                   failure_frame, retry);
  TS_BIND_CHILDREN(klass, TsKernelPage, failure_scroller, heading, title, subtitle, notice);
}

static void ts_kernel_page_init(TsKernelPage *self) {
  ts_widget_init_template(self);
  ts_pane_watch(self, "input-changed", on_input_changed);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
  ts_pane_watch(self, "buffer-activated", on_buffer_activated);
}
