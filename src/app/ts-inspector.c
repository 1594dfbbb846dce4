#include "app/ts-inspector.h"

#include "app/ts-banks-pane.h"
#include "app/ts-cell-facts.h"
#include "app/ts-identity-pane.h"
#include "app/ts-parameters.h"
#include "app/ts-widgets.h"

#include <adwaita.h>

struct _TsInspector {
  GtkBox parent;
  TsSession *session;
  bool has_had_a_frame;
  GtkWidget *tabs, *about, *parameters, *cell, *highlight, *highlight_error;
};

G_DEFINE_FINAL_TYPE(TsInspector, ts_inspector, GTK_TYPE_BOX)

static void on_selection_changed(TsInspector *self) {
  TsPick pick = ts_session_get_selection(self->session);
  const TsScene *scene = ts_session_get_scene(self->session);
  GtkBox *box = GTK_BOX(self->cell);
  ts_remove_children(self->cell);
  if (!pick.part) {
    gtk_box_append(box, ts_label_new(_("Cell"), "heading"));
    gtk_box_append(box, ts_paragraph_new(_("Click a cell to see where its element is, and why."),
                                         "dim-label"));
    return;
  }
  const TsPart *last = NULL;
  const TsPlot *plot;
  for (int i = 0; i < TS_MAX_OPERANDS && (plot = ts_scene_plot(scene, i)); i++) {
    if (plot->part == last || !ts_session_plot_shows(self->session, plot, pick) ||
        (scene->documents[TS_B] && i >= 2))
      continue;
    last = plot->part;
    g_autofree char *title = scene->documents[TS_B] || last->name
                                 ? g_strdup_printf(_("Cell of %s"), plot->heading)
                                 : g_strdup(_("Cell"));
    gtk_box_append(box, ts_label_new(title, "heading"));
    ts_append_cell_facts(box, last->mapping, ts_session_follow(self->session, plot, pick));
  }
}

static void on_highlight_changed(TsInspector *self) {
  /* Setting the entry's text comes back here, after the session has replaced its own copy. */
  g_autofree char *query = g_strdup(ts_session_get_highlight(self->session));
  if (!g_str_equal(query, gtk_editable_get_text(GTK_EDITABLE(self->highlight))))
    gtk_editable_set_text(GTK_EDITABLE(self->highlight), query);
  const GError *error = ts_session_get_highlight_error(self->session);
  g_object_set(self->highlight_error, "label", error ? error->message : "", "visible",
               error != NULL, NULL);
  gtk_entry_set_icon_from_icon_name(GTK_ENTRY(self->highlight), GTK_ENTRY_ICON_SECONDARY,
                                    *query ? "edit-clear-symbolic" : NULL);
}

static void on_highlight_typed(TsInspector *self) {
  ts_session_set_highlight(self->session, gtk_editable_get_text(GTK_EDITABLE(self->highlight)));
}

static void on_highlight_cleared(TsInspector *self) { ts_session_set_highlight(self->session, ""); }

static void describe(GtkBox *box, const TsDocument *document) {
  g_autoptr(TsArena) arena = ts_arena_new();
  const TsValue *value = document->value;
  static const char *const objects[] = {[TS_OBJECT_MMA] = N_("MMA"),
                                        [TS_OBJECT_COPY] = N_("Copy"),
                                        [TS_OBJECT_THREAD] = N_("One thread"),
                                        [TS_OBJECT_OTHER] = N_("Facts")};
  const char *heading = document->entry            ? document->entry->family
                        : value->kind == TS_OBJECT ? objects[value->object->kind]
                                                   : N_("Layout");
  gtk_box_append(box, ts_paragraph_new(_(heading), "heading"));
  if (document->entry)
    gtk_box_append(box, ts_paragraph_new(_(document->entry->summary), ""));
  if (document->entry && value->kind != TS_OBJECT)
    return;

  GtkWidget *form = ts_form_new();
  gtk_box_append(box, form);
  for (int i = 0; value->kind == TS_OBJECT && i < value->object->n_facts; i++)
    ts_form_append(form, value->object->facts[i].name,
                   ts_paragraph_new(value->object->facts[i].text, ""));
  if (value->layout) {
    ts_form_append(
        form, _("Shape"),
        ts_paragraph_new(ts_value_excerpt(arena, ts_value_shape(arena, value->layout)), "numeric"));
    ts_form_append(form, _("Stride"),
                   ts_paragraph_new(ts_value_excerpt(arena, ts_value_stride(arena, value->layout)),
                                    "numeric"));
    ts_form_append(
        form, _("Cosize"),
        ts_paragraph_new(ts_format(arena, "%" PRId64, ts_layout_cosize(value->layout)), "numeric"));
  }
  if (document->n_parts == 1)
    ts_form_append(form, _("Size"),
                   ts_paragraph_new(ts_format(arena, "%" PRId64, document->parts[0].mapping->size),
                                    "numeric"));
}

