/* Measuring, picking and rearranging the modes of layouts and of integer tuples. */
#include "lang/builtins/library.h"

/* An integer tuple rides through the functions on layouts as the stride of a layout of ones. */
static const TsLayout *modes_of(TsArena *arena, const TsValue *value) {
  if (value->kind != TS_TUPLE)
    return value->layout ? value->layout : ts_layout_leaf(arena, 1, value->integer);
  const TsLayout **modes = ts_new(arena, const TsLayout *, value->count);
  for (int i = 0; i < value->count; i++)
    modes[i] = modes_of(arena, value->items[i]);
  return ts_layout_nest(arena, modes, value->count);
}

static const TsValue *like(TsCall *call, const TsValue *model, const TsLayout *modes) {
  if (!ts_layout_check(modes, call->error))
    return NULL;
  return model->layout ? ts_value_with_layout(call->arena, model, modes)
                       : ts_value_stride(call->arena, modes);
}

static const TsValue *subject_of(TsCall *call) { return call->args[call->count - 1]; }

static const TsValue *get(TsCall *call) {
  const TsValue *value = subject_of(call);
  for (int i = 0; value && i < call->count - 1; i++) {
    int64_t mode = call->args[i]->integer;
    if (value->kind == TS_TUPLE && mode >= 0 && mode < value->count)
      value = value->items[mode];
    else if (value->layout || ts_value_is_int_tuple(value))
      value = like(call, value, ts_get(call->algebra, modes_of(call->arena, value), mode));
    else
      return ts_refuse(call->error, _("%s has no mode %" PRId64),
                       ts_value_excerpt(call->arena, value), mode);
  }
  return value;
}

static const TsValue *get_mode_or_address(TsCall *call) {
  return call->count == 1 && ts_is_pointer(call->args[0])
             ? ts_recipe(call, "raw_pointer_cast($0)", call->args)
             : get(call);
}

static const TsValue *layout_of(TsCall *call) {
  const TsValue *value = get(call), *own = value ? ts_tensor_layout(call->algebra, value) : NULL;
  return own ? own : value ? ts_without_pointer(value) : NULL;
}

static int64_t product_of(const TsValue *value) {
  if (value->kind != TS_TUPLE)
    return value->layout ? value->layout->size : value->integer;
  int64_t product = 1;
  for (int i = 0; i < value->count; i++)
    product = ts_mul(product, product_of(value->items[i]));
  return product;
}

enum { SHAPE, STRIDE, SIZE, COSIZE, RANK, DEPTH };

static const TsValue *measure(TsCall *call) {
  const TsValue *value = get(call);
  if (!value)
    return NULL;
  const TsLayout *modes = modes_of(call->arena, value);
  switch (call->builtin->variant) {
  case SHAPE:
    return value->layout ? ts_value_shape(call->arena, modes) : value;
  case STRIDE:
    return ts_value_stride(call->arena, modes);
  case SIZE:
    return ts_call_integer(call, product_of(value));
  case COSIZE:
    return ts_call_integer(call, ts_layout_cosize(modes));
  default:
    return ts_call_integer(call, call->builtin->variant == RANK ? modes->rank : modes->depth);
  }
}

static const TsValue *size(TsCall *call) {
  int64_t threads = call->count == 1 ? ts_count_threads(ts_value_unwrap(call->args[0])) : 0;
  return threads ? ts_call_integer(call, threads) : measure(call);
}

static const TsValue *product_each(TsCall *call) {
  const TsValue *tuple = call->args[0];
  if (ts_value_has_wildcard(tuple))
    return ts_refuse(call->error, _("_ has no size"));
  int count = tuple->kind == TS_TUPLE ? tuple->count : 1;
  const TsValue **products = ts_new(call->arena, const TsValue *, count);
  for (int i = 0; i < count; i++) {
    products[i] =
        ts_call_integer(call, product_of(tuple->kind == TS_TUPLE ? tuple->items[i] : tuple));
    if (!ts_value_check(products[i], call->error))
      return NULL;
  }
  return ts_value_tuple(call->arena, products, count);
}

