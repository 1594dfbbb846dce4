/* Why a tiled copy does not vectorise on a tensor. CuTe's compiler looks only at the strides within
 * one vector, so a copy that compiles can still be misaligned or out of order. */
#include "lang/builtins/library.h"
#include "layout/flat.h"

typedef struct {
  TsCall *call;
  const TsCopy *copy;
  const char *name; /* translated */
  const TsValue *tensor;
  int64_t chosen;         /* the vector's length, if the atom has no width of its own; else 0 */
  const TsLayout *split;  /* (thread, value, tile) */
  const TsLayout *vector; /* from its values to offsets before any swizzle */
} Side;

static bool open_side(Side *side, int index) {
  TsCall *call = side->call;
  const TsCopy *copy = side->copy;
  int bits = ts_pointer_of(side->tensor).bits;
  if (!side->tensor->layout)
    return ts_call_refuse(call, side->tensor);
  if (copy->holders[index] != TS_HELD_BY_ADDRESS)
    return ts_refuse(
        call->error,
        _("%s: this side of the copy is not in shared or global memory; write _ for it"),
        side->name);
  if (bits && bits != copy->dtype.bits)
    return ts_refuse(call->error,
                     _("%s: the copy is for %d-bit elements, but the tensor's have %d bits"),
                     side->name, copy->dtype.bits, bits);
  int64_t length =
      side->chosen ? side->chosen
                   : (index ? copy->destination : copy->source)->modes[1]->size / copy->dtype.bits;
  side->split = ts_copy_split(call->algebra, copy, index, side->tensor->layout);
  if (side->split)
    side->vector = ts_compose_layouts(call->algebra, side->split->modes[1],
                                      ts_layout_leaf(call->arena, length, 1));
  return side->vector;
}

/* "thread 3's vector from (0,8)". @index counts through the split. */
static const char *name_vector(const Side *side, int which, int64_t index) {
  TsCall *call = side->call;
  const TsLayout *layout = side->tensor->layout;
  g_autoptr(GError) ignored = NULL;
  TsAlgebra aside = {call->arena, &ignored};
  const TsLayout *dense = ts_make_layout(&aside, ts_value_shape(call->arena, layout), NULL);
  const TsLayout *places = ts_copy_split(&aside, side->copy, which, dense);
  int64_t thread = index % side->split->modes[0]->size;
  if (!places || places->size != side->split->size || places->high >= layout->size)
    return ts_format(call->arena, _("a vector of thread %" PRId64), thread);
  g_autoptr(GString) place = g_string_new(NULL);
  int64_t rest = ts_layout_at(places, index);
  for (int i = 0; i < layout->rank; rest /= layout->modes[i++]->size)
    g_string_append_printf(place, "%s%" PRId64, i ? "," : "", rest % layout->modes[i]->size);
  return ts_format(call->arena, _("thread %" PRId64 "'s vector from (%s)"), thread, place->str);
}

/* What CuTe makes of the fault. An atom with no width would just take a narrower vector. */
static const char *verdict(const Side *side, bool compiles) {
  return ts_join(side->call->arena, side->name, ": ",
                 side->chosen ? ""
                 : compiles   ? _("CuTe compiles this copy. ")
                              : _("CuTe does not compile this copy. "),
                 NULL);
}

/* CuTe's test: recast to the vector's type, it is one element. */
static bool check_strides(const Side *side, int which) {
  TsCall *call = side->call;
  int64_t length = side->vector->size;
  TsFlat flat = {0};
  ts_flat_leaves(&flat, side->vector);
  for (const TsMode *mode = flat.modes; mode < flat.modes + flat.count; mode++)
    if (mode->stride < 1 || length % mode->stride || mode->extent > length / mode->stride)
      return ts_refuse(call->error,
                       _("%sThe %" PRId64
                         " elements of %s must be neighbours, but lie at %s. Give each thread its "
                         "values along the tensor's stride of 1, or take a narrower atom"),
                       verdict(side, false), length, name_vector(side, which, 0),
                       ts_layout_text(call->arena, side->vector));
  return true;
}

/* @index counts through the split, to a vector's first value. */
typedef bool (*VectorCheck)(const Side *side, int which, const TsValue *offsets, int64_t index);

static bool check_swizzle(const Side *side, int which, const TsValue *offsets, int64_t index) {
  TsCall *call = side->call;
  int64_t length = side->vector->size;
  int64_t start = ts_value_at(offsets, index), threads = side->split->modes[0]->size;
  for (int64_t v = 1; ts_value_is_swizzled(offsets) && v < length; v++)
    if (ts_value_at(offsets, index + v * threads) != start + ts_layout_at(side->vector, v))
      return ts_refuse(call->error,
                       _("%s: the swizzle breaks up %s. It must keep each %" PRId64
                         " elements together and in order"),
                       side->name, name_vector(side, which, index), length);
  return true;
}

static bool check_alignment(const Side *side, int which, const TsValue *offsets, int64_t index) {
  TsCall *call = side->call;
  int64_t length = side->vector->size, bits = side->copy->dtype.bits,
          start = ts_value_at(offsets, index);
  TsPointer pointer = ts_pointer_of(side->tensor);
  int64_t address = pointer.has_address ? pointer.address % (length * bits) : 0;
  int64_t past = ts_floor_mod(start % length * bits + address * 8, length * bits);
  return !past ||
         ts_refuse(call->error,
                   _("%sIt is misaligned: %s starts %g bytes past a "
                     "multiple of %" PRId64
                     ". The tensor's start and its other strides must be multiples of %" PRId64
                     " elements"),
                   verdict(side, true), name_vector(side, which, index), (double)past / 8,
                   length * bits / 8, length);
}

