#include "lang/parser.h"

#include "lang/source.h"

/* Bounds the evaluator's recursion on chains such as 1+1+1+..., which have no brackets. */
#define MAX_HEIGHT 512

typedef struct {
  TsArena *arena;
  const char *text;
  const TsToken *token; /* the next one */
  GError **error;
  int depth;
  int closer;            /* of the innermost open bracket, or 0 */
  GHashTable *variables; /* after one of these, < compares */
} Parser;

static TsNode *parse_expression(Parser *parser);

static bool accept(Parser *parser, int kind) {
  bool found = parser->token->kind == kind;
  parser->token += found;
  return found;
}

static const char *spelling(const Parser *parser, const TsToken *token) {
  return ts_arena_adopt(
      parser->arena, g_strndup(parser->text + token->start, (size_t)(token->end - token->start)));
}

/* Whether @token is one of the words of @list, each of which stands between spaces. */
static bool is_one_of(const Parser *parser, const TsToken *token, const char *list) {
  if (token->kind != TS_TOKEN_NAME || token->end - token->start > 20)
    return false;
  char word[24];
  g_snprintf(word, sizeof word, " %.*s ", token->end - token->start, parser->text + token->start);
  return strstr(list, word) != NULL;
}

static void *fail_expected(Parser *parser, const char *expected) {
  const TsToken *token = parser->token;
  if (token->kind == TS_TOKEN_END)
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("expected %s, but the text ends"), expected);
  if (!parser->closer && token->kind < 128 && strchr(")]}>", token->kind))
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("unbalanced bracket: this '%c' closes nothing"), token->kind);
  return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                    _("expected %s, found '%.40s'"), expected, spelling(parser, token));
}

/* Completes @fields with the children and the end of the last token read. */
static TsNode *finish(Parser *parser, TsNode fields, TsNode *const *children, guint count) {
  fields.end = parser->token[-1].end;
  fields.count = (int)count;
  fields.children = ts_arena_copy(parser->arena, children, sizeof(TsNode *) * count);
  fields.height = fields.subject ? fields.subject->height + 1 : 1;
  for (guint i = 0; i < count; i++)
    fields.height = MAX(fields.height, children[i]->height + 1);
  if (fields.height > MAX_HEIGHT)
    return ts_fail_at(parser->error, fields.end - 1, fields.end, TS_ERROR_LIMIT,
                      _("the expression is past the limit of %d operations in a chain"),
                      MAX_HEIGHT);
  return ts_arena_copy(parser->arena, &fields, sizeof fields);
}

static TsNode *finish_list(Parser *parser, TsNode fields, const GPtrArray *children) {
  return finish(parser, fields, (TsNode *const *)children->pdata, children->len);
}

static bool descend(Parser *parser) {
  return ++parser->depth <= TS_MAX_DEPTH ||
         ts_fail_at(parser->error, parser->token->start, parser->token->end, TS_ERROR_LIMIT,
                    _("nesting is past the limit of %d levels"), TS_MAX_DEPTH);
}

static TsNode *name_value(Parser *parser, const TsToken *name, TsNode *value) {
  TsNode binding = {
      TS_NODE_BINDING,           name->start,           .name = spelling(parser, name),
      .name_start = name->start, .name_end = name->end, .subject = value};
  return value ? finish(parser, binding, NULL, 0) : NULL;
}

static TsNode *parse_argument(Parser *parser) {
  const TsToken *name = parser->token;
  if (name->kind != TS_TOKEN_NAME || name[1].kind != '=')
    return parse_expression(parser);
  parser->token += 2;
  return name_value(parser, name, parse_expression(parser));
}

/* Reads from an opening bracket to its partner. */
static bool parse_list(Parser *parser, GPtrArray *items) {
  const TsToken *open = parser->token;
  if (!descend(parser))
    return false;
  int outer = parser->closer, closer = open->kind == '(' ? ')' : open->kind + 2;
  parser->closer = closer;
  parser->token++;
  while (!accept(parser, closer)) {
    if (parser->token->kind == TS_TOKEN_END)
      return ts_fail_at(parser->error, open->start, open->end, TS_ERROR_SYNTAX,
                        _("unbalanced bracket: this '%c' is never closed; expected '%c'"),
                        open->kind, closer);
    TsNode *item = parse_argument(parser);
    if (!item)
      return false;
    g_ptr_array_add(items, item);
    if (!accept(parser, ',') && parser->token->kind != closer &&
        parser->token->kind != TS_TOKEN_END)
      return fail_expected(parser, ts_format(parser->arena, _("',' or '%c'"), closer));
  }
  parser->closer = outer;
  parser->depth--;
  return true;
}

