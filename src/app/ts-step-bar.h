/* Under an unfolded expression: its step, the ways to another, and the numbers of a swizzle. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_STEP_BAR (ts_step_bar_get_type())
G_DECLARE_FINAL_TYPE(TsStepBar, ts_step_bar, TS, STEP_BAR, GtkBox)

/* It shows itself while the session shows a step. It uses win.step and win.go-to-step. */
GtkWidget *ts_step_bar_new(TsSession *session);
