/* Integer operators, in C and in Python. */
#pragma once

#include "lang/lexer.h"

/* C rounds a quotient towards 0, and Python down. With either, they must agree. */
typedef enum { TS_DIALECT_EITHER, TS_DIALECT_C, TS_DIALECT_PYTHON } TsDialect;

/* Operators that no token spells. */
enum {
  TS_OPERATOR_C_DIVIDE = 512,
  TS_OPERATOR_C_REMAINDER,
  TS_OPERATOR_TRUE_DIVIDE, /* Python's /, which gives an integer only if nothing is left */
  TS_OPERATOR_FLOOR_REMAINDER,
  TS_OPERATOR_MIN,
  TS_OPERATOR_MAX,
};

/* What @token means in @dialect. Only a function that @is_pasted from Python divides truly. */
int ts_operator_in(int token, TsDialect dialect, bool is_pasted);

/* TS_HUGE if the operation has no single answer, or an operand is TS_HUGE. */
int64_t ts_operate(int token, int64_t a, int64_t b);

/* The same for @count pairs. The results replace @a. */
void ts_operate_each(int token, int count, int64_t *a, const int64_t *b);

/* A prefix operator is this binary one, with a constant on its left: -x is 0 - x. */
static inline int64_t ts_unary_left(int token) { return token == '~' ? -1 : 0; }
static inline int ts_unary_token(int token) {
  return token == '~' ? '^' : token == '!' ? TS_TOKEN_EQUAL : token;
}

/* Why ts_operate() gave TS_HUGE. */
const char *ts_operate_fault(int token, int64_t a, int64_t b);
