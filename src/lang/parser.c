#include "lang/parser-private.h"
#include "lang/source.h"
#include "lang/words.h"
#include "layout/iterator.h"

/* Bounds the evaluator's recursion on chains such as 1+1+1+..., which have no brackets. */
#define MAX_CHAIN 510
#define MAX_HEIGHT (MAX_CHAIN + 2) /* with its first operand, and the program above it */

/* Python's a < b < c uses b twice, so a short text can make a tree that takes long to walk. */
#define MAX_WEIGHT (2 * TS_MAX_TEXT)

static TsNode *parse_expression(TsParser *parser);
static TsNode *parse_primary(TsParser *parser);

const char *ts_token_text(const TsParser *parser, const TsToken *token) {
  return ts_arena_adopt(
      parser->arena, g_strndup(parser->text + token->start, (size_t)(token->end - token->start)));
}

bool ts_token_in(const TsParser *parser, const TsToken *token, const char *list) {
  return token->kind == TS_TOKEN_NAME &&
         ts_word_in(parser->text + token->start, parser->text + token->end, list);
}

void *ts_fail_expected(TsParser *parser, const char *expected) {
  const TsToken *token = parser->token;
  if (token->kind == TS_TOKEN_END)
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("expected %s, but the text ends"), expected);
  if (!parser->closer && token->kind < 128 && strchr(")]}>", token->kind))
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("unbalanced bracket: this '%c' closes nothing"), token->kind);
  return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                    _("expected %s, found '%.40s'"), expected, ts_token_text(parser, token));
}

TsNode *ts_node_new(TsParser *parser, TsNode fields, TsNode *const *children, guint count) {
  fields.end = parser->token[-1].end;
  fields.count = (int)count;
  fields.children = ts_arena_copy(parser->arena, children, sizeof(TsNode *) * count);
  fields.height = fields.subject ? fields.subject->height + 1 : 1;
  fields.weight = fields.subject ? fields.subject->weight + 1 : 1;
  for (guint i = 0; i < count; i++) {
    fields.height = MAX(fields.height, children[i]->height + 1);
    fields.weight = MIN(fields.weight + children[i]->weight, MAX_WEIGHT + 1);
  }
  if (fields.weight > MAX_WEIGHT)
    return ts_fail_at(parser->error, fields.end - 1, fields.end, TS_ERROR_LIMIT,
                      _("written out, the expression is past the limit of 2^21 operations"));
  if (fields.height > MAX_HEIGHT)
    return ts_fail_at(parser->error, fields.end - 1, fields.end, TS_ERROR_LIMIT,
                      _("the expression is past the limit of %d operations in a chain"), MAX_CHAIN);
  return ts_arena_copy(parser->arena, &fields, sizeof fields);
}

TsNode *ts_node_from_list(TsParser *parser, TsNode fields, const GPtrArray *children) {
  return ts_node_new(parser, fields, (TsNode *const *)children->pdata, children->len);
}

bool ts_descend(TsParser *parser) {
  return ++parser->depth <= TS_MAX_DEPTH ||
         ts_fail_at(parser->error, parser->token->start, parser->token->end, TS_ERROR_LIMIT,
                    _("nesting is past the limit of %d levels"), TS_MAX_DEPTH);
}

TsNode *ts_node_binding(TsParser *parser, const TsToken *name, TsNode *value) {
  TsNode binding = {
      TS_NODE_BINDING,           name->start,           .name = ts_token_text(parser, name),
      .name_start = name->start, .name_end = name->end, .subject = value};
  return value ? ts_node_new(parser, binding, NULL, 0) : NULL;
}

static TsNode *parse_argument(TsParser *parser) {
  const TsToken *name = parser->token;
  if (name->kind != TS_TOKEN_NAME || name[1].kind != '=')
    return parse_expression(parser);
  parser->token += 2;
  return ts_node_binding(parser, name, parse_expression(parser));
}

/* Reads from an opening bracket to its partner. */
static bool parse_list(TsParser *parser, GPtrArray *items) {
  const TsToken *open = parser->token;
  if (!ts_descend(parser))
    return false;
  int outer = parser->closer, closer = open->kind == '(' ? ')' : open->kind + 2;
  parser->closer = closer;
  parser->token++;
  while (!ts_accept(parser, closer)) {
    if (parser->token->kind == TS_TOKEN_END)
      return ts_fail_at(parser->error, open->start, open->end, TS_ERROR_SYNTAX,
                        _("unbalanced bracket: this '%c' is never closed; expected '%c'"),
                        open->kind, closer);
    TsNode *item = parse_argument(parser);
    if (!item)
      return false;
    g_ptr_array_add(items, item);
    if (!ts_accept(parser, ',') && parser->token->kind != closer &&
        parser->token->kind != TS_TOKEN_END)
      return ts_fail_expected(parser, ts_format(parser->arena, _("',' or '%c'"), closer));
  }
  parser->closer = outer;
  parser->depth--;
  return true;
}

