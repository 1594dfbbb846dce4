/* Text to tokens. */
#pragma once

#include "layout/value.h"

/* A token of one character has that character as its kind. */
enum {
  TS_TOKEN_END = 0,
  TS_TOKEN_NAME = 256,
  TS_TOKEN_INSTRUCTION, /* a PTX spelling */
  TS_TOKEN_INTEGER,
  TS_TOKEN_POINTER,
  TS_TOKEN_SWIZZLE, /* pycute's SW_3_4_3 */
  TS_TOKEN_COMPOSE, /* o */
  TS_TOKEN_SCOPE,   /* :: */
  TS_TOKEN_ARROW,
  TS_TOKEN_FLOOR_DIVIDE,
  TS_TOKEN_POWER,
  TS_TOKEN_EQUAL,
  TS_TOKEN_UNEQUAL,
  TS_TOKEN_AT_MOST,
  TS_TOKEN_AND,
  TS_TOKEN_OR,
  TS_TOKEN_STRING,
  TS_TOKEN_DEFINE, /* #define */
  TS_TOKEN_SHIFT_LEFT,
  TS_TOKEN_SHIFT_RIGHT, /* these two are made by the parser, since > may close a template */
  TS_TOKEN_AT_LEAST,
};

#define TS_MAX_SPARSITY 1024

typedef struct {
  int kind;
  int start, end;
  bool starts_line;
  union {
    int64_t integer;
    struct {
      TsPointer pointer; /* of 0 bits if it has no type */
      bool is_swizzled;
      TsSwizzle swizzle;
      int64_t alignment;
    };
  };
} TsToken;

/* An array of TsToken that ends with TS_TOKEN_END. */
GArray *ts_lex(const char *text, GError **error);
