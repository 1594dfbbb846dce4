/* What parser.c shares with the files that read functions and C++ types. */
#pragma once

#include "lang/parser.h"

typedef struct {
  TsArena *arena;
  const char *text;
  const TsToken *token; /* the next one */
  GError **error;
  int depth;
  int closer;            /* of the innermost open bracket, or 0 */
  GHashTable *variables; /* after one of these, < compares */
  GHashTable *macros;    /* name -> the operator that its value has outside any brackets, or 0 */
  bool in_formula;
  TsDialect dialect; /* of that formula */
} TsParser;

static inline bool ts_accept(TsParser *parser, int kind) {
  bool found = parser->token->kind == kind;
  parser->token += found;
  return found;
}

const char *ts_token_text(const TsParser *parser, const TsToken *token);

/* Whether @token is one of the words of @list, each of which stands between spaces. */
bool ts_token_in(const TsParser *parser, const TsToken *token, const char *list);

void *ts_fail_expected(TsParser *parser, const char *expected);

/* Completes @fields with the children and the end of the last token read. */
TsNode *ts_node_new(TsParser *parser, TsNode fields, TsNode *const *children, guint count);
TsNode *ts_node_from_list(TsParser *parser, TsNode fields, const GPtrArray *children);

/* A cast of @node to bool, as !!node. Passes NULL on. */
TsNode *ts_node_truth(TsParser *parser, int start, TsNode *node);

/* Passes a NULL @value on. */
TsNode *ts_node_binding(TsParser *parser, const TsToken *name, TsNode *value);

/* Enters a level of nesting, which the caller leaves with depth--. */
bool ts_descend(TsParser *parser);

/* Where the name of "let x =", "static constexpr int x =" or "auto const &x =" is, if no more than
 * a type comes before it. */
const TsToken *ts_declared_name(const TsParser *parser);

TsNode *ts_parse_postfix(TsParser *parser);

/* In parser-operators.c: arithmetic, and that with a choice around it. */
TsNode *ts_parse_arithmetic(TsParser *parser);
TsNode *ts_parse_choice(TsParser *parser);

/* The operator that binds last in @node, through any macros; or 0. */
int ts_outer_operator(const TsParser *parser, const TsNode *node);
/* The operator of "+=" or ">>=", which it then takes; or 0. */
int ts_accept_compound_assignment(TsParser *parser);

/* In parser-types.c */

/* Takes namespaces, and words such as typename and const. */
void ts_skip_qualifiers(TsParser *parser);

/* Takes a name. Several words that make one, as in "unsigned char" or "Major::K", are joined. */
const char *ts_parse_name(TsParser *parser);

/* Takes "(int)", if that is one of @types and an operand follows. */
bool ts_accept_cast(TsParser *parser, const char *types);
/* Takes "(GMMA::Major)1", as a demangler prints Major::MN. Returns that name, or NULL. */
const char *ts_accept_enumerator(TsParser *parser);

/* In parser-functions.c */

/* What follows the "->" of a formula with these axes. */
TsNode *ts_parse_formula(TsParser *parser, TsNode *axes);

/* A Python or C++ lambda is an expression. A def, a C function or a macro is a statement. */
bool ts_at_lambda(const TsParser *parser);
TsNode *ts_parse_lambda(TsParser *parser);
bool ts_at_function(const TsParser *parser);
TsNode *ts_parse_function(TsParser *parser);
