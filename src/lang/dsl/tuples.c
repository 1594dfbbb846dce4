/* The DSL's functions on modes. In Python, a tuple may hold anything. */
#include "lang/dsl/private.h"

static const TsValue *tuple_of(TsCall *call, const GPtrArray *items) {
  return ts_value_tuple(call->arena, (const TsValue *const *)items->pdata, (int)items->len);
}

static const TsValue *wrapped(TsCall *call, const TsValue *value) {
  return value->kind == TS_TUPLE ? value : ts_value_tuple(call->arena, &value, 1);
}

static int rank_of(const TsValue *value) {
  return value->kind == TS_TUPLE ? value->count : value->layout ? value->layout->rank : 1;
}

/* The first argument's mode at the path that the second gives. */
static const TsValue *get(TsCall *call) {
  const TsValue *value = call->args[0], *path = wrapped(call, call->args[1]);
  for (int i = 0; value && !ts_is_none(call->args[1]) && i < path->count; i++) {
    const TsValue *mode = path->items[i];
    if (value->kind == TS_TUPLE && mode->kind == TS_INTEGER && mode->integer < 0)
      mode = ts_call_integer(call, mode->integer + value->count);
    value = TS_RECIPE(call, "get($0, $1)", mode, value);
  }
  return value;
}

static const TsValue *shape_of(TsArena *arena G_GNUC_UNUSED, const TsValue *item, void *call) {
  return TS_RECIPE(call, "shape($0)", item);
}

static const TsValue *shape(TsCall *call) {
  call->args[0] = ts_value_map(call->arena, call->args[0], shape_of, call);
  return call->args[0] ? get(call) : NULL;
}

static const TsValue *size(TsCall *call) {
  return TS_RECIPE(call, "size($0)", ts_whole_of(call->args[0]) ? call->args[0] : get(call));
}

static const TsValue *cosize(TsCall *call) { return TS_RECIPE(call, "cosize($0)", get(call)); }

static const TsValue *rank(TsCall *call) {
  const TsValue *value = get(call);
  return value ? ts_call_integer(call, rank_of(value)) : NULL;
}

static const TsValue *select_modes(TsCall *call) {
  const TsValue *input = call->args[0], *modes = wrapped(call, call->args[1]);
  const TsValue **items = ts_new(call->arena, const TsValue *, modes->count);
  const TsLayout **layouts = ts_new(call->arena, const TsLayout *, modes->count);
  if (!input->layout && input->kind != TS_TUPLE)
    return ts_call_refuse(call, input);
  for (int i = 0; i < modes->count; i++) {
    if (!(items[i] = TS_DSL(call, "cute.get", input, modes->items[i])))
      return NULL;
    layouts[i] = items[i]->layout;
  }
  return input->layout ? ts_value_with_layout(call->arena, input,
                                              ts_layout_nest(call->arena, layouts, modes->count))
                       : ts_value_tuple(call->arena, items, modes->count);
}

static const TsValue *group_modes(TsCall *call) {
  const TsValue *input = call->args[0], *last = call->args[2];
  if (!ts_is_none(last) && last->kind != TS_INTEGER)
    return ts_call_refuse(call, last);
  int64_t count = rank_of(input), begin = call->args[1]->integer,
          end = ts_is_none(last) ? count : last->integer;
  begin = begin < 0 ? MAX(begin + count, 0) : begin;
  end = end < 0 ? end + count : input->layout ? end : MIN(end, count);
  if (begin >= end)
    return ts_call_refuse(call, call->args[1]);
  if (input->layout)
    return ts_value_with_layout(call->arena, input,
                                ts_group(call->algebra, input->layout, begin, end));
  if (input->kind != TS_TUPLE)
    return wrapped(call, input);
  return TS_RECIPE(call, "tuple_cat($0, ($1), $2)",
                   ts_value_tuple(call->arena, input->items, (int)begin),
                   ts_value_tuple(call->arena, input->items + begin, (int)(end - begin)),
                   ts_value_tuple(call->arena, input->items + end, (int)(count - end)));
}

enum { SLICE, DICE };

static bool pick(TsCall *call, const TsValue *value, const TsValue *marks, GPtrArray *picked) {
  if (marks->kind != TS_TUPLE) {
    if (ts_is_none(marks) == (call->builtin->variant == SLICE))
      g_ptr_array_add(picked, (gpointer)value);
    return true;
  }
  if (value->kind != TS_TUPLE || value->count != marks->count)
    return ts_call_refuse(call, marks);
  for (int i = 0; i < marks->count; i++)
    if (!pick(call, value->items[i], marks->items[i], picked))
      return false;
  return true;
}

/* The DSL slices a flagged layout as if its swizzle counted elements. That is right only where it
 * leaves the swizzle alone. */
