/* The user's text: what is left of a paste once its surroundings are gone, and pointing into it. */
#pragma once

#include "layout/arena.h"

/* Checks the length and the encoding. Returns a copy in which what surrounds a pasted expression
 * (a caption above it, a label, code fences, the output of print_layout and print_tensor) is
 * blanked, so that every position stays the same. */
char *ts_source_clean(TsArena *arena, const char *text, size_t length, GError **error);

/* Gives the error the byte range @start to @end, unless it has one. Returns NULL. */
void *ts_error_point(GError **error, int start, int end);

#define ts_fail_at(error, start, end, code, ...)                                                   \
  (ts_fail(error, code, __VA_ARGS__), ts_error_point(error, start, end))

/* "column 7: ...", or "line 2, column 7: ...". With @excerpt, that line of @text follows, with
 * carets under the range. */
char *ts_error_describe(const GError *error, const char *text, bool excerpt);
