/* What the commands that read traces share. */
#pragma once

#include "cli/cli.h"
#include "trace/overlay.h"

extern char **ts_given_predictions;
#define TS_PREDICT_FLAG                                                                            \
  {                                                                                                \
    "predict", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ts_given_predictions,                           \
        N_("Test this expression in place of the catalog's; may be repeated"), "STAGE=EXPR"        \
  }

/* That, --stage and --predicted. */
extern const GOptionEntry ts_trace_figure_flags[];

/* Whether an argument is a file that is meant as a trace, and no expression. */
bool ts_names_trace(const char *argument);

/* Loads argument @index, or standard input for "-", and lays it over the predictions. */
TsOverlay *ts_invocation_open_trace(TsInvocation *invocation, int index, GError **error);
TsScene *ts_invocation_draw_trace(TsInvocation *invocation, int index, GError **error);

/* Fails if one of those flags was given. */
bool ts_refuse_trace_flags(GError **error);

/* Prints the report, with the way of @element of @operand unless that is -1. Returns the exit
 * status. */
int ts_report_trace(const TsOverlay *overlay, int operand, int element, bool as_json);