static const TsValue *slice_layout(TsCall *call, const TsValue *layout, const TsValue *place) {
  int64_t start;
  if (ts_is_tensor(layout) || layout->kind != TS_COMPOSED || !layout->flag_bits)
    return ts_slice_value(call->algebra, layout, place, &start);
  const TsValue *part =
      ts_slice_value(call->algebra, ts_dsl_unflagged(call->arena, layout), place, &start);
  if (part && layout->outer->swizzle.bits && (part->kind != TS_COMPOSED || part->offset))
    return ts_call_unsupported(call);
  return part ? ts_value_with_layout(call->arena, layout,
                                     ts_slice(call->algebra, layout->layout, place, false, &start))
              : NULL;
}

static const TsValue *slice_or_dice(TsCall *call) {
  const TsValue *value = call->args[0], *marks = call->args[1];
  if (value->layout)
    return call->builtin->variant == SLICE ? slice_layout(call, value, marks)
                                           : TS_RECIPE(call, "dice($0, $1)", marks, value);
  g_autoptr(GPtrArray) picked = g_ptr_array_new();
  if (!pick(call, value, marks, picked))
    return NULL;
  return marks->kind != TS_TUPLE && picked->len ? value : tuple_of(call, picked);
}

static const TsValue *repeated(TsCall *call, const TsValue *item, int64_t count) {
  if (count < 0 || count > TS_MAX_NODES)
    return ts_call_refuse(call, ts_call_integer(call, count));
  const TsValue **items = ts_new(call->arena, const TsValue *, count);
  for (int i = 0; i < count; i++)
    items[i] = item;
  return ts_value_tuple(call->arena, items, (int)count);
}

enum { APPEND, PREPEND };

static const TsValue *extend(TsCall *call) {
  const TsValue *input = call->args[0], *item = call->args[1], *target = call->args[2];
  bool prepends = call->builtin->variant == PREPEND;
  if (ts_is_none(target))
    target = ts_call_integer(call, rank_of(input) + 1);
  if (target->kind != TS_INTEGER)
    return ts_call_refuse(call, target);
  if (input->layout)
    return TS_RECIPE(call, prepends ? "prepend($0, $1, $2)" : "append($0, $1, $2)", target, input,
                     ts_is_none(item) ? ts_recipe(call, "make_layout(1)", NULL) : item);
  return TS_RECIPE(call, prepends ? "tuple_cat($1, $0)" : "tuple_cat($0, $1)", input,
                   repeated(call, ts_is_none(item) ? ts_call_integer(call, 1) : item,
                            target->integer - rank_of(input)));
}

static const TsValue *extend_by_ones(TsCall *call) {
  call->args[2] = call->args[1];
  call->args[1] = ts_value_wildcard(call->arena);
  return extend(call);
}

static const TsValue *repeat(TsCall *call) {
  return call->args[1]->integer == 1 && call->builtin->variant
             ? call->args[0]
             : repeated(call, call->args[0], call->args[1]->integer);
}

/* The same function again, on each item of the second argument and with the first, or its items. */
static const TsValue *for_each_item(TsCall *call, const char *path, bool in_pairs) {
  const TsValue *first = call->args[0], *profile = call->args[1];
  if (in_pairs && (first->kind != TS_TUPLE || first->count != profile->count))
    return ts_call_refuse(call, profile);
  const TsValue **items = ts_new(call->arena, const TsValue *, profile->count);
  for (int i = 0; i < profile->count; i++)
    if (!(items[i] = TS_DSL(call, path, in_pairs ? first->items[i] : first, profile->items[i])))
      return NULL;
  return ts_value_tuple(call->arena, items, profile->count);
}

static const TsValue *repeat_like(TsCall *call) {
  return call->args[1]->kind == TS_TUPLE ? for_each_item(call, "cute.repeat_like", false)
                                         : call->args[0];
}

static const TsValue *product_like(TsCall *call) {
  return call->args[1]->kind == TS_TUPLE ? for_each_item(call, "cute.product_like", true)
                                         : ts_recipe(call, "size($0)", call->args);
}

static const TsValue *product_each(TsCall *call) {
  return call->args[0]->kind == TS_TUPLE ? ts_recipe(call, "product_each($0)", call->args)
                                         : call->args[0];
}

static void add_leaves(const TsValue *value, GPtrArray *leaves) {
  if (value->kind != TS_TUPLE)
    g_ptr_array_add(leaves, (gpointer)value);
  for (int i = 0; value->kind == TS_TUPLE && i < value->count; i++)
    add_leaves(value->items[i], leaves);
}

static const TsValue *flatten(TsCall *call) {
  const TsValue *value = call->args[0];
  /* The DSL leaves a composed layout as it is. */
  if (value->kind != TS_TUPLE && !call->builtin->variant)
    return value->kind == TS_LAYOUT || ts_is_tensor(value)
               ? ts_recipe(call, "flatten($0)", call->args)
               : value;
  g_autoptr(GPtrArray) leaves = g_ptr_array_new();
  add_leaves(value, leaves);
  return tuple_of(call, leaves);
}

static const TsValue *unwrap(TsCall *call) { return ts_value_unwrap(call->args[0]); }

