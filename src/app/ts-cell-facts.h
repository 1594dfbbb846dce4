/* What is known of one element, and how its offset comes about, as widgets. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

/* Appends them to @box. Facts that other elements can share are buttons that highlight those. */
void ts_append_cell_facts(GtkBox *box, const TsMapping *mapping, int64_t element);
