#include "lang/lexer.h"

#include "lang/source.h"

typedef struct {
  const char *text, *at;
  GError **error;
  int previous;       /* the kind of the last token */
  bool in_formula;    /* where // divides */
  bool in_descriptor; /* between the name of one and its word */
} Lexer;

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define DIGITS "0123456789"
#define OFFSET(lexer, p) ((int)((p) - (lexer)->text))

/* Web pages, papers and input methods put look-alikes in place of ASCII. */
static gunichar to_ascii(gunichar c) {
  if (c >= 0xff01 && c <= 0xff5e)
    return c - 0xfee0;
  if (c == 0x2212 || (c >= 0x2010 && c <= 0x2013))
    return '-';
  if (c == 0x27e8 || c == 0x27e9)
    return c == 0x27e8 ? '<' : '>';
  return c == 0xd7 ? '*' : c;
}

/* "n // 2" is Python's division, while "// 2 stages" is a C++ comment. */
static bool is_division(const Lexer *lexer) {
  if (lexer->previous != TS_TOKEN_INTEGER && lexer->previous != TS_TOKEN_NAME &&
      lexer->previous != ')')
    return false;
  const char *divisor = lexer->at + 2 + strspn(lexer->at + 2, " ");
  const char *after = divisor + strspn(divisor, DIGITS);
  return lexer->in_formula ||
         (after > divisor && strchr("\r\n),;:+*/%", after[strspn(after, " ")]));
}

static bool skip_space(Lexer *lexer, TsToken *token) {
  for (;;) {
    const char *p = lexer->at;
    gunichar c = g_utf8_get_char(p);
    if ((c == '#' && !g_str_has_prefix(p, "#define")) ||
        (g_str_has_prefix(p, "//") && (token->starts_line || !is_division(lexer)))) {
      lexer->at += strcspn(p, "\r\n");
    } else if (g_str_has_prefix(p, "/*")) {
      const char *close = strstr(p + 2, "*/");
      if (!close)
        return ts_fail_at(lexer->error, OFFSET(lexer, p), OFFSET(lexer, p + 2), TS_ERROR_SYNTAX,
                          _("this comment is never closed"));
      lexer->at = close + 2;
    } else if (g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT || c == '`' ||
               c == '\\') {
      token->starts_line |= c == '\n' || c == '\r';
      lexer->at = g_utf8_next_char(p);
    } else {
      return true;
    }
  }
}

static bool read_integer(Lexer *lexer, TsToken *token) {
  const char *start = lexer->at, *digits = start + strspn(start, "_-m");
  const char *end = digits + strspn(digits, WORD);
  if (*end == '.' && g_ascii_isdigit(end[1]))
    end += 1 + strspn(end + 1, WORD);
  lexer->at = end;

  int prefix = digits[0] == '0' ? g_ascii_tolower(digits[1]) : 0;
  unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
  const char *first = digits + (base == 10 ? 0 : 2), *last = end;
  while (last > first && strchr("uUlL", last[-1]))
    last--;
  g_autofree char *number = g_strndup(first, (size_t)(last - first));
  g_autoptr(GError) failure = NULL;
  guint64 value = 0;
  const char *problem = NULL;
  /* A descriptor's word is bits and no quantity, so its top bit may be set. */
  bool is_word = lexer->in_descriptor && (lexer->previous == '(' || lexer->previous == '{') &&
                 digits == start && strspn(end + strspn(end, " "), ")}") > 0;
  if (!g_ascii_string_to_unsigned(number, base, 0, is_word ? G_MAXUINT64 : TS_HUGE - 1, &value,
                                  &failure))
    problem = failure->code == G_NUMBER_PARSER_ERROR_OUT_OF_BOUNDS
                  ? _("overflow: it does not fit in 64 bits")
              : strchr(number, 'x') ? _("write a product with * and a tuple with a comma")
                                    : _("expected an integer");
  else if (g_ascii_isdigit(prefix))
    problem = _("C would read the leading 0 as octal");
  if (problem)
    return ts_fail_at(lexer->error, OFFSET(lexer, start), OFFSET(lexer, end), TS_ERROR_SYNTAX,
                      _("cannot read the number '%.*s': %s"), (int)MIN(end - start, 40), start,
                      problem);
  token->kind = TS_TOKEN_INTEGER;
  token->integer = digits > start && digits[-1] != '_' ? -(int64_t)value : (int64_t)value;
  return true;
}

