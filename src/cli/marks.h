/* What flags put on a scene: --highlight, --select and --caption. */
#pragma once

#include "cli/cli.h"

bool ts_invocation_highlight(const TsInvocation *invocation, TsScene *scene, GError **error);

/* Selects the first element that @text, such as "3,5" or "A:thread=5", matches in a plot. */
bool ts_scene_select(TsScene *scene, const char *text, GError **error);
