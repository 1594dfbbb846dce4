#include "lang/arithmetic.h"

int ts_operator_in(int token, TsDialect dialect, bool is_pasted) {
  if (dialect == TS_DIALECT_EITHER || (token != '/' && token != '%'))
    return token;
  if (dialect == TS_DIALECT_C)
    return token == '/' ? TS_OPERATOR_C_DIVIDE : TS_OPERATOR_C_REMAINDER;
  return token == '%' ? TS_OPERATOR_FLOOR_REMAINDER : is_pasted ? TS_OPERATOR_TRUE_DIVIDE : token;
}

static bool divides(int token) {
  return token == '/' || token == '%' || token == TS_TOKEN_FLOOR_DIVIDE ||
         (token >= TS_OPERATOR_C_DIVIDE && token <= TS_OPERATOR_FLOOR_REMAINDER);
}

static bool rounding_differs(int token, int64_t a, int64_t b) {
  return (token == '/' || token == '%') && (a < 0) != (b < 0) && a % b != 0;
}

static int64_t power(int64_t base, int64_t exponent) {
  int64_t result = exponent < 0 ? TS_HUGE : 1;
  for (; exponent > 0; exponent >>= 1, base = ts_mul(base, base))
    result = exponent & 1 ? ts_mul(result, base) : result;
  return result;
}

G_ALWAYS_INLINE static inline int64_t operate(int token, int64_t a, int64_t b) {
  if (ts_overflowed(a) || ts_overflowed(b) ||
      (divides(token) && (b == 0 || rounding_differs(token, a, b))))
    return TS_HUGE;
  switch (token) {
  case '+':
    return ts_add(a, b);
  case '-':
    return ts_add(a, -b);
  case '*':
    return ts_mul(a, b);
  case '/':
  case TS_OPERATOR_C_DIVIDE:
    return a / b;
  case '%':
  case TS_OPERATOR_C_REMAINDER:
    return a % b;
  case TS_OPERATOR_TRUE_DIVIDE:
    return a % b ? TS_HUGE : a / b;
  case TS_OPERATOR_FLOOR_REMAINDER:
    return b > 0 ? ts_floor_mod(a, b) : -ts_floor_mod(-a, -b);
  case TS_TOKEN_POWER:
    return power(a, b);
  case TS_OPERATOR_MIN:
    return MIN(a, b);
  case TS_OPERATOR_MAX:
    return MAX(a, b);
  case TS_TOKEN_FLOOR_DIVIDE:
    return b > 0 ? ts_floor_div(a, b) : ts_floor_div(-a, -b);
  case '&':
    return a & b;
  case '|':
    return a | b;
  case '^':
    return a ^ b;
  case '<':
  case TS_TOKEN_AT_LEAST:
    return (a < b) == (token == '<');
  case '>':
  case TS_TOKEN_AT_MOST:
    return (a > b) == (token == '>');
  case TS_TOKEN_EQUAL:
  case TS_TOKEN_UNEQUAL:
    return (a == b) == (token == TS_TOKEN_EQUAL);
  case TS_TOKEN_AND:
    return a && b;
  case TS_TOKEN_OR:
    return a || b;
  case TS_TOKEN_SHIFT_LEFT:
    return b < 0 || b > 62 ? TS_HUGE : ts_mul(a, INT64_C(1) << b);
  default:
    return b < 0 || b > 62 ? TS_HUGE : a >> b;
  }
}

int64_t ts_operate(int token, int64_t a, int64_t b) { return operate(token, a, b); }

/* A loop of its own for a common operator, from which the compiler drops all the others. */
#define LOOP_FOR(token)                                                                            \
  case token:                                                                                      \
    for (int i = 0; i < count; i++)                                                                \
      a[i] = operate(token, a[i], b[i]);                                                           \
    return

void ts_operate_each(int token, int count, int64_t *a, const int64_t *b) {
  switch (token) {
    LOOP_FOR('+');
    LOOP_FOR('-');
    LOOP_FOR('*');
    LOOP_FOR('/');
    LOOP_FOR('%');
    LOOP_FOR('&');
    LOOP_FOR('|');
    LOOP_FOR('^');
    LOOP_FOR(TS_TOKEN_SHIFT_LEFT);
    LOOP_FOR(TS_TOKEN_SHIFT_RIGHT);
  default:
    for (int i = 0; i < count; i++)
      a[i] = ts_operate(token, a[i], b[i]);
  }
}

const char *ts_operate_fault(int token, int64_t a, int64_t b) {
  if (divides(token) && b == 0)
    return _("division by zero");
  if (divides(token) && !ts_overflowed(a) && rounding_differs(token, a, b))
    return _("C and Python round a negative quotient differently");
  if (token == TS_OPERATOR_TRUE_DIVIDE || (token == TS_TOKEN_POWER && b < 0))
    return token == TS_TOKEN_POWER ? _("a negative power is no integer")
                                   : _("Python's / gives a fraction: write //");
  if ((token == TS_TOKEN_SHIFT_LEFT || token == TS_TOKEN_SHIFT_RIGHT) && b < 0)
    return _("a shift cannot be negative");
  return _("overflow: the result does not fit in 64 bits");
}
