#include "app/kernel/ts-launch-fields.h"

#include "app/kernel/ts-kernel-parts.h"
#include "app/widgets/ts-widgets.h"
#include "base/text.h"
#include "kernel/launch-form.h"

struct _TsLaunchFields {
  TsPane parent;
  TsLaunchForm *form;  /* may be NULL */
  TsKernelSetup setup; /* that it came from */
  GPtrArray *controls; /* of its fields, and then of the CTA */
  GtkWidget *error, *culprit;
};

G_DEFINE_FINAL_TYPE(TsLaunchFields, ts_launch_fields, TS_TYPE_PANE)

static guint activated;

static void activate(TsLaunchFields *self) { g_signal_emit(self, activated, 0); }

static const char *text_of(gpointer control) {
  return GTK_IS_DROP_DOWN(control) ? ts_drop_down_get_text(control)
                                   : gtk_editable_get_text(control);
}

static void clear_error(TsLaunchFields *self) {
  if (self->error)
    gtk_box_remove(GTK_BOX(self), g_steal_pointer(&self->error));
  if (!self->culprit)
    return;
  gtk_accessible_reset_property(GTK_ACCESSIBLE(self->culprit), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  gtk_widget_remove_css_class(g_steal_pointer(&self->culprit), "error");
}

static void show_error(TsLaunchFields *self, GtkWidget *control, const char *message) {
  clear_error(self);
  self->culprit = control;
  self->error = ts_paragraph_new(message, "error caption");
  gtk_widget_add_css_class(control, "error");
  gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 message, -1);
  gtk_box_insert_child_after(GTK_BOX(self), self->error, gtk_widget_get_parent(control));
}

bool ts_launch_fields_read(TsLaunchFields *self, TsArena *arena, TsKernelSetup *setup) {
  if (!self->form || g_strcmp0(setup->path, self->setup.path) != 0)
    return true;
  const char **texts = ts_new(arena, const char *, self->controls->len);
  for (guint i = 0; i < self->controls->len; i++)
    texts[i] = ts_join(arena, text_of(self->controls->pdata[i]), NULL);
  guint last = self->controls->len - 1;
  g_autoptr(GError) error = NULL;
  for (guint i = 0; i < last; i++)
    if (!ts_launch_form_check(self->form, i, texts[i], &error)) {
      show_error(self, self->controls->pdata[i], ts_error_text(arena, error));
      return false;
    }
  int64_t cta[3] = {0};
  setup->is_all = !g_ascii_strcasecmp(g_strstrip((char *)texts[last]), "all");
  if (*texts[last] && !setup->is_all && !ts_read_integers(texts[last], 0, 3, cta)) {
    show_error(self, self->controls->pdata[last],
               _("Give up to 3 integers from 0, between commas, or “all”."));
    return false;
  }
  for (int axis = 0; axis < 3; axis++)
    setup->cta[axis] = (int)MIN(cta[axis], G_MAXINT);
  setup->options = ts_launch_form_fill(self->form, arena, self->setup.options, texts);
  return true;
}

static GtkWidget *entry_new(TsLaunchFields *self, const char *text, const char *placeholder) {
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", text ? text : "", "placeholder-text",
                                  placeholder, "width-chars", 6, "max-width-chars", 6, NULL);
  g_signal_connect_object(entry, "activate", G_CALLBACK(activate), self, G_CONNECT_SWAPPED);
  return entry;
}

static GtkWidget *control_new(TsLaunchFields *self, const TsLaunchField *field) {
  const char *text = field->value ? field->value : field->suggestion;
  if (field->kind != TS_FIELD_KERNEL) {
    GtkWidget *entry = entry_new(self, text,
                                 field->kind == TS_FIELD_ARCH         ? "sm90"
                                 : field->kind == TS_FIELD_NVCC_FLAGS ? "-DN=4"
                                 : field->kind == TS_FIELD_TENSOR     ? "f16:128x256:random"
                                                                      : field->type);
    ts_widget_set_class(entry, "suggested", field->suggestion != NULL);
    return entry;
  }
  GtkWidget *choice = gtk_drop_down_new_from_strings(self->form->entries);
  ts_drop_down_shorten(GTK_DROP_DOWN(choice));
  ts_drop_down_select_text(GTK_DROP_DOWN(choice), text);
  g_signal_connect_object(choice, "notify::selected", G_CALLBACK(activate), self,
                          G_CONNECT_SWAPPED);
  return choice;
}

static void add_row(TsLaunchFields *self, GtkSizeGroup *labels, const char *name,
                    const char *spoken, const char *help, GtkWidget *control) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8),
            *label = ts_label_new(name, "dim-label");
  g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 9, "width-chars",
               MIN((int)g_utf8_strlen(name, -1), 7), NULL);
  gtk_size_group_add_widget(labels, label);
  gtk_widget_set_hexpand(control, TRUE);
  gtk_widget_set_tooltip_text(row, help);
  ts_set_spoken_name(control, spoken);
  gtk_box_append(GTK_BOX(row), label);
  gtk_box_append(GTK_BOX(row), control);
  gtk_box_append(GTK_BOX(self), row);
}

static void add_heading(TsLaunchFields *self, const char *title) {
  GtkWidget *label = ts_label_new(title, "heading");
  gtk_widget_set_margin_top(label, 6);
  gtk_box_append(GTK_BOX(self), label);
}

