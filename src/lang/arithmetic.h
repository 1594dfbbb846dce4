/* Integer operators, as C and Python agree on them. */
#pragma once

#include "lang/lexer.h"

/* TS_HUGE if the operation has no single answer, or an operand is TS_HUGE. */
int64_t ts_operate(int token, int64_t a, int64_t b);

/* A prefix operator is this binary one, with a constant on its left: -x is 0 - x. */
static inline int64_t ts_unary_left(int token) { return token == '~' ? -1 : 0; }
static inline int ts_unary_token(int token) {
  return token == '~' ? '^' : token == '!' ? TS_TOKEN_EQUAL : token;
}

/* Why ts_operate() gave TS_HUGE. */
const char *ts_operate_fault(int token, int64_t a, int64_t b);
