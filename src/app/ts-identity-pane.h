/* The inspector's Identify tab. It works only while it is mapped, and off the main thread. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

GtkWidget *ts_identity_pane_new(TsSession *session);
