/* Atoms, tiled MMAs and copies, and the part of a tensor that one thread or one CTA gets. */

#include "lang/builtins/library.h"

const TsObject *ts_whole_of(const TsValue *value) {
  const TsObject *object = value->kind == TS_OBJECT ? value->object : NULL;
  return !object || object->kind == TS_OBJECT_OTHER ? NULL
         : object->kind == TS_OBJECT_THREAD         ? object->thread.whole
                                                    : object;
}

int64_t ts_count_threads(const TsValue *value) {
  const TsObject *whole = ts_whole_of(value);
  if (whole && whole->kind == TS_OBJECT_MMA) {
    const TsMmaAtom *mma = whole->mma;
    return (mma->threads_vmnk ? mma->threads_vmnk : mma->thread_ids)->size;
  }
  const TsLayout *tiled_tv = whole ? whole->copy->tiled_tv : NULL;
  return tiled_tv ? tiled_tv->modes[0]->size : 0;
}

static const TsValue *copy_atom(TsCall *call) {
  TsCopy copy = *call->args[0]->object->copy;
  if (copy.tiled_tv)
    return ts_refuse(call->error, _("expected a copy atom, not a tiled copy"));
  copy.dtype = call->args[1]->dtype;
  copy.is_typed = true;
  copy.text = ts_format(call->arena, "Copy_Atom<%s,%s>", copy.text,
                        ts_value_text(call->arena, call->args[1]));
  /* A copy that fixes no width moves one element. */
  if (copy.source->size == 1)
    copy.row_bits = copy.dtype.bits;
  return ts_atom_value(call->algebra, ts_copy_object(call->algebra, &copy));
}

static const TsValue *make_tiled_mma(TsCall *call) {
  const TsValue *atoms = call->args[1];
  const TsLayout *layout = atoms ? atoms->layout : NULL;
  if (atoms && !layout && !(layout = ts_make_layout(call->algebra, atoms, NULL)))
    return NULL;
  return ts_atom_value(call->algebra, ts_tile_mma(call->algebra, call->args[0]->object, layout,
                                                  call->args[2], ts_call_text(call)));
}

static const TsValue *tile_copy(TsCall *call, const TsLayout *tiled_tv, const TsValue *tiler) {
  return ts_atom_value(call->algebra, ts_tile_copy(call->algebra, call->args[0]->object, tiled_tv,
                                                   tiler, ts_call_text(call)));
}

static const TsValue *mode_sizes(TsArena *arena, const TsLayout *layout) {
  int64_t *sizes = ts_new(arena, int64_t, layout->rank);
  for (int i = 0; i < layout->rank; i++)
    sizes[i] = layout->modes[i]->size;
  return ts_value_integers(arena, sizes, layout->rank);
}

static const TsValue *make_tiled_copy(TsCall *call) {
  TsAlgebra *algebra = call->algebra;
  const TsLayout *threads = call->args[1]->layout;
  const TsLayout *values =
      call->args[2] ? call->args[2]->layout : ts_layout_leaf(call->arena, 1, 0);
  const TsLayout *tile = ts_blocked_product(algebra, threads, values, true),
                 *inverse = ts_right_inverse(algebra, tile);
  if (inverse && inverse->size != tile->size)
    return ts_refuse(
        call->error,
        _("the thread and value layouts must each number their places 0, 1, 2, ... with no gaps"));
  const TsValue *sizes =
      ts_value_integers(call->arena, (int64_t[]){threads->size, values->size}, 2);
  const TsLayout *shape = inverse ? ts_make_layout(algebra, sizes, NULL) : NULL;
  if (!shape)
    return NULL;
  return tile_copy(call, ts_compose_layouts(algebra, inverse, shape),
                   mode_sizes(call->arena, tile));
}

static const TsValue *make_tiled_copy_impl(TsCall *call) {
  return tile_copy(call, call->args[1]->layout, call->args[2]);
}

/* A bare MMA atom stands for itself tiled once. */
static const TsObject *tiled(TsCall *call, const TsObject *object) {
  if (object->kind == TS_OBJECT_MMA)
    return object->mma->threads_vmnk ? object
                                     : ts_tile_mma(call->algebra, object, NULL, NULL, object->text);
  if (object->kind == TS_OBJECT_COPY && object->copy->tiled_tv)
    return object;
  return ts_refuse(call->error, _("expected a tiled MMA or a tiled copy, not %s"), object->text);
}

