#include "lang/evaluate.h"

#include "catalog/kernel.h"
#include "lang/arithmetic.h"
#include "lang/builtins-kernels.h"
#include "lang/builtins.h"
#include "lang/names.h"
#include "lang/source.h"
#include "layout/composed.h"
#include "layout/job.h"
#include "layout/object.h"

#define MAX_MEMORY ((size_t)256 << 20)
#define SPARE_ARGUMENTS 4

const TsValue **ts_evaluate_arguments(TsEvaluator *evaluator, const TsNode *node,
                                      const TsValue *subject) {
  const TsValue **values =
      ts_new(evaluator->arena, const TsValue *, node->count + 1 + SPARE_ARGUMENTS);
  values[node->n_template] = subject;
  for (int i = 0; i < node->count; i++) {
    const TsNode *child = node->children[i];
    /* Python's make_layout(shape, stride=...) names an argument that is in its place anyway. */
    if (child->kind == TS_NODE_BINDING && i + 1 == node->count && node->kind != TS_NODE_TUPLE &&
        (g_str_equal(child->name, "stride") || g_str_equal(child->name, "order")))
      child = child->subject;
    if (!(values[i + (subject && i >= node->n_template)] = ts_evaluate(evaluator, child)))
      return NULL;
  }
  return values;
}

static const TsValue *call_builtin(TsEvaluator *self, const TsBuiltin *builtin, const TsNode *node,
                                   const TsValue *subject) {
  /* In MMA_Traits<Operation, arguments...>, the arguments are the operation's. */
  if (*builtin->kinds == 'a' && !builtin->kinds[1] && node->n_template > 1 &&
      node->children[0]->kind == TS_NODE_NAME && !node->children[0]->count) {
    TsNode operation = *node->children[0];
    operation.children = node->children + 1;
    operation.count = operation.n_template = node->n_template - 1;
    return ts_evaluate(self, &operation);
  }

  /* A kernel's parameters and a pointer's address hold no layout. */
  if ((builtin == ts_kernel_builtins || g_str_has_suffix(builtin->names, "_ptr")) &&
      node->n_template && node->count > node->n_template) {
    TsNode bare = *node;
    bare.count = bare.n_template;
    return call_builtin(self, builtin, &bare, subject);
  }

  TsCall call = {&self->algebra,
                 self->arena,
                 self->error,
                 builtin,
                 ts_evaluate_arguments(self, node, subject),
                 node->count + (subject != NULL)};
  int culprit = -1;
  const TsValue *result = call.args ? ts_builtin_call(node->name, &call, &culprit) : NULL;
  if (!result && culprit >= 0 && !subject)
    ts_error_point(self->error, node->children[culprit]->start, node->children[culprit]->end);
  return result;
}

static const TsValue *apply(TsEvaluator *self, const TsValue *subject, const TsNode *node) {
  if (!subject || node->count == 0)
    return subject;
  if (node->n_template)
    return ts_fail(self->error, TS_ERROR_INVALID, _("'%s' takes no template arguments"),
                   node->name);
  const TsValue **arguments = ts_evaluate_arguments(self, node, NULL);
  if (!arguments)
    return NULL;
  return ts_apply(&self->algebra, ts_value_unwrap(subject),
                  node->count == 1 ? arguments[0]
                                   : ts_value_tuple(self->arena, arguments, node->count));
}

static const TsValue *refuse_name(TsEvaluator *self, const TsNode *node, const char *nearest) {
  if (g_str_equal(node->name, "int") || g_str_equal(node->name, "long"))
    ts_fail(self->error, TS_ERROR_INVALID,
            _("'%s' is a value known only at run time: put a number in its place"), node->name);
  else if (nearest)
    ts_fail(self->error, TS_ERROR_INVALID, _("unknown name '%.100s'; did you mean '%s'?"),
            node->name, nearest);
  else
    ts_fail(self->error, TS_ERROR_INVALID, _("unknown name '%.100s'"), node->name);
  return ts_error_point(self->error, node->name_start, node->name_end);
}

