/* What `trace` shares with `identify`. */
#pragma once

#include "cli/cli.h"
#include "trace/trace.h"

/* Reports the layout that was observed at @stage. Returns the exit status. */
int ts_identify_stage(const TsInvocation *invocation, const TsTrace *trace, const char *stage,
                      GError **error);
