/* The inspector's Banks tab. The inspector scrolls it and gives it its margins; it is mapped only
 * while its tab is shown. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

GtkWidget *ts_banks_pane_new(TsSession *session);

/* Turns @inspector to the Banks tab, or away from it. */
void ts_banks_pane_set_shown(GtkWidget *inspector, bool shown);
