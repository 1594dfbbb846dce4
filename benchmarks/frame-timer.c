#include "frame-timer.h"

#include <math.h>

static void note_time(gint64 *time) { *time = g_get_monotonic_time(); }

double await_frame(GtkWindow *window) {
  static gint64 start, end;
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  g_signal_connect_swapped(clock, "before-paint", G_CALLBACK(note_time), &start);
  g_signal_connect_data(clock, "after-paint", G_CALLBACK(note_time), &end, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_PAINT);
  for (end = 0; end == 0;)
    g_main_context_iteration(NULL, TRUE);
  g_signal_handlers_disconnect_by_data(clock, &start);
  g_signal_handlers_disconnect_by_data(clock, &end);
  return (double)(end - start) / 1000;
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(GArray *times, guint percent) {
  g_array_sort(times, by_value);
  return times->len ? g_array_index(times, double, (times->len - 1) * percent / 100) : NAN;
}
