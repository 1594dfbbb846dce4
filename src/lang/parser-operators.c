/* Integer expressions. C and Python rank the operators alike, but for the comparisons: C does them
 * before &, ^ and |, and Python after those, in chains. */
#include "lang/parser-private.h"
#include "lang/source.h"
#include "lang/words.h"

enum {
  OR = 1,
  AND,
  PYTHON_COMPARISON,
  BIT_OR,
  BIT_XOR,
  BIT_AND,
  EQUALITY,
  ORDER,
  SHIFT,
  SUM,
  PRODUCT
};

static TsNode *parse_binary(TsParser *parser, int lowest);

static int c_rank(int kind) {
  static const int ranks[][6] = {[OR] = {TS_TOKEN_OR},
                                 [AND] = {TS_TOKEN_AND},
                                 [BIT_OR] = {'|'},
                                 [BIT_XOR] = {'^'},
                                 [BIT_AND] = {'&'},
                                 [EQUALITY] = {TS_TOKEN_EQUAL, TS_TOKEN_UNEQUAL},
                                 [ORDER] = {'<', '>', TS_TOKEN_AT_MOST, TS_TOKEN_AT_LEAST},
                                 [SHIFT] = {TS_TOKEN_SHIFT_LEFT, TS_TOKEN_SHIFT_RIGHT},
                                 [SUM] = {'+', '-'},
                                 [PRODUCT] = {'*', '/', '%', TS_TOKEN_FLOOR_DIVIDE, '@'}};
  for (int rank = OR; rank <= PRODUCT; rank++)
    for (const int *candidate = ranks[rank]; *candidate; candidate++)
      if (*candidate == kind)
        return rank;
  return 0;
}

static bool compares(int kind) { return c_rank(kind) == EQUALITY || c_rank(kind) == ORDER; }

/* 0 is no operator. */
static int rank_of(const TsParser *parser, int kind) {
  return parser->dialect == TS_DIALECT_PYTHON && compares(kind) ? PYTHON_COMPARISON : c_rank(kind);
}

static int next_operator(const TsParser *parser) {
  const TsToken *token = parser->token;
  if (ts_token_in(parser, token, " and or "))
    return ts_token_in(parser, token, " or ") ? TS_TOKEN_OR : TS_TOKEN_AND;
  /* On a line of its own, @ starts a Python decorator. */
  if (token->kind != '>')
    return token->kind == '@' && token->starts_line ? 0 : token->kind;
  int joined = token[1].start == token->end ? token[1].kind : 0;
  return parser->closer == '>' ? 0
         : joined == '>'       ? TS_TOKEN_SHIFT_RIGHT
         : joined == '='       ? TS_TOKEN_AT_LEAST
                               : '>';
}

static int length_of(int kind) {
  return kind == TS_TOKEN_SHIFT_RIGHT || kind == TS_TOKEN_AT_LEAST ? 2 : 1;
}

int ts_accept_compound_assignment(TsParser *parser) {
  int kind = next_operator(parser);
  if (c_rank(kind) < BIT_OR || compares(kind) || parser->token[length_of(kind)].kind != '=')
    return 0;
  parser->token += length_of(kind) + 1;
  return kind;
}

/* A product that starts with a quotient counts as one, since it cannot be regrouped either. */
int ts_outer_operator(const TsParser *parser, const TsNode *node) {
  if (node->kind == TS_NODE_NAME && !node->count)
    return GPOINTER_TO_INT(g_hash_table_lookup(parser->macros, node->name));
  if (node->kind != TS_NODE_OPERATOR || node->count != 2)
    return node->kind == TS_NODE_CHOICE ? '?' : 0;
  int left = node->token == '*' ? ts_outer_operator(parser, node->children[0]) : 0;
  return c_rank(left) == PRODUCT ? left : node->token;
}

/* After "#define N 4+4", C makes 12 of N*2. @operand needs operators of @rank or higher, but may
 * have @harmless. */
static bool check_macro(TsParser *parser, const TsNode *operand, int rank, int harmless) {
  int outer = operand->kind == TS_NODE_NAME ? ts_outer_operator(parser, operand) : 0;
  return !outer || outer == harmless || c_rank(outer) >= rank ||
         ts_fail_at(parser->error, operand->start, operand->end, TS_ERROR_INVALID,
                    _("the macro pastes this in with no brackets around it: add them"));
}

/* Passes a NULL operand on. */
static TsNode *operation(TsParser *parser, int kind, TsNode *left, TsNode *right) {
  TsNode fields = {TS_NODE_OPERATOR, left->start, .token = kind};
  return right ? ts_node_new(parser, fields, (TsNode *[]){left, right}, 2) : NULL;
}

static TsNode *choice(TsParser *parser, int start, TsNode *condition, TsNode *yes, TsNode *no) {
  TsNode fields = {TS_NODE_CHOICE, .start = start};
  return yes && no ? ts_node_new(parser, fields, (TsNode *[]){condition, yes, no}, 3) : NULL;
}

