/* Formulas, and functions pasted from C or Python, which become formulas with open extents. */
#include "lang/parser-private.h"
#include "lang/source.h"
#include "lang/words.h"

#define MAX_PARAMETERS 64
#define MAX_LOCALS 256
/* In tokens: before a function's name, or between its brackets and its body. */
#define LONGEST_HEAD 32

/* A formula is in Python or in C if it uses something that only one of them has. */
static TsDialect detect_dialect(const TsParser *parser) {
  bool is_python = false, is_c = false;
  int depth = 0;
  for (const TsToken *token = parser->token; token->kind != TS_TOKEN_END && depth >= 0; token++) {
    int kind = token->kind;
    bool follows_operand = token[-1].kind == TS_TOKEN_NAME || token[-1].kind == TS_TOKEN_INTEGER ||
                           token[-1].kind == ')';
    if (kind == ';' || kind == TS_TOKEN_ARROW ||
        (!depth && token->starts_line && follows_operand && (kind == '(' || kind == TS_TOKEN_NAME)))
      break;
    depth += (kind == '(') - (kind == ')');
    is_python |= kind == TS_TOKEN_FLOOR_DIVIDE || kind == TS_TOKEN_POWER ||
                 ts_token_in(parser, token, " if and or not ");
    is_c |= kind == '?' || kind == '!' || kind == TS_TOKEN_AND || kind == TS_TOKEN_OR;
  }
  return is_python == is_c ? TS_DIALECT_EITHER : is_c ? TS_DIALECT_C : TS_DIALECT_PYTHON;
}

static TsNode *bare_name(TsParser *parser, const TsToken *token) {
  TsNode fields = {TS_NODE_NAME,
                   token->start,
                   token->end,
                   .height = 1,
                   .name = ts_token_text(parser, token),
                   .name_start = token->start,
                   .name_end = token->end};
  return ts_arena_copy(parser->arena, &fields, sizeof fields);
}

/* name:_ for an axis with an open extent, or name=value. */
static TsNode *declare(TsParser *parser, TsNode *name, TsNode *value) {
  TsNode open = {TS_NODE_LITERAL, name->start, name->end, .height = 1,
                 .value = ts_value_new(parser->arena, (TsValue){.kind = TS_WILDCARD})};
  TsNode *parts[] = {name, value ? value : ts_arena_copy(parser->arena, &open, sizeof open)};
  g_hash_table_add(parser->variables, (gpointer)name->name);
  return ts_node_new(parser, (TsNode){TS_NODE_LAYOUT, name->start, .token = value ? '=' : 0}, parts,
                     2);
}

static void enter(TsParser *parser, TsDialect dialect) {
  parser->in_formula = true;
  parser->dialect = dialect;
}

static void leave(TsParser *parser, const TsParser *outside) {
  parser->in_formula = outside->in_formula;
  parser->dialect = outside->dialect;
}

TsNode *ts_parse_formula(TsParser *parser, TsNode *axes) {
  for (int i = 0; axes->kind == TS_NODE_TUPLE && i < axes->count; i++) {
    TsNode *axis = axes->children[i];
    if (axis->kind == TS_NODE_LAYOUT && axis->children[0]->name)
      g_hash_table_add(parser->variables, (gpointer)axis->children[0]->name);
    else if (axis->kind == TS_NODE_NAME && !axis->count &&
             !(axes->children[i] = declare(parser, axis, NULL)))
      return NULL;
  }
  axes->n_template = axes->count;
  TsParser outside = *parser;
  enter(parser, detect_dialect(parser));
  TsNode fields = {TS_NODE_FORMULA, axes->start, .subject = axes, .dialect = parser->dialect};
  TsNode *body = ts_parse_choice(parser);
  leave(parser, &outside);
  return body ? ts_node_new(parser, fields, &body, 1) : NULL;
}

typedef struct {
  TsParser *parser;
  GPtrArray *names; /* the parameters, then the locals */
  int n_parameters;
} Function;

static bool is_type_word(const TsToken *token) {
  return token->kind == TS_TOKEN_NAME || token->kind == TS_TOKEN_SCOPE || token->kind == '.' ||
         token->kind == '&' || token->kind == TS_TOKEN_AND;
}

/* Takes the words of a type, as far as @end. Narrow types would wrap, and others are no integers.
 */
static bool take_type(Function *self, const TsToken *end) {
  TsParser *parser = self->parser;
  for (; parser->token < end; parser->token++) {
    const TsToken *word = parser->token;
    if (ts_token_in(parser, word, TS_NARROW_OR_REAL))
      return ts_fail_at(parser->error, word->start, word->end, TS_ERROR_INVALID,
                        _("a formula computes with integers of 32 bits or more, not with %s"),
                        ts_token_text(parser, word));
  }
  return true;
}

