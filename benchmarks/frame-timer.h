/* A frame runs from the start of the frame clock's cycle to the end of its painting, so it includes
 * GTK's own work. */
#pragma once

#include <gtk/gtk.h>

/* Runs the main loop to the end of @window's next frame, and returns its milliseconds. */
double await_frame(GtkWindow *window);

/* Sorts @times, which holds doubles. NAN if it is empty. */
double percentile(GArray *times, guint percent);