static const TsValue *make_tiled_copy_like(TsCall *call) {
  const TsObject *model = tiled(call, call->args[1]->object);
  if (!model)
    return NULL;
  int side = call->builtin->variant;
  if (model->kind == TS_OBJECT_COPY && !ts_object_member(model, "get_layoutS_TV"))
    return ts_call_refuse(call, call->args[1]);
  if (model->kind == TS_OBJECT_COPY)
    return tile_copy(call,
                     ts_object_member(model, side ? "get_layoutD_TV" : "get_layoutS_TV")->layout,
                     ts_object_member(model, "Tiler_MN"));
  const TsValue *tv = model->operands[side].value;
  return tile_copy(call, tv->layout, ts_value_integers(call->arena, tv->fragment->extents, 2));
}

/* A copy of the elements that @places, from (thread, value) to an index in @shape, reaches. Its
 * tiler holds what they cover of each mode. */
static const TsValue *tile_copy_over(TsCall *call, const TsValue *places, const TsValue *shape) {
  if (!places || !shape)
    return NULL;
  const TsValue **modes = ts_new(call->arena, const TsValue *, shape->count);
  int64_t *strides = ts_new(call->arena, int64_t, shape->count);
  for (int i = 0; i < shape->count; strides[i++] = 0) {
    strides[i] = 1;
    if (!(modes[i] = TS_RECIPE(call, "filter(composition(make_layout($0, $1), $2))", shape,
                               ts_value_integers(call->arena, strides, shape->count), places)))
      return NULL;
  }
  const TsValue *tiler = ts_value_tuple(call->arena, modes, shape->count);
  const TsValue *tiled_tv =
      TS_RECIPE(call, "composition(left_inverse(composition(make_layout($0), $1)), $2)", shape,
                tiler, places);
  return tiled_tv ? tile_copy(call, tiled_tv->layout, tiler) : NULL;
}

static const TsValue *make_tiled_copy_c_atom(TsCall *call) {
  const TsObject *mma = tiled(call, call->args[1]->object);
  const TsValue *all = mma ? ts_object_member(mma, "get_layoutC_TV") : NULL;
  const TsValue *values = TS_RECIPE(call, "NumValSrc($0)", all ? call->args[0] : NULL);
  if (!all || !values)
    return NULL;
  if (values->integer > all->layout->modes[1]->size)
    return ts_call_refuse(call, call->args[0]);
  return tile_copy_over(
      call, TS_RECIPE(call, "composition($0, make_layout((size(0, $0), $1)))", all, values),
      ts_value_integers(call->arena, all->fragment->extents, 2));
}

static const TsValue *make_cotiled_copy(TsCall *call) {
  const TsValue *places =
      ts_recipe(call, "composition(make_layout(left_inverse($2), make_layout(1)), $1)", call->args);
  const TsValue *reached =
      TS_RECIPE(call, "(coalesce(composition($0, get(1, $1))), coalesce(get(1, $2)))",
                call->args[2], places, call->args[1]);
  if (!reached || !ts_value_equal(reached->items[0], reached->items[1]))
    return reached ? ts_call_refuse(call, call->args[1]) : NULL;
  return tile_copy_over(call, places, mode_sizes(call->arena, call->args[2]->layout));
}

static const TsValue *get_slice(TsCall *call) {
  if (call->args[0]->kind != TS_OBJECT)
    return ts_refuse(call->error, _("expected a tiled MMA or a tiled copy, not %s"),
                     ts_value_excerpt(call->arena, call->args[0]));
  const TsObject *whole = tiled(call, call->args[0]->object);
  if (!whole)
    return NULL;

  TsObject *object = ts_arena_copy(call->arena, whole, sizeof *whole);
  object->kind = TS_OBJECT_THREAD;
  object->text = ts_call_text(call);
  object->thread =
      (TsThreadSlice){whole, call->args[1]->integer, call->args[1]->integer_type.bits != 0};
  object->highlight = ts_format(call->arena, "thread=%" PRId64, object->thread.index);
  return ts_value_object(call->arena, object);
}

