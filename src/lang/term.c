#include "lang/term.h"

#include "lang/source.h"
#include "lang/words.h"

/* A name is run again at each use, so a short function can cost much. */
#define MAX_COST (1 << 20)
#define MAX_HEIGHT 512
#define MAX_CALLS 32
#define PAIRS " make_coord make_tuple make_pair make_int2 "

/* An operator and a pair have two operands, a call of a layout or swizzle one. */
struct TsTerm {
  enum { CONSTANT, AXIS, OPERATOR, CALL, CHOICE, PAIR } kind;
  int64_t number; /* the constant, the axis, or the operator */
  const TsValue *function;
  const TsTerm *left, *right;
  const TsNode *node;
  const TsTerm *condition; /* of a choice between left and right */
  int64_t cost;
  int height;
  bool permutes;
};

typedef struct {
  TsEvaluator *evaluator;
  int64_t visits;
  int calls;
} Compiler;

/* The first @count names of a formula have these values. */
typedef struct {
  const TsNode *formula; /* NULL outside of any */
  const TsTerm **terms;
  int count;
} Scope;

void ts_term_run(const TsTerm *term, const TsBatch *coordinates, int count, int64_t *out) {
  if (term->kind == CONSTANT || term->kind == AXIS) {
    int64_t number = term->number;
    for (int i = 0; i < count; i++)
      out[i] = term->kind == CONSTANT ? number : coordinates[number][i];
    return;
  }
  ts_term_run(term->left, coordinates, count, out);
  if (term->kind == CALL) {
    for (int i = 0; i < count; i++)
      out[i] = ts_value_at(term->function, out[i]);
    return;
  }
  TsBatch right;
  ts_term_run(term->right, coordinates, count, right);
  if (term->kind == OPERATOR) {
    ts_operate_each((int)term->number, count, out, right);
    return;
  }
  TsBatch condition;
  ts_term_run(term->condition, coordinates, count, condition);
  for (int i = 0; i < count; i++)
    out[i] = ts_overflowed(condition[i]) ? TS_HUGE : condition[i] ? out[i] : right[i];
}

void ts_term_explain(const TsTerm *term, const TsBatch *coordinates, const char *element,
                     GError **error) {
  int64_t operands[2] = {0};
  if (term->kind == CHOICE) {
    ts_term_run(term->condition, coordinates, 1, operands);
    ts_term_explain(ts_overflowed(operands[0]) ? term->condition
                    : operands[0]              ? term->left
                                               : term->right,
                    coordinates, element, error);
    return;
  }
  for (int side = 0; side < 2; side++) {
    const TsTerm *operand = side ? term->right : term->left;
    if (operand)
      ts_term_run(operand, coordinates, 1, &operands[side]);
    if (operand && ts_overflowed(operands[side])) {
      ts_term_explain(operand, coordinates, element, error);
      return;
    }
  }
  const char *fault = ts_operate_fault((int)term->number, operands[0], operands[1]);
  if (element)
    ts_fail(error, TS_ERROR_INVALID, _("%s, at element %s"), fault, element);
  else
    ts_fail(error, TS_ERROR_INVALID, "%s", fault);
  ts_error_point(error, term->node->start, term->node->end);
}

#define refuse(self, node, code, ...)                                                              \
  ts_fail_at((self)->evaluator->error, (node)->start, (node)->end, code, __VA_ARGS__)

static const TsTerm *refuse_size(Compiler *self, const TsNode *node) {
  return refuse(self, node, TS_ERROR_LIMIT,
                _("written out, the formula is past the limit of 2^20 operations, or of %d in a "
                  "chain"),
                MAX_HEIGHT);
}

static const TsTerm *new_term(Compiler *self, TsTerm term) {
  const TsTerm *const operands[] = {term.left, term.right, term.condition};
  term.cost = term.height = 1;
  term.permutes = (term.kind == OPERATOR && term.number == '^') ||
                  (term.kind == CALL && term.function->kind != TS_LAYOUT);
  for (size_t i = 0; i < G_N_ELEMENTS(operands) && operands[i]; i++) {
    if (operands[i]->kind == PAIR)
      return refuse(self, term.node, TS_ERROR_INVALID, _("arithmetic needs integers, not a pair"));
    term.cost += operands[i]->cost;
    term.height = MAX(term.height, operands[i]->height + 1);
    term.permutes |= operands[i]->permutes;
  }
  if (term.cost > MAX_COST || term.height > MAX_HEIGHT)
    return refuse_size(self, term.node);
  return ts_arena_copy(self->evaluator->arena, &term, sizeof term);
}