static void add_rows(TsLaunchFields *self) {
  static const char *const words[][2] = {
      {NC_("launch", "Target"), N_("The architecture that nvcc compiles for")},
      {NC_("launch", "Flags"), N_("More flags for nvcc, between spaces")},
      {NC_("launch", "Kernel"), N_("The PTX has several")},
      {NC_("launch", "Grid"), N_("X, or X,Y, or X,Y,Z")},
      {NC_("launch", "Block"), N_("Threads, as X, or X,Y, or X,Y,Z")},
      {NC_("launch", "Cluster"), N_("CTAs, as X, or X,Y, or X,Y,Z")},
      {NC_("launch", "Shared"), N_("Dynamic shared memory, in bytes")},
      {NC_("launch", "Argument %s"),
       N_("A number, a tensor's name, or a tensor map such as A,box=128x64,swizzle=128")},
      {NC_("launch", "Tensor %s"),
       N_("TYPE:SHAPE, which is zero; or add :random, :VALUE, :LEAST..MOST or :FILE")}};
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
  const int *at = self->setup.cta;
  GtkWidget *cta =
      entry_new(self,
                self->setup.is_all        ? "all"
                : at[0] || at[1] || at[2] ? ts_format(arena, "%d,%d,%d", at[0], at[1], at[2])
                                          : NULL,
                _("0,0,0 or all"));
  const TsLaunchField *field;
  for (guint i = 0; (field = ts_launch_form_get(self->form, i)); i++) {
    bool is_named = field->kind >= TS_FIELD_ARGUMENT;
    if (is_named && (i == 0 || field[-1].kind != field->kind))
      add_heading(self, field->kind == TS_FIELD_TENSOR ? _("Tensors") : _("Arguments"));
    const char *title = g_dpgettext2(NULL, "launch", words[field->kind][0]);
    title = is_named ? ts_format(arena, title, field->name) : title;
    const char *help = _(words[field->kind][1]);
    if (is_named)
      help = ts_join(arena, ts_words_join((TsWords){.arena = arena}, title, TS_DOT, field->type),
                     "\n", help, NULL);
    GtkWidget *control = control_new(self, field);
    add_row(self, labels, is_named ? field->name : title, title, help, control);
    g_ptr_array_add(self->controls, control);
  }
  add_heading(self, _("Shown"));
  add_row(self, labels, "CTA", "CTA",
          _("Its cluster runs, and its tiles are shown. With “all”, the whole grid runs"), cta);
  g_ptr_array_add(self->controls, cta);
}

static bool same_fields(const TsLaunchForm *a, const TsLaunchForm *b) {
  for (guint i = 0; a && b && a->fields->len == b->fields->len && i <= a->fields->len; i++) {
    const TsLaunchField *x = ts_launch_form_get(a, i), *y = ts_launch_form_get(b, i);
    if (!x)
      return true;
    if (x->kind != y->kind || !g_str_equal(x->name, y->name) || g_strcmp0(x->value, y->value) != 0)
      break;
  }
  return false;
}

static void take_form(TsLaunchFields *self, const TsEvaluation *evaluation) {
  const TsKernelSetup *setup = &evaluation->input.kernel.setup;
  /* A rerun must not take away what is being typed. */
  bool is_same =
      ts_kernel_setup_equal(setup, &self->setup) && same_fields(self->form, evaluation->form);
  g_clear_pointer(&self->form, ts_launch_form_unref);
  self->form = evaluation->form ? g_atomic_rc_box_acquire(evaluation->form) : NULL;
  ts_kernel_setup_clear(&self->setup);
  ts_kernel_setup_copy(&self->setup, setup);
  if (is_same)
    return;
  GtkWidget *row = gtk_widget_get_focus_child(GTK_WIDGET(self));
  guint focused = 0;
  bool had_focus =
      row && g_ptr_array_find(self->controls, gtk_widget_get_last_child(row), &focused);
  if (had_focus)
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
  g_ptr_array_set_size(self->controls, 0);
  ts_remove_children(GTK_WIDGET(self));
  if (self->form)
    add_rows(self);
  if (had_focus && focused < self->controls->len)
    gtk_widget_grab_focus(self->controls->pdata[focused]);
}

static void on_scene_changed(TsLaunchFields *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  if (evaluation->form == self->form)
    return;
  clear_error(self);
  take_form(self, evaluation);
  const GError *error = evaluation->run_error;
  if (!error || !self->form || ts_error_get_hint(error) == TS_HINT_LAUNCH)
    return;
  int index = ts_launch_form_blame(self->form, error);
  g_autofree char *message = ts_error_word(error, NULL);
  message[strcspn(message, "\n")] = '\0';
  if (index >= 0 || strstr(message, "CTA"))
    show_error(self, self->controls->pdata[index < 0 ? self->controls->len - 1 : (guint)index],
               message);
}

static gboolean ts_launch_fields_grab_focus(GtkWidget *widget) {
  TsLaunchFields *self = TS_LAUNCH_FIELDS(widget);
  return self->controls->len &&
         gtk_widget_grab_focus(self->culprit ? self->culprit : self->controls->pdata[0]);
}

static void ts_launch_fields_finalize(GObject *object) {
  TsLaunchFields *self = TS_LAUNCH_FIELDS(object);
  g_clear_pointer(&self->form, ts_launch_form_unref);
  ts_kernel_setup_clear(&self->setup);
  g_ptr_array_unref(self->controls);
  G_OBJECT_CLASS(ts_launch_fields_parent_class)->finalize(object);
}

static void ts_launch_fields_class_init(TsLaunchFieldsClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_launch_fields_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_launch_fields_grab_focus;
  activated = g_signal_new("activated", TS_TYPE_LAUNCH_FIELDS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                           NULL, G_TYPE_NONE, 0);
}

static void ts_launch_fields_init(TsLaunchFields *self) {
  self->controls = g_ptr_array_new();
  gtk_box_set_spacing(GTK_BOX(self), 4);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