/* The piece of @whole at @coordinate of @split, which is @whole's layout regrouped. */
static const TsValue *take_part(TsCall *call, const TsValue *whole, const TsLayout *split,
                                const TsValue *coordinate) {
  const TsValue *regrouped = coordinate ? ts_value_with_layout(call->arena, whole, split) : NULL;
  return regrouped ? ts_slice_view(call->algebra, regrouped, coordinate) : NULL;
}

enum { PARTITION_S = 3, PARTITION_D };

const TsValue *ts_partition(TsCall *call) {
  int operand = call->builtin->variant;
  const TsObject *object = call->args[0]->kind == TS_OBJECT ? call->args[0]->object : NULL;
  const TsThreadSlice *slice = object && object->kind == TS_OBJECT_THREAD ? &object->thread : NULL;
  if (!slice || slice->whole->kind != (operand < PARTITION_S ? TS_OBJECT_MMA : TS_OBJECT_COPY))
    return ts_refuse(call->error,
                     operand < PARTITION_S
                         ? _("expected one thread of an MMA: mma.get_slice(thread)")
                         : _("expected one thread of a tiled copy: copy.get_slice(thread)"));
  const TsLayout *layout = call->args[1]->layout;
  if (operand >= PARTITION_S) {
    /* No law holds for the values that a multicast has past its tile. */
    TsAlgebra lenient = *call->algebra;
    const TsCopy *copy = slice->whole->copy;
    const TsLayout *split = ts_copy_split(copy->is_multicast ? &lenient : call->algebra, copy,
                                          operand - PARTITION_S, layout);
    return take_part(call, call->args[1], split,
                     ts_copy_coordinate(call->algebra, slice->index, split));
  }
  const TsLayout *split = ts_mma_split(call->algebra, slice->whole->mma, operand, layout);
  const TsValue *place =
      split ? ts_mma_coordinate(call->algebra, slice->whole->mma, operand, slice->index, split)
            : NULL;
  return take_part(call, call->args[1], split, place);
}

const TsValue *ts_partition_shape(TsCall *call) {
  const TsObject *whole = ts_whole_of(call->args[0]);
  if (!whole || whole->kind != TS_OBJECT_MMA)
    return ts_refuse(call->error, _("expected an MMA, or one thread of it"));
  const TsObject *mma = tiled(call, whole);
  const TsLayout *split = mma ? ts_mma_split(call->algebra, mma->mma, call->builtin->variant,
                                             ts_make_layout(call->algebra, call->args[1], NULL))
                              : NULL;
  const TsValue *coordinate =
      split ? ts_mma_coordinate(call->algebra, mma->mma, call->builtin->variant, 0, split) : NULL;
  int64_t index;
  const TsLayout *part =
      coordinate ? ts_slice(call->algebra, split, coordinate, false, &index) : NULL;
  return part ? ts_value_shape(call->arena, part) : NULL;
}

static const TsValue *tile_shape(TsCall *call) {
  const TsObject *mma = tiled(call, call->args[call->count - 1]->object);
  const TsValue *shape = mma ? ts_object_member(mma, "tile_shape") : NULL;
  int64_t mode = call->count > 1 ? call->args[0]->integer : 0;
  if (mode < 0 || mode > 2)
    return ts_refuse(call->error, _("the tile of an MMA has three modes: M, N and K"));
  if (!shape)
    return NULL;
  /* A tile of 1 is drawn as far as the atoms reach, but CuTe says 1. */
  const TsValue *sizes[3];
  for (int i = 0; i < 3; i++)
    sizes[i] =
        mma->mma->tile->items[i]->kind == TS_INTEGER ? mma->mma->tile->items[i] : shape->items[i];
  return call->count > 1 ? sizes[mode] : ts_value_tuple(call->arena, sizes, 3);
}