/* Outside brackets, a new line starts a new statement and not an argument list. */
static bool at_opener(const TsParser *parser, int kind) {
  return parser->token->kind == kind && (parser->closer || !parser->token->starts_line);
}

static TsNode *parse_named(TsParser *parser, TsNode fields) {
  ts_skip_qualifiers(parser);
  if (parser->token->kind == TS_TOKEN_INTEGER && fields.kind == TS_NODE_NAME) {
    fields = (TsNode){TS_NODE_LITERAL, fields.start,
                      .value = ts_value_integer(parser->arena, parser->token++->integer)};
    return ts_node_new(parser, fields, NULL, 0);
  }
  if (parser->token->kind != TS_TOKEN_NAME)
    return ts_fail_expected(parser, _("a name"));

  const TsToken *name = parser->token;
  fields.name = ts_parse_name(parser);
  fields.name_start = name->start;
  fields.name_end = parser->token[-1].end;

  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  fields.is_qualified = name->start > fields.start;
  bool is_variable = !fields.is_qualified &&
                     g_hash_table_contains(parser->variables, fields.name) &&
                     (parser->in_formula || parser->token->start > name->end);
  if (parser->token->kind == '<' && !is_variable && !parse_list(parser, arguments))
    return NULL;
  fields.n_template = (int)arguments->len;
  /* Only the lexer's cut of ArithTuple_0 leaves an integer with no space before it. */
  if (parser->token->kind == TS_TOKEN_INTEGER && parser->token->start == name->end)
    g_ptr_array_add(arguments, parse_primary(parser));
  if ((at_opener(parser, '(') || at_opener(parser, '{')) && !parse_list(parser, arguments))
    return NULL;
  /* Only the chosen branch is evaluated, as with ?: */
  if (fields.n_template == 3 && ts_token_in(parser, name, " conditional conditional_t "))
    return ts_node_new(parser, (TsNode){TS_NODE_CHOICE, .start = fields.start},
                       (TsNode *const *)arguments->pdata, 3);
  TsNode *node = ts_node_from_list(parser, fields, arguments);
  return node && g_strcmp0(ts_cast_target(node), "bool") == 0
             ? ts_node_truth(parser, node->start, node->children[node->n_template])
             : node;
}

const char *ts_cast_target(const TsNode *node) {
  if (node->kind != TS_NODE_NAME || node->count != node->n_template + 1)
    return NULL;
  if (node->n_template == 0)
    return ts_name_in(node->name, TS_WIDE_INTEGERS "Int32 Int64" TS_NARROW_OR_REAL) ? node->name
                                                                                    : NULL;
  const TsNode *type = node->children[0];
  return node->n_template == 1 && g_str_equal(node->name, "static_cast") &&
                 (type->kind == TS_NODE_NAME || type->kind == TS_NODE_MEMBER)
             ? type->name
             : NULL;
}

static const TsValue *pointer_value(TsParser *parser, const TsToken *token) {
  if (token->is_swizzled)
    return ts_value_iterator(parser->arena, (TsIterator){TS_ITERATOR_SWIZZLED, token->pointer,
                                                         token->swizzle, token->alignment});
  if (!token->pointer.bits)
    return ts_value_iterator(
        parser->arena, (TsIterator){TS_ITERATOR_UNTYPED, .name = ts_token_text(parser, token)});
  return ts_value_new(parser->arena, (TsValue){.kind = TS_POINTER, .pointer = token->pointer});
}