static const TsValue *evaluate_name(TsEvaluator *self, const TsNode *node) {
  const TsValue *variable = g_hash_table_lookup(self->variables, node->name);
  const TsBuiltin *builtin = ts_builtin_find(node->name);
  if (variable && !(builtin && (node->n_template || node->is_qualified)))
    return apply(self, variable, node);
  if (builtin)
    return call_builtin(self, builtin, node, NULL);
  if (node->n_template == 1 && node->children[0]->kind == TS_NODE_POINTER_TYPE &&
      g_str_has_suffix(node->name, "_cast"))
    return ts_evaluate(self, node->children[0]);
  /* The only other casts that static layouts meet are between kinds of integer. */
  static const char *const casts[] = {"static_cast", "int", "size_t", "unsigned", "long", NULL};
  if (node->count == node->n_template + 1 && g_strv_contains(casts, node->name))
    return ts_evaluate(self, node->children[node->n_template]);
  TsDType dtype;
  if (ts_dtype_parse(node->name, &dtype) && strchr(node->name, ':') == NULL)
    return apply(self, ts_value_new(self->arena, (TsValue){.kind = TS_DTYPE, .dtype = dtype}),
                 node);
  if (strchr(node->name, ':'))
    return ts_value_new(self->arena, (TsValue){.kind = TS_SYMBOL, .symbol = node->name});
  const TsEntry *entry = ts_catalog_find(node->name);
  if (ts_is_kernel_name(node->name) && (!entry || node->count))
    return ts_evaluate_kernel(self, node);
  if (entry)
    return ts_evaluate_entry(self, entry, node, NULL);

  g_autofree gpointer *defined = g_hash_table_get_keys_as_array(self->variables, NULL);
  g_autofree char *nearest = ts_nearest_name(node->name, (const char *const *)defined);
  return refuse_name(self, node, nearest);
}

static const TsValue *evaluate_member(TsEvaluator *self, const TsNode *node) {
  const TsEntry *entry =
      node->subject->kind == TS_NODE_NAME ? ts_catalog_find(node->subject->name) : NULL;
  if (entry && g_strcmp0(node->name, entry->takes_stride ? "packed" : entry->method) == 0)
    return ts_evaluate_entry(self, entry, node->subject, node);
  const TsValue *subject = ts_evaluate(self, node->subject);
  if (!subject)
    return NULL;
  subject = ts_value_unwrap(subject);
  if (g_str_equal(node->name, "value") || g_str_equal(node->name, "type"))
    return apply(self, subject, node);

  const char *members[TS_MAX_MEMBERS + 1] = {0};
  for (int i = 0; subject->kind == TS_OBJECT && i < subject->object->n_members; i++)
    members[i] = subject->object->members[i].name;
  if (subject->kind == TS_OBJECT && ts_object_member(subject->object, node->name))
    return apply(self, ts_object_member(subject->object, node->name), node);
  for (int i = 0; subject->kind == TS_OBJECT && i < subject->object->n_operands; i++)
    if (g_strcmp0(subject->object->operands[i].name, node->name) == 0)
      return apply(self, subject->object->operands[i].value, node);
  /* Of the names with a capital, which construct, only these are also a layout's members. */
  static const char *const types[][2] = {
      {"Shape", "shape"}, {"Stride", "stride"}, {"LayoutA", "layout_a"}, {"LayoutB", "layout_b"}};
  const TsBuiltin *builtin = g_ascii_isupper(*node->name) ? NULL : ts_builtin_find(node->name);
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    builtin = g_str_equal(node->name, types[i][0]) ? ts_builtin_find(types[i][1]) : builtin;
  if (builtin)
    return call_builtin(self, builtin, node, subject);
  g_autofree char *nearest = ts_nearest_name(node->name, members);
  return refuse_name(self, node, nearest);
}

