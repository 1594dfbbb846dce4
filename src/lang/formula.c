/* Index formulas as mappings. */
#include "lang/arithmetic.h"
#include "lang/evaluate.h"
#include "lang/source.h"
#include "layout/mapping.h"

#define MAX_AXES 16
#define BATCH 64

/* An operator has two operands, a call of a layout or swizzle one, and the others none. */
typedef struct Term Term;
struct Term {
  enum { CONSTANT, AXIS, OPERATOR, CALL, CHOICE } kind;
  int64_t number; /* the constant, the axis, or the operator's token */
  const TsValue *function;
  const Term *left, *right;
  const TsNode *node;
  const Term *condition; /* of a choice between left and right */
};

typedef struct {
  TsMapping mapping;
  int n_results; /* two are a tile's row and column */
  const Term *results[2];
  int shown;     /* while it is being checked, the one result that read() gives; otherwise -1 */
  int64_t terms; /* the cost of one element */
} Formula;

typedef int64_t Batch[BATCH];

static void run(const Term *term, const Batch *coordinates, int count, int64_t *out) {
  if (term->kind == CONSTANT || term->kind == AXIS) {
    for (int i = 0; i < count; i++)
      out[i] = term->kind == CONSTANT ? term->number : coordinates[term->number][i];
    return;
  }
  run(term->left, coordinates, count, out);
  if (term->kind == CALL) {
    for (int i = 0; i < count; i++)
      out[i] = ts_value_at(term->function, out[i]);
    return;
  }
  Batch right;
  run(term->right, coordinates, count, right);
  if (term->kind == OPERATOR) {
    for (int i = 0; i < count; i++)
      out[i] = ts_operate((int)term->number, out[i], right[i]);
    return;
  }
  Batch condition;
  run(term->condition, coordinates, count, condition);
  for (int i = 0; i < count; i++)
    out[i] = ts_overflowed(condition[i]) ? TS_HUGE : condition[i] ? out[i] : right[i];
}

static void split(const TsMapping *mapping, int64_t first, int64_t step, int count,
                  Batch *coordinates) {
  for (int i = 0; i < count; i++) {
    int64_t rest = first + i * step;
    for (int a = 0; a < mapping->rank; a++) {
      coordinates[a][i] = rest % mapping->axes[a].size;
      rest /= mapping->axes[a].size;
    }
  }
}

static void read_span(const TsMapping *mapping, int64_t first, int64_t step, int count,
                      int64_t *targets) {
  const Formula *self = (const Formula *)mapping;
  Batch coordinates[MAX_AXES], columns;
  for (int done = 0; done < count; done += BATCH) {
    int size = MIN(BATCH, count - done);
    split(mapping, first + done * step, step, size, coordinates);
    run(self->results[MAX(self->shown, 0)], (const Batch *)coordinates, size, targets + done);
    if (self->shown >= 0 || self->n_results == 1)
      continue;
    run(self->results[1], (const Batch *)coordinates, size, columns);
    for (int i = 0; i < size; i++)
      targets[done + i] += columns[i] * mapping->tile[0].size;
  }
}

static void derive(const TsMapping *mapping, int64_t element, TsArena *arena,
                   TsDerivation *derivation) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int a = 0; a < mapping->rank; a++)
    g_string_append_printf(text, "%s%s = %" PRId64, a ? ", " : "", mapping->axes[a].name,
                           ts_mapping_coordinate(mapping, element, a));
  ts_derivation_add(derivation, _("Formula"),
                    ts_format(arena, "%s → %" PRId64, text->str, ts_mapping_at(mapping, element)));
}

static const TsMappingOps ops = {read_span, NULL, NULL, derive};

static const Term *new_term(TsEvaluator *evaluator, Formula *self, Term fields) {
  self->terms++;
  return ts_arena_copy(evaluator->arena, &fields, sizeof fields);
}

