/* The places in an expression that stand for an integer or an element type that it does not give:
 * the DSL's ?, a compiler's int, and a name with no definition. */
#pragma once

#include "lang/parser.h"

typedef enum {
  TS_BLANK_VALUE,
  TS_BLANK_TYPE,
  TS_BLANK_POINTER, /* a bare smem_ptr, which lacks its width */
} TsBlankKind;

typedef struct {
  TsBlankKind kind;
  TsRange range;
  const char *name, *meaning;
  bool is_symbol;  /* the name is the text's own, so it has one value in all its places */
  int64_t factor;  /* the 4 of 4T */
  int64_t divisor; /* the 8 of ?{div=8} */
} TsBlank;

/* An array of TsBlank in the order of the text. NULL if the text does not parse even with numbers
 * in their places. A name that looks mistyped is no blank, unless @settings has it. */
GArray *ts_find_blanks(TsArena *arena, const char *text, const char *settings, GError **error);