static const TsValue *evaluate_tuple(TsEvaluator *self, const TsNode *node, bool may_group) {
  const TsValue **items = ts_evaluate_arguments(self, node, NULL);
  if (!items)
    return NULL;
  /* "(8)" is CuTe's tuple of one, but "(M / 2)" is arithmetic in brackets. */
  const TsNode *only = node->count == 1 ? node->children[0] : NULL;
  if (may_group && only &&
      ((only->kind == TS_NODE_OPERATOR && only->count == 2) || only->kind == TS_NODE_CHAIN ||
       only->kind == TS_NODE_CHOICE))
    return items[0];
  return ts_value_tuple(self->arena, items, node->count);
}

static const TsValue *evaluate_layout(TsEvaluator *self, const TsNode *node) {
  const TsValue *parts[2];
  for (int i = 0; i < 2; i++) {
    const TsNode *part = node->children[i];
    parts[i] =
        part->kind == TS_NODE_TUPLE ? evaluate_tuple(self, part, false) : ts_evaluate(self, part);
    if (!ts_value_check(parts[i], self->error))
      return NULL;
  }
  return ts_value_layout(self->arena,
                         ts_layout_from_tuples(self->arena, parts[0], parts[1], self->error));
}

static const TsValue *evaluate_operator(TsEvaluator *self, const TsNode *node) {
  const TsValue **values = ts_evaluate_arguments(self, node, NULL);
  if (!values)
    return NULL;
  int64_t operands[2] = {ts_unary_left(node->token), 0};
  for (int i = 0; i < node->count; i++) {
    const TsValue *operand = ts_value_unwrap(values[i]);
    if (operand->kind != TS_INTEGER)
      return ts_fail_at(self->error, node->children[i]->start, node->children[i]->end,
                        TS_ERROR_INVALID, _("arithmetic needs integers, not %s"),
                        ts_value_excerpt(self->arena, operand));
    operands[i + 2 - node->count] = operand->integer;
  }
  int token = ts_unary_token(node->token);
  int64_t result = ts_operate(token, operands[0], operands[1]);
  if (ts_overflowed(result))
    return ts_fail(self->error, TS_ERROR_INVALID, "%s",
                   ts_operate_fault(token, operands[0], operands[1]));
  return ts_value_integer(self->arena, result);
}

static const TsValue *evaluate_choice(TsEvaluator *self, const TsNode *node) {
  const TsValue *condition = ts_evaluate(self, node->children[0]);
  if (condition && ts_value_unwrap(condition)->kind != TS_INTEGER)
    return ts_fail(self->error, TS_ERROR_INVALID, _("a condition is an integer, not %s"),
                   ts_value_excerpt(self->arena, condition));
  return condition ? ts_evaluate(self, node->children[ts_value_unwrap(condition)->integer ? 1 : 2])
                   : NULL;
}

static const TsValue *evaluate_pointer_type(TsEvaluator *self, const TsNode *node) {
  const TsValue *type = ts_evaluate(self, node->subject);
  if (type && type->kind != TS_DTYPE)
    return ts_fail(self->error, TS_ERROR_INVALID, _("expected an element type before '*', not %s"),
                   ts_value_excerpt(self->arena, type));
  return type ? ts_value_new(self->arena,
                             (TsValue){.kind = TS_POINTER, .pointer = {.bits = type->dtype.bits}})
              : NULL;
}

static const TsValue *attach_swizzled_pointer(TsEvaluator *self, const TsNode *node,
                                              const TsValue *inner) {
  const TsValue *swizzle = ts_evaluate(self, node->subject);
  return swizzle ? ts_compose_offset(&self->algebra, swizzle, node->value, inner) : NULL;
}