static const Term *compile(TsEvaluator *evaluator, Formula *self, const TsNode *node) {
  if (node->kind == TS_NODE_TUPLE && node->count == 1)
    return compile(evaluator, self, node->children[0]);
  if (node->kind == TS_NODE_CHOICE) {
    Term term = {CHOICE, .node = node, .condition = compile(evaluator, self, node->children[0])};
    term.left = term.condition ? compile(evaluator, self, node->children[1]) : NULL;
    term.right = term.left ? compile(evaluator, self, node->children[2]) : NULL;
    return term.right ? new_term(evaluator, self, term) : NULL;
  }
  if (node->kind == TS_NODE_OPERATOR) {
    Term term = {OPERATOR, ts_unary_token(node->token), .node = node};
    term.left = node->count == 2 ? compile(evaluator, self, node->children[0])
                                 : new_term(evaluator, self,
                                            (Term){CONSTANT, .number = ts_unary_left(node->token)});
    term.right = term.left ? compile(evaluator, self, node->children[node->count - 1]) : NULL;
    return term.right ? new_term(evaluator, self, term) : NULL;
  }
  for (int a = 0; node->kind == TS_NODE_NAME && node->count == 0 && a < self->mapping.rank; a++)
    if (g_str_equal(node->name, self->mapping.axes[a].name))
      return new_term(evaluator, self, (Term){AXIS, .number = a});

  const TsValue *function =
      node->kind == TS_NODE_NAME ? g_hash_table_lookup(evaluator->variables, node->name) : NULL;
  if (node->kind == TS_NODE_APPLY && node->count == 1 &&
      !(function = ts_evaluate(evaluator, node->subject)))
    return NULL;
  if (function && node->count == 1 &&
      (function->kind == TS_SWIZZLE || function->kind == TS_LAYOUT ||
       function->kind == TS_COMPOSED)) {
    const Term *index = compile(evaluator, self, node->children[0]);
    return index ? new_term(evaluator, self, (Term){CALL, 0, function, index, NULL, node}) : NULL;
  }

  const TsValue *constant = ts_evaluate(evaluator, node);
  if (constant && constant->kind != TS_INTEGER)
    return ts_fail_at(evaluator->error, node->start, node->end, TS_ERROR_INVALID,
                      _("arithmetic needs integers, not %s"),
                      ts_value_excerpt(evaluator->arena, constant));
  return constant ? new_term(evaluator, self, (Term){CONSTANT, .number = constant->integer}) : NULL;
}

static bool read_axes(TsEvaluator *evaluator, const TsNode *list, TsMapping *mapping) {
  mapping->rank = list->kind == TS_NODE_TUPLE ? list->count : 0;
  if (mapping->rank < 1 || mapping->rank > MAX_AXES)
    return ts_fail_at(evaluator->error, list->start, list->end, TS_ERROR_SYNTAX,
                      _("expected 1 to %d axes before '->', such as (row:8, col:64)"), MAX_AXES);
  mapping->axes = ts_new(evaluator->arena, TsAxis, mapping->rank);
  mapping->size = 1;
  for (int a = 0; a < mapping->rank; a++) {
    const TsNode *axis = list->children[a],
                 *name = axis->kind == TS_NODE_LAYOUT ? axis->children[0] : NULL;
    bool valid = name && name->kind == TS_NODE_NAME && name->count == 0;
    for (int earlier = 0; valid && earlier < a; earlier++)
      valid = !g_str_equal(mapping->axes[earlier].name, name->name);
    const TsValue *extent = valid ? ts_evaluate(evaluator, axis->children[1]) : NULL;
    if (valid && !extent)
      return false;
    if (!valid || extent->kind != TS_INTEGER || extent->integer < 1)
      return ts_fail_at(evaluator->error, axis->start, axis->end, TS_ERROR_SYNTAX,
                        _("expected a new name and a positive extent, such as row:8"));
    mapping->axes[a] = (TsAxis){.name = name->name, .size = extent->integer};
    mapping->size = ts_mul(mapping->size, extent->integer);
  }
  return true;
}

typedef struct {
  int64_t fault, low, high;
} Survey;

static bool survey(int64_t first, int count, const int64_t *targets, void *data) {
  Survey *found = data;
  for (int i = 0; i < count; i++) {
    if (ts_overflowed(targets[i])) {
      found->fault = first + i;
      return false;
    }
    found->low = MIN(found->low, targets[i]);
    found->high = MAX(found->high, targets[i]);
  }
  return true;
}

