/* The tab bar, its menu, and the question of a tab's title. */
#include "app/ts-widgets.h"
#include "app/ts-window-tabs.h"

#define BAR_KEY "ts-tab-bar"
#define HOME_KEY "ts-home"
#define PAGE_KEY "ts-page"

/* The menu's commands are for the current tab. */
static void on_menu(AdwTabView *view, AdwTabPage *page) {
  if (page)
    adw_tab_view_set_selected_page(view, page);
}

static void on_detached(AdwTabView *view, AdwTabPage *page G_GNUC_UNUSED, int position) {
  g_object_set_data(G_OBJECT(view), HOME_KEY, GINT_TO_POINTER(position));
}

static void put_back(gpointer data) {
  g_autoptr(AdwTabView) view = data;
  int home = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(view), HOME_KEY));
  adw_tab_view_reorder_page(view, adw_tab_view_get_nth_page(view, 0),
                            MIN(home, adw_tab_view_get_n_pages(view) - 1));
}

/* A tab that is dragged off the bar has no window to go to. It comes back as the first. */
static AdwTabView *on_dragged_off(AdwTabView *view) {
  g_idle_add_once(put_back, g_object_ref(view));
  return view;
}

static GMenuModel *new_menu(void) {
  GMenu *menu = g_menu_new();
  g_menu_append(menu, _("Re_name…"), "win.rename-tab");
  g_menu_append(menu, _("_Duplicate"), "win.new-tab");
  g_menu_append(menu, _("Move _Left"), "win.move-tab(-1)");
  g_menu_append(menu, _("Move _Right"), "win.move-tab(1)");
  g_menu_append(menu, _("_Close"), "win.close-tab");
  g_menu_append(menu, _("Re_open Closed Tab"), "win.reopen-tab");
  return G_MENU_MODEL(menu);
}

void ts_window_add_tab_bar(TsWindow *self) {
  if (g_object_get_data(G_OBJECT(self), BAR_KEY))
    return;
  AdwTabView *view = ts_window_get_tab_view(self);
  g_autoptr(GMenuModel) menu = new_menu();
  adw_tab_view_set_menu_model(view, menu);
  g_signal_connect(view, "setup-menu", G_CALLBACK(on_menu), NULL);
  g_signal_connect(view, "page-detached", G_CALLBACK(on_detached), NULL);
  g_signal_connect(view, "create-window", G_CALLBACK(on_dragged_off), NULL);
  GtkWidget *add = g_object_new(GTK_TYPE_BUTTON, "icon-name", "tab-new-symbolic", "action-name",
                                "win.new-tab", "has-frame", FALSE, NULL);
  ts_named(add, _("New Tab"));
  GtkWidget *bar = g_object_new(ADW_TYPE_TAB_BAR, "view", view, "end-action-widget", add, NULL);
  g_object_set_data(G_OBJECT(self), BAR_KEY, bar);
  GtkWidget *header = gtk_widget_get_ancestor(GTK_WIDGET(self->main_button), ADW_TYPE_HEADER_BAR);
  gtk_widget_insert_after(bar, gtk_widget_get_parent(header), header);
}

static void on_title_given(AdwMessageDialog *dialog, const char *response G_GNUC_UNUSED,
                           TsWindow *self) {
  g_autofree char *title =
      g_strdup(gtk_editable_get_text(GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog))));
  ts_window_rename_tab(self, g_object_get_data(G_OBJECT(dialog), PAGE_KEY), g_strstrip(title));
}

void ts_window_ask_tab_title(TsWindow *self) {
  AdwTabPage *page = adw_tab_view_get_selected_page(ts_window_get_tab_view(self));
  g_autoptr(TsWorkspace) tabs = ts_window_copy_tabs(self);
  const char *title = tabs->tabs[tabs->current].title;
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", title ? title : "", "activates-default",
                                  TRUE, "placeholder-text", _("Named after what it shows"), NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Title"),
                                 -1);
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Rename Tab"), NULL));
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "rename", _("_Rename"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "rename", ADW_RESPONSE_SUGGESTED);
  g_object_set(dialog, "title", _("Rename Tab"), "extra-child", entry, "default-response", "rename",
               NULL);
  g_object_set_data_full(G_OBJECT(dialog), PAGE_KEY, g_object_ref(page), g_object_unref);
  g_signal_connect(dialog, "response::rename", G_CALLBACK(on_title_given), self);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(entry);
}