static const TsTerm *constant(Compiler *self, const TsNode *node, int64_t number) {
  return new_term(self, (TsTerm){CONSTANT, number, .node = node});
}

/* Passes a NULL operand on. */
static const TsTerm *operate(Compiler *self, const TsNode *node, int token, const TsTerm *left,
                             const TsTerm *right) {
  return left && right ? new_term(self, (TsTerm){OPERATOR, token, NULL, left, right, node}) : NULL;
}

static const TsTerm *compile(Compiler *self, const Scope *scope, const TsNode *node);

static const TsTerm **compile_arguments(Compiler *self, const Scope *scope, const TsNode *node) {
  const TsTerm **terms = ts_new(self->evaluator->arena, const TsTerm *, node->count + 1);
  for (int i = 0; i < node->count; i++)
    if (!(terms[i] = compile(self, scope, node->children[i])))
      return NULL;
  return terms;
}

/* @given has a term for each parameter, or NULL to take its own value. */
static const TsTerm *expand(Compiler *self, const TsNode *formula, const TsTerm *const *given) {
  const TsNode *names = formula->subject;
  Scope scope = {formula, ts_new(self->evaluator->arena, const TsTerm *, names->count + 1)};
  for (; scope.count < names->count; scope.count++) {
    const TsTerm *term = scope.count < names->n_template ? given[scope.count] : NULL;
    if (!term && !(term = compile(self, &scope, names->children[scope.count]->children[1])))
      return NULL;
    scope.terms[scope.count] = term;
  }
  return compile(self, &scope, formula->children[0]);
}

/* Whether @node has @name as an operand with no brackets around it. */
static bool uses_bare(const TsNode *node, const char *name) {
  for (int i = 0; i < node->count; i++) {
    const TsNode *child = node->children[i];
    bool is_operand = node->kind == TS_NODE_OPERATOR || node->kind == TS_NODE_CHOICE;
    if ((is_operand && g_strcmp0(child->name, name) == 0) || uses_bare(child, name))
      return true;
  }
  return false;
}

static bool is_compound(const TsNode *node) {
  return (node->kind == TS_NODE_OPERATOR && node->count == 2) || node->kind == TS_NODE_CHOICE;
}

static const TsTerm *compile_call(Compiler *self, const Scope *scope, const TsNode *node,
                                  const TsNode *formula) {
  const TsNode *names = formula->subject;
  bool fits = names->kind == TS_NODE_TUPLE && node->count <= names->n_template;
  for (int i = 0; fits && i < names->n_template; i++) {
    const TsNode *parameter = names->children[i];
    fits = parameter->kind == TS_NODE_LAYOUT && parameter->children[0]->name &&
           (i < node->count || parameter->token == '=');
    if (fits && formula->token == TS_TOKEN_DEFINE && i < node->count &&
        is_compound(node->children[i]) &&
        uses_bare(formula->children[0], parameter->children[0]->name))
      return refuse(self, node->children[i], TS_ERROR_INVALID,
                    _("the macro pastes this in with no brackets around it: add them"));
  }
  if (!fits || node->n_template)
    return refuse(self, node, TS_ERROR_INVALID,
                  _("%s needs one argument for each of its parameters"), node->name);
  if (++self->calls > MAX_CALLS)
    return refuse(self, node, TS_ERROR_LIMIT, _("calls are past the limit of %d levels"),
                  MAX_CALLS);
  const TsTerm **arguments = compile_arguments(self, scope, node);
  const TsTerm **given = ts_new(self->evaluator->arena, const TsTerm *, names->n_template + 1);
  for (int i = 0; arguments && i < node->count; i++)
    given[i] = arguments[i];
  const TsTerm *result = arguments ? expand(self, formula, given) : NULL;
  self->calls--;
  return result;
}