/* Outside brackets, a new line starts a new statement and not an argument list. */
static bool at_opener(const Parser *parser, int kind) {
  return parser->token->kind == kind && (parser->closer || !parser->token->starts_line);
}

static TsNode *parse_named(Parser *parser, TsNode fields) {
  static const char namespaces[] =
      " cute cutlass gemm arch layout std detail UMMA GMMA SM90 SM100 SM120 "
      "SPARSE TMEM LOAD STORE UTCCP BLOCKSCALED SM103 ";
  static const char enumerations[] =
      " Major ScaleIn ScaleOut SparseSel Saturate TmemAllocMode MXF4Format ";
  while (
      is_one_of(parser, parser->token, " typename template void ") ||
      (is_one_of(parser, parser->token, namespaces) && parser->token[1].kind == TS_TOKEN_SCOPE) ||
      (is_one_of(parser, parser->token, " cute cutlass ") && parser->token[1].kind == '.'))
    parser->token += parser->token[1].kind == TS_TOKEN_NAME ? 1 : 2;
  if (parser->token->kind == TS_TOKEN_INTEGER && fields.kind == TS_NODE_NAME) {
    fields = (TsNode){TS_NODE_LITERAL, fields.start,
                      .value = ts_value_integer(parser->arena, parser->token++->integer)};
    return finish(parser, fields, NULL, 0);
  }
  if (parser->token->kind != TS_TOKEN_NAME)
    return fail_expected(parser, _("a name"));

  const TsToken *name = parser->token++;
  fields.name = spelling(parser, name);
  fields.name_start = name->start;
  if (is_one_of(parser, name, enumerations) && name[1].kind == TS_TOKEN_SCOPE &&
      name[2].kind == TS_TOKEN_NAME) {
    fields.name = ts_format(parser->arena, "%s::%s", fields.name, spelling(parser, name + 2));
    parser->token += 2;
  }
  fields.name_end = parser->token[-1].end;

  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  fields.is_qualified = name->start > fields.start;
  bool is_variable = !fields.is_qualified &&
                     g_hash_table_contains(parser->variables, fields.name) &&
                     parser->token->start > name->end;
  if (parser->token->kind == '<' && !is_variable && !parse_list(parser, arguments))
    return NULL;
  fields.n_template = (int)arguments->len;
  if ((at_opener(parser, '(') || at_opener(parser, '{')) && !parse_list(parser, arguments))
    return NULL;
  /* Only the chosen branch is evaluated, as with ?: */
  if (fields.n_template == 3 && is_one_of(parser, name, " conditional conditional_t "))
    return finish(parser, (TsNode){TS_NODE_CHOICE, .start = fields.start},
                  (TsNode *const *)arguments->pdata, 3);
  return finish_list(parser, fields, arguments);
}

static TsNode *parse_primary(Parser *parser) {
  const TsToken *token = parser->token;
  TsNode fields = {TS_NODE_LITERAL, .start = token->start};
  switch (token->kind) {
  case TS_TOKEN_INTEGER:
    fields.value = ts_value_integer(parser->arena, token->integer);
    break;
  case TS_TOKEN_POINTER:
    fields.value =
        ts_value_new(parser->arena, (TsValue){.kind = TS_POINTER, .pointer = token->pointer});
    break;
  case TS_TOKEN_INSTRUCTION:
    fields.kind = TS_NODE_INSTRUCTION;
    fields.name = spelling(parser, token);
    break;
  case TS_TOKEN_SCOPE:
  case TS_TOKEN_NAME:
    accept(parser, TS_TOKEN_SCOPE);
    fields.kind = TS_NODE_NAME;
    return parse_named(parser, fields);
  case '(':
  case '[':
  case '{': {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    fields.kind = TS_NODE_TUPLE;
    return parse_list(parser, items) ? finish_list(parser, fields, items) : NULL;
  }
  case '?':
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("'?' is a value known only at run time: put a number in its place"));
  default:
    return fail_expected(parser, _("a number, a name or '('"));
  }
  parser->token++;
  return finish(parser, fields, NULL, 0);
}

