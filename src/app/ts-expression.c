#include "app/ts-expression.h"

#include "app/ts-completion.h"
#include "app/ts-widgets.h"
#include "lang/descriptor-paste.h"
#include "lang/source.h"

struct _TsExpression {
  GtkBox parent;
  TsSession *session;
  int side;
  bool is_loading;
  GtkWidget *completion;
  GtkWidget *badge, *entry, *status_row, *status, *as_bytes, *as_elements, *show_breach, *readings;
};

G_DEFINE_FINAL_TYPE(TsExpression, ts_expression, GTK_TYPE_BOX)

static void on_input_changed(TsExpression *self) {
  const TsInput *input = ts_session_get_input(self->session);
  gtk_widget_set_visible(self->badge, input->comparing);
  gtk_widget_set_visible(GTK_WIDGET(self), self->side == TS_A || input->comparing);
  if (g_str_equal(gtk_editable_get_text(GTK_EDITABLE(self->entry)), input->texts[self->side]))
    return;
  self->is_loading = true;
  gtk_editable_set_text(GTK_EDITABLE(self->entry), input->texts[self->side]);
  self->is_loading = false;
}

static void underline(TsExpression *self, const TsErrorPrivate *details) {
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *marks[] = {pango_attr_underline_new(PANGO_UNDERLINE_ERROR),
                             pango_attr_underline_color_new(0xe000, 0x1b00, 0x2400)};
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
    marks[i]->start_index = details ? (guint)details->start : 0;
    marks[i]->end_index = details ? (guint)details->end : 0;
    pango_attr_list_insert(attributes, marks[i]);
  }
  gtk_entry_set_attributes(GTK_ENTRY(self->entry), attributes);
}

static void on_reading_chosen(TsExpression *self, GObject *button) {
  g_autofree char *text = g_strdup(g_object_get_data(button, "expression"));
  ts_session_visit_text(self->session, self->side, text);
}

/* A button for each way to read a pasted descriptor. Returns the question, or NULL. */
static const char *offer_readings(TsExpression *self, const char *text) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsReadings readings = ts_descriptor_readings(arena, text);
  ts_remove_children(self->readings);
  for (int i = 0; i < readings.count; i++) {
    GtkWidget *button = gtk_button_new_with_label(readings.items[i].label);
    g_object_set_data_full(G_OBJECT(button), "expression", g_strdup(readings.items[i].expression),
                           g_free);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_reading_chosen), self);
    gtk_box_append(GTK_BOX(self->readings), button);
  }
  gtk_widget_set_visible(self->readings, readings.count > 0);
  return readings.count ? readings.question : NULL;
}

static void on_scene_changed(TsExpression *self) {
  const TsOutcome *outcome = ts_session_get_outcome(self->session);
  const TsScene *scene = ts_session_get_scene(self->session);
  const GError *error = outcome->errors[self->side];
  const TsErrorPrivate *details = ts_error_details(error);
  bool is_ambiguous = g_error_matches(error, TS_ERROR, TS_ERROR_AMBIGUOUS_UNIT);
  bool is_empty = !*outcome->input.texts[self->side];
  const char *question = offer_readings(self, error ? outcome->input.texts[self->side] : "");
  if (!error && self->side == TS_A)
    error = ts_session_get_scene_error(self->session);

  g_autofree char *message = NULL;
  if (is_empty)
    message = g_strdup(_("Type or paste a layout, or pick one from the catalog."));
  else if (question)
    message = g_strdup(question);
  else if (is_ambiguous)
    message = g_strdup(_("Hardware applies this swizzle to bytes, but CuTe without a pointer flag "
                         "applies it to elements. Which is meant?"));
  else if (error)
    message = ts_error_describe(error, outcome->input.texts[self->side], false);
  else if (scene && !outcome->input.comparing)
    message = g_strdup(scene->subtitle);
  gtk_label_set_text(GTK_LABEL(self->status), message);
  gtk_widget_set_tooltip_text(self->status, error ? message : NULL);
  gtk_widget_set_visible(self->status_row, message != NULL);
  ts_widget_set_class(self->status, "error", error && !is_ambiguous && !question && !is_empty);
  ts_widget_set_class(self->status, "dim-label", !error || is_empty);
  gtk_widget_set_visible(self->as_bytes, is_ambiguous);
  gtk_widget_set_visible(self->as_elements, is_ambiguous);
  gtk_widget_set_visible(self->show_breach, details && details->claimed);
  underline(self, details);
}

static void on_changed(TsExpression *self) {
  if (!self->is_loading)
    ts_session_type_text(self->session, self->side,
                         gtk_editable_get_text(GTK_EDITABLE(self->entry)));
}

static void on_activate(TsExpression *self) {
  ts_session_visit_text(self->session, self->side,
                        gtk_editable_get_text(GTK_EDITABLE(self->entry)));
}

static void on_unit_chosen(TsExpression *self, GtkWidget *button) {
  TsInput input = *ts_session_get_input(self->session);
  input.units[self->side] = button == self->as_bytes ? TS_UNIT_BYTES : TS_UNIT_ELEMENTS;
  ts_session_visit(self->session, &input);
}

static void on_show_breach(TsExpression *self) {
  const TsErrorPrivate *details =
      ts_error_details(ts_session_get_outcome(self->session)->errors[self->side]);
  if (details && details->claimed)
    ts_session_visit(self->session,
                     &(TsInput){{details->claimed, details->truth}, .comparing = true});
}

static gboolean ts_expression_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(TS_EXPRESSION(widget)->entry);
}

static void ts_expression_dispose(GObject *object) {
  g_clear_pointer(&TS_EXPRESSION(object)->completion, gtk_widget_unparent);
  G_OBJECT_CLASS(ts_expression_parent_class)->dispose(object);
}

static void ts_expression_class_init(TsExpressionClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = ts_expression_dispose;
  widget_class->grab_focus = ts_expression_grab_focus;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/tilescope/Tilescope/ts-expression.ui");
  gtk_widget_class_bind_template_child(widget_class, TsExpression, badge);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, entry);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, status_row);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, status);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, as_bytes);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, as_elements);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, show_breach);
  gtk_widget_class_bind_template_child(widget_class, TsExpression, readings);
  gtk_widget_class_bind_template_callback(widget_class, on_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_activate);
  gtk_widget_class_bind_template_callback(widget_class, on_unit_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_show_breach);
}

static void ts_expression_init(TsExpression *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->completion = ts_completion_attach(GTK_ENTRY(self->entry));
}

void ts_expression_bind(TsExpression *self, TsSession *session, int side) {
  self->session = session;
  self->side = side;
  gtk_label_set_text(GTK_LABEL(self->badge), side == TS_A ? "A" : "B");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 side == TS_A ? _("Expression") : _("Expression B"), -1);
  ts_session_watch(session, "input-changed", on_input_changed, self);
  ts_session_watch(session, "scene-changed", on_scene_changed, self);
}
