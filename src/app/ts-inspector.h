/* The right pane: what the layout is for, its parameters, the highlight and the selected cell.
 * Two more tabs, made on first use, identify the layout and find its bank conflicts. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_INSPECTOR (ts_inspector_get_type())
G_DECLARE_FINAL_TYPE(TsInspector, ts_inspector, TS, INSPECTOR, GtkBox)

void ts_inspector_bind(TsInspector *self, TsSession *session);

/* "details", "identify" or "banks". One that is shown already gets the focus. */
void ts_inspector_show_tab(TsInspector *self, const char *name);

/* Goes to that tab or, if it is shown, from it to the details. */
void ts_inspector_show_banks(TsInspector *self, bool shown);

void ts_inspector_focus_finder(TsInspector *self);
