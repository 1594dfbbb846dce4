/* A bar with a Cancel button, which appears over the stage when a job takes long enough to notice.
 */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_PROGRESS (ts_progress_get_type())
G_DECLARE_FINAL_TYPE(TsProgress, ts_progress, TS, PROGRESS, GtkBox)

void ts_progress_bind(TsProgress *self, TsSession *session);