/* Unlike CuTe's, it gives one number for whatever it divides by one number. */
static const TsValue *ceil_div(TsCall *call) {
  const TsValue *input = call->args[0], *tiler = call->args[1];
  if (tiler->layout && (!tiler->layout->is_leaf || tiler->layout->stride > 1))
    return ts_call_unsupported(call);
  if (input->kind != TS_TUPLE || tiler->kind != TS_TUPLE)
    return TS_RECIPE(call, "ceil_div(size($0), size($1))", input, tiler);
  if (tiler->count > input->count)
    return ts_call_refuse(call, tiler);
  const TsValue **items =
      ts_arena_copy(call->arena, input->items, sizeof(const TsValue *) * (size_t)input->count);
  for (int i = 0; i < tiler->count; i++) {
    const TsValue *by = tiler->items[i];
    if (!ts_is_none(by) && !(items[i] = TS_DSL(call, "cute.ceil_div", items[i], by)))
      return NULL;
  }
  return ts_value_tuple(call->arena, items, input->count);
}

static const TsValue *round_up(TsCall *call) {
  const TsValue *a = call->args[0], *b = call->args[1];
  if (a->kind != b->kind)
    return ts_call_refuse(call, b);
  if (a->kind != TS_TUPLE)
    return ts_recipe(call, "round_up($0, $1)", call->args);
  call->args[1] =
      TS_DSL(call, "cute.append", b, ts_call_integer(call, 1), ts_call_integer(call, a->count));
  return call->args[1] ? for_each_item(call, "cute.round_up", true) : NULL;
}

static const TsValue *is_major(TsCall *call) {
  const TsValue *first = ts_recipe(call, "get(0, flatten(get($0, $1)))", call->args);
  return first ? ts_call_integer(call, first->integer == 1) : NULL;
}

#define ANY TS_BUILTIN_REGROUPS

const TsDslFunction ts_dsl_tuples[] = {
    {"cute", "get", "input, mode=()", "vv", .call = get, ANY},
    {"cute", "shape", "input, *, mode=None", "vv", .call = shape, ANY},
    {"cute", "size", "a, mode=()", "vv", .call = size, ANY},
    {"cute", "cosize", "a, mode=()", "Lv", .call = cosize},
    {"cute", "rank", "a, mode=()", "vv", .call = rank, ANY},
    {"cute", "depth", "a", "v"},
    {"cute", "is_congruent is_weakly_congruent", "a, b", "MM"},
    {"cute", "select", "input, mode", "vs", .call = select_modes, ANY},
    {"cute", "group_modes", "input, begin, end=None", "viv", .call = group_modes, REGROUPED},
    {"cute", "slice_", "src, coord", "vv", .call = slice_or_dice, ANY, SLICE},
    {"cute", "dice", "src, dicer", "vv", .call = slice_or_dice, ANY, DICE},
    {"cute", "append", "input, elem, up_to_rank=None", "vvv", .call = extend, ANY, APPEND},
    {"cute", "prepend", "input, elem, up_to_rank=None", "vvv", .call = extend, ANY, PREPEND},
    {"cute", "append_ones", "t, up_to_rank=None", "Lv", .call = extend_by_ones, REGROUPED, APPEND},
    {"cute", "prepend_ones", "t, up_to_rank=None", "Lv", .call = extend_by_ones, REGROUPED,
     PREPEND},
    {"cute", "repeat", "x, n", "vp", .call = repeat, .variant = true},
    {"cute", "repeat_as_tuple", "x, n", "vp", .call = repeat},
    {"cute", "repeat_like", "x, target", "vv", .call = repeat_like},
    {"cute", "product", "a", "s"},
    {"cute", "product_each", "a", "s", .call = product_each},
    {"cute", "product_like", "a, target_profile", "sv", .call = product_like},
    {"cute", "flatten", "a", "v", .call = flatten, ANY},
    {"cute", "flatten_to_tuple", "a", "v", .call = flatten, .variant = true},
    {"cute", "wrap", "x", "v", "tuple_cat($0)"},
    {"cute", "unwrap", "x", "v", .call = unwrap},
    {"cute", "tuple_cat", "*", "v*"},
    {"cute", "shape_div", "lhs, rhs", "ss"},
    {"cute", "ceil_div", "input, tiler", "st", .call = ceil_div},
    {"cute", "round_up", "a, b", "ss", .call = round_up},
    {"cute", "idx2crd", "idx, shape", "ss"},
    {"cute", "is_major", "mode, stride", "is", .call = is_major},
    {"cute", "assume", "src, divby=None, pow2=None", "vvv", "$0"},
    {"cutlass top", "const_expr", "expression", "v", "$0"},
    {"cute", "arch.WARP_SIZE", "", "", "32"},
    {"cute", "arch.WARPS_PER_WARPGROUP", "", "", "4"},
    {"cute", "arch.THREADS_PER_WARPGROUP", "", "", "128"},
    {"cutlass", "min max", "*", "i*"},
    {0},
};