static TsNode *parse_unary(TsParser *parser);

static TsNode *parse_power(TsParser *parser) {
  TsNode *base = ts_parse_postfix(parser);
  if (!base || !ts_accept(parser, TS_TOKEN_POWER))
    return base;
  TsNode *exponent = ts_descend(parser) ? parse_unary(parser) : NULL;
  parser->depth--;
  return operation(parser, TS_TOKEN_POWER, base, exponent);
}

TsNode *ts_node_truth(TsParser *parser, int start, TsNode *node) {
  for (int i = 0; node && i < 2; i++)
    node = ts_node_new(parser, (TsNode){TS_NODE_OPERATOR, start, .token = '!'}, &node, 1);
  return node;
}

static TsNode *parse_truth(TsParser *parser, int start) {
  TsNode *node = ts_descend(parser) ? parse_unary(parser) : NULL;
  parser->depth--;
  return ts_node_truth(parser, start, node);
}

static TsNode *parse_unary(TsParser *parser) {
  while (ts_accept_cast(parser, TS_WIDE_INTEGERS))
    continue;
  const TsToken *token = parser->token;
  if (ts_accept_cast(parser, " bool "))
    return parse_truth(parser, token->start);
  bool is_not = ts_token_in(parser, token, " not ");
  if (!is_not && token->kind != '-' && token->kind != '~' && token->kind != '+' &&
      token->kind != '!')
    return parse_power(parser);
  if (!ts_descend(parser))
    return NULL;
  parser->token++;
  TsNode *operand = is_not && parser->dialect == TS_DIALECT_PYTHON
                        ? parse_binary(parser, PYTHON_COMPARISON)
                        : parse_unary(parser);
  parser->depth--;
  TsNode fields = {TS_NODE_OPERATOR, token->start, .token = is_not ? '!' : token->kind};
  return operand && check_macro(parser, operand, PRODUCT + (fields.token != '-'), 0)
             ? ts_node_new(parser, fields, &operand, 1)
             : NULL;
}

static bool is_comparison(const TsNode *node) {
  return node->kind == TS_NODE_OPERATOR && compares(node->token);
}

static TsNode *combine(TsParser *parser, int kind, TsNode *left, TsNode *right) {
  int rank = c_rank(kind);
  bool regroups = kind == '*' || (rank >= BIT_OR && rank <= BIT_AND);
  if (!check_macro(parser, left, rank, 0) ||
      !check_macro(parser, right, rank + (kind != '+'), regroups ? kind : 0))
    return NULL;
  if (parser->in_formula && parser->dialect == TS_DIALECT_EITHER && rank >= BIT_OR &&
      rank <= ORDER && (is_comparison(left) || is_comparison(right)))
    return ts_fail_at(parser->error, left->start, right->end, TS_ERROR_SYNTAX,
                      _("C and Python group this comparison differently: add brackets"));
  if (parser->dialect != TS_DIALECT_PYTHON || rank > AND)
    return operation(parser, kind, left, right);
  /* Python's "and" and "or" give one of their operands. */
  return choice(parser, left->start, left, rank == AND ? right : left, rank == AND ? left : right);
}

static TsNode *parse_binary(TsParser *parser, int lowest) {
  TsNode *left = parse_unary(parser), *compared = NULL;
  for (int kind, rank; left && (rank = rank_of(parser, kind = next_operator(parser))) >= lowest;) {
    parser->token += length_of(kind);
    TsNode *right = parse_binary(parser, rank + 1);
    if (!right)
      return NULL;
    left = compared && rank == PYTHON_COMPARISON
               ? operation(parser, TS_TOKEN_AND, left, operation(parser, kind, compared, right))
               : combine(parser, kind, left, right);
    compared = rank == PYTHON_COMPARISON ? right : NULL;
  }
  return left;
}

TsNode *ts_parse_arithmetic(TsParser *parser) { return parse_binary(parser, OR); }

/* "a ? b : c", or "b if a else c". */
TsNode *ts_parse_choice(TsParser *parser) {
  TsNode *first = ts_parse_arithmetic(parser);
  bool is_python =
      ts_token_in(parser, parser->token, " if ") && (parser->closer || !parser->token->starts_line);
  if (!first || (!is_python && parser->token->kind != '?'))
    return first;
  parser->token++;
  TsNode *second = ts_descend(parser) ? ts_parse_choice(parser) : NULL;
  if (!second)
    return NULL;
  if (is_python ? !ts_token_in(parser, parser->token, " else ") : parser->token->kind != ':')
    return ts_fail_expected(parser, is_python ? _("'else'") : _("':'"));
  parser->token++;
  TsNode *third = ts_parse_choice(parser);
  parser->depth--;
  return choice(parser, first->start, is_python ? second : first, is_python ? first : second,
                third);
}
