/* The right pane: what the layout is for, its parameters, the highlight and the selected cell.
 * Two more tabs, made on first use, identify the layout and find its bank conflicts. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_INSPECTOR (ts_inspector_get_type())
G_DECLARE_FINAL_TYPE(TsInspector, ts_inspector, TS, INSPECTOR, GtkBox)

void ts_inspector_bind(TsInspector *self, TsSession *session);

/* Shows the inspector, at "details", "identify" or "banks". */
void ts_inspector_show_tab(TsInspector *self, const char *name);

void ts_inspector_focus_finder(TsInspector *self);