static TsNode *parse_postfix(Parser *parser) {
  TsNode *node = parse_primary(parser);
  while (node) {
    TsNode fields = {TS_NODE_APPLY, node->start, .subject = node};
    const TsToken *token = parser->token;
    if (accept(parser, '.') || accept(parser, TS_TOKEN_SCOPE)) {
      fields.kind = TS_NODE_MEMBER;
      node = parse_named(parser, fields);
    } else if (token->kind == TS_TOKEN_POINTER && parser->text[token->start] == '_') {
      fields.kind = TS_NODE_SWIZZLED_POINTER;
      fields.value = parse_primary(parser)->value;
      node = finish(parser, fields, NULL, 0);
    } else if (node->kind == TS_NODE_NAME && token->kind == '*' &&
               (token[1].kind == ')' || token[1].kind == '>')) {
      parser->token++;
      fields.kind = TS_NODE_POINTER_TYPE;
      node = finish(parser, fields, NULL, 0);
    } else if (node->kind == TS_NODE_TUPLE && node->count == 1 &&
               node->children[0]->kind == TS_NODE_POINTER_TYPE) {
      /* (T*)address: only the type matters. */
      return parse_primary(parser) ? node->children[0] : NULL;
    } else if (at_opener(parser, '(') || at_opener(parser, '{')) {
      /* A tuple is never called, so "(8,4)(1,8)" lacks its colon. */
      if ((node->kind == TS_NODE_TUPLE && node->count != 1) ||
          (node->kind == TS_NODE_LITERAL && token->kind == '('))
        return fail_expected(parser, _("':' or ','"));
      g_autoptr(GPtrArray) arguments = g_ptr_array_new();
      node = parse_list(parser, arguments) ? finish_list(parser, fields, arguments) : NULL;
    } else {
      break;
    }
  }
  return node;
}

static TsNode *parse_unary(Parser *parser) {
  const TsToken *token = parser->token;
  if (token->kind != '-' && token->kind != '~' && token->kind != '+' && token->kind != '!')
    return parse_postfix(parser);
  if (!descend(parser))
    return NULL;
  parser->token++;
  TsNode *operand = parse_unary(parser);
  parser->depth--;
  return operand ? finish(parser, (TsNode){TS_NODE_OPERATOR, token->start, .token = token->kind},
                          &operand, 1)
                 : NULL;
}

static int next_operator(const Parser *parser) {
  const TsToken *token = parser->token;
  if (token->kind != '>')
    return token->kind;
  int joined = token[1].start == token->end ? token[1].kind : 0;
  return parser->closer == '>' ? 0
         : joined == '>'       ? TS_TOKEN_SHIFT_RIGHT
         : joined == '='       ? TS_TOKEN_AT_LEAST
                               : '>';
}

/* C's. 0 is no operator. */
static int precedence(int kind) {
  static const int levels[][5] = {{TS_TOKEN_OR},
                                  {TS_TOKEN_AND},
                                  {'|'},
                                  {'^'},
                                  {'&'},
                                  {TS_TOKEN_EQUAL, TS_TOKEN_UNEQUAL},
                                  {'<', '>', TS_TOKEN_AT_MOST, TS_TOKEN_AT_LEAST},
                                  {TS_TOKEN_SHIFT_LEFT, TS_TOKEN_SHIFT_RIGHT},
                                  {'+', '-'},
                                  {'*', '/', '%', TS_TOKEN_FLOOR_DIVIDE}};
  for (int level = 0; level < (int)G_N_ELEMENTS(levels); level++)
    for (const int *candidate = levels[level]; *candidate; candidate++)
      if (*candidate == kind)
        return level + 1;
  return 0;
}

static TsNode *parse_arithmetic(Parser *parser, int lowest) {
  TsNode *left = parse_unary(parser);
  for (int kind; left && precedence(kind = next_operator(parser)) >= lowest;) {
    parser->token += kind == TS_TOKEN_SHIFT_RIGHT || kind == TS_TOKEN_AT_LEAST ? 2 : 1;
    TsNode *operands[] = {left, parse_arithmetic(parser, precedence(kind) + 1)};
    left = operands[1]
               ? finish(parser, (TsNode){TS_NODE_OPERATOR, left->start, .token = kind}, operands, 2)
               : NULL;
  }
  return left;
}

static TsNode *parse_choice(Parser *parser) {
  TsNode *parts[3] = {parse_arithmetic(parser, 1)};
  if (!parts[0] || !accept(parser, '?'))
    return parts[0];
  if (!descend(parser) || !(parts[1] = parse_choice(parser)))
    return NULL;
  if (!accept(parser, ':'))
    return fail_expected(parser, _("':'"));
  parts[2] = parse_choice(parser);
  parser->depth--;
  return parts[2] ? finish(parser, (TsNode){TS_NODE_CHOICE, .start = parts[0]->start}, parts, 3)
                  : NULL;
}

/* print_tensor ends its header with a colon, which starts no stride. */
static TsNode *parse_layout(Parser *parser) {
  TsNode *parts[] = {parse_choice(parser), NULL};
  if (!parts[0] || !accept(parser, ':'))
    return parts[0];
  parts[1] = parse_arithmetic(parser, 1);
  TsNode *layout =
      parts[1] ? finish(parser, (TsNode){TS_NODE_LAYOUT, .start = parts[0]->start}, parts, 2)
               : NULL;
  if (layout && parser->token->kind == ':' && parser->token[1].kind == TS_TOKEN_END)
    parser->token++;
  return layout;
}

