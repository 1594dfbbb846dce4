/* The list of names that opens under an entry as one is typed. */
#pragma once

#include <gtk/gtk.h>

void ts_completion_attach(GtkEntry *entry);

/* Opens the list if the whole text is the start of a name. */
void ts_completion_offer(GtkEntry *entry);
