/* Steps through a study's instructions and phases, lights their lanes in the views while it is
 * mapped, and measures them. */
#pragma once

#include "app/ts-banks-study.h"
#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_BANKS_STEPPER (ts_banks_stepper_get_type())
G_DECLARE_FINAL_TYPE(TsBanksStepper, ts_banks_stepper, TS, BANKS_STEPPER, GtkBox)

TsBanksStepper *ts_banks_stepper_new(TsSession *session);

/* Goes to the worst phase. It hides itself if @study has no instruction to show. */
void ts_banks_stepper_set_study(TsBanksStepper *self, TsStudy *study);