static const TsValue *take_or_group(TsCall *call) {
  const TsValue *subject = subject_of(call);
  return like(call, subject,
              (call->builtin->variant ? ts_group : ts_take_modes)(
                  call->algebra, modes_of(call->arena, subject), call->args[0]->integer,
                  call->args[1]->integer));
}

/* A tuple may hold anything, such as the _ of a coordinate. */
static const TsValue *select_modes(TsCall *call) {
  const TsValue *subject = subject_of(call);
  int count = call->count - 1;
  const TsValue **items = ts_new(call->arena, const TsValue *, count);
  const TsLayout **modes = ts_new(call->arena, const TsLayout *, count);
  if (ts_value_unwrap(subject)->layout)
    subject = ts_value_unwrap(subject);
  for (int i = 0; i < count; i++) {
    if (!(items[i] = TS_RECIPE(call, "get($0, $1)", call->args[i], subject)))
      return NULL;
    modes[i] = items[i]->layout;
  }
  return subject->layout ? like(call, subject, ts_layout_nest(call->arena, modes, count))
                         : ts_value_tuple(call->arena, items, count);
}

static const TsValue *flatten(TsCall *call) {
  return like(call, call->args[0], ts_flatten(call->algebra, modes_of(call->arena, call->args[0])));
}

static bool check_alike(TsCall *call, const TsValue *whole, const TsValue *mode) {
  return (whole->layout ? mode->kind == TS_LAYOUT : !mode->layout) ||
         ts_refuse(call->error, _("%s cannot be a mode of %s"), ts_value_excerpt(call->arena, mode),
                   ts_value_excerpt(call->arena, whole));
}

static const TsValue *extend(TsCall *call) {
  bool has_rank = call->count == 3 ||
                  (call->args[0]->kind == TS_INTEGER && call->args[1] && call->args[1]->layout);
  const TsValue *subject = call->args[has_rank], *mode = call->args[has_rank + 1];
  if (!mode)
    mode = ts_value_layout(call->arena, ts_layout_leaf(call->arena, 1, 0));
  const TsLayout *modes = modes_of(call->arena, subject);
  int64_t rank = modes->rank + 1;
  if (has_rank)
    rank = call->args[0]->kind == TS_INTEGER ? call->args[0]->integer : -1;
  if (rank < modes->rank || rank > TS_MAX_NODES)
    return ts_refuse(call->error, _("the new rank must be from %d to %d"), modes->rank,
                     TS_MAX_NODES);
  if (!check_alike(call, subject, mode))
    return NULL;
  int place = call->builtin->variant ? 0 : modes->rank;
  const TsLayout *added = modes_of(call->arena, mode);
  int copies = (int)rank - modes->rank;
  return copies ? like(call, subject, ts_splice(call->algebra, modes, place, place, added, copies))
                : subject;
}

static const TsValue *replace(TsCall *call) {
  const TsLayout *modes = modes_of(call->arena, call->args[1]),
                 *mode = modes_of(call->arena, call->args[2]);
  int64_t place = call->args[0]->integer;
  if (!ts_get(call->algebra, modes, place) || !check_alike(call, call->args[1], call->args[2]))
    return NULL;
  return like(
      call, call->args[1],
      modes->is_leaf ? mode : ts_splice(call->algebra, modes, (int)place, (int)place + 1, mode, 1));
}

static const TsValue *zip(TsCall *call) {
  const TsLayout *modes = modes_of(call->arena, call->args[0]);
  if (call->count == 2 && !check_alike(call, call->args[0], call->args[1]))
    return NULL;
  if (call->count == 2)
    modes = ts_layout_check(
        ts_layout_pair(call->arena, modes, modes_of(call->arena, call->args[1])), call->error);
  return like(call, call->args[0], ts_zip(call->algebra, modes));
}

/* Here a number only marks a mode, as in dice(Step<_1,X,_1>{}, ...). */
static const TsValue *as_mark(TsArena *arena, const TsValue *item, void *data G_GNUC_UNUSED) {
  return item->kind == TS_INTEGER ? ts_value_integer(arena, 0) : item;
}

static const TsValue *pick_marked(TsCall *call, bool dice) {
  const TsValue *marks = ts_value_map(call->arena, call->args[0], as_mark, NULL);
  const TsLayout *modes = modes_of(call->arena, call->args[1]);
  return like(call, call->args[1], ts_slice(call->algebra, modes, marks, dice, &(int64_t){0}));
}

