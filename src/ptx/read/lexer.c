#include "ptx/read/lexer.h"

void *ts_ptx_fail_at(TsPtxLexer *lexer, int line, TsErrorCode code, const char *format, ...) {
  if (!*lexer->error) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    ts_fail(lexer->error, code, "%s:%d: %s", lexer->file, line, valid);
  }
  lexer->kind = TS_PTX_END;
  return NULL;
}

void *ts_ptx_expected(TsPtxLexer *lexer, const char *what) {
  if (!lexer->kind)
    return ts_ptx_fail(lexer, TS_ERROR_SYNTAX, _("expected %s, but the text ends"), what);
  return ts_ptx_fail(lexer, TS_ERROR_SYNTAX, _("expected %s, not '%.*s'"), what,
                     MIN(lexer->length, 60), lexer->start);
}

void ts_ptx_require(TsPtxLexer *lexer, char character) {
  if (!ts_ptx_accept(lexer, character))
    ts_ptx_expected(lexer, (char[]){'\'', character, '\'', '\0'});
}

void ts_ptx_skip_past(TsPtxLexer *lexer, char character) {
  while (lexer->kind && lexer->kind != character)
    ts_ptx_next(lexer);
  ts_ptx_require(lexer, character);
}

static bool is_word(char c) { return g_ascii_isalnum(c) || c == '_' || c == '$'; }

/* @p is at a slash. Returns it if no comment starts there. */
static const char *skip_comment(TsPtxLexer *lexer, const char *p) {
  if (p[1] == '/') {
    const char *turn = lexer->is_in_asm ? "// end inline asm" : "// begin inline asm";
    if (!strncmp(p, turn, strlen(turn)))
      lexer->is_in_asm = !lexer->is_in_asm;
    return p + strcspn(p, "\n");
  }
  if (p[1] != '*')
    return p;
  int line = lexer->line;
  for (p += 2; *p; p++) {
    if (*p == '*' && p[1] == '/')
      return p + 2;
    lexer->line += *p == '\n';
  }
  ts_ptx_fail_at(lexer, line, TS_ERROR_SYNTAX, _("this comment is never closed"));
  return p;
}

static const char *skip_string(TsPtxLexer *lexer, const char *p) {
  p += 1 + strcspn(p + 1, "\"\n");
  if (*p == '"')
    return p + 1;
  ts_ptx_fail(lexer, TS_ERROR_SYNTAX, _("this string is never closed"));
  return p;
}

static bool is_odd_space(const char *p) {
  gunichar c = g_utf8_get_char(p);
  return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

static const char *skip_spaces(TsPtxLexer *lexer, const char *p) {
  for (const char *after;; p = after) {
    for (; *p == ' ' || (*p >= '\t' && *p <= '\r'); p++)
      lexer->line += *p == '\n';
    after = *p == '/'                      ? skip_comment(lexer, p)
            : *p & 0x80 && is_odd_space(p) ? g_utf8_next_char(p)
                                           : p;
    if (after == p)
      return p;
  }
}

/* A dot and a word, which may have :: in it. */
static const char *skip_modifier(const char *p) {
  for (p++;; p += 2) {
    while (is_word(*p))
      p++;
    if (*p != ':' || p[1] != ':')
      return p;
  }
}

static const char *read_digits(const char *p, int base, uint64_t *value, bool *overflows) {
  *value = 0;
  for (int digit; (digit = g_ascii_xdigit_value(*p)) >= 0 && digit < base; p++)
    *overflows |=
        __builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value);
  return p;
}