/* The brackets of smem_ptr[16b](unset), ptr[32b](0x7f00) or tmem_[32b](0x0020.0040). */
static bool read_pointer(Lexer *lexer, TsToken *token, const char *name) {
  TsPointer pointer = {.space = strstr(name, "smem")   ? TS_SPACE_SHARED
                                : strstr(name, "tmem") ? TS_SPACE_TENSOR
                                : strstr(name, "gmem") ? TS_SPACE_GLOBAL
                                                       : TS_SPACE_GENERIC};
  char *p;
  guint64 bits = g_ascii_strtoull(lexer->at + 1, &p, 10), address = 0;
  pointer.counts_halves = pointer.space == TS_SPACE_TENSOR && g_str_has_prefix(lexer->at, "[0.5b]");
  if (pointer.counts_halves) {
    bits = 1;
    p += strlen(".5");
  }
  bool valid = g_str_has_prefix(p, "b]") && bits >= 1 && bits <= TS_MAX_DTYPE_BITS;
  p += valid ? 2 : 0;
  if (valid && (g_str_has_prefix(p, "(unset)") || g_str_has_prefix(p, "((nil))"))) {
    p += strlen("(unset)");
  } else if (valid && *p == '(') {
    pointer.has_address = true;
    valid = g_ascii_isdigit(p[1]);
    address = g_ascii_strtoull(p + 1, &p, 0);
    if (*p == '.' && pointer.space == TS_SPACE_TENSOR)
      address = address << 16 | g_ascii_strtoull(p + 1, &p, 16);
    valid &=
        *p == ')' && address < (pointer.space == TS_SPACE_TENSOR ? G_MAXUINT32 : (guint64)TS_HUGE);
    p += valid;
  }
  if (!valid)
    return ts_fail_at(lexer->error, token->start, OFFSET(lexer, p), TS_ERROR_SYNTAX,
                      _("expected a pointer such as smem_ptr[16b](unset), with 1 to 128 bits"));
  pointer.bits = (int)bits;
  pointer.address = (int64_t)address;
  token->kind = TS_TOKEN_POINTER;
  token->pointer = pointer;
  lexer->at = p;
  return true;
}

