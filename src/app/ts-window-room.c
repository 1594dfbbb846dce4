/* What gives way where the window is narrow. */
#include "app/ts-window-private.h"

#define ROOMY_WIDTH                                                                                \
  1280 /* from which the path or a step of algebra can be read between both panes */
#define LEAST_READOUT 100

void ts_window_restore_sidebar(TsWindow *self) {
  if (self->room.has_hidden_left)
    gtk_widget_set_visible(self->left, TRUE);
}

static void on_sidebar_changed(TsWindow *self) { self->room.has_hidden_left = false; }

/* Only on arrival, so that whoever opens the sidebar again keeps it. */
static void on_scene_changed(TsWindow *self) {
  const TsOutcome *outcome = ts_session_get_outcome(self->session);
  bool needs_width =
      outcome->overlay ? outcome->input.gemm.view.station == TS_PATH : outcome->step > 0;
  bool arrives = needs_width && !self->room.needs_width;
  int width = gtk_widget_get_width(GTK_WIDGET(self));
  self->room.needs_width = needs_width;
  if (!needs_width) {
    ts_window_restore_sidebar(self);
  } else if (arrives && width > 0 && width < ROOMY_WIDTH && !self->is_learning &&
             gtk_widget_get_visible(self->left) && gtk_widget_get_visible(self->right)) {
    gtk_widget_set_visible(self->left, FALSE);
    self->room.has_hidden_left = true;
  }
}

static void measure_readout(GtkWidget *holder, GtkOrientation orientation, int across G_GNUC_UNUSED,
                            int *least, int *natural, int *least_baseline G_GNUC_UNUSED,
                            int *natural_baseline G_GNUC_UNUSED) {
  gtk_widget_measure(gtk_widget_get_first_child(holder), orientation, -1, least, natural, NULL,
                     NULL);
}

/* A few letters of it would only be a riddle. */
static void allocate_readout(GtkWidget *holder, int width, int height, int baseline) {
  GtkWidget *readout = gtk_widget_get_first_child(holder);
  gtk_widget_set_child_visible(readout, width >= LEAST_READOUT);
  gtk_widget_allocate(readout, width, height, baseline, NULL);
}

void ts_window_add_room(TsWindow *self) {
  gtk_widget_set_layout_manager(gtk_widget_get_parent(self->readout),
                                gtk_custom_layout_new(NULL, measure_readout, allocate_readout));
  g_signal_connect_object(self->left, "notify::visible", G_CALLBACK(on_sidebar_changed), self,
                          G_CONNECT_SWAPPED);
  ts_session_watch(self->session, "scene-changed", on_scene_changed, self);
}
