#include "app/ts-identity-view.h"

#include "app/ts-widgets.h"

/* The pane is narrow, and the properties should show without scrolling. */
#define NAMES_OF_A_FAMILY 1

static GtkBox *add_section(GtkBox *view) {
  GtkWidget *section = gtk_box_new(GTK_ORIENTATION_VERTICAL, 4);
  gtk_box_append(view, section);
  return GTK_BOX(section);
}

static GtkWidget *button_new(const char *action, const char *text, const char *tooltip,
                             const char *accessible_name) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "tooltip-text", tooltip, "valign",
                                   GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", text);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
  ts_set_spoken_name(button, accessible_name);
  return button;
}

/* @content, with @button as a small icon at its right. */
static GtkWidget *row_new(GtkWidget *content, GtkWidget *button, const char *icon) {
  GtkWidget *row = ts_row_new(6);
  gtk_widget_set_hexpand(content, TRUE);
  gtk_box_append(GTK_BOX(row), content);
  gtk_button_set_child(GTK_BUTTON(button), g_object_new(GTK_TYPE_IMAGE, "icon-name", icon,
                                                        "margin-top", 4, "margin-bottom", 4, NULL));
  gtk_widget_add_css_class(button, "fact");
  gtk_box_append(GTK_BOX(row), button);
  return row;
}

static void add_notation(GtkBox *view, TsArena *arena, const TsIdentity *identity, int notation) {
  GtkBox *section = add_section(view);
  TsSpelling spelling = identity->spellings[notation];
  GtkWidget *heading = ts_label_new(ts_notations[notation].title, "heading");
  if (!spelling.text) {
    gtk_box_append(section, heading);
    gtk_box_append(section, ts_paragraph_new(ts_format(arena, _("None: %s."), spelling.obstacle),
                                             "dim-label"));
    return;
  }
  const char *purpose = ts_format(arena, _("Copy as %s"), ts_notations[notation].title);
  gtk_box_append(section,
                 row_new(heading, button_new("win.copy-text", spelling.text, purpose, purpose),
                         "edit-copy-symbolic"));
  gtk_box_append(
      section,
      ts_paragraph_new(spelling.text, notation == TS_AS_CUTE ? "monospace" : "monospace caption"));
  const char *note = notation == TS_AS_CUTE ? ts_identity_unit_note(arena, identity) : NULL;
  if (note)
    gtk_box_append(section, ts_paragraph_new(note, "dim-label caption"));
}

static GtkWidget *name_row_new(TsArena *arena, const char *name) {
  GtkWidget *open = button_new("identity.open", name, _("Open"), name);
  GtkWidget *label = ts_paragraph_new(name, "");
  gtk_button_set_child(GTK_BUTTON(open), label);
  gtk_widget_add_css_class(open, "fact");
  gtk_widget_add_css_class(open, "name");
  return row_new(open,
                 button_new("identity.compare", name, _("Compare side by side"),
                            ts_format(arena, _("Compare with %s"), name)),
                 "view-dual-symbolic");
}

/* A fragment can have hundreds of names, so their rows are made only when they are asked for. */
static void fill_more_names(GtkExpander *expander) {
  if (gtk_expander_get_child(expander))
    return;
  g_autoptr(TsArena) arena = ts_arena_new();
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 4,
                                "margin-top", 4, NULL);
  const GPtrArray *texts = g_object_get_data(G_OBJECT(expander), "texts");
  for (guint i = 0; i < texts->len; i++)
    gtk_box_append(GTK_BOX(box), name_row_new(arena, texts->pdata[i]));
  ts_expander_set_child(expander, box);
}

static void add_names(GtkBox *view, TsArena *arena, const TsIdentity *identity) {
  GtkBox *section = add_section(view);
  gtk_box_append(section, ts_label_new(_("Names"), "heading"));
  if (identity->n_names == 0)
    gtk_box_append(section, ts_paragraph_new(_("Nothing in the catalog equals it."), "dim-label"));
  g_autoptr(GPtrArray) more = g_ptr_array_new_with_free_func(g_free);
  for (const TsName *name = identity->names; name < identity->names + identity->n_names; name++)
    if (name->place < NAMES_OF_A_FAMILY)
      gtk_box_append(section, name_row_new(arena, name->text));
    else
      g_ptr_array_add(more, g_strdup(name->text));
  if (more->len == 0)
    return;
  GtkWidget *expander = gtk_expander_new(ts_format(arena, _("%u more"), more->len));
  g_object_set_data_full(G_OBJECT(expander), "texts", g_ptr_array_ref(more),
                         (GDestroyNotify)g_ptr_array_unref);
  g_signal_connect(expander, "notify::expanded", G_CALLBACK(fill_more_names), NULL);
  gtk_box_append(section, expander);
}

static void add_properties(GtkBox *view, const TsIdentity *identity) {
  GtkBox *section = add_section(view);
  gtk_box_append(section, ts_label_new(_("Properties"), "heading"));
  GtkWidget *form = ts_form_new();
  for (int i = 0; i < identity->n_facts; i++)
    ts_form_append(form, identity->facts[i].name,
                   ts_paragraph_new(identity->facts[i].text, "numeric"));
  gtk_box_append(section, form);
}

GtkWidget *ts_identity_view_new(const TsIdentity *identity) {
  g_autoptr(TsArena) arena = ts_arena_new();
  GtkBox *view = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 14));
  add_notation(view, arena, identity, TS_AS_CUTE);
  add_names(view, arena, identity);
  add_properties(view, identity);
  gtk_box_append(view, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
  for (int notation = TS_AS_CUTE + 1; notation < TS_N_NOTATIONS; notation++)
    if (!ts_identity_repeats_obstacle(identity, notation))
      add_notation(view, arena, identity, notation);
  return GTK_WIDGET(view);
}
