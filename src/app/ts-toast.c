#include "app/ts-toast.h"

#include "app/ts-widgets.h"

#define TS_TYPE_TOAST (ts_toast_get_type())
G_DECLARE_FINAL_TYPE(TsToast, ts_toast, TS, TOAST, GtkBox)

struct _TsToast {
  GtkBox parent;
  guint timer;
};

G_DEFINE_FINAL_TYPE(TsToast, ts_toast, GTK_TYPE_BOX)

void ts_toast_close(GtkWidget *toast) {
  g_clear_handle_id(&TS_TOAST(toast)->timer, g_source_remove);
  GtkWidget *overlay = gtk_widget_get_parent(toast);
  if (overlay)
    gtk_overlay_remove_overlay(GTK_OVERLAY(overlay), toast);
}

/* It stays under the pointer, for a slow reader. */
static gboolean on_timeout(gpointer toast) {
  if (gtk_widget_get_state_flags(toast) & GTK_STATE_FLAG_PRELIGHT)
    return G_SOURCE_CONTINUE;
  TS_TOAST(toast)->timer = 0;
  ts_toast_close(toast);
  return G_SOURCE_REMOVE;
}

static void ts_toast_dispose(GObject *object) {
  g_clear_handle_id(&TS_TOAST(object)->timer, g_source_remove);
  G_OBJECT_CLASS(ts_toast_parent_class)->dispose(object);
}

static void ts_toast_class_init(TsToastClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = ts_toast_dispose;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_ALERT);
}

static void ts_toast_init(TsToast *self) {
  g_object_set(self, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END, "spacing", 10, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "osd");
  gtk_widget_add_css_class(GTK_WIDGET(self), "toast");
}

GtkWidget *ts_toast_show(GtkOverlay *overlay, const char *text) {
  TsToast *self = g_object_new(TS_TYPE_TOAST, NULL);
  GtkWidget *label = ts_paragraph_new(text, "");
  g_object_set(label, "max-width-chars", 80, "lines", 6, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *close =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                   "valign", GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL);
  gtk_widget_add_css_class(close, "circular");
  g_signal_connect_swapped(close, "clicked", G_CALLBACK(ts_toast_close), self);
  gtk_box_append(GTK_BOX(self), label);
  gtk_box_append(GTK_BOX(self), ts_named(close, _("Close")));
  ts_set_spoken_name(GTK_WIDGET(self), text);
  self->timer = g_timeout_add_seconds(3 + (guint)MIN(strlen(text), 300) / 12, on_timeout, self);
  gtk_overlay_add_overlay(overlay, GTK_WIDGET(self));
  return GTK_WIDGET(self);
}
