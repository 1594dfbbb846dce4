#include "lang/evaluate.h"

#include "catalog/kernel.h"
#include "lang/arithmetic.h"
#include "lang/builtins-kernels.h"
#include "lang/builtins.h"
#include "lang/names.h"
#include "lang/source.h"
#include "lang/words.h"
#include "layout/composed.h"
#include "layout/coordinates.h"
#include "layout/iterator.h"
#include "layout/job.h"
#include "layout/object.h"

#define MAX_MEMORY ((size_t)256 << 20)
#define SPARE_ARGUMENTS 4
/* More than any tree has, so only functions that call each other reach it. */
#define MAX_DEPTH 1024

/* Python names arguments that are in their place anyway: make_layout(shape, stride=...). */
static bool is_in_place(const TsNode *call, int index) {
  const char *name = call->children[index]->name;
  bool is_last = index + 1 == call->count;
  return call->kind != TS_NODE_TUPLE &&
         ((index == 0 && g_str_equal(name, "shape")) ||
          (index == 1 && g_str_equal(name, "stride")) ||
          (index && is_last && ts_name_in(name, " stride order swizzle offset preoffset ")));
}

/* The element type that @node names, if it is a plain C integer. */
static const TsValue *integer_type(TsEvaluator *self, const TsNode *node) {
  if (node->kind != TS_NODE_NAME || node->count || !ts_name_in(node->name, " int unsigned long "))
    return NULL;
  return ts_value_new(self->arena,
                      (TsValue){.kind = TS_DTYPE, .dtype = {*node->name == 'l' ? 64 : 32}});
}

/* @node with those types as literals: itself, its arguments, and the items of a tuple there. */
static TsNode *with_types(TsEvaluator *self, const TsNode *node) {
  TsNode *copy = ts_arena_copy(self->arena, node, sizeof *node);
  const TsValue *type = integer_type(self, node);
  if (type)
    *copy = (TsNode){TS_NODE_LITERAL, node->start, node->end, .value = type};
  copy->children = ts_new(self->arena, TsNode *, node->count + 1);
  for (int i = 0; i < node->count; i++) {
    TsNode *child = node->children[i];
    bool is_reached = !child->count || g_strcmp0(child->name, "tuple") == 0;
    copy->children[i] = is_reached ? with_types(self, child) : child;
  }
  return copy;
}

const TsValue **ts_evaluate_arguments(TsEvaluator *evaluator, const TsNode *node,
                                      const TsValue *subject) {
  const TsValue **values =
      ts_new(evaluator->arena, const TsValue *, node->count + 1 + SPARE_ARGUMENTS);
  values[node->n_template] = subject;
  for (int i = 0; i < node->count; i++) {
    const TsNode *child = node->children[i];
    if (child->kind == TS_NODE_BINDING && is_in_place(node, i))
      child = child->subject;
    if (!(values[i + (subject && i >= node->n_template)] = ts_evaluate(evaluator, child)))
      return NULL;
  }
  return values;
}

static const TsValue *evaluate_chain(TsEvaluator *self, const TsNode *node, bool is_tensor);

static const TsValue *call_builtin(TsEvaluator *self, const TsBuiltin *builtin, const TsNode *node,
                                   const TsValue *subject) {
  if (builtin->traits & TS_BUILTIN_PACKS && node->n_template > 1 &&
      node->children[0]->kind == TS_NODE_NAME && !node->children[0]->count) {
    TsNode operation = *node->children[0];
    operation.children = node->children + 1;
    operation.count = operation.n_template = node->n_template - 1;
    return ts_evaluate(self, &operation);
  }

  if (builtin->traits & TS_BUILTIN_TEMPLATE_ONLY && node->n_template &&
      node->count > node->n_template) {
    TsNode bare = *node;
    bare.count = bare.n_template;
    return call_builtin(self, builtin, &bare, subject);
  }

  if (builtin->traits & TS_BUILTIN_TAKES_TYPES)
    node = with_types(self, node);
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
  if (ts_name_in(node->name, " int unsigned long "))
    ts_fail(self->error, TS_ERROR_INVALID,
            _("'%s' is a value known only at run time: put a number in its place"), node->name);
  else if (nearest)
    ts_fail(self->error, TS_ERROR_INVALID, _("unknown name '%.100s'; did you mean '%s'?"),
            node->name, nearest);
  else
    ts_fail(self->error, TS_ERROR_INVALID, _("unknown name '%.100s'"), node->name);
  return ts_error_point(self->error, node->name_start, node->name_end);
}