/* L(i), or L(row, column) with an index for each mode. */
static const TsTerm *compile_lookup(Compiler *self, const Scope *scope, const TsNode *node,
                                    const TsValue *function) {
  const TsTerm **indices = compile_arguments(self, scope, node);
  const TsTerm *index = indices ? indices[node->count - 1] : NULL;
  for (int i = node->count - 2; index && i >= 0; i--)
    index = operate(
        self, node, '+', indices[i],
        operate(self, node, '*', index, constant(self, node, function->layout->modes[i]->size)));
  return index ? new_term(self, (TsTerm){CALL, 0, function, index, NULL, node}) : NULL;
}

static bool calls_bare_macro(const Compiler *self, const TsNode *node) {
  const TsNode *formula = node->kind == TS_NODE_NAME && node->count
                              ? g_hash_table_lookup(self->evaluator->functions, node->name)
                              : NULL;
  return formula && formula->token == TS_TOKEN_DEFINE && is_compound(formula->children[0]);
}

static const TsTerm *compile_operator(Compiler *self, const Scope *scope, const TsNode *node) {
  for (int i = 0; i < node->count; i++)
    if (calls_bare_macro(self, node->children[i]))
      return refuse(self, node->children[i], TS_ERROR_INVALID,
                    _("the macro pastes this in with no brackets around it: add them"));
  const TsTerm **operands = compile_arguments(self, scope, node);
  if (!operands)
    return NULL;
  if (node->count == 1)
    return operate(self, node, ts_unary_token(node->token),
                   constant(self, node, ts_unary_left(node->token)), operands[0]);
  /* The right side is not run where the left one decides. */
  if (node->token == TS_TOKEN_AND || node->token == TS_TOKEN_OR) {
    bool is_or = node->token == TS_TOKEN_OR;
    const TsTerm *early = constant(self, node, is_or);
    const TsTerm *late =
        operate(self, node, TS_TOKEN_UNEQUAL, operands[1], constant(self, node, 0));
    return late ? new_term(self, (TsTerm){CHOICE, 0, NULL, is_or ? early : late,
                                          is_or ? late : early, node, operands[0]})
                : NULL;
  }
  const TsNode *formula = scope->formula;
  return operate(self, node,
                 formula ? ts_operator_in(node->token, formula->dialect, formula->is_pasted)
                         : node->token,
                 operands[0], operands[1]);
}

static const TsTerm *compile_list(Compiler *self, const Scope *scope, const TsNode *node) {
  if (node->count != (node->kind == TS_NODE_CHOICE ? 3 : 2))
    return refuse(self, node, TS_ERROR_INVALID,
                  _("a formula gives an offset, or maps (thread, value) to (row, column)"));
  const TsTerm **terms = compile_arguments(self, scope, node);
  if (terms && node->kind == TS_NODE_CHOICE)
    return new_term(self, (TsTerm){CHOICE, 0, NULL, terms[1], terms[2], node, terms[0]});
  return terms ? new_term(self, (TsTerm){PAIR, 0, NULL, terms[0], terms[1], node}) : NULL;
}

static const TsTerm *compile_extreme(Compiler *self, const Scope *scope, const TsNode *node) {
  const TsTerm **terms = compile_arguments(self, scope, node), *best = terms ? terms[0] : NULL;
  for (int i = 1; best && i < node->count; i++)
    best = operate(self, node, g_str_equal(node->name, "min") ? TS_OPERATOR_MIN : TS_OPERATOR_MAX,
                   best, terms[i]);
  return best;
}

static const TsTerm *find_name(const Scope *scope, const char *name) {
  for (int i = scope->count - 1; i >= 0; i--)
    if (g_str_equal(name, scope->formula->subject->children[i]->children[0]->name))
      return scope->terms[i];
  return NULL;
}

static const TsTerm *compile_value(Compiler *self, const Scope *scope, const TsNode *node) {
  TsEvaluator *evaluator = self->evaluator;
  const TsValue *function =
      node->kind == TS_NODE_NAME ? g_hash_table_lookup(evaluator->variables, node->name) : NULL;
  if (node->kind == TS_NODE_APPLY && node->count &&
      !(function = ts_evaluate(evaluator, node->subject)))
    return NULL;
  function = function ? ts_value_unwrap(function) : NULL;
  if (function &&
      (function->kind == TS_SWIZZLE || function->kind == TS_LAYOUT ||
       function->kind == TS_COMPOSED) &&
      (node->count == 1 ||
       (node->count && function->layout && node->count == function->layout->rank)))
    return compile_lookup(self, scope, node, function);

  const TsValue *value = ts_evaluate(evaluator, node);
  if (value && value->kind != TS_INTEGER)
    return refuse(self, node, TS_ERROR_INVALID, _("arithmetic needs integers, not %s"),
                  ts_value_excerpt(evaluator->arena, value));
  return value ? constant(self, node, value->integer) : NULL;
}