static const TsValue *slice(TsCall *call) {
  int64_t offset;
  if (!call->args[1]->layout)
    return pick_marked(call, false);
  const TsValue *part = ts_slice_value(call->algebra, call->args[1], call->args[0], &offset);
  if (!part || !call->builtin->variant)
    return part;
  return ts_value_tuple(call->arena, (const TsValue *[]){part, ts_call_integer(call, offset)}, 2);
}

static const TsValue *dice(TsCall *call) { return pick_marked(call, true); }

static const TsValue *crd2idx(TsCall *call) {
  const TsValue *layout = call->args[1];
  if (!layout->layout)
    layout = ts_value_layout(
        call->arena, call->args[2]
                         ? ts_layout_from_tuples(call->arena, layout, call->args[2], call->error)
                         : ts_make_layout(call->algebra, layout, NULL));
  return layout ? ts_apply(call->algebra, layout, call->args[0]) : NULL;
}

typedef struct {
  TsArena *arena;
  int64_t rest;
  int leaves; /* still to come; the last takes all that is left */
} Digits;

static const TsLayout *take_digit(const TsLayout *leaf, void *data) {
  Digits *digits = data;
  int64_t digit = --digits->leaves ? digits->rest % leaf->size : digits->rest;
  digits->rest /= leaf->size;
  return ts_layout_leaf(digits->arena, 1, digit);
}

static const TsValue *idx2crd(TsCall *call) {
  const TsLayout *shape = ts_make_layout(call->algebra, call->args[1], NULL);
  bool is_index = call->args[0]->kind == TS_INTEGER && call->args[0]->integer >= 0;
  Digits digits = {call->arena, is_index ? call->args[0]->integer : 0, 0};
  if (!shape || (!is_index && !ts_slice(call->algebra, shape, call->args[0], false, &digits.rest)))
    return NULL;
  digits.leaves = ts_flatten(call->algebra, shape)->rank;
  return ts_value_stride(call->arena, ts_layout_map(call->arena, shape, take_digit, &digits));
}

enum { CEIL_DIV, SHAPE_DIV, ROUND_UP };

/* A tuple over a number uses the number up from the left, as dividing a layout does. */
static const TsValue *divide_tuple(TsCall *call, const TsValue *a, const TsValue *b) {
  TsArena *arena = call->arena;
  int64_t divisor = product_of(b);
  if (divisor < 1 || ts_overflowed(divisor) || product_of(a) < (a->kind == TS_TUPLE) ||
      (a->kind == TS_TUPLE && b->kind == TS_TUPLE && b->count > a->count))
    return ts_refuse(call->error, _("cannot divide %s by %s"), ts_value_excerpt(arena, a),
                     ts_value_excerpt(arena, b));
  if (a->kind == TS_INTEGER && call->builtin->variant == SHAPE_DIV && a->integer % divisor != 0 &&
      divisor % a->integer != 0)
    return ts_refuse(call->error, _("neither of %" PRId64 " and %" PRId64 " divides the other"),
                     a->integer, divisor);
  if (a->kind == TS_INTEGER)
    return ts_value_check(
        ts_value_integer(arena, ts_mul(ts_ceil_div(a->integer, divisor),
                                       call->builtin->variant == ROUND_UP ? divisor : 1)),
        call->error);
  const TsValue **items = ts_new(arena, const TsValue *, a->count);
  for (int i = 0; i < a->count; i++) {
    const TsValue *part = b->kind == TS_TUPLE && i < b->count
                              ? b->items[i]
                              : ts_value_integer(arena, b->kind == TS_TUPLE ? 1 : divisor);
    if (!(items[i] = divide_tuple(call, a->items[i], part)))
      return NULL;
    divisor = ts_ceil_div(divisor, MAX(product_of(a->items[i]), 1));
  }
  return ts_value_tuple(arena, items, a->count);
}

static const TsValue *divide(TsCall *call) {
  return divide_tuple(call, call->args[0], call->args[1]);
}

