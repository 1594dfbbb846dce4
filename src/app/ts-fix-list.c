#include "app/ts-fix-list.h"

#include "app/ts-widgets.h"

static GtkWidget *named(GtkWidget *button, const char *tooltip, const char *name) {
  gtk_widget_set_tooltip_text(button, tooltip);
  ts_set_spoken_name(button, name);
  return button;
}

static GtkWidget *button_new(const char *label, const char *action, const TsFix *fix) {
  return g_object_new(GTK_TYPE_BUTTON, "label", label, "hexpand", TRUE, "action-target",
                      g_variant_new_string(fix->text), "action-name", action, NULL);
}

static GtkWidget *copy_button_new(TsArena *arena, const TsFix *fix) {
  g_autoptr(GMenu) menu = g_menu_new();
  for (int i = 0; i < TS_N_NOTATIONS; i++) {
    const char *code = ts_fix_spell(arena, fix, i).text;
    if (!code)
      continue;
    g_autoptr(GMenuItem) item =
        g_menu_item_new(ts_format(arena, _("Copy as %s"), ts_notations[i].title), NULL);
    g_menu_item_set_action_and_target(item, "win.copy-text", "s", code);
    g_menu_append_item(menu, item);
  }
  return named(g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "edit-copy-symbolic", "menu-model",
                            menu, "halign", GTK_ALIGN_END, NULL),
               _("Copy as code"), ts_format(arena, _("Copy as code: %s"), fix->summary));
}

static GtkWidget *buttons_new(TsArena *arena, const TsFix *fix) {
  GtkWidget *row = ts_make_row(
      g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin-top", 3, "margin-bottom", 4, NULL));
  GtkWidget *apply =
      named(button_new(_("Apply"), "banks.apply", fix), _("Replace the layout; Back undoes it"),
            ts_format(arena, _("Apply: %s"), fix->summary));
  gtk_box_append(GTK_BOX(row), apply);
  gtk_box_append(GTK_BOX(row), named(button_new(_("Compare"), "banks.compare", fix),
                                     _("Show before and after, side by side"),
                                     ts_format(arena, _("Compare: %s"), fix->summary)));
  gtk_box_append(GTK_BOX(row), copy_button_new(arena, fix));
  return row;
}

static GtkWidget *card_new(TsArena *arena, const TsFixes *fixes, const TsFix *fix) {
  GtkBox *card = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
  gtk_widget_set_css_classes(GTK_WIDGET(card), (const char *[]){"card", "fix", NULL});
  bool is_given = fix == &fixes->before;
  GtkBox *title = GTK_BOX(ts_row_new(6));
  gtk_box_append(title, ts_paragraph_new(fix->summary, "heading"));
  if (is_given)
    gtk_box_append(title, copy_button_new(arena, fix));
  gtk_box_append(card, GTK_WIDGET(title));

  for (int i = 0; !is_given && i < fixes->n_accesses; i++)
    gtk_box_append(card, ts_paragraph_new(ts_format(arena, _("%s: %s"), fix->walks[i]->op.name,
                                                    ts_fix_change(arena, fixes, fix, i)),
                                          "numeric"));
  if (!is_given) {
    gtk_box_append(card, buttons_new(arena, fix));
    gtk_box_append(card, ts_paragraph_new(fix->text, "monospace caption"));
  }
  if (fix->wasted)
    gtk_box_append(card,
                   ts_paragraph_new(ts_format(arena, _("Wastes %" PRId64 " bytes."), fix->wasted),
                                    "dim-label caption"));
  gtk_box_append(card, ts_paragraph_new(ts_fix_acceptance(arena, fix), "dim-label caption"));
  return GTK_WIDGET(card);
}

GtkWidget *ts_fix_list_new(const TsFixes *fixes) {
  g_autoptr(TsArena) arena = ts_arena_new();
  GtkBox *list = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 8));
  if (!ts_fix_is_free(ts_fixes_best(fixes)))
    gtk_box_append(list, ts_paragraph_new(ts_fixes_verdict(fixes), ""));
  for (int i = 0; i < MAX(fixes->count, 1); i++)
    gtk_box_append(list, card_new(arena, fixes, ts_fixes_best(fixes) + i));
  return GTK_WIDGET(list);
}

GtkWidget *ts_best_fix_new(const TsFixes *fixes) {
  const TsFix *fix = ts_fixes_best(fixes);
  if (fix == &fixes->before)
    return NULL;
  g_autofree char *label =
      g_strdup_printf(ts_fix_is_free(fix) ? _("Fix: %s") : _("Improve: %s"), fix->summary);
  GtkWidget *button = button_new(label, "banks.apply", fix);
  GtkWidget *words = gtk_button_get_child(GTK_BUTTON(button));
  ts_label_wrap(words);
  gtk_label_set_justify(GTK_LABEL(words), GTK_JUSTIFY_CENTER);
  gtk_widget_add_css_class(button, "suggested-action");
  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(keys), GTK_SHORTCUT_SCOPE_GLOBAL);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new_with_arguments(gtk_keyval_trigger_new(GDK_KEY_f, GDK_ALT_MASK),
                                      gtk_named_action_new("banks.apply"), "s", fix->text));
  gtk_widget_add_controller(button, keys);
  return named(button, _("Replace the layout; Back undoes it"), label);
}
