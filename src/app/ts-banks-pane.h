/* The inspector's Banks tab, a page of its stack. The inspector scrolls it and gives it margins. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

GtkWidget *ts_banks_pane_new(TsSession *session);
