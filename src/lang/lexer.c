#include "lang/lexer.h"

#include "lang/lexer-pointer.h"
#include "lang/source.h"
#include "lang/words.h"

typedef struct {
  const char *text, *at;
  GError **error;
  int previous;       /* the kind of the last token */
  bool in_formula;    /* where // divides */
  bool in_descriptor; /* between the name of one and its word */
  bool in_c_function; /* where // never divides */
  bool in_python;     /* where it always does */
  int ir_depth;       /* of the <> of an IR type, in which quotes mean nothing and ; is a comma */
  bool at_memref;     /* before its element type */
} Lexer;

#define IR_PREFIX "!cute"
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
  if (lexer->in_c_function || (lexer->previous != TS_TOKEN_INTEGER &&
                               lexer->previous != TS_TOKEN_NAME && lexer->previous != ')'))
    return false;
  const char *divisor = lexer->at + 2 + strspn(lexer->at + 2, " ");
  const char *after = divisor + strspn(divisor, G_CSET_DIGITS);
  return lexer->in_formula || lexer->in_python ||
         (after > divisor && strchr("\r\n),;:+*/%", after[strspn(after, " ")]));
}

static bool skip_space(Lexer *lexer, TsToken *token) {
  for (;;) {
    const char *p = lexer->at;
    gunichar c = g_utf8_get_char(p);
    if ((c == '#' && !ts_word_in(p, ts_skip_word(p + 1), TS_BRANCHES "#define ")) ||
        (g_str_has_prefix(p, "//") && (token->starts_line || !is_division(lexer)))) {
      lexer->at = ts_line_end(p);
    } else if (g_str_has_prefix(p, "/*")) {
      const char *close = strstr(p + 2, "*/");
      if (!close)
        return ts_fail_at(lexer->error, OFFSET(lexer, p), OFFSET(lexer, p + 2), TS_ERROR_SYNTAX,
                          _("this comment is never closed"));
      lexer->at = close + 2;
    } else if (g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT || c == '`' ||
               c == '\\' || (c == '"' && lexer->ir_depth)) {
      token->starts_line |= c == '\n' || c == '\r';
      lexer->at = g_utf8_next_char(p);
    } else {
      return true;
    }
  }
}

/* CuTe marks a static integer with _, and its operator<< puts two before a ratio. */
static bool starts_integer(const char *p) {
  if (*p == '_')
    p += p[1] == '-' || p[1] == 'm' || (p[1] == '_' && p[2 + strspn(p + 2, G_CSET_DIGITS)] == '/')
             ? 2
             : 1;
  return g_ascii_isdigit(*p);
}

