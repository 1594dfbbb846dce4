/* The catalog as a searchable tree of families. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_CATALOG_PANE (ts_catalog_pane_get_type())
G_DECLARE_FINAL_TYPE(TsCatalogPane, ts_catalog_pane, TS, CATALOG_PANE, GtkBox)

void ts_catalog_pane_bind(TsCatalogPane *self, TsSession *session);
