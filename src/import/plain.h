/* Taking off what a terminal, a launcher or a mail program put around a text. Both functions only
 * write spaces, so every position stays the same. */
#pragma once

#include "lang/lexer/lexer.h"

/* A copy without colour codes, odd spaces, and the prefixes of lines: "> ", "[rank0]: ", times,
 * log levels and pytest's "E ". Where the process in the prefix changes, it has a TS_BARRIER.
 * Checks the length and the encoding. */
char *ts_text_plain(TsArena *arena, const char *text, size_t length, GError **error);

/* A copy of a plain text without what surrounds an expression: a caption above it, a label, code
 * fences, the output of print_layout and print_tensor, and the operands of a line of PTX. */
char *ts_text_without_captions(TsArena *arena, const char *text, TsLanguage language);
