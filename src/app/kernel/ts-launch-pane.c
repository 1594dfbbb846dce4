#include "app/kernel/ts-launch-pane.h"

#include "app/kernel/ts-kernel-parts.h"
#include "app/kernel/ts-kernel-watch.h"
#include "app/kernel/ts-launch-fields.h"
#include "app/kernel/ts-measure-pane.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-file-dialog.h"
#include "app/widgets/ts-widgets.h"
#include "document/bundle.h"

struct _TsLaunchPane {
  TsPane parent;
  GtkStack *tabs;
  TsLaunchFields *fields;
  GtkWidget *examples, *file, *hint, *save;
  char *path; /* of the kernel, when the input last changed */
};

G_DEFINE_FINAL_TYPE(TsLaunchPane, ts_launch_pane, TS_TYPE_PANE)

/* At its mistake, if it has one. */
static void go_to_form(TsLaunchPane *self) {
  gtk_stack_set_visible_child_name(self->tabs, "launch");
  gtk_widget_activate_action(GTK_WIDGET(self), "win.edit-launch", NULL);
}

void ts_launch_pane_run(TsLaunchPane *self) {
  TsInput input = *ts_session_get_input(ts_pane_get_session(self));
  TsKernelSetup *setup = &input.kernel.setup;
  g_autoptr(TsArena) arena = ts_arena_new();
  if (!setup->path || input.page != TS_PAGE_KERNEL)
    return;
  if (!ts_launch_fields_read(self->fields, arena, setup)) {
    go_to_form(self);
    return;
  }
  /* A trace is of one launch. */
  TsKernelSetup before = ts_session_get_input(ts_pane_get_session(self))->kernel.setup;
  memcpy(before.cta, setup->cta, sizeof before.cta);
  before.is_all = setup->is_all;
  if (!ts_kernel_setup_equal(setup, &before))
    setup->trace = NULL;
  input.kernel.view.fix = 0;
  setup->may_compile = true;
  setup->revision = ts_kernel_next_revision();
  ts_session_visit(ts_pane_get_session(self), &input);
}

static void write_launch(gpointer self, const char *path, gpointer run) {
  const TsKernelLaunch *launch = ((TsKernelRun *)run)->launch;
  g_autoptr(GError) error = NULL;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *done = g_strdup_printf(_("Saved %s"), name);
  if (ts_kernel_launch_check_outputs(launch, (const char *[]){NULL}, path, &error))
    ts_kernel_launch_save(launch, path, &error);
  ts_toast(self, error ? error->message : done);
}

/* The dialog holds the run, since a file may change and replace it meanwhile. */
static void on_save_clicked(TsLaunchPane *self) {
  const TsKernelRun *run = ts_pane_get_evaluation(self)->run;
  g_autofree char *name = ts_name_kernel_file(run, "launch");
  ts_choose_file(self, _("Save Launch"), _("_Save"), name, write_launch, ts_kernel_run_ref(run),
                 (GDestroyNotify)ts_kernel_run_unref);
}

static void on_input_changed(TsLaunchPane *self) {
  const TsKernelSetup *setup = &ts_session_get_input(ts_pane_get_session(self))->kernel.setup;
  if (g_strcmp0(setup->path, self->path) == 0)
    return;
  g_free(self->path);
  self->path = g_strdup(setup->path);
  gtk_stack_set_visible_child_name(
      self->tabs, setup->path && !ts_is_example(setup->path) ? "launch" : "examples");
  g_autofree char *name = ts_kernel_setup_name(setup);
  g_autofree char *whole = setup->path ? g_filename_display_name(setup->path) : NULL;
  g_object_set(self->file, "label", name, "tooltip-text", whole, NULL);
  for (GtkWidget *item = gtk_widget_get_first_child(self->examples); item;
       item = gtk_widget_get_next_sibling(item))
    ts_widget_set_class(item, "shown",
                        g_strcmp0(g_variant_get_bytestring(
                                      gtk_actionable_get_action_target_value(GTK_ACTIONABLE(item))),
                                  setup->path) == 0);
}

/* The fields are made after this pane hears of them. */
static void ask(GtkWidget *self) {
  if (gtk_widget_get_visible(self) && !ts_action_is_on(self, "present") &&
      !gtk_widget_get_focus_child(self))
    go_to_form(TS_LAUNCH_PANE(self));
}

static void on_scene_changed(TsLaunchPane *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  bool is_good = evaluation->run && !evaluation->run_error;
  gtk_widget_set_sensitive(self->save, is_good && !ts_is_example(evaluation->run->setup.path));
  bool had_asked = gtk_widget_get_visible(self->hint);
  bool asks = evaluation->run_error && ts_error_get_hint(evaluation->run_error) == TS_HINT_LAUNCH;
  gtk_widget_set_visible(self->hint, asks);
  if (asks && !had_asked && !evaluation->run)
    ts_after_next_frame(GTK_WIDGET(self), ask);
}

static void list_examples(TsLaunchPane *self) {
  g_autoptr(GBytes) file = ts_bundle_read("kernels", "index.json");
  g_autoptr(JsonNode) root = json_from_string(g_bytes_get_data(file, NULL), NULL);
  JsonArray *all = json_node_get_array(root);
  for (guint i = 0; i < json_array_get_length(all); i++) {
    JsonObject *example = json_array_get_object_element(all, i);
    g_autofree char *path =
        g_strconcat(TS_EXAMPLE_PREFIX, json_object_get_string_member(example, "name"), NULL);
    GtkWidget *item = ts_item_new(NULL, _(json_object_get_string_member(example, "title")),
                                  _(json_object_get_string_member(example, "summary")));
    g_object_set(item, "action-target", g_variant_new_bytestring(path), "action-name",
                 "win.open-kernel", NULL);
    gtk_box_append(GTK_BOX(self->examples), item);
  }
}

static gboolean ts_launch_pane_grab_focus(GtkWidget *widget) {
  TsLaunchPane *self = TS_LAUNCH_PANE(widget);
  if (g_str_equal(gtk_stack_get_visible_child_name(self->tabs), "launch") &&
      gtk_widget_grab_focus(GTK_WIDGET(self->fields)))
    return TRUE;
  gtk_root_set_focus(gtk_widget_get_root(widget), NULL);
  return gtk_widget_child_focus(gtk_stack_get_visible_child(self->tabs), GTK_DIR_TAB_FORWARD);
}

static void ts_launch_pane_finalize(GObject *object) {
  g_free(TS_LAUNCH_PANE(object)->path);
  G_OBJECT_CLASS(ts_launch_pane_parent_class)->finalize(object);
}

static void ts_launch_pane_class_init(TsLaunchPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_launch_pane_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_launch_pane_grab_focus;
  g_type_ensure(TS_TYPE_LAUNCH_FIELDS);
  g_type_ensure(TS_TYPE_MEASURE_PANE);
  ts_widget_class_set_template(klass, "ts-launch-pane.ui");
  TS_BIND_CHILDREN(klass, TsLaunchPane, tabs, fields, examples, file, hint, save);
  TS_BIND_CALLBACKS(klass, ts_launch_pane_run, on_save_clicked);
}

static void ts_launch_pane_init(TsLaunchPane *self) {
  ts_widget_init_template(self);
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_autoptr(GPropertyAction) tab = g_property_action_new("tab", self->tabs, "visible-child-name");
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(tab));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "launch", G_ACTION_GROUP(actions));
  list_examples(self);
  ts_pane_watch(self, "input-changed", on_input_changed);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