static void on_scene_changed(TsInspector *self) {
  const TsDocument *document = ts_session_get_outcome(self->session)->shown[TS_A];
  ts_remove_children(self->about);
  if (document)
    describe(GTK_BOX(self->about), document);
  on_highlight_changed(self);
  on_selection_changed(self);
}

static void fill_shown_tab(TsInspector *self) {
  GtkStack *tabs = GTK_STACK(self->tabs);
  GtkWidget *tab = gtk_stack_get_visible_child(tabs);
  if (!ADW_IS_BIN(tab) || adw_bin_get_child(ADW_BIN(tab)))
    return;
  GtkWidget *pane = g_str_equal(gtk_stack_get_visible_child_name(tabs), "banks")
                        ? ts_banks_pane_new(self->session)
                        : ts_identity_pane_new(self->session);
  gtk_widget_add_css_class(pane, "inspector");
  adw_bin_set_child(ADW_BIN(tab), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                               GTK_POLICY_NEVER, "child", pane, NULL));
}

void ts_inspector_show_tab(TsInspector *self, const char *name) {
  gtk_stack_set_visible_child_name(GTK_STACK(self->tabs), name);
}

static void ts_inspector_class_init(TsInspectorClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/tilescope/Tilescope/ts-inspector.ui");

  gtk_widget_class_bind_template_child(widget_class, TsInspector, tabs);
  gtk_widget_class_bind_template_child(widget_class, TsInspector, about);
  gtk_widget_class_bind_template_child(widget_class, TsInspector, parameters);
  gtk_widget_class_bind_template_child(widget_class, TsInspector, cell);
  gtk_widget_class_bind_template_child(widget_class, TsInspector, highlight);
  gtk_widget_class_bind_template_child(widget_class, TsInspector, highlight_error);
  gtk_widget_class_bind_template_callback(widget_class, on_highlight_cleared);
}

/* The tabs' buttons use an action: those of a GtkStackSwitcher are too wide for this pane. */
static void ts_inspector_init(TsInspector *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_autoptr(GPropertyAction) tab = g_property_action_new("tab", self->tabs, "visible-child-name");
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(tab));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "inspector", G_ACTION_GROUP(actions));
}

/* Drop-downs take milliseconds to make and style, which the first picture need not wait for. */
static gboolean add_parameters(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                               gpointer data G_GNUC_UNUSED) {
  TsInspector *self = TS_INSPECTOR(widget);
  if (!self->has_had_a_frame) {
    self->has_had_a_frame = true;
    return G_SOURCE_CONTINUE;
  }
  gtk_box_append(GTK_BOX(self->parameters), ts_parameters_new(self->session));
  return G_SOURCE_REMOVE;
}

void ts_inspector_bind(TsInspector *self, TsSession *session) {
  self->session = session;
  gtk_widget_add_tick_callback(GTK_WIDGET(self), add_parameters, NULL, NULL);
  g_signal_connect_object(self->tabs, "notify::visible-child", G_CALLBACK(fill_shown_tab), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_swapped(self->highlight, "changed", G_CALLBACK(on_highlight_typed), self);
  ts_session_watch(session, "scene-changed", on_scene_changed, self);
  ts_session_watch(session, "selection-changed", on_selection_changed, self);
  ts_session_watch(session, "highlight-changed", on_highlight_changed, self);
  on_scene_changed(self);
}
