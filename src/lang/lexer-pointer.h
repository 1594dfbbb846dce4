/* A pointer, in any of the ways that CuTe and its DSL have printed one, is a single token. */
#pragma once

#include "lang/lexer.h"

/* If a pointer starts at @token's start, fills in @token and returns its end. Returns the start if
 * there is none, and NULL if it is malformed. @in_memref, the fields of ptr<...> stand bare. */
const char *ts_lex_pointer(const char *text, bool in_memref, TsToken *token, GError **error);

/* The same for pycute's SW_3_4_3. */
const char *ts_lex_swizzle(const char *text, TsToken *token, GError **error);