/* Points at the innermost operation that fails for @element. */
static bool explain_fault(TsEvaluator *evaluator, const Formula *self, const Term *term,
                          int64_t element) {
  Batch coordinates[MAX_AXES];
  split(&self->mapping, element, 1, 1, coordinates);
  int64_t operands[2] = {0};
  if (term->kind == CHOICE) {
    run(term->condition, (const Batch *)coordinates, 1, operands);
    return explain_fault(evaluator, self,
                         ts_overflowed(operands[0]) ? term->condition
                         : operands[0]              ? term->left
                                                    : term->right,
                         element);
  }
  for (int side = 0; side < 2; side++) {
    const Term *operand = side ? term->right : term->left;
    if (operand)
      run(operand, (const Batch *)coordinates, 1, &operands[side]);
    if (operand && ts_overflowed(operands[side]))
      return explain_fault(evaluator, self, operand, element);
  }
  g_autoptr(GString) where = g_string_new(NULL);
  ts_mapping_print_element(&self->mapping, element, where);
  return ts_fail_at(evaluator->error, term->node->start, term->node->end, TS_ERROR_INVALID,
                    _("%s, at element %s"),
                    ts_operate_fault((int)term->number, operands[0], operands[1]), where->str);
}

static bool check_results(TsEvaluator *evaluator, Formula *self, const TsNode *body) {
  TsMapping *mapping = &self->mapping;
  TsFragment fragment = {.axis_names = {_("row"), _("column")}};
  for (self->shown = 0; self->shown < self->n_results; self->shown++) {
    Survey found = {-1, TS_HUGE, -TS_HUGE};
    if (!ts_mapping_scan(mapping, survey, &found, evaluator->error))
      return false;
    if (found.fault >= 0)
      return explain_fault(evaluator, self, self->results[self->shown], found.fault);
    if (self->n_results == 2 && found.low < 0)
      return ts_fail_at(evaluator->error, body->start, body->end, TS_ERROR_INVALID,
                        _("a tile coordinate cannot be negative, but this reaches %" PRId64),
                        found.low);
    mapping->low = found.low;
    mapping->high = found.high;
    fragment.extents[self->shown] = found.high + 1;
  }
  self->shown = -1;
  if (self->n_results == 2) {
    ts_mapping_set_fragment(mapping, &fragment);
    mapping->low = 0;
    mapping->high = ts_add(ts_mul(fragment.extents[0], fragment.extents[1]), -1);
  }
  return !ts_overflowed(ts_add(mapping->high, -mapping->low)) ||
         ts_fail(evaluator->error, TS_ERROR_LIMIT,
                 _("overflow: an offset does not fit in 64 bits"));
}

static bool uses_xor(const Term *term) {
  return term && ((term->kind == OPERATOR && term->number == '^') ||
                  (term->kind == CALL && term->function->kind != TS_LAYOUT) ||
                  uses_xor(term->left) || uses_xor(term->right));
}

const TsValue *ts_evaluate_formula(TsEvaluator *evaluator, const TsNode *node) {
  Formula *self = ts_new(evaluator->arena, Formula, 1);
  self->mapping.ops = &ops;
  if (!read_axes(evaluator, node->subject, &self->mapping))
    return NULL;
  const TsNode *body = node->children[0];
  bool is_pair = body->kind == TS_NODE_TUPLE && body->count != 1;
  if (is_pair && (body->count != 2 || self->mapping.rank != 2))
    return ts_fail_at(evaluator->error, body->start, body->end, TS_ERROR_INVALID,
                      _("a formula gives an offset, or maps (thread, value) to (row, column)"));
  self->n_results = 1 + is_pair;
  for (int i = 0; i < self->n_results; i++)
    if (!(self->results[i] = compile(evaluator, self, is_pair ? body->children[i] : body)))
      return NULL;
  if (self->mapping.size <= TS_MAX_WORK && self->mapping.size * self->terms > TS_MAX_WORK * 32)
    return ts_fail(evaluator->error, TS_ERROR_LIMIT,
                   _("the formula is past the limit of 2^31 operations over all its elements"));
  if (!check_results(evaluator, self, body))
    return NULL;
  self->mapping.permuted = !is_pair && uses_xor(self->results[0]);
  /* With the names that it uses, so that the text stands alone. */
  int start = g_hash_table_size(evaluator->variables) ? 0 : node->start;
  char *text = g_strstrip(g_strndup(evaluator->text + start, (size_t)(node->end - start)));
  return ts_value_new(evaluator->arena, (TsValue){.kind = TS_RULE,
                                                  .mapping = &self->mapping,
                                                  .text = ts_arena_adopt(evaluator->arena, text)});
}