static bool add_name(Function *self, const TsToken *name, TsNode *value, guint most) {
  TsParser *parser = self->parser;
  if (self->names->len >= most)
    return ts_fail_at(parser->error, name->start, name->end, TS_ERROR_LIMIT,
                      _("the function is past the limit of %u names"), most);
  TsNode *node = declare(parser, bare_name(parser, name), value);
  g_ptr_array_add(self->names, node);
  return node != NULL;
}

/* "r", "const int &r", "r: int" or "stride=64", up to and with @closer. */
static bool parse_parameters(Function *self, int closer) {
  TsParser *parser = self->parser;
  for (bool has_preset = false; !ts_accept(parser, closer);) {
    const TsToken *name = parser->token;
    while (is_type_word(name) && is_type_word(name + 1))
      name++;
    if (!take_type(self, name))
      return false;
    if (!ts_accept(parser, TS_TOKEN_NAME))
      return ts_fail_expected(parser, _("the name of an integer parameter"));
    for (bool is_annotated = closer != ':' && ts_accept(parser, ':');
         is_annotated && is_type_word(parser->token);)
      parser->token++;
    TsNode *preset = NULL;
    if ((ts_accept(parser, '=') && !(preset = ts_parse_arithmetic(parser))) ||
        !add_name(self, name, preset, MAX_PARAMETERS))
      return false;
    if (has_preset && !preset)
      return ts_fail_expected(parser, "'='"); /* as in both languages, defaults come last */
    has_preset = preset != NULL;
    if (!ts_accept(parser, ',') && parser->token->kind != closer)
      return ts_fail_expected(parser, ts_format(parser->arena, _("',' or '%c'"), closer));
  }
  self->n_parameters = (int)self->names->len;
  return true;
}

/* "int x = ...", or "x ^= ...". */
static bool parse_assignment(Function *self) {
  TsParser *parser = self->parser;
  const TsToken *declared = ts_declared_name(parser), *name = declared ? declared : parser->token;
  if (!take_type(self, name))
    return false;
  int kind = 0;
  if (!ts_accept(parser, TS_TOKEN_NAME) ||
      (!ts_accept(parser, '=') && !(kind = ts_accept_compound_assignment(parser)))) {
    parser->token = name;
    return ts_fail_expected(parser, _("an assignment or 'return', which are all that a pasted "
                                      "function can have"));
  }
  TsNode *value = ts_parse_choice(parser);
  if (value && kind)
    value = ts_node_new(parser, (TsNode){TS_NODE_OPERATOR, name->start, .token = kind},
                        (TsNode *[]){bare_name(parser, name), value}, 2);
  return value && add_name(self, name, value, MAX_LOCALS);
}

/* Python's "return a, b" is a tuple. */
static TsNode *parse_block(Function *self) {
  TsParser *parser = self->parser;
  for (;;) {
    while (ts_accept(parser, ';') || ts_accept(parser, ',') || ts_accept(parser, TS_TOKEN_STRING))
      continue;
    if (ts_token_in(parser, parser->token, " return "))
      break;
    if (!parse_assignment(self))
      return NULL;
  }
  parser->token++;
  TsNode *items[] = {ts_parse_choice(parser), NULL};
  if (!items[0] || parser->dialect != TS_DIALECT_PYTHON || !ts_accept(parser, ','))
    return items[0];
  return (items[1] = ts_parse_choice(parser))
             ? ts_node_new(parser, (TsNode){TS_NODE_TUPLE, .start = items[0]->start}, items, 2)
             : NULL;
}

/* Over "const", "noexcept" and "-> int". */
static const TsToken *skip_trailer(const TsToken *token) {
  for (int i = 0; i < LONGEST_HEAD && (is_type_word(token) || token->kind == TS_TOKEN_ARROW); i++)
    token++;
  return token;
}

static TsNode *parse_braces(Function *self) {
  TsParser *parser = self->parser;
  if (!take_type(self, skip_trailer(parser->token)))
    return NULL;
  if (!ts_accept(parser, '{'))
    return ts_fail_expected(parser, _("'{'"));
  TsNode *body = parse_block(self);
  while (body && ts_accept(parser, ';'))
    continue;
  return !body || ts_accept(parser, '}') ? body : ts_fail_expected(parser, _("'}'"));
}

static TsNode *parse_suite(Function *self) {
  TsParser *parser = self->parser;
  parser->token = skip_trailer(parser->token);
  return ts_accept(parser, ':') ? parse_block(self) : ts_fail_expected(parser, _("':'"));
}

static TsNode *parse_one_expression(Function *self) { return ts_parse_choice(self->parser); }

/* Whether a declaration, a cast or a number such as 4u, from @token to here, is unsigned. */
static bool has_unsigned(const TsParser *parser, const TsToken *token) {
  for (; token < parser->token; token++) {
    const char *text = parser->text + token->start;
    if (ts_token_in(parser, token, TS_UNSIGNED_INTEGERS) ||
        (token->kind == TS_TOKEN_INTEGER &&
         ts_char_in(text[strspn(text, "0123456789abcdefABCDEFxXlL'")], "uU")))
      return true;
  }
  return false;
}