/* Each type of the DSL's IR is a function of the language under another name. */
static const TsValue *evaluate_ir_type(TsEvaluator *self, const TsNode *node) {
  static const char *const functions[][2] = {
      {" !cute.layout !cute.composed_layout !cute.tile !cute.swizzle !cute.shape !cute.stride "
       "!cute.coord !cute.int_tuple ",
       "decltype"},
      {" !cute.memref !cute.coord_tensor !cute.counting_tensor !cute_nvgpu.smem_desc_view ",
       "make_tensor"},
      {" !cute_nvgpu.smem_desc ", "DescriptorIterator"}};
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (ts_name_in(node->name, functions[i][0]))
      return call_builtin(self, ts_builtin_find(functions[i][1]), node, NULL);
  return ts_fail(self->error, TS_ERROR_INVALID, _("%.100s is no layout, tile or tensor"),
                 node->name);
}

/* Whether a cast to @type leaves @number as it is. An unknown type is taken for an alias of int. */
static bool survives_cast(int64_t number, const char *type) {
  TsDType dtype = {ts_name_in(type, " long size_t ssize_t ptrdiff_t intptr_t uintptr_t ") ? 64 : 32,
                   "s"};
  if (ts_name_in(type, " unsigned uint size_t uintptr_t "))
    dtype.name = "u";
  else if (ts_dtype_parse(type, &dtype) && !(dtype.name && strchr("su", *dtype.name)))
    return false;
  int bits = dtype.bits - (*dtype.name == 's');
  return (number >= 0 || *dtype.name == 's') &&
         (bits >= 63 || (number < 0 ? ~number : number) >> bits == 0);
}

static const TsValue *evaluate_cast(TsEvaluator *self, const TsNode *node) {
  const TsValue *value = ts_evaluate(self, node->children[node->n_template]);
  const TsValue *bare = value ? ts_value_unwrap(value) : NULL;
  if (bare && bare->kind == TS_INTEGER && !survives_cast(bare->integer, ts_cast_target(node)))
    return ts_fail(self->error, TS_ERROR_INVALID,
                   _("a cast to %.100s would not leave the integer %" PRId64 " as it is"),
                   ts_cast_target(node), bare->integer);
  return value;
}

static const TsValue *evaluate_name(TsEvaluator *self, const TsNode *node) {
  const TsValue *variable = g_hash_table_lookup(self->variables, node->name);
  const TsBuiltin *builtin = ts_builtin_find(node->name);
  const TsNode *function = g_hash_table_lookup(self->functions, node->name);
  if (function && !variable)
    return node->count ? ts_evaluate_constant_call(self, node)
                       : ts_evaluate_formula(self, function, node->name, node == self->root);
  if (variable && !(builtin && (node->n_template || node->is_qualified)))
    return apply(self, variable, node);
  if (g_str_equal(node->name, "tensor") && node->count == 1 &&
      node->children[0]->kind == TS_NODE_CHAIN)
    return evaluate_chain(self, node->children[0], true);
  if (builtin)
    return call_builtin(self, builtin, node, NULL);
  if (node->n_template == 1 && node->children[0]->kind == TS_NODE_POINTER_TYPE &&
      g_str_has_suffix(node->name, "_cast"))
    return ts_evaluate(self, node->children[0]);
  if (ts_cast_target(node))
    return evaluate_cast(self, node);
  if (*node->name == '!')
    return evaluate_ir_type(self, node);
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
  return ts_pair_strides(&self->algebra, parts[0], parts[1]);
}

/* In 1/16@0 the quotient is a ratio. */
static const TsValue *evaluate_scale(TsEvaluator *self, const TsNode *node) {
  if (node->kind != TS_NODE_OPERATOR || node->token != '/')
    return ts_evaluate(self, node);
  const TsValue **terms = ts_evaluate_arguments(self, node, NULL);
  if (terms && terms[1]->kind != TS_INTEGER)
    return ts_fail(self->error, TS_ERROR_INVALID, _("the denominator of a ratio is an integer"));
  return terms ? ts_basis_scale(&self->algebra, terms[0], 1, terms[1]->integer) : NULL;
}

static const TsValue *evaluate_basis(TsEvaluator *self, const TsNode *node) {
  const TsValue *scale = evaluate_scale(self, node->children[0]);
  const TsValue *index = scale ? ts_evaluate(self, node->children[1]) : NULL;
  if (index && index->kind != TS_INTEGER)
    return ts_fail(self->error, TS_ERROR_INVALID, _("expected the number of a coordinate after @"));
  return index ? ts_basis_nest(&self->algebra, scale, index->integer) : NULL;
}

static const TsValue *evaluate_operator(TsEvaluator *self, const TsNode *node) {
  const TsValue **values = ts_evaluate_arguments(self, node, NULL);
  if (!values)
    return NULL;
  for (int i = 0; node->token == '*' && i < 2; i++)
    if (values[i]->kind == TS_BASIS && values[!i]->kind == TS_INTEGER)
      return ts_basis_scale(&self->algebra, values[i], values[!i]->integer, 1);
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
  const TsValue *type = ts_evaluate(self, with_types(self, node->subject));
  /* sparse_elem<S,T> stands for a pointer to it already. */
  if (type && type->kind == TS_POINTER && type->pointer.sparsity)
    return type;
  if (type && type->kind != TS_DTYPE)
    return ts_fail(self->error, TS_ERROR_INVALID, _("expected an element type before '*', not %s"),
                   ts_value_excerpt(self->arena, type));
  return type ? ts_value_new(self->arena,
                             (TsValue){.kind = TS_POINTER, .pointer = {.bits = type->dtype.bits}})
              : NULL;
}