/* The items of @tuple at which @step has a number. */
static const TsValue *project(TsCall *call, const TsValue *tuple, const TsValue *step) {
  if (!step)
    return tuple;
  if (step->kind != TS_TUPLE || tuple->kind != TS_TUPLE || step->count != tuple->count)
    return ts_refuse(call->error, _("the projection %s needs an item for each of %s"),
                     ts_value_excerpt(call->arena, step), ts_value_excerpt(call->arena, tuple));
  const TsValue **items = ts_new(call->arena, const TsValue *, tuple->count);
  int count = 0;
  for (int i = 0; i < tuple->count; i++)
    if (step->items[i]->kind != TS_WILDCARD)
      items[count++] = tuple->items[i];
  return ts_value_tuple(call->arena, items, count);
}

/* Divides the tensor by @tiler, and fixes one of the two halves at @place. */
static const TsValue *cut(TsCall *call, const TsValue *tiler, const TsValue *place,
                          int fixed_half) {
  const TsLayout *divided =
      ts_regroup(call->algebra, ts_logical_divide(call->algebra, call->args[0]->layout, tiler),
                 tiler, TS_ZIPPED);
  if (!divided)
    return NULL;
  const TsValue *halves[2];
  for (int half = 0; half < 2; half++) {
    int rank = divided->modes[half]->rank,
        given = half == fixed_half && place->kind == TS_TUPLE ? place->count : 0;
    const TsValue **items = ts_new(call->arena, const TsValue *, MAX(rank, given) + 1);
    for (int i = 0; i <= MAX(rank, given); i++)
      items[i] = i < given ? place->items[i] : ts_value_wildcard(call->arena);
    halves[half] = half == fixed_half && place->kind != TS_TUPLE ? place
                   : rank == 1 && !given                         ? items[0]
                                         : ts_value_tuple(call->arena, items, MAX(rank, given));
  }
  return take_part(call, call->args[0], divided, ts_value_tuple(call->arena, halves, 2));
}

static const TsValue *local_tile(TsCall *call) {
  const TsValue *tiler = project(call, call->args[1], call->args[3]);
  const TsValue *place = tiler ? project(call, call->args[2], call->args[3]) : NULL;
  return place ? cut(call, tiler, place, 1) : NULL;
}

/* The index in each mode at which @threads gives @thread. */
static const TsValue *place_of(TsCall *call, const TsLayout *threads, int64_t thread) {
  const TsLayout *inverse = ts_left_inverse(call->algebra, threads);
  if (!inverse)
    return NULL;
  int64_t index = thread >= 0 ? ts_layout_at(inverse, thread) : -1;
  if (index < 0 || index >= threads->size || ts_layout_at(threads, index) != thread)
    return ts_refuse(call->error, _("there is no thread %" PRId64 " in %s"), thread,
                     ts_layout_text(call->arena, threads));
  int64_t *digits = ts_new(call->arena, int64_t, threads->rank);
  for (int i = 0; i < threads->rank; index /= threads->modes[i++]->size)
    digits[i] = index % threads->modes[i]->size;
  return ts_value_integers(call->arena, digits, threads->rank);
}

static const TsValue *get_flat_coord(TsCall *call) {
  const TsValue *place = place_of(call, call->args[0]->layout, call->args[1]->integer);
  return place && call->args[0]->layout->is_leaf ? place->items[0] : place;
}

static const TsValue *local_partition(TsCall *call) {
  const TsLayout *threads = call->args[1]->layout;
  const TsValue *place = place_of(call, threads, call->args[2]->integer);
  const TsValue *tiler =
      place ? project(call, mode_sizes(call->arena, threads), call->args[3]) : NULL;
  return tiler ? cut(call, tiler, project(call, place, call->args[3]), 0) : NULL;
}

