/* What the reports of several commands share. */
#pragma once

#include "cli/cli.h"

/* @text, and at least one space, in @width columns of the terminal. */
void ts_print_padded(const char *text, int width);

/* @title in a column of @width, then @text, whose further lines line up under the first. */
void ts_print_row(int width, const char *title, const char *text);

/* @title after @indent spaces and in a column of @width, then @text. */
void ts_print_indented(int indent, int width, const char *title, const char *text);

void ts_json_string_or_null(JsonBuilder *json, const char *name, const char *text);

/* A line on standard error, after the program's name. */
void ts_print_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