static TsNode *parse_primary(TsParser *parser) {
  const TsToken *token = parser->token;
  TsNode fields = {TS_NODE_LITERAL, .start = token->start};
  const char *enumerator = ts_accept_enumerator(parser);
  if (enumerator) {
    fields.value = ts_value_new(parser->arena, (TsValue){.kind = TS_SYMBOL, .symbol = enumerator});
    return ts_node_new(parser, fields, NULL, 0);
  }
  switch (token->kind) {
  case TS_TOKEN_INTEGER:
    fields.value = ts_value_integer(parser->arena, token->integer);
    break;
  case TS_TOKEN_POINTER:
    fields.value = pointer_value(parser, token);
    break;
  case TS_TOKEN_SWIZZLE:
    fields.value = ts_value_swizzle(parser->arena, token->swizzle);
    break;
  case TS_TOKEN_INSTRUCTION:
    fields.kind = TS_NODE_INSTRUCTION;
    fields.name = ts_token_text(parser, token);
    break;
  case TS_TOKEN_SCOPE:
  case TS_TOKEN_NAME:
    ts_accept(parser, TS_TOKEN_SCOPE);
    fields.kind = TS_NODE_NAME;
    return parse_named(parser, fields);
  case '(':
  case '[':
  case '{': {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    fields.kind = TS_NODE_TUPLE;
    fields.token = token->kind;
    return parse_list(parser, items) ? ts_node_from_list(parser, fields, items) : NULL;
  }
  case '?':
    return ts_fail_at(parser->error, token->start, token->end, TS_ERROR_SYNTAX,
                      _("'?' is a value known only at run time: put a number in its place"));
  default:
    return ts_fail_expected(parser, _("a number, a name or '('"));
  }
  parser->token++;
  return ts_node_new(parser, fields, NULL, 0);
}

/* Whether a type can end before @token. */
static bool ends_type(const TsParser *parser, const TsToken *token) {
  return token->kind == ')' || token->kind == '>' || token->kind == ',' ||
         token->kind == TS_TOKEN_END || ts_token_in(parser, token, " const __restrict__ ");
}

TsNode *ts_parse_postfix(TsParser *parser) {
  TsNode *node = parse_primary(parser);
  while (node) {
    TsNode fields = {TS_NODE_APPLY, node->start, .subject = node};
    const TsToken *token = parser->token;
    if (ts_accept(parser, '.') || ts_accept(parser, TS_TOKEN_SCOPE)) {
      fields.kind = TS_NODE_MEMBER;
      node = parse_named(parser, fields);
    } else if (token->kind == TS_TOKEN_POINTER && parser->text[token->start] == '_') {
      fields.kind = TS_NODE_SWIZZLED_POINTER;
      fields.value = parse_primary(parser)->value;
      node = ts_node_new(parser, fields, NULL, 0);
    } else if (node->kind == TS_NODE_NAME && token->kind == '*' && token[1].kind != TS_TOKEN_END &&
               ends_type(parser, token + 1)) {
      parser->token++;
      fields.kind = TS_NODE_POINTER_TYPE;
      node = ts_node_new(parser, fields, NULL, 0);
    } else if ((ts_token_in(parser, token, " const volatile __restrict__ ") &&
                !token->starts_line) ||
               ((node->n_template || parser->closer == '>') &&
                (token->kind == '&' || token->kind == TS_TOKEN_AND) &&
                ends_type(parser, token + 1))) {
      parser->token++;
    } else if (node->kind == TS_NODE_TUPLE && node->count == 1 &&
               node->children[0]->kind == TS_NODE_POINTER_TYPE) {
      /* (T*)address: only the type matters. */
      return parse_primary(parser) ? node->children[0] : NULL;
    } else if (at_opener(parser, '(') || at_opener(parser, '{')) {
      /* A tuple is never called, so "(8,4)(1,8)" lacks its colon. */
      if ((node->kind == TS_NODE_TUPLE && node->count != 1) ||
          (node->kind == TS_NODE_LITERAL && token->kind == '('))
        return ts_fail_expected(parser, _("':' or ','"));
      g_autoptr(GPtrArray) arguments = g_ptr_array_new();
      node = parse_list(parser, arguments) ? ts_node_from_list(parser, fields, arguments) : NULL;
    } else {
      break;
    }
  }
  return node;
}

/* print_tensor ends its header with a colon, which starts no stride. */
static TsNode *parse_layout(TsParser *parser) {
  TsNode *parts[] = {ts_parse_choice(parser), NULL};
  if (!parts[0] || !ts_accept(parser, ':'))
    return parts[0];
  parts[1] = ts_parse_arithmetic(parser);
  TsNode *layout =
      parts[1] ? ts_node_new(parser, (TsNode){TS_NODE_LAYOUT, .start = parts[0]->start}, parts, 2)
               : NULL;
  if (layout && parser->token->kind == ':' && parser->token[1].kind == TS_TOKEN_END)
    parser->token++;
  return layout;
}