/* From the right. A number, or a flag after a swizzle, is the offset between its neighbours. */
static const TsValue *evaluate_chain(TsEvaluator *self, const TsNode *node) {
  const TsValue *result = ts_evaluate(self, node->children[node->count - 1]);
  for (int i = node->count - 2; result && i >= 0; i--) {
    if (ts_value_unwrap(result)->layout)
      result = ts_value_unwrap(result);
    if (node->children[i]->kind == TS_NODE_SWIZZLED_POINTER) {
      result = attach_swizzled_pointer(self, node->children[i], result);
      continue;
    }
    const TsValue *link = ts_evaluate(self, node->children[i]);
    if (!link)
      return NULL;
    link = ts_value_unwrap(link);
    if (i > 0 && (link->kind == TS_INTEGER || link->kind == TS_POINTER)) {
      const TsValue *outer = ts_evaluate(self, node->children[--i]);
      result =
          outer ? ts_compose_offset(&self->algebra, ts_value_unwrap(outer), link, result) : NULL;
    } else {
      result = ts_compose_values(&self->algebra, link, result);
    }
    result = ts_algebra_finish(&self->algebra, result);
  }
  return result;
}

static const TsValue *evaluate_program(TsEvaluator *self, const TsNode *node) {
  g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
  self->variables = variables;
  const TsValue *value = NULL;
  for (int i = 0; i < node->count; i++) {
    const TsNode *statement = node->children[i];
    const TsNode *expression = statement->kind == TS_NODE_BINDING ? statement->subject : statement;
    self->root = i + 1 == node->count ? expression : NULL;
    if (!(value = ts_evaluate(self, expression)))
      break;
    if (statement->kind == TS_NODE_BINDING)
      g_hash_table_insert(variables, (gpointer)statement->name, (gpointer)value);
  }
  self->variables = NULL;
  return value;
}

static const TsValue *dispatch(TsEvaluator *self, const TsNode *node) {
  switch (node->kind) {
  case TS_NODE_LITERAL:
    return node->value;
  case TS_NODE_NAME:
    return evaluate_name(self, node);
  case TS_NODE_MEMBER:
    return evaluate_member(self, node);
  case TS_NODE_INSTRUCTION:
    return ts_evaluate_instruction(self, node);
  case TS_NODE_APPLY:
    return apply(self, ts_evaluate(self, node->subject), node);
  case TS_NODE_TUPLE:
    return evaluate_tuple(self, node, true);
  case TS_NODE_OPERATOR:
    return evaluate_operator(self, node);
  case TS_NODE_CHOICE:
    return evaluate_choice(self, node);
  case TS_NODE_LAYOUT:
    return evaluate_layout(self, node);
  case TS_NODE_CHAIN:
    return evaluate_chain(self, node);
  case TS_NODE_SWIZZLED_POINTER:
    return ts_fail(self->error, TS_ERROR_INVALID,
                   _("a swizzled pointer needs 'o' and a layout after it"));
  case TS_NODE_POINTER_TYPE:
    return evaluate_pointer_type(self, node);
  case TS_NODE_FORMULA:
    return ts_evaluate_formula(self, node);
  case TS_NODE_BINDING:
    return ts_fail(self->error, TS_ERROR_INVALID, _("there is no argument named '%.100s' here"),
                   node->name);
  case TS_NODE_PROGRAM:
    return evaluate_program(self, node);
  }
  g_assert_not_reached();
}

const TsValue *ts_evaluate(TsEvaluator *evaluator, const TsNode *node) {
  const TsValue *value = NULL;
  if (ts_arena_bytes(evaluator->arena) > MAX_MEMORY)
    ts_fail(evaluator->error, TS_ERROR_LIMIT,
            _("the expression's values are past the limit of 256 MiB"));
  else if (ts_job_tick(0, 1, evaluator->error))
    value = ts_algebra_finish(&evaluator->algebra, dispatch(evaluator, node));
  return value ? value : ts_error_point(evaluator->error, node->start, node->end);
}