/* NULL if it is no number. */
static const char *read_number(const char *start, TsPtxNumber *number) {
  int prefix = *start == '0' ? start[1] | 0x20 : 0;
  bool is_bad = false;
  const char *p = start;
  while (g_ascii_isdigit(*p))
    p++;
  if (prefix == 'f' || prefix == 'd') {
    number->kind = prefix == 'f' ? TS_PTX_SINGLE : TS_PTX_DOUBLE;
    p = read_digits(start + 2, 16, &number->bits, &is_bad);
    is_bad |= p - start != (prefix == 'f' ? 10 : 18);
  } else if (*p == '.' || *p == 'e' || *p == 'E') {
    double value = g_ascii_strtod(start, (char **)&p);
    number->kind = TS_PTX_DOUBLE;
    memcpy(&number->bits, &value, sizeof value);
  } else {
    const char *digits = prefix == 'x' || prefix == 'b' ? start + 2 : start;
    p = read_digits(digits,
                    prefix == 'x'   ? 16
                    : prefix == 'b' ? 2
                    : prefix        ? 8
                                    : 10,
                    &number->bits, &is_bad);
    is_bad |= p == digits;
    number->kind = *p == 'U' || number->bits > INT64_MAX ? TS_PTX_UNSIGNED : TS_PTX_SIGNED;
    p += *p == 'U';
  }
  return is_bad || is_word(*p) ? NULL : p;
}

static bool is_operator(const char *p) {
  return (p[1] == '=' && strchr("<>=!", *p)) || (p[1] == *p && strchr("<>&|", *p));
}

void ts_ptx_next(TsPtxLexer *lexer) {
  const char *start = skip_spaces(lexer, lexer->start + lexer->length), *p = start + 1, *after;
  int kind = (guchar)*start;
  if (g_ascii_isdigit(kind) || (kind == '.' && g_ascii_isdigit(*p))) {
    if ((after = read_number(start, &lexer->number))) {
      kind = TS_PTX_NUMBER;
      p = after;
    } else {
      p = skip_modifier(start);
      if (kind != '.')
        ts_ptx_fail(lexer, TS_ERROR_SYNTAX, _("'%.*s' is not a number of 64 bits or fewer"),
                    (int)MIN(p - start, 60), start);
      kind = TS_PTX_DIRECTIVE; /* as .2d is */
    }
  } else if (is_word(*start) || (kind == '%' && is_word(*p))) {
    while (is_word(*p))
      p++;
    while (*p == '.' && is_word(p[1]))
      p = skip_modifier(p);
    kind = kind == '_' && p == start + 1 ? '_' : TS_PTX_NAME;
  } else if (kind == '.' && is_word(*p)) {
    kind = TS_PTX_DIRECTIVE;
    p = skip_modifier(start);
  } else if (kind == '"') {
    kind = TS_PTX_STRING;
    p = skip_string(lexer, start);
  } else if (kind & 0x80) {
    p = g_utf8_next_char(start);
  } else if (!kind) {
    p = start;
  } else if (is_operator(start)) {
    kind = TS_PTX_OPERATOR;
    p++;
  }
  lexer->kind = *lexer->error ? TS_PTX_END : kind;
  lexer->start = start;
  lexer->length = (int)(p - start);
}

int ts_ptx_skip_braces(TsPtxLexer *lexer) {
  static const bool stops[256] = {[0] = 1, ['\n'] = 1, ['{'] = 1, ['}'] = 1, ['/'] = 1, ['"'] = 1};
  if (lexer->kind != '{')
    return ts_ptx_require(lexer, '{'), 0;
  int line = lexer->line, count = 1;
  const char *p = lexer->start + 1;
  for (int depth = 1; depth;) {
    int commas = 0;
    for (; !stops[(guchar)*p]; p++)
      commas += *p == ',';
    count += depth == 1 ? commas : 0;
    if (!*p)
      return ts_ptx_fail_at(lexer, line, TS_ERROR_SYNTAX, _("this { is never closed")), 0;
    lexer->line += *p == '\n';
    depth += (*p == '{') - (*p == '}');
    const char *after = *p == '/' ? skip_comment(lexer, p) : *p == '"' ? skip_string(lexer, p) : p;
    p = MAX(after, p + 1);
  }
  lexer->start = p;
  lexer->length = 0;
  ts_ptx_next(lexer);
  return count;
}