static const TsValue *evaluate_swizzled_pointer(TsEvaluator *self, const TsNode *node) {
  const TsValue *swizzle = ts_evaluate(self, node->subject);
  return swizzle ? ts_swizzle_pointer(&self->algebra, swizzle, node->value) : NULL;
}

/* From the right. A number, or a flag after a swizzle, is the offset between its neighbours. */
static const TsValue *evaluate_chain(TsEvaluator *self, const TsNode *node, bool is_tensor) {
  const TsValue *result = ts_evaluate(self, node->children[node->count - 1]);
  for (int i = node->count - 2; result && i >= 0; i--) {
    if (ts_value_unwrap(result)->kind >= TS_LAYOUT)
      result = ts_value_unwrap(result);
    const TsValue *link = ts_evaluate(self, node->children[i]);
    if (!link)
      return NULL;
    /* Outside tensor<>, a bare integer is no origin: it is more likely what is left of "A o 0 o B".
     */
    bool is_origin = i == 0 && (is_tensor || link->kind == TS_TUPLE) && ts_value_is_int_tuple(link);
    link = is_origin ? link : ts_value_unwrap(link);
    if (is_origin) {
      result = ts_attach(&self->algebra, link, result);
    } else if (i > 0 && (link->kind == TS_INTEGER || link->kind == TS_POINTER)) {
      const TsValue *outer = ts_evaluate(self, node->children[--i]);
      result =
          outer ? ts_compose_offset(&self->algebra, ts_value_unwrap(outer), link, result) : NULL;
    } else {
      const TsValue *outer = ts_can_open(link) ? ts_open(&self->algebra, link) : link;
      result = outer ? ts_compose_values(&self->algebra, outer, result) : NULL;
      result = outer != link ? ts_close(&self->algebra, link, result, true) : result;
    }
    result = ts_algebra_finish(&self->algebra, result);
  }
  return result;
}

static const TsValue *evaluate_program(TsEvaluator *self, const TsNode *node) {
  g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
  self->variables = variables;
  self->functions = functions;
  const TsValue *value = NULL;
  for (int i = 0; i < node->count; i++) {
    const TsNode *statement = node->children[i];
    const TsNode *expression = statement->kind == TS_NODE_BINDING ? statement->subject : statement;
    self->root = i + 1 == node->count ? expression : NULL;
    bool is_function = statement != expression && expression->kind == TS_NODE_FORMULA;
    /* A function with open extents has no value until it is called, or ends the text. */
    bool has_value = !is_function || self->root || !ts_formula_is_open(expression);
    if (has_value &&
        !(value = is_function ? ts_evaluate_formula(self, expression, statement->name, self->root)
                              : ts_evaluate(self, expression)))
      break;
    if (statement->kind == TS_NODE_BINDING) {
      g_hash_table_insert(variables, (gpointer)statement->name, has_value ? (gpointer)value : NULL);
      g_hash_table_insert(functions, (gpointer)statement->name,
                          is_function ? (gpointer)expression : NULL);
    }
  }
  self->variables = self->functions = NULL;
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
    return node->token == '@' ? evaluate_basis(self, node) : evaluate_operator(self, node);
  case TS_NODE_CHOICE:
    return evaluate_choice(self, node);
  case TS_NODE_LAYOUT:
    return evaluate_layout(self, node);
  case TS_NODE_CHAIN:
    return evaluate_chain(self, node, false);
  case TS_NODE_SWIZZLED_POINTER:
    return evaluate_swizzled_pointer(self, node);
  case TS_NODE_POINTER_TYPE:
    return evaluate_pointer_type(self, node);
  case TS_NODE_FORMULA:
    return ts_evaluate_formula(self, node, NULL, node == self->root);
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
  if (++evaluator->depth > MAX_DEPTH)
    ts_fail(evaluator->error, TS_ERROR_LIMIT, _("calls are past the limit of nesting"));
  else if (ts_arena_bytes(evaluator->arena) > MAX_MEMORY)
    ts_fail(evaluator->error, TS_ERROR_LIMIT,
            _("the expression's values are past the limit of 256 MiB"));
  else if (ts_job_tick(0, 1, evaluator->error))
    value = ts_algebra_finish(&evaluator->algebra, dispatch(evaluator, node));
  evaluator->depth--;
  return value ? value : ts_error_point(evaluator->error, node->start, node->end);
}