static bool check_each(const Side *side, int which, VectorCheck check) {
  TsCall *call = side->call;
  const TsValue *offsets =
      ts_value_with_layout(call->arena, ts_without_pointer(side->tensor), side->split);
  int64_t threads = side->split->modes[0]->size, tile = threads * side->split->modes[1]->size;
  /* Without a swizzle, one step along each mode of the tiles stands for all. */
  bool is_plain = !ts_value_is_swizzled(offsets) || !offsets->outer->swizzle.bits;
  TsFlat modes = {0};
  ts_flat_leaves(&modes, side->split->modes[2]);
  int64_t count = is_plain ? modes.count + 1 : side->split->modes[2]->size;
  if (!ts_check_work(ts_mul(count, tile), call->error))
    return false;
  for (int64_t i = 0; i < count; i++) {
    int64_t first = tile * (is_plain && i ? modes.modes[i - 1].weight : i);
    for (int64_t value = 0; value < tile; value += threads * side->vector->size)
      for (int64_t thread = 0; thread < threads; thread++)
        if (!check(side, which, offsets, first + value + thread))
          return false;
  }
  return true;
}

/* A vector is moved as it lies, so its elements need one order on both sides. */
static bool check_order(const Side sides[2], int which) {
  const Side *side = &sides[which];
  const TsLayout *other = sides[!which].vector;
  for (int64_t v = 0; v < side->vector->size; v++)
    if (ts_layout_at(side->vector, v) != (other ? ts_layout_at(other, v) : v))
      return ts_refuse(
          side->call->error,
          _("%sA vector's elements lie at %s here, and at %s on the "
            "other side, so they arrive in the wrong order"),
          verdict(side, true), ts_layout_text(side->call->arena, side->vector),
          ts_layout_text(side->call->arena,
                         other ? other : ts_layout_leaf(side->call->arena, side->vector->size, 1)));
  return true;
}

static bool check_sides(TsCall *call, Side sides[2], int64_t chosen) {
  for (int i = 0; i < 2; i++) {
    sides[i] = (Side){call, call->args[0]->object->copy, i ? _("Destination") : _("Source"),
                      call->args[1 + i], chosen};
    if (sides[i].tensor && sides[i].tensor->kind != TS_WILDCARD && !open_side(&sides[i], i))
      return false;
  }
  for (int i = 0; i < 2; i++)
    if (sides[i].vector &&
        (!check_strides(&sides[i], i) || !check_each(&sides[i], i, check_swizzle)))
      return false;
  for (int i = 0; i < 2; i++)
    if (sides[i].vector && (!check_each(&sides[i], i, check_alignment) || !check_order(sides, i)))
      return false;
  return true;
}

/* For an atom that takes what the tensors allow: the widest vector, and what prevents the next. */
static bool find_widest(TsCall *call, TsObject *object) {
  const TsCopy *copy = object->copy;
  Side sides[2];
  if (!check_sides(call, sides, 1))
    return false;
  int64_t length = 1, values = copy->tiled_tv->modes[1]->size;
  const char *obstacle = NULL;
  while (!obstacle && 2 * length * copy->dtype.bits <= TS_CHUNK_BITS) {
    g_autoptr(GError) error = NULL;
    TsAlgebra algebra = {call->arena, &error};
    TsCall trial = {&algebra, call->arena, &error, call->builtin, call->args, call->count};
    if (values % (2 * length))
      obstacle = ts_format(call->arena, _("a thread's values in a tile number %" PRId64), values);
    else if (!check_sides(&trial, sides, 2 * length))
      obstacle = ts_format(call->arena, "%s", error->message);
    else
      length *= 2;
  }
  ts_format_fact(object, _("Vector"),
                 _("the tensors allow %" PRId64
                   " bits. CuTe takes fewer where it does not know a stride or an alignment"),
                 length * copy->dtype.bits);
  if (obstacle)
    ts_object_add_fact(object, _("No wider"), obstacle);
  return true;
}

static const TsValue *check_copy(TsCall *call) {
  const TsObject *tiled = call->args[0]->object;
  const TsCopy *copy = tiled->copy;
  if (!copy->tiled_tv || !copy->is_typed)
    return ts_refuse(call->error, _("expected a tiled copy of a Copy_Atom, not %s"),
                     ts_value_excerpt(call->arena, call->args[0]));
  if (tiled->n_facts + 2 > TS_MAX_FACTS)
    return ts_call_refuse(call, call->args[0]);
  TsObject *object = ts_arena_copy(call->arena, tiled, sizeof *tiled);
  object->text = ts_call_text(call);
  if (copy->source->size == 1)
    return find_widest(call, object) ? ts_value_object(call->arena, object) : NULL;
  Side sides[2];
  if (!check_sides(call, sides, 0))
    return NULL;
  for (int i = 0; i < 2; i++)
    if (sides[i].vector)
      ts_format_fact(object, sides[i].name,
                     _("vectorises: each %" PRId64 " bits are contiguous and aligned"),
                     sides[i].vector->size * copy->dtype.bits);
  return ts_value_object(call->arena, object);
}

const TsBuiltin ts_vector_builtins[] = {
    {"check_copy", "cv?v", check_copy, 0, "(copy, source, destination)",
     N_("Says why a tiled copy does not vectorise on these tensors. _ leaves one out.")},
    {0},
};
