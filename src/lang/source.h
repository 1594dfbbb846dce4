/* The user's text: what is left of a paste once its surroundings are gone, and pointing into it. */
#pragma once

#include "layout/arena.h"

/* Checks the length and the encoding, as the next two do as well. */
bool ts_source_check(const char *text, size_t length, GError **error);

/* A copy with ASCII spaces, byte for byte, in the place of all other spaces, of a terminal's colour
 * codes and of the "> " before quoted lines. Readers see only such a text. */
const char *ts_source_plain(TsArena *arena, const char *text, size_t length, GError **error);

/* A copy of a plain text in which what surrounds an expression is blanked: a caption above it, a
 * label, code fences, and the output of print_layout and print_tensor. */
char *ts_source_clean(TsArena *arena, const char *text, size_t length, GError **error);

/* The text of @range on one line, cut after @most characters. */
const char *ts_one_line(TsArena *arena, const char *text, TsRange range, int most);

/* Gives the error the byte range @start to @end, unless it has one. Returns NULL. */
void *ts_error_point(GError **error, int start, int end);

#define ts_fail_at(error, start, end, code, ...)                                                   \
  (ts_fail(error, code, __VA_ARGS__), ts_error_point(error, start, end))

/* "column 7: ...", or "line 2, column 7: ...". With @excerpt, that line of @text follows, with
 * carets under the range. */
char *ts_error_describe(const GError *error, const char *text, bool excerpt);