const TsBuiltin ts_atom_builtins[] = {
    {"MMA_Traits MMA_Atom", "a", ts_call_argument, 0, "<Operation>",
     N_("An MMA, with the members ALayout, BLayout, CLayout, ThrID and Shape_MNK."),
     TS_BUILTIN_PACKS},
    {"Copy_Traits", "c", ts_call_argument, 0, "<Operation>",
     N_("A copy, with the members SrcLayout, DstLayout and RefLayout, in bits.")},
    {"Copy_Atom", "cd", copy_atom, 0, "<Operation, T>", N_("A copy of elements of type T."),
     TS_BUILTIN_TAKES_TYPES},
    {"make_tiled_mma TiledMMA", "a?Mt", make_tiled_mma, 0, "(atom, atoms, tile)",
     N_("An MMA repeated over warps, and then over values to fill the tile."),
     TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy", "cl?l", make_tiled_copy, 0, "(atom, threads, values)",
     N_("A copy in which each thread moves a block of values."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_impl TiledCopy", "clt", make_tiled_copy_impl, 0, "(atom, layout, tiler)",
     N_("A copy with any (thread, value) layout."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_A", "ca", make_tiled_copy_like, TS_OPERAND_A, "(atom, mma)",
     N_("A copy that matches the MMA's operand A."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_B", "ca", make_tiled_copy_like, TS_OPERAND_B, "(atom, mma)",
     N_("A copy that matches the MMA's operand B."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_C", "ca", make_tiled_copy_like, TS_OPERAND_C, "(atom, mma)",
     N_("A copy that matches the MMA's accumulator."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_C_atom", "ca", make_tiled_copy_c_atom, 0, "(atom, mma)",
     N_("A copy that matches the MMA's accumulator."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_cotiled_copy", "cll", make_cotiled_copy, 0, "(atom, layout, data)",
     N_("A copy with any (thread, value) layout."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_S", "cc", make_tiled_copy_like, 0, "(atom, copy)",
     N_("A copy that matches another's source."), TS_BUILTIN_GIVES_LAYOUT},
    {"make_tiled_copy_D", "cc", make_tiled_copy_like, 1, "(atom, copy)",
     N_("A copy that matches another's destination."), TS_BUILTIN_GIVES_LAYOUT},
    {"ThrMMA ThrCopy", "vv", ts_call_argument, 0, "<Tiled, thread>",
     N_("The tiled MMA or copy, since a type does not say which thread."), TS_BUILTIN_TAKES_TYPES},
    {"get_slice get_thread_slice", "vi", get_slice, 0, "(tiled, thread)",
     N_("One thread of a tiled MMA or copy. Its figure highlights that thread.")},
    {"partition_A", "vL", ts_partition, TS_OPERAND_A, "(thread, tensor)",
     N_("The thread's part of A, as (MMA, M, K)."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"partition_B", "vL", ts_partition, TS_OPERAND_B, "(thread, tensor)",
     N_("The thread's part of B, as (MMA, N, K)."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"partition_C", "vL", ts_partition, TS_OPERAND_C, "(thread, tensor)",
     N_("The thread's part of C, as (MMA, M, N)."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"partition_S", "vL", ts_partition, PARTITION_S, "(thread, tensor)",
     N_("What the thread reads, as (copy, rest...)."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"partition_D", "vL", ts_partition, PARTITION_D, "(thread, tensor)",
     N_("What the thread writes, as (copy, rest...)."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"partition_shape_A", "as", ts_partition_shape, TS_OPERAND_A, "(mma, shape)",
     N_("The shape of each thread's part of A.")},
    {"partition_shape_B", "as", ts_partition_shape, TS_OPERAND_B, "(mma, shape)",
     N_("The shape of each thread's part of B.")},
    {"partition_shape_C", "as", ts_partition_shape, TS_OPERAND_C, "(mma, shape)",
     N_("The shape of each thread's part of C.")},
    {"tile_shape", "a", tile_shape, 0, "(mma)", N_("M, N and K of a tiled MMA.")},
    {"tile_size tile_size_mnk", "ia", tile_shape, 0, "<I>(mma)", N_("M, N or K of a tiled MMA.")},
    {"local_tile", "Ltv?v", local_tile, 0, "(tensor, tiler, coordinate, projection)",
     N_("One tile of a tensor. The projection is optional."), TS_BUILTIN_REGROUPS_LAYOUT},
    {"get_flat_coord", "li", get_flat_coord, 0, "(layout, offset)",
     N_("The index in each mode at which the layout gives an offset.")},
    {"local_partition", "Lli?v", local_partition, 0, "(tensor, threads, thread, projection)",
     N_("One thread's element of every tile. The projection is optional."),
     TS_BUILTIN_REGROUPS_LAYOUT},
    {0},
};
