/* A path's step in motion. Each frame is a copy of the cached picture with the elements on top: the
 * software renderer takes far longer over thousands of small nodes. */
#include "app/ts-picture.h"
#include "app/ts-view-private.h"
#include "figure/path-scene.h"

#include <adwaita.h>

bool ts_view_is_flying(TsView *self) { return self->flight.tick != 0; }

void ts_view_stop_flights(TsView *self) {
  if (self->flight.tick)
    gtk_widget_remove_tick_callback(GTK_WIDGET(self), self->flight.tick);
  self->flight.tick = 0;
  g_clear_pointer(&self->flight.plan, g_array_unref);
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer data G_GNUC_UNUSED) {
  TsView *self = TS_VIEW(widget);
  gint64 now = gdk_frame_clock_get_frame_time(clock);
  self->flight.start = self->flight.start ? self->flight.start : now;
  self->flight.time = (double)(now - self->flight.start) / (TS_FLIGHT_MS * 1000);
  gtk_widget_queue_draw(widget);
  if (self->flight.time >= 1)
    ts_view_stop_flights(self);
  return G_SOURCE_CONTINUE;
}

void ts_view_start_flights(TsView *self) {
  const TsPath *path = self->sheet ? ts_sheet_path(self->sheet) : NULL;
  int before = self->flight.step;
  ts_view_stop_flights(self);
  self->flight.step = path ? path->step : 0;
  if (!self->flight.step || self->flight.step == before ||
      !adw_get_enable_animations(GTK_WIDGET(self)))
    return;
  self->flight.plan = ts_path_plan_flights(self->sheet);
  self->flight.start = 0;
  self->flight.time = 0;
  self->flight.tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, NULL, NULL);
}

void ts_view_snapshot_flights(TsView *self, GtkSnapshot *snapshot) {
  TsRaster raster = self->raster;
  raster.pixels = g_memdup2(raster.pixels,
                            sizeof *raster.pixels * (size_t)raster.width * (size_t)raster.height);
  ts_paint_flights(&raster.canvas, &self->arrangement, ts_view_get_viewport(self),
                   self->flight.plan, self->flight.time);
  g_autoptr(GskRenderNode) frame = ts_picture_end(&raster, 0);
  gtk_snapshot_append_node(snapshot, frame);
}
