/* An entry for the session's highlight, over a list of the elements that it matches. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

GtkWidget *ts_finder_new(TsSession *session);
