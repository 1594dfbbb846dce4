/* The workspace's name, in the window's title and in the header bar, where the pages' buttons stand
 * in the title's place. */
#include "app/ts-widgets.h"
#include "app/ts-window-tabs.h"

#define TITLE_KEY "ts-title"
#define LEAST_NAME 56 /* an ellipsis alone would only be a riddle */

/* A box of the dot, and a holder of the name. */
static GtkWidget *need_title(TsWindow *self) {
  GtkWidget *box = g_object_get_data(G_OBJECT(self), TITLE_KEY);
  if (box)
    return box;
  box = g_object_new(GTK_TYPE_BOX, "spacing", 4, "margin-start", 4, NULL);
  GtkWidget *name = ts_label_new("", "dim-label"),
            *holder = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  g_object_set(name, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 28, NULL);
  gtk_box_append(GTK_BOX(holder), name);
  ts_show_where_fitting(holder, LEAST_NAME);
  gtk_box_append(GTK_BOX(box), ts_label_new("•", "dim-label"));
  gtk_box_append(GTK_BOX(box), holder);
  adw_header_bar_pack_start(
      ADW_HEADER_BAR(gtk_widget_get_ancestor(GTK_WIDGET(self->main_button), ADW_TYPE_HEADER_BAR)),
      box);
  g_object_set_data(G_OBJECT(self), TITLE_KEY, box);
  return box;
}

static char *name_of(const char *path) {
  char *name = g_filename_display_basename(path);
  if (g_str_has_suffix(name, TS_WORKSPACE_SUFFIX) && !g_str_equal(name, TS_WORKSPACE_SUFFIX))
    name[strlen(name) - strlen(TS_WORKSPACE_SUFFIX)] = '\0';
  return name;
}

void ts_window_show_title(TsWindow *self, const char *path, bool has_changes) {
  GtkWidget *box = need_title(self);
  g_autofree char *name = name_of(path);
  g_autofree char *marked = g_strconcat(has_changes ? "• " : "", name, NULL);
  g_autofree char *title = g_strdup_printf(_("%s – Tilescope"), marked);
  g_autofree char *whole = g_filename_display_name(path);
  g_autofree char *unsaved = g_strdup_printf(_("The tabs differ from those in %s."), whole);
  gtk_window_set_title(GTK_WINDOW(self), title);
  gtk_widget_set_tooltip_text(box, has_changes ? unsaved : whole);
  gtk_widget_set_visible(gtk_widget_get_first_child(box), has_changes);
  gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(gtk_widget_get_last_child(box))), name);
}