/* From the first parameter to the end of the body. */
static TsNode *parse_rest(TsParser *parser, const TsToken *first, TsDialect dialect, int closer,
                          TsNode *(*parse_body)(Function *)) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  Function self = {parser, names};
  TsParser outside = *parser;
  enter(parser, dialect);
  TsNode *body = ts_descend(parser) && parse_parameters(&self, closer) ? parse_body(&self) : NULL;
  parser->depth--;
  leave(parser, &outside);
  TsNode list = {TS_NODE_TUPLE, first->start, .n_template = self.n_parameters};
  TsNode fields = {TS_NODE_FORMULA, first->start, .is_pasted = true,
                   .dialect = dialect == TS_DIALECT_C && has_unsigned(parser, first)
                                  ? TS_DIALECT_EITHER
                                  : dialect,
                   .subject = body ? ts_node_from_list(parser, list, names) : NULL};
  return fields.subject ? ts_node_new(parser, fields, &body, 1) : NULL;
}

/* The "(" after "[]", "[&]" or "[=] __device__", or NULL. */
static const TsToken *after_captures(const TsToken *token) {
  if (token->kind != '[')
    return NULL;
  token += 1 + (token[1].kind == '&' || token[1].kind == '=');
  return token->kind == ']' && skip_trailer(token + 1)->kind == '(' ? skip_trailer(token + 1)
                                                                    : NULL;
}

bool ts_at_lambda(const TsParser *parser) {
  return ts_token_in(parser, parser->token, " lambda ") || after_captures(parser->token);
}

TsNode *ts_parse_lambda(TsParser *parser) {
  const TsToken *first = parser->token, *open = after_captures(first);
  parser->token = (open ? open : first) + 1;
  return open ? parse_rest(parser, first, TS_DIALECT_C, ')', parse_braces)
              : parse_rest(parser, first, TS_DIALECT_PYTHON, ':', parse_one_expression);
}

/* The last token of the name of the C function that starts at @token, or NULL. */
static const TsToken *c_function_name(const TsParser *parser, const TsToken *token) {
  const TsToken *name = skip_trailer(token) - 1;
  if (name <= token || name->kind != TS_TOKEN_NAME || name[-1].kind != TS_TOKEN_NAME ||
      name[1].kind != '(')
    return NULL;
  if (ts_token_in(parser, name, " operator ") && name[2].kind == ')' && name[3].kind == '(')
    name += 2;
  const TsToken *close = name + 2;
  while (is_type_word(close) || close->kind == TS_TOKEN_INTEGER || close->kind == ',' ||
         close->kind == '=' || close->kind == '*')
    close++;
  return close->kind == ')' && skip_trailer(close + 1)->kind == '{' ? name : NULL;
}

/* Over "@cute.jit" and "template <int N>". */
static const TsToken *skip_preamble(const TsParser *parser) {
  const TsToken *token = parser->token;
  while (token->kind == '@')
    for (token++; token->kind != TS_TOKEN_END && !token->starts_line;)
      token++;
  if (!ts_token_in(parser, token, " template ") || token[1].kind != '<')
    return token;
  const TsToken *close = token + 2;
  while (is_type_word(close) || close->kind == ',')
    close++;
  return close->kind == '>' ? close + 1 : token;
}

static bool has_parameters(const TsToken *name) {
  return name->kind == TS_TOKEN_NAME && name[1].kind == '(';
}

bool ts_at_function(const TsParser *parser) {
  const TsToken *token = skip_preamble(parser);
  if (token->kind == TS_TOKEN_DEFINE)
    return has_parameters(token + 1) && token[2].start == token[1].end;
  return ts_token_in(parser, token, " def ") ? has_parameters(token + 1)
                                             : c_function_name(parser, token) != NULL;
}

TsNode *ts_parse_function(TsParser *parser) {
  const TsToken *first = skip_preamble(parser);
  bool is_python = ts_token_in(parser, first, " def "), is_macro = first->kind == TS_TOKEN_DEFINE;
  const TsToken *name = is_python || is_macro ? first + 1 : c_function_name(parser, first);
  parser->token = first;
  if (!take_type(&(Function){parser}, is_python || is_macro ? first : name))
    return NULL;
  parser->token = name + 2;
  TsNode *function = parse_rest(parser, first, is_python ? TS_DIALECT_PYTHON : TS_DIALECT_C, ')',
                                is_python  ? parse_suite
                                : is_macro ? parse_one_expression
                                           : parse_braces);
  if (function)
    function->token = is_macro ? TS_TOKEN_DEFINE : 0;
  TsNode *binding = ts_node_binding(parser, name->kind == ')' ? name - 2 : name, function);
  if (binding)
    binding->start = first->start;
  return binding;
}
