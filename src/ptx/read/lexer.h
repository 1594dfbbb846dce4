/* PTX's tokens and constant expressions. After the first error every token is the end, so a caller
 * need only stop its loops there. */
#pragma once

#include "base/base.h"

/* Any other token is its own character. */
enum {
  TS_PTX_END,
  TS_PTX_NAME = 256, /* with what follows its dots: "ld.shared::cta.b32", "%tid.x" */
  TS_PTX_DIRECTIVE,
  TS_PTX_NUMBER,
  TS_PTX_STRING,
  TS_PTX_OPERATOR, /* of two characters */
};

typedef struct {
  enum { TS_PTX_SIGNED, TS_PTX_UNSIGNED, TS_PTX_SINGLE, TS_PTX_DOUBLE } kind;
  uint64_t bits;
} TsPtxNumber;

/* A copy is a bookmark. The text ends with its only NUL. */
typedef struct {
  int kind, line, length;
  const char *start;
  TsPtxNumber number;
  const char *file;
  GError **error; /* not NULL */
  bool is_in_asm; /* between the comments that a compiler puts around inline assembly */
} TsPtxLexer;

void ts_ptx_next(TsPtxLexer *lexer);

/* These keep the first error, and return NULL. */
void *ts_ptx_fail_at(TsPtxLexer *lexer, int line, TsErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define ts_ptx_fail(lexer, ...) ts_ptx_fail_at(lexer, (lexer)->line, __VA_ARGS__)
void *ts_ptx_expected(TsPtxLexer *lexer, const char *what);

static inline bool ts_ptx_is(const TsPtxLexer *lexer, const char *word) {
  return lexer->kind && (size_t)lexer->length == strlen(word) &&
         !memcmp(lexer->start, word, strlen(word));
}

static inline bool ts_ptx_accept(TsPtxLexer *lexer, int kind) {
  return lexer->kind == kind && (ts_ptx_next(lexer), true);
}

static inline bool ts_ptx_accept_word(TsPtxLexer *lexer, const char *word) {
  return ts_ptx_is(lexer, word) && (ts_ptx_next(lexer), true);
}

void ts_ptx_require(TsPtxLexer *lexer, char character);

/* Goes past the next token of that kind. */
void ts_ptx_skip_past(TsPtxLexer *lexer, char character);

/* Goes past the braces that open here, with no tokens made. Returns how many items they hold. */
int ts_ptx_skip_braces(TsPtxLexer *lexer);

TsPtxNumber ts_ptx_read_expression(TsPtxLexer *lexer);
uint64_t ts_ptx_read_integer(TsPtxLexer *lexer);

/* One integer token, from 0 to INT_MAX. */
int ts_ptx_read_count(TsPtxLexer *lexer);

/* A floating-point number's bits in 32 or 64. An integer is left as it is. */
uint64_t ts_ptx_number_bits(TsPtxNumber number, int width);
