/* A pasted text in full, with the layout that is shown or the mistake marked in it. A short text
 * can be edited. Of a long one, only the part around the mark is laid out. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_TEXT_PANE (ts_text_pane_get_type())
G_DECLARE_FINAL_TYPE(TsTextPane, ts_text_pane, TS, TEXT_PANE, GtkBox)

TsTextPane *ts_text_pane_new(TsSession *session, int side);

/* Either range may be empty. */
void ts_text_pane_show(TsTextPane *self, const char *text, TsRange layout, TsRange mistake,
                       bool may_edit);

bool ts_text_pane_has_focus(TsTextPane *self);