static const TsValue *reverse(TsCall *call) {
  const TsLayout *modes = modes_of(call->arena, call->args[0]);
  const TsLayout **reversed = ts_new(call->arena, const TsLayout *, modes->rank);
  for (int i = 0; i < modes->rank; i++)
    reversed[i] = modes->modes[modes->rank - 1 - i];
  return modes->is_leaf
             ? call->args[0]
             : like(call, call->args[0], ts_layout_nest(call->arena, reversed, modes->rank));
}

static const TsValue *tuple_cat(TsCall *call) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (int i = 0; i < call->count && items->len <= TS_MAX_NODES; i++)
    for (int j = 0; j < (call->args[i]->kind == TS_TUPLE ? call->args[i]->count : 1); j++)
      g_ptr_array_add(items, (gpointer)(call->args[i]->kind == TS_TUPLE ? call->args[i]->items[j]
                                                                        : call->args[i]));
  return ts_value_tuple(call->arena, (const TsValue *const *)items->pdata, (int)items->len);
}

static const TsValue *extreme(TsCall *call) {
  const TsValue *best = call->args[0];
  for (int i = 1; i < call->count; i++)
    if (call->builtin->variant ? call->args[i]->integer > best->integer
                               : call->args[i]->integer < best->integer)
      best = call->args[i];
  return best;
}

enum { CONGRUENT, WEAKLY_CONGRUENT, COMPATIBLE };

static const TsValue *shape_of(TsCall *call, const TsValue *value) {
  return value->layout ? ts_value_shape(call->arena, value->layout) : value;
}

static bool fits(const TsValue *a, const TsValue *b, int relation) {
  if (a->kind != TS_TUPLE)
    return relation == CONGRUENT ? b->kind != TS_TUPLE
                                 : relation == WEAKLY_CONGRUENT || a->integer == product_of(b);
  bool all_fit = b->kind == TS_TUPLE && a->count == b->count;
  for (int i = 0; all_fit && i < a->count; i++)
    all_fit = fits(a->items[i], b->items[i], relation);
  return all_fit;
}

static const TsValue *relate_shapes(TsCall *call) {
  const TsValue *a = shape_of(call, call->args[0]), *b = shape_of(call, call->args[1]);
  if (call->builtin->variant == COMPATIBLE &&
      !ts_value_check(ts_call_integer(call, product_of(b)), call->error))
    return NULL;
  return ts_call_integer(call, fits(a, b, call->builtin->variant));
}

static int compare_strides(const void *a, const void *b) {
  const TsLayout *first = *(const TsLayout *const *)a, *second = *(const TsLayout *const *)b;
  return first->stride == second->stride  ? ts_sign(first->size - second->size)
         : first->stride < second->stride ? -1
                                          : 1;
}

/* CuTe has none. This is tensor-layouts', which leaves a single mode as it is, even a nested one.
 */
static const TsValue *sort(TsCall *call) {
  const TsValue *value = call->args[0];
  if (value->layout->rank <= 1)
    return value;
  const TsLayout *flat = ts_flatten(call->algebra, value->layout);
  const TsLayout **modes = ts_new(call->arena, const TsLayout *, flat->rank);
  for (int i = 0; i < flat->rank; i++)
    modes[i] = flat->modes[i];
  qsort((void *)modes, (size_t)flat->rank, sizeof(const TsLayout *), compare_strides);
  return like(call, value, ts_layout_nest(call->arena, modes, flat->rank));
}