static TsNode *parse_expression(TsParser *parser) {
  if (ts_at_lambda(parser))
    return ts_parse_lambda(parser);
  g_autoptr(GPtrArray) links = g_ptr_array_new();
  do {
    TsNode *link = parse_layout(parser);
    if (!link)
      return NULL;
    g_ptr_array_add(links, link);
  } while (ts_accept(parser, TS_TOKEN_COMPOSE));

  TsNode *first = links->pdata[0];
  if (links->len > 1)
    return ts_node_from_list(parser, (TsNode){TS_NODE_CHAIN, .start = first->start}, links);
  return ts_accept(parser, TS_TOKEN_ARROW) ? ts_parse_formula(parser, first) : first;
}

const TsToken *ts_declared_name(const TsParser *parser) {
  const TsToken *token = parser->token;
  if (ts_at_lambda(parser))
    return NULL;
  while (token->kind == TS_TOKEN_NAME && !token[1].starts_line) {
    bool is_joined =
        token[1].kind == TS_TOKEN_SCOPE || token[1].kind == '&' || token[1].kind == TS_TOKEN_AND;
    if (token[1 + is_joined].kind != TS_TOKEN_NAME)
      break;
    token += 1 + is_joined;
  }
  return token->kind == TS_TOKEN_NAME && token[1].kind == '=' ? token : NULL;
}

static bool at_idle_statement(const TsParser *parser) {
  const TsToken *token = parser->token;
  return ts_token_in(parser, token,
                     " static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V assert printf ") ||
         (ts_token_in(parser, token, " using ") && !ts_declared_name(parser)) ||
         (ts_token_in(parser, token, " print ") && token[1].kind == '(' &&
          token[2].kind == TS_TOKEN_STRING);
}

/* To a semicolon, or to the end of the line as in Python. NULL if a bracket stays open. */
static const TsToken *statement_end(const TsToken *token) {
  int depth = 0;
  do {
    depth += (token->kind == '(') - (token->kind == ')');
    token++;
  } while (token->kind != ';' && token->kind != TS_TOKEN_END && (depth > 0 || !token->starts_line));
  return depth > 0 ? NULL : token;
}

/* Takes semicolons, and statements that hold no layout. */
static void skip_separators(TsParser *parser) {
  for (const TsToken *end;;) {
    if (at_idle_statement(parser) && (end = statement_end(parser->token)))
      parser->token = end;
    else if (!ts_accept(parser, ';'))
      return;
  }
}

static TsNode *parse_statement(TsParser *parser) {
  if (ts_at_function(parser))
    return ts_parse_function(parser);
  const TsToken *name = ts_declared_name(parser);
  if (!name && parser->token->kind == TS_TOKEN_DEFINE && parser->token[1].kind == TS_TOKEN_NAME) {
    name = parser->token + 1;
    parser->token += 2;
    TsNode *macro = ts_node_binding(parser, name, parse_expression(parser));
    if (macro)
      g_hash_table_insert(parser->macros, (gpointer)macro->name,
                          GINT_TO_POINTER(ts_outer_operator(parser, macro->subject)));
    return macro;
  }
  if (name) {
    parser->token = name + 2;
    return ts_node_binding(parser, name, parse_expression(parser));
  }
  /* "typedef T name;" and "T name;" both name a T. */
  parser->token += ts_token_in(parser, parser->token, " typedef ");
  TsNode *value = parse_expression(parser);
  name = parser->token;
  if (!value || name->kind != TS_TOKEN_NAME || name->starts_line || name[1].kind != ';')
    return value;
  parser->token++;
  return ts_node_binding(parser, name, value);
}

const TsNode *ts_parse(TsArena *arena, const char *text, GError **error) {
  g_autoptr(GArray) tokens = ts_lex(text, error);
  if (!tokens)
    return NULL;
  g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
  TsParser parser = {
      arena,           text, &g_array_index(tokens, TsToken, 0), error, .variables = variables,
      .macros = macros};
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
    else if (next->kind != TS_TOKEN_END && next->kind != ';' && !next->starts_line &&
             !(next[-1].kind == '}' && next[-2].kind == ';'))
      return ts_fail_expected(&parser, _("the end of the expression"));
  }
  if (!last)
    return ts_fail(error, TS_ERROR_SYNTAX,
                   _("expected an expression, such as (8,64):(64,1), but the text is empty"));
  return ts_node_from_list(&parser, (TsNode){.kind = TS_NODE_PROGRAM}, statements);
}
