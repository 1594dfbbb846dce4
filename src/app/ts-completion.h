/* A list of completions under an entry. Up and Down choose; Tab or Enter accepts. */
#pragma once

#include <gtk/gtk.h>

/* Returns the popover. The caller unparents it before @entry goes. */
GtkWidget *ts_completion_attach(GtkEntry *entry);