const TsBuiltin ts_mode_builtins[] = {
    {"get tuple_element_t", "#v", get_mode_or_address, 0, "<I...>(x)",
     N_("Mode I of a layout or tuple. Further indices go deeper."), TS_BUILTIN_REGROUPS},
    {"tensor", "#v", get, 0, "<I...>(tensor)", N_("The tensor of one of its modes."),
     TS_BUILTIN_REGROUPS_LAYOUT},
    {"layout", "#L", layout_of, 0, "<I...>(x)",
     N_("The layout of a tensor, or of one of its modes."), TS_BUILTIN_UNWRAPS},
    {"shape", "#M", measure, SHAPE, "<I...>(layout)",
     N_("The shape of a layout, or of one of its modes."), TS_BUILTIN_REGROUPS},
    {"stride", "#l", measure, STRIDE, "<I...>(layout)",
     N_("The stride of a layout, or of one of its modes.")},
    {"size product size_v", "#z", size, SIZE, "<I...>(x)",
     N_("The number of elements, or of threads in a tiled MMA or copy."), TS_BUILTIN_REGROUPS},
    {"cosize cosize_v coshape", "#L", measure, COSIZE, "<I...>(layout)",
     N_("How many offsets lie from the lowest to the highest.")},
    {"rank rank_v", "#M", measure, RANK, "<I...>(x)", N_("The number of modes."),
     TS_BUILTIN_REGROUPS},
    {"depth", "#M", measure, DEPTH, "<I...>(x)", N_("How deeply the modes nest."),
     TS_BUILTIN_REGROUPS},
    {"product_each", "t", product_each, 0, "(shape)", N_("The size of each mode.")},
    {"take", "iiM", take_or_group, 0, "<B,E>(x)", N_("Modes B up to, not including, E."),
     TS_BUILTIN_REGROUPS},
    {"group group_modes", "iiM", take_or_group, 1, "<B,E>(x)",
     N_("Nests modes B up to E into one."), TS_BUILTIN_REGROUPS},
    {"select", "#v", select_modes, 0, "<I...>(x)", N_("The given modes, in that order."),
     TS_BUILTIN_REGROUPS},
    {"flatten", "M", flatten, 0, "(x)", N_("Removes all nesting."), TS_BUILTIN_REGROUPS},
    {"append", "M?MM", extend, 0, "<N>(x, mode)",
     N_("Adds a mode at the end, or copies of it up to rank N.")},
    {"prepend", "M?MM", extend, 1, "<N>(x, mode)",
     N_("Adds a mode at the start, or copies of it up to rank N.")},
    {"replace", "iMM", replace, 0, "<I>(x, mode)", N_("Replaces mode I.")},
    {"zip", "M?M", zip, 0, "(x, y)", N_("Pairs up the modes of x and y, or of the modes of x.")},
    {"slice", "vM", slice, 0, "(coordinate, layout)",
     N_("The modes that the coordinate leaves open with _. As in CuTe, the start is dropped."),
     TS_BUILTIN_REGROUPS},
    {"slice_and_offset", "vL", slice, 1, "(coordinate, layout)",
     N_("A slice, and the offset at which it starts.")},
    {"dice", "vM", dice, 0, "(coordinate, x)",
     N_("The modes that the coordinate does not leave open."), TS_BUILTIN_REGROUPS},
    {"crd2idx", "sM?s", crd2idx, 0, "(coordinate, layout)", N_("The offset at a coordinate.")},
    {"idx2crd", "ss", idx2crd, 0, "(index, shape)", N_("An index as a nested coordinate.")},
    {"ceil_div", "ss", divide, CEIL_DIV, "(a, b)",
     N_("a / b, rounded up. Tuples divide mode by mode.")},
    {"shape_div", "ss", divide, SHAPE_DIV, "(a, b)",
     N_("The same, where one must divide the other.")},
    {"round_up round_nearest", "ss", divide, ROUND_UP, "(a, b)",
     N_("a, rounded up to a multiple of b.")},
    {"reverse", "M", reverse, 0, "(x)", N_("The modes in the opposite order."),
     TS_BUILTIN_REGROUPS},
    {"sort", "L", sort, 0, "(layout)", N_("The modes, flattened, from the smallest stride up.")},
    {"congruent is_congruent", "MM", relate_shapes, CONGRUENT, "(a, b)",
     N_("1 if they nest alike, and otherwise 0.")},
    {"weakly_congruent is_weakly_congruent", "MM", relate_shapes, WEAKLY_CONGRUENT, "(a, b)",
     N_("1 if b nests as a does, or further.")},
    {"compatible is_compatible", "MM", relate_shapes, COMPATIBLE, "(a, b)",
     N_("1 if they have one size, and every coordinate of a is one of b.")},
    {"tuple_cat", "v*", tuple_cat, 0, "(a, b, ...)", N_("Joins tuples.")},
    {"min const_min", "i*", extreme, 0, "(a, b, ...)", N_("The smallest.")},
    {"max const_max", "i*", extreme, 1, "(a, b, ...)", N_("The largest.")},
    {0},
};