/* A PTX qualifier has no capitals and takes no arguments, which tells it from a C++ member. */
static const char *skip_qualifiers(const char *p) {
  for (;;) {
    const char *word = p + (*p == '.' ? 1 : g_str_has_prefix(p, "::") ? 2 : 0);
    size_t length = strspn(word, WORD);
    bool is_hardware_name = g_ascii_isdigit(*word) || g_str_has_prefix(word, "L2");
    if (word == p || length == 0 || word[length] == '(' || word[length] == '<' ||
        (!is_hardware_name && strcspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") < length))
      return p;
    p = word + length;
  }
}

static bool read_word(Lexer *lexer, TsToken *token) {
  static const char *const pointers[] = {"ptr",      "smem_ptr", "_smem_ptr",
                                         "gmem_ptr", "rmem_ptr", "gmem_subptr",
                                         "subptr",   "tmem_",    NULL};
  static const char *const opcodes[] = {"mma",      "wmma",     "wgmma",     "tcgen05",
                                        "ldmatrix", "stmatrix", "movmatrix", "cp",
                                        "dp4a",     "dp2a",     "fma",       NULL};
  g_autofree char *word = g_strndup(lexer->at, strspn(lexer->at, WORD));
  lexer->at += strlen(word);
  token->kind = g_str_equal(word, "o") ? TS_TOKEN_COMPOSE : TS_TOKEN_NAME;
  lexer->in_descriptor |=
      g_str_equal(word, "SmemDescriptor") || g_str_equal(word, "GmmaDescriptor");
  if (*lexer->at == '[' && g_strv_contains(pointers, word))
    return read_pointer(lexer, token, word);
  if (*lexer->at == '.' && g_strv_contains(opcodes, word) &&
      skip_qualifiers(lexer->at) > lexer->at) {
    token->kind = TS_TOKEN_INSTRUCTION;
    lexer->at = skip_qualifiers(lexer->at);
  }
  return true;
}

static bool read_token(Lexer *lexer, TsToken *token) {
  static const struct {
    const char *text;
    int kind;
  } operators[] = {
      {"::", TS_TOKEN_SCOPE},        {"->", TS_TOKEN_ARROW},      {"→", TS_TOKEN_ARROW},
      {"//", TS_TOKEN_FLOOR_DIVIDE}, {"<<", TS_TOKEN_SHIFT_LEFT}, {"∘", TS_TOKEN_COMPOSE},
      {"==", TS_TOKEN_EQUAL},        {"!=", TS_TOKEN_UNEQUAL},    {"<=", TS_TOKEN_AT_MOST},
      {"&&", TS_TOKEN_AND},          {"||", TS_TOKEN_OR},         {"#define", TS_TOKEN_DEFINE}};
  const char *p = lexer->at;
  if (g_ascii_isdigit(*p) || (*p == '_' && g_ascii_isdigit(p[p[1] == '-' || p[1] == 'm' ? 2 : 1])))
    return read_integer(lexer, token);
  if (g_ascii_isalpha(*p) || *p == '_')
    return read_word(lexer, token);
  for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
    if (g_str_has_prefix(p, operators[i].text)) {
      token->kind = operators[i].kind;
      lexer->at += strlen(operators[i].text);
      return true;
    }

  gunichar c = to_ascii(g_utf8_get_char(p));
  lexer->at = g_utf8_next_char(p);
  token->kind = (int)c;
  if (c < 128 && strchr("()[]{}<>,:;=+-*/%&|^~.?!", (int)c))
    return true;
  if (c == '"' && lexer->at[strcspn(lexer->at, "\"\r\n")] == '"') {
    token->kind = TS_TOKEN_STRING;
    lexer->at += strcspn(lexer->at, "\"") + 1;
    return true;
  }
  if (c == '@')
    return ts_fail_at(lexer->error, token->start, token->start + 1, TS_ERROR_SYNTAX,
                      _("coordinate strides such as 1@0 are not supported"));
  return ts_fail_at(lexer->error, token->start, OFFSET(lexer, lexer->at), TS_ERROR_SYNTAX,
                    _("unexpected character '%.*s' (U+%04X)"),
                    g_unichar_isprint(c) ? (int)(lexer->at - p) : 0, p, g_utf8_get_char(p));
}

GArray *ts_lex(const char *text, GError **error) {
  g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(TsToken));
  Lexer lexer = {text, text, error, TS_TOKEN_END, false, false};
  for (int end = 0;;) {
    TsToken token = {0};
    if (!skip_space(&lexer, &token))
      return NULL;
    token.start = *lexer.at ? OFFSET(&lexer, lexer.at) : end;
    if (*lexer.at && !read_token(&lexer, &token))
      return NULL;
    token.end = end = token.kind == TS_TOKEN_END ? end : OFFSET(&lexer, lexer.at);
    g_array_append_val(tokens, token);
    if (token.kind == TS_TOKEN_END)
      return g_steal_pointer(&tokens);
    lexer.in_descriptor &= token.kind != ')' && token.kind != '}';
    lexer.previous = token.kind;
    lexer.in_formula = token.kind == TS_TOKEN_ARROW || (lexer.in_formula && token.kind != ';');
  }
}
