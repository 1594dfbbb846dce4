/* Small pieces that several panes build. Labels show their text as it is, never as markup. */
#pragma once

#include <gtk/gtk.h>

/* Left-aligned. @classes are CSS classes between spaces. */
GtkWidget *ts_label_new(const char *text, const char *classes);

/* The same, wrapping to whatever width it is given. */
GtkWidget *ts_paragraph_new(const char *text, const char *classes);

/* A grid of names beside values, and a row appended to it. */
GtkWidget *ts_form_new(void);
void ts_form_append(GtkWidget *form, const char *name, GtkWidget *value);

/* A box whose children go on to the next line when one is full. */
GtkWidget *ts_wrap_box_new(void);
GtkWidget *ts_wrap_box_new_with_gap(int gap);

/* For a box of a scrolled window, a separator and another scrolled window. Where both do not fit,
 * the lower gets up to two thirds. */
void ts_share_height(GtkWidget *box);

/* Empties a box or a form. */
void ts_remove_children(GtkWidget *widget);

void ts_widget_set_class(GtkWidget *widget, const char *name, gboolean present);
