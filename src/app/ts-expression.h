/* The entry for one side's expression, with what it means or what is wrong with it underneath. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_EXPRESSION (ts_expression_get_type())
G_DECLARE_FINAL_TYPE(TsExpression, ts_expression, TS, EXPRESSION, GtkBox)

void ts_expression_bind(TsExpression *self, TsSession *session, int side);
