/* What the reports of several commands share. */
#pragma once

#include "cli/cli.h"

/* @title in a column of @width, then @text, whose further lines line up under the first. */
void ts_print_row(int width, const char *title, const char *text);

void ts_json_string_or_null(JsonBuilder *json, const char *name, const char *text);
