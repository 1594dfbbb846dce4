/* The application window. Every command is a "win." action. */
#pragma once

#include "app/ts-stage.h"

#include <adwaita.h>

#define TS_TYPE_WINDOW (ts_window_get_type())
G_DECLARE_FINAL_TYPE(TsWindow, ts_window, TS, WINDOW, AdwApplicationWindow)

/* With the state that the last window was closed in. */
TsWindow *ts_window_new(GtkApplication *application);

/* Each argument is an expression, or a file that holds one or a trace. Two expressions are
 * compared; more go into the history. */
void ts_window_open(TsWindow *self, const char *const *arguments);

TsSession *ts_window_get_session(TsWindow *self);

/* Sets the keys of the window's actions. */
void ts_window_install_shortcuts(GtkApplication *application);