static const TsTerm *compile_name(Compiler *self, const Scope *scope, const TsNode *node) {
  const TsTerm *known = node->count ? NULL : find_name(scope, node->name);
  if (known)
    return known;
  const TsNode *formula = g_hash_table_lookup(self->evaluator->functions, node->name);
  if (formula && node->count)
    return compile_call(self, scope, node, formula);
  if (!node->count || g_hash_table_contains(self->evaluator->variables, node->name))
    return compile_value(self, scope, node);
  if (ts_name_in(node->name, " min max ") && !node->n_template)
    return compile_extreme(self, scope, node);
  if (ts_name_in(node->name, PAIRS))
    return compile_list(self, scope, node);
  const char *type = ts_cast_target(node);
  if (type && ts_name_in(type, TS_NARROW_OR_REAL))
    return refuse(self, node, TS_ERROR_INVALID,
                  _("a formula computes with integers of 32 bits or more, not with %s"), type);
  if (type && ts_name_in(type, TS_WIDE_INTEGERS "Int32 Int64 "))
    return compile(self, scope, node->children[node->n_template]);
  return compile_value(self, scope, node);
}

static const TsTerm *dispatch(Compiler *self, const Scope *scope, const TsNode *node) {
  if (node->kind == TS_NODE_TUPLE && node->count == 1)
    return compile(self, scope, node->children[0]);
  if (node->kind == TS_NODE_TUPLE || node->kind == TS_NODE_CHOICE)
    return compile_list(self, scope, node);
  if (node->kind == TS_NODE_OPERATOR && node->token != '@')
    return compile_operator(self, scope, node);
  return node->kind == TS_NODE_NAME ? compile_name(self, scope, node)
                                    : compile_value(self, scope, node);
}

static const TsTerm *compile(Compiler *self, const Scope *scope, const TsNode *node) {
  if (++self->visits > MAX_COST / 4 || self->evaluator->depth >= 2 * MAX_HEIGHT)
    return refuse_size(self, node);
  self->evaluator->depth++;
  const TsTerm *term = dispatch(self, scope, node);
  self->evaluator->depth--;
  return term;
}

const TsTerm *ts_term_compile(TsEvaluator *evaluator, const TsNode *formula) {
  Compiler self = {evaluator};
  const TsNode *names = formula->subject;
  const TsTerm **axes = ts_new(evaluator->arena, const TsTerm *, names->n_template);
  for (int i = 0, axis = 0; i < names->n_template; i++)
    if (names->children[i]->token != '=')
      axes[i] = new_term(&self, (TsTerm){AXIS, axis++, .node = names->children[i]});
  return expand(&self, formula, axes);
}

int ts_term_results(const TsTerm *term, const TsTerm *results[2]) {
  results[0] = term->kind == PAIR ? term->left : term;
  results[1] = term->right;
  return term->kind == PAIR ? 2 : 1;
}

int64_t ts_term_cost(const TsTerm *term) { return term->cost; }
bool ts_term_permutes(const TsTerm *term) { return term->permutes; }

const TsValue *ts_evaluate_constant_call(TsEvaluator *evaluator, const TsNode *node) {
  const TsTerm *term = compile(&(Compiler){evaluator}, &(Scope){0}, node), *results[2];
  int count = term ? ts_term_results(term, results) : 0;
  int64_t numbers[2];
  const TsBatch no_axes = {0};
  for (int i = 0; i < count; i++) {
    ts_term_run(results[i], &no_axes, 1, &numbers[i]);
    if (ts_overflowed(numbers[i])) {
      ts_term_explain(results[i], &no_axes, NULL, evaluator->error);
      return NULL;
    }
  }
  return count == 2 ? ts_value_integers(evaluator->arena, numbers, 2)
         : count    ? ts_value_integer(evaluator->arena, numbers[0])
                    : NULL;
}