static bool read_integer(Lexer *lexer, TsToken *token) {
  const char *start = lexer->at, *digits = start + strspn(start, "_-m");
  const char *end = digits + strspn(digits, TS_WORD);
  if (*end == '.' && g_ascii_isdigit(end[1]))
    end += 1 + strspn(end + 1, TS_WORD);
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

/* A PTX qualifier has no capitals and takes no arguments, which tells it from a C++ member. */
static const char *skip_qualifiers(const char *p) {
  for (;;) {
    const char *word = p + (*p == '.' ? 1 : g_str_has_prefix(p, "::") ? 2 : 0);
    size_t length = strspn(word, TS_WORD);
    bool is_hardware_name = g_ascii_isdigit(*word) || g_str_has_prefix(word, "L2");
    if (word == p || length == 0 || word[length] == '(' || word[length] == '<' ||
        (!is_hardware_name && strspn(word, G_CSET_a_2_z G_CSET_DIGITS "_") < length))
      return p;
    p = word + length;
  }
}

/* CuTe joins a lone origin to its iterator's name: ArithTuple_0, counting_iter_7. */
static size_t name_length(const char *p) {
  static const char *const joined[] = {"ArithTuple", "counting_iter_"};
  for (size_t i = 0; i < G_N_ELEMENTS(joined); i++)
    if (g_str_has_prefix(p, joined[i]) && starts_integer(p + strlen(joined[i])))
      return strlen(joined[i]);
  return strspn(p, TS_WORD);
}

/* "!cute.layout" is one name. */
static bool read_ir_name(Lexer *lexer, TsToken *token) {
  const char *start = lexer->at;
  lexer->at += 1 + strspn(start + 1, TS_WORD ".");
  lexer->at_memref = g_str_has_prefix(start, "!cute.memref<");
  lexer->ir_depth += lexer->ir_depth == 0 && *lexer->at == '<';
  token->kind = TS_TOKEN_NAME;
  return true;
}

/* What the DSL's print_tensor adds after ", data=" stands for the closing bracket, which is missing
 * from many a paste. Returns its end, or NULL. */
static const char *skip_tensor_data(const char *comma) {
  const char *p = ts_skip_spaces(comma + 1);
  if (!g_str_has_prefix(p, "data="))
    return NULL;
  const char *end = p += strlen("data=");
  for (int depth = 0; depth >= 0 && *(p = ts_skip_spaces(p)); end = p) {
    const char *word = ts_skip_word(p);
    if (!ts_char_in(*p, G_CSET_DIGITS ".,+-=()[]") && !ts_word_in(p, word, " nan inf "))
      break;
    depth += (*p == '(') - (*p == ')');
    p = MAX(word, p + 1);
  }
  return end;
}

/* A Python docstring too. Returns its end, or NULL. */
static const char *skip_string(const char *p) {
  if (g_str_has_prefix(p, "\"\"\"") && strstr(p + 3, "\"\"\""))
    return strstr(p + 3, "\"\"\"") + 3;
  const char *close = p + 1 + strcspn(p + 1, "\"\r\n");
  return *close == '"' ? close + 1 : NULL;
}

static bool read_word(Lexer *lexer, TsToken *token) {
  static const char *const opcodes[] = {"mma",      "wmma",     "wgmma",     "tcgen05",
                                        "ldmatrix", "stmatrix", "movmatrix", "cp",
                                        "dp4a",     "dp2a",     "fma",       NULL};
  g_autofree char *word = g_strndup(lexer->at, name_length(lexer->at));
  lexer->at += strlen(word);
  token->kind = g_str_equal(word, "o") ? TS_TOKEN_COMPOSE : TS_TOKEN_NAME;
  lexer->in_descriptor |=
      g_str_equal(word, "SmemDescriptor") || g_str_equal(word, "GmmaDescriptor");
  lexer->in_python |= ts_name_in(word, " def lambda ");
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
      {"&&", TS_TOKEN_AND},          {"||", TS_TOKEN_OR},         {"#define", TS_TOKEN_DEFINE},
      {"**", TS_TOKEN_POWER}};
  const char *p = lexer->at;
  bool in_memref = lexer->at_memref && lexer->previous == '<';
  lexer->at_memref &= !in_memref;
  if (in_memref || ts_is_word(*p) || *p == '!')
    lexer->at = *p == 'S' && !in_memref
                    ? ts_lex_swizzle(lexer->text, token, lexer->error)
                    : ts_lex_pointer(lexer->text, in_memref, token, lexer->error);
  if (lexer->at != p)
    return lexer->at != NULL;
  if (g_str_has_prefix(p, IR_PREFIX ".") || g_str_has_prefix(p, IR_PREFIX "_nvgpu."))
    return read_ir_name(lexer, token);
  const char *end = *p == ',' ? skip_tensor_data(p) : *p == '"' ? skip_string(p) : NULL;
  if (end) {
    token->kind = *p == ',' ? ')' : TS_TOKEN_STRING;
    lexer->at = end;
    return true;
  }
  if (starts_integer(p))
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
  token->kind = c == ';' && lexer->ir_depth ? ',' : (int)c;
  if (c < 128 && strchr("()[]{}<>,:;=+-*/%&|^~.?!@", (int)c))
    return true;
  return ts_fail_at(lexer->error, token->start, OFFSET(lexer, lexer->at), TS_ERROR_SYNTAX,
                    _("unexpected character '%.*s' (U+%04X)"),
                    g_unichar_isprint(c) ? (int)(lexer->at - p) : 0, p, g_utf8_get_char(p));
}

static void note_token(Lexer *lexer, int kind) {
  lexer->in_descriptor &= kind != ')' && kind != '}';
  lexer->in_formula = kind == TS_TOKEN_ARROW || (lexer->in_formula && kind != ';');
  lexer->in_c_function = (kind == '{' && (lexer->previous == ')' || lexer->in_formula)) ||
                         (lexer->in_c_function && kind != '}');
  /* The name of an IR type counts as one level. */
  if (lexer->ir_depth && (kind == '<' || kind == '>'))
    lexer->ir_depth += kind == '<' ? 1 : lexer->ir_depth == 2 ? -2 : -1;
  lexer->previous = kind;
}

GArray *ts_lex(const char *text, GError **error) {
  g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(TsToken));
  Lexer lexer = {text, text, error, .previous = TS_TOKEN_END};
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
    note_token(&lexer, token.kind);
  }
}