static TsNode *parse_expression(Parser *parser) {
  g_autoptr(GPtrArray) links = g_ptr_array_new();
  do {
    TsNode *link = parse_layout(parser);
    if (!link)
      return NULL;
    g_ptr_array_add(links, link);
  } while (accept(parser, TS_TOKEN_COMPOSE));

  TsNode *first = links->pdata[0];
  if (links->len > 1)
    return finish_list(parser, (TsNode){TS_NODE_CHAIN, .start = first->start}, links);
  if (!accept(parser, TS_TOKEN_ARROW))
    return first;
  for (int i = 0; first->kind == TS_NODE_TUPLE && i < first->count; i++)
    if (first->children[i]->kind == TS_NODE_LAYOUT && first->children[i]->children[0]->name)
      g_hash_table_add(parser->variables, (gpointer)first->children[i]->children[0]->name);
  TsNode *body = parse_choice(parser);
  return body ? finish(parser, (TsNode){TS_NODE_FORMULA, first->start, .subject = first}, &body, 1)
              : NULL;
}

/* Where the name of "let x =", "static constexpr int x =" or "auto const &x =" is; or NULL. */
static const TsToken *declared_name(const Parser *parser) {
  const TsToken *token = parser->token;
  while (token->kind == TS_TOKEN_NAME && !token[1].starts_line) {
    bool is_joined =
        token[1].kind == TS_TOKEN_SCOPE || token[1].kind == '&' || token[1].kind == TS_TOKEN_AND;
    if (token[1 + is_joined].kind != TS_TOKEN_NAME)
      break;
    token += 1 + is_joined;
  }
  return token->kind == TS_TOKEN_NAME && token[1].kind == '=' ? token : NULL;
}

/* Statements that hold no layout. */
static void skip_separators(Parser *parser) {
  do {
    const TsToken *token = parser->token;
    if (is_one_of(parser, token,
                  " static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V assert printf ") ||
        (is_one_of(parser, token, " using ") && !declared_name(parser)) ||
        (is_one_of(parser, token, " print ") && token[1].kind == '(' &&
         token[2].kind == TS_TOKEN_STRING))
      while (parser->token->kind != ';' && parser->token->kind != TS_TOKEN_END)
        parser->token++;
  } while (accept(parser, ';'));
}

static TsNode *parse_statement(Parser *parser) {
  const TsToken *name = declared_name(parser);
  if (!name && parser->token->kind == TS_TOKEN_DEFINE && parser->token[1].kind == TS_TOKEN_NAME) {
    name = parser->token + 1;
    parser->token += 2;
    return name_value(parser, name, parse_expression(parser));
  }
  if (name) {
    parser->token = name + 2;
    return name_value(parser, name, parse_expression(parser));
  }
  /* "typedef T name;" and "T name;" both name a T. */
  parser->token += is_one_of(parser, parser->token, " typedef ");
  TsNode *value = parse_expression(parser);
  name = parser->token;
  if (!value || name->kind != TS_TOKEN_NAME || name->starts_line || name[1].kind != ';')
    return value;
  parser->token++;
  return name_value(parser, name, value);
}

const TsNode *ts_parse(TsArena *arena, const char *text, GError **error) {
  g_autoptr(GArray) tokens = ts_lex(text, error);
  if (!tokens)
    return NULL;
  g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
  Parser parser = {arena, text, &g_array_index(tokens, TsToken, 0), error, .variables = variables};
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  const TsNode *last = NULL;
  for (skip_separators(&parser); parser.token->kind != TS_TOKEN_END; skip_separators(&parser)) {
    if (last && last->kind != TS_NODE_BINDING)
      return ts_fail_at(error, parser.token->start, parser.token->end, TS_ERROR_SYNTAX,
                        _("more text follows the expression: give one layout, or name the earlier "
                          "ones with let"));
    if (!(last = parse_statement(&parser)))
      return NULL;
    g_ptr_array_add(statements, (gpointer)last);
    if (last->kind == TS_NODE_BINDING)
      g_hash_table_add(variables, (gpointer)last->name);
    const TsToken *next = parser.token;
    if (last->kind == TS_NODE_BINDING && next->kind == ',' && next[1].kind == TS_TOKEN_NAME &&
        next[2].kind == '=')
      parser.token++;
    else if (next->kind != TS_TOKEN_END && next->kind != ';' && !next->starts_line)
      return fail_expected(&parser, _("the end of the expression"));
  }
  if (!last)
    return ts_fail(error, TS_ERROR_SYNTAX,
                   _("expected an expression, such as (8,64):(64,1), but the text is empty"));
  return finish_list(&parser, (TsNode){.kind = TS_NODE_PROGRAM}, statements);
}
