#include "catalog/tiled.h"

#include "layout/flat.h"
#include "layout/mapping.h"
#include "layout/modes.h"
#include "layout/tiling.h"

static const TsValue *pair(TsArena *arena, const TsValue *first, const TsValue *second) {
  return ts_value_tuple(arena, (const TsValue *[]){first, second}, 2);
}

static const TsLayout *zipped_divide(TsAlgebra *algebra, const TsLayout *layout,
                                     const TsValue *tiler) {
  return ts_regroup(algebra, ts_logical_divide(algebra, layout, tiler), tiler, TS_ZIPPED);
}

/* layout.compose(first, _) */
static const TsLayout *compose_first(TsAlgebra *algebra, const TsLayout *layout,
                                     const TsValue *first) {
  return first ? ts_compose(algebra, layout,
                            pair(algebra->arena, first, ts_value_wildcard(algebra->arena)))
               : NULL;
}

/* CuTe's repeat<N>(_), which is _ itself for 1. */
static const TsValue *wildcards(TsArena *arena, int count) {
  const TsValue **items = ts_new(arena, const TsValue *, count + 1);
  for (int i = 0; i <= count; i++)
    items[i] = ts_value_wildcard(arena);
  return count == 1 ? items[0] : ts_value_tuple(arena, items, count);
}

static int64_t size_of(const TsValue *mode) {
  int64_t size = mode->kind == TS_TUPLE ? 1 : mode->layout ? mode->layout->size : mode->integer;
  for (int i = 0; mode->kind == TS_TUPLE && i < mode->count; i++)
    size = ts_mul(size, size_of(mode->items[i]));
  return size;
}

const TsLayout *ts_mma_split(TsAlgebra *algebra, const TsMmaAtom *tiled, int operand,
                             const TsLayout *layout) {
  TsArena *arena = algebra->arena;
  const int *axes = ts_operand_axes[operand];
  const int64_t atom[] = {tiled->shape[axes[0]], tiled->shape[axes[1]]};
  const int64_t warps[] = {tiled->threads_vmnk->modes[axes[0] + 1]->size,
                           tiled->threads_vmnk->modes[axes[1] + 1]->size};
  layout = ts_logical_divide(algebra, layout,
                             pair(arena, tiled->tile->items[axes[0]], tiled->tile->items[axes[1]]));
  layout = zipped_divide(algebra, layout, ts_value_integers(arena, atom, 2));
  layout = compose_first(algebra, layout, ts_value_layout(arena, tiled->layouts[operand]));
  return zipped_divide(algebra, layout,
                       pair(arena, ts_value_wildcard(arena), ts_value_integers(arena, warps, 2)));
}

const TsValue *ts_mma_coordinate(TsAlgebra *algebra, const TsMmaAtom *tiled, int operand,
                                 int64_t thread, const TsLayout *split) {
  TsArena *arena = algebra->arena;
  const TsLayout *threads = tiled->threads_vmnk, *inverse = ts_left_inverse(algebra, threads);
  int64_t index = inverse && thread >= 0 ? ts_layout_at(inverse, thread) : -1;
  if (inverse && (index < 0 || index >= threads->size || ts_layout_at(threads, index) != thread))
    return ts_refuse(algebra->error, _("thread %" PRId64 " takes no part in this MMA"), thread);
  int64_t vmnk[4];
  for (int i = 0; inverse && i < 4; index /= threads->modes[i++]->size)
    vmnk[i] = index % threads->modes[i]->size;
  if (!inverse || !split)
    return NULL;
  const int64_t warp[] = {vmnk[ts_operand_axes[operand][0] + 1],
                          vmnk[ts_operand_axes[operand][1] + 1]};
  return pair(
      arena, pair(arena, ts_value_integer(arena, vmnk[0]), ts_value_integers(arena, warp, 2)),
      pair(arena, ts_value_wildcard(arena), wildcards(arena, split->modes[1]->modes[1]->rank)));
}

static const TsLayout *whole_tile(TsAlgebra *algebra, const TsMmaAtom *tiled, int operand,
                                  const int64_t shape[3]) {
  TsArena *arena = algebra->arena;
  const int *axes = ts_operand_axes[operand];
  const TsLayout *threads = tiled->threads_vmnk;
  const TsLayout *tile = ts_make_layout(
      algebra, ts_value_integers(arena, (int64_t[]){shape[axes[0]], shape[axes[1]]}, 2), NULL);
  const TsLayout *split = ts_mma_split(algebra, tiled, operand, tile);
  int64_t m = threads->modes[1]->size, n = threads->modes[2]->size, k = threads->modes[3]->size;
  const TsValue *any = ts_value_wildcard(arena);
  if (operand == TS_OPERAND_C && k > 1) {
    /* Warps along K hold partial sums of the same elements. CuTe leaves them out, and runs off the
     * tile. */
    const TsLayout *repeat =
        ts_layout_triple(arena, ts_layout_leaf(arena, m, 1), ts_layout_leaf(arena, n, m),
                         ts_layout_leaf(arena, k, 0));
    split = compose_first(algebra, split, pair(arena, any, ts_value_layout(arena, repeat)));
  } else if (operand != TS_OPERAND_C) {
    /* The warps along the axis that this operand lacks all hold the same. */
    const TsLayout *repeat =
        ts_layout_pair(arena, ts_layout_leaf(arena, m, operand == TS_OPERAND_A),
                       ts_layout_leaf(arena, n, operand == TS_OPERAND_B));
    split = compose_first(algebra, split,
                          pair(arena, any, pair(arena, ts_value_layout(arena, repeat), any)));
  }
  const TsLayout *all = ts_layout_pair(arena, threads, ts_complement(algebra, threads, NULL));
  const TsLayout *first =
      ts_layout_pair(arena, ts_layout_leaf(arena, threads->size, 1), ts_layout_leaf(arena, 1, 0));
  const TsLayout *by_thread =
      split ? ts_compose_layouts(algebra, first, ts_right_inverse(algebra, all)) : NULL;
  return compose_first(algebra, split, ts_value_layout(arena, by_thread));
}

static bool settle_tile(TsAlgebra *algebra, TsMmaAtom *mma, const TsValue *tile, int64_t shape[3]) {
  const TsValue *modes[3];
  int count = tile && tile->kind == TS_TUPLE ? tile->count : 1;
  if (count > 3)
    return ts_refuse(algebra->error, _("the tile of an MMA has three modes: M, N and K"));
  for (int i = 0; i < 3; i++) {
    int64_t covered = ts_mul(mma->shape[i], mma->threads_vmnk->modes[i + 1]->size);
    modes[i] = !tile || i >= count ? NULL : tile->kind == TS_TUPLE ? tile->items[i] : tile;
    if (!modes[i] || modes[i]->kind == TS_WILDCARD)
      modes[i] = ts_value_integer(algebra->arena, covered);
    shape[i] = modes[i]->kind == TS_TUPLE ? 1 : size_of(modes[i]);
    /* Kernels for Rubin write 1 for no permutation. Partitions are then as with _. */
    if (modes[i]->kind == TS_INTEGER && shape[i] == 1)
      shape[i] = covered;
    if (shape[i] % covered != 0)
      return ts_refuse(
          algebra->error,
          _("the tile's %c, %s, is not a multiple of the %" PRId64 " that the atoms cover"),
          "MNK"[i], ts_value_excerpt(algebra->arena, modes[i]), covered);
  }
  mma->tile = ts_value_tuple(algebra->arena, modes, 3);
  return true;
}

static TsObject *derive(TsArena *arena, const TsObject *atom, const char *text) {
  TsObject *object = ts_arena_copy(arena, atom, sizeof *atom);
  object->arena = arena;
  object->text = text;
  object->n_operands = 0;
  return object;
}

TsObject *ts_tile_mma(TsAlgebra *algebra, const TsObject *atom, const TsLayout *atoms,
                      const TsValue *tile, const char *text) {
  const TsMmaAtom *mma = atom->mma;
  if (mma->threads_vmnk || (atoms && atoms->rank > 3))
    return ts_refuse(algebra->error,
                     _("expected an MMA atom, and a layout of atoms along M, N and K"));
  const TsValue *repeats = ts_value_layout(
      algebra->arena,
      ts_pad_rank(algebra, atoms ? atoms : ts_layout_leaf(algebra->arena, 1, 0), 3));
  return ts_tile_mma_threads(
      algebra, atom,
      ts_regroup(algebra, ts_logical_product(algebra, mma->thread_ids, repeats), repeats, TS_TILED),
      tile, text);
}

/* What the atom says of tensor memory is not the total of a tile of several. */
static void count_columns_for_each(TsObject *object, TsMmaAtom *mma) {
  const char **caption = &mma->captions[TS_OPERAND_C];
  if (*caption)
    *caption = ts_format(object->arena, _("%s for each MMA"), *caption);
  for (TsFact *fact = object->facts; fact < object->facts + object->n_facts; fact++)
    if (g_str_equal(fact->name, _("Tensor memory")))
      fact->text = ts_format(object->arena, _("%s for each MMA"), fact->text);
}

TsObject *ts_tile_mma_threads(TsAlgebra *algebra, const TsObject *atom, const TsLayout *threads,
                              const TsValue *tile, const char *text) {
  static const char *const members[] = {"get_layoutA_TV", "get_layoutB_TV", "get_layoutC_TV"};
  TsArena *arena = algebra->arena;
  TsMmaAtom mma = *atom->mma;
  if (threads &&
      (mma.threads_vmnk || threads->rank != 4 || threads->modes[0]->size != mma.thread_ids->size))
    return ts_refuse(algebra->error,
                     _("expected an MMA atom, and a layout of its %" PRId64
                       " threads and then of atoms along M, N and K"),
                     mma.thread_ids->size);
  mma.threads_vmnk = threads;
  int64_t shape[3] = {0};
  if (!mma.threads_vmnk || !settle_tile(algebra, &mma, tile, shape))
    return NULL;

  TsObject *object = derive(arena, atom, text);
  object->mma = ts_arena_copy(arena, &mma, sizeof mma);
  ts_format_fact(object, _("Tile"), "%" PRId64 " × %" PRId64 " × %" PRId64, shape[0], shape[1],
                 shape[2]);
  if (mma.threads_vmnk->modes[3]->size > 1)
    ts_object_add_fact(
        object, _("Note"),
        _("The atoms along K hold partial sums of the same C. CuTe 4.3's get_layoutC_TV() runs off "
          "the tile here; this agrees with its partition_C()."));
  ts_object_add_member(object, "ThrLayoutVMNK", ts_value_layout(arena, mma.threads_vmnk));
  ts_object_add_member(object, "tile_shape", ts_value_integers(arena, shape, 3));
  if (mma.in_tmem[TS_OPERAND_C] && (shape[TS_M] > mma.shape[TS_M] || shape[TS_N] > mma.shape[TS_N]))
    count_columns_for_each(object, &mma);
  for (int i = 0; i < 3; i++) {
    const TsValue *fragment =
        ts_mma_fragment(algebra, &mma, i, whole_tile(algebra, &mma, i, shape), shape);
    if (!fragment)
      return NULL;
    ts_object_add_member(object, members[i], fragment);
    ts_mma_add_operand(algebra, object, &mma, i, fragment);
  }
  return object;
}

/* From (tile, rest) to (thread, value, rest), for one side of the copy. */
static const TsLayout *to_threads(TsAlgebra *algebra, const TsCopy *tiled, int side,
                                  const TsLayout *divided) {
  TsArena *arena = algebra->arena;
  const TsLayout *reference = ts_copy_in_values(algebra, tiled, tiled->reference);
  const TsLayout *wanted =
      reference ? ts_copy_in_values(algebra, tiled, side ? tiled->destination : tiled->source)
                : NULL;
  const TsLayout *rearranged =
      wanted ? ts_compose_layouts(algebra, ts_right_inverse(algebra, reference), wanted) : NULL;
  if (!rearranged)
    return NULL;
  const int64_t atom[] = {reference->modes[0]->size, reference->modes[1]->size};
  for (int i = 0; i < 2; i++)
    if (tiled->tiled_tv->modes[i]->size % atom[i] != 0)
      return ts_refuse(algebra->error,
                       i ? _("the atom moves %" PRId64
                             " values for each thread, which does not divide the %" PRId64
                             " of the tiled copy")
                         : _("the atom takes %" PRId64
                             " threads, which does not divide the %" PRId64 " of the tiled copy"),
                       atom[i], tiled->tiled_tv->modes[i]->size);
  const TsLayout *atoms =
      zipped_divide(algebra, tiled->tiled_tv, ts_value_integers(arena, atom, 2));
  const TsValue *one = ts_value_integer(arena, 1);
  const TsLayout *by_thread = ts_coalesce(
      algebra, ts_zip(algebra, compose_first(algebra, atoms, ts_value_layout(arena, rearranged))),
      pair(arena, one, pair(arena, one, one)));
  const TsLayout *split = compose_first(algebra, divided, ts_value_layout(arena, by_thread));
  return split ? ts_layout_triple(arena, split->modes[0]->modes[0], split->modes[0]->modes[1],
                                  split->modes[1])
               : NULL;
}

const TsLayout *ts_copy_split(TsAlgebra *algebra, const TsCopy *tiled, int side,
                              const TsLayout *layout) {
  const TsLayout *divided = zipped_divide(algebra, layout, tiled->tiler);
  return divided ? to_threads(algebra, tiled, side, divided) : NULL;
}

const TsValue *ts_copy_coordinate(TsAlgebra *algebra, int64_t thread, const TsLayout *split) {
  TsArena *arena = algebra->arena;
  if (!split)
    return NULL;
  if (thread < 0 || thread >= split->modes[0]->size)
    return ts_refuse(algebra->error, _("there is no thread %" PRId64 ": the copy has %" PRId64),
                     thread, split->modes[0]->size);
  const TsValue *items[] = {ts_value_integer(arena, thread), ts_value_wildcard(arena),
                            wildcards(arena, split->modes[2]->rank)};
  return ts_value_tuple(arena, items, 3);
}

static const TsValue *shape_of(TsArena *arena, const TsValue *tiler, void *data G_GNUC_UNUSED) {
  return tiler->layout ? ts_value_shape(arena, tiler->layout) : tiler;
}

const TsLayout *ts_copy_retile(TsAlgebra *algebra, const TsCopy *tiled, const TsLayout *fragment) {
  TsArena *arena = algebra->arena;
  int64_t first = fragment->modes[0]->size;
  const TsLayout *atom = ts_copy_in_values(algebra, tiled, tiled->reference);
  const TsLayout *tile =
      atom ? ts_make_layout(algebra, ts_value_map(arena, tiled->tiler, shape_of, NULL), NULL)
           : NULL;
  const TsLayout *owners =
      tile ? ts_compose_layouts(algebra, ts_right_inverse(algebra, tiled->tiled_tv), tile) : NULL;
  /* From the tile to the number of each block of first values. */
  const TsLayout *blocks =
      owners ? ts_upcast(algebra, owners, ts_mul(tiled->tiled_tv->modes[0]->size, first)) : NULL;
  const TsValue *order = blocks ? ts_value_layout(arena, ts_right_inverse(algebra, blocks)) : NULL;
  if (!order)
    return NULL;
  const TsLayout *values = zipped_divide(
      algebra, ts_logical_product(algebra, ts_layout_leaf(arena, first, first > 1), order),
      ts_value_layout(arena,
                      ts_layout_leaf(arena, atom->modes[1]->size, atom->modes[1]->size > 1)));
  if (!values)
    return NULL;
  int count = MAX(blocks->rank, 1) + 1;
  int64_t *sizes = ts_new(arena, int64_t, count);
  sizes[0] = first;
  for (int i = 1; i < count; i++)
    sizes[i] = blocks->rank ? blocks->modes[i - 1]->size : blocks->size;
  const TsLayout *divided =
      zipped_divide(algebra, fragment, ts_value_integers(arena, sizes, count));
  const TsLayout *split = compose_first(algebra, divided, ts_value_layout(arena, values));
  if (!split)
    return NULL;
  const TsLayout **modes = ts_new(arena, const TsLayout *, fragment->rank);
  for (int i = 0; i < fragment->rank; i++)
    modes[i] = i ? split->modes[1]->modes[i] : split->modes[0];
  return ts_layout_nest(arena, modes, fragment->rank);
}

/* The smallest extent that one mode of a tiler divides. */
static const TsValue *covered_by(TsArena *arena, const TsValue *tiler, void *data) {
  TsAlgebra *algebra = data;
  if (!tiler->layout)
    return tiler;
  const TsLayout *all = ts_layout_check(
      ts_layout_pair(arena, tiler->layout, ts_complement(algebra, tiler->layout, NULL)),
      algebra->error);
  return all ? ts_value_integer(arena, ts_layout_cosize(all)) : NULL;
}

/* Whether @tiler takes anything but the first elements of each mode, in their order. */
static bool is_strided(const TsValue *tiler) {
  for (int i = 0; tiler->kind == TS_TUPLE && i < tiler->count; i++)
    if (is_strided(tiler->items[i]))
      return true;
  TsFlat flat = {0};
  if (tiler->kind == TS_LAYOUT)
    ts_flat_coalesce(&flat, tiler->layout);
  return tiler->kind == TS_LAYOUT && tiler->layout->size > 1 &&
         (flat.count > 1 || flat.modes[0].stride != 1);
}

static TsFragment fragment_over(const TsCopy *copy, int side, const TsLayout *tile) {
  int64_t rows = tile->rank ? tile->modes[0]->size : 1;
  return (TsFragment){{rows, tile->size / rows},
                      {_("row"), _("column")},
                      copy->dtype,
                      .holder = copy->holders[side]};
}

/* An accumulator has its rows and columns in one mode, which its tiler does not tell apart. But
 * tcgen05.ld and st go along the columns first, so that step is the number of rows. 0 otherwise. */
static int64_t accumulator_rows(TsAlgebra *algebra, const TsCopy *copy, const TsLayout *tensor) {
  if ((copy->traits.kind != TS_ENTRY_TMEM_LOAD && copy->traits.kind != TS_ENTRY_TMEM_STORE) ||
      copy->row_bits <= copy->dtype.bits || !tensor->rank || tensor->modes[0]->size != tensor->size)
    return 0;
  const TsLayout *tile = ts_compose(algebra, tensor, copy->tiler);
  int64_t rows = tile ? ts_layout_at(tile, ts_layout_at(copy->tiled_tv->modes[1], 1)) : 0;
  return rows >= TS_WARP && tensor->size % rows == 0 ? rows : 0;
}

/* What partition_S or partition_D gives of the smallest tensor that the tiler divides. Where the
 * tiler leaves gaps, further tiles fill them, and their values follow those of the first. */
static const TsValue *over_tensor(TsAlgebra *algebra, const TsCopy *copy, int side) {
  const TsValue *shape = ts_value_map(algebra->arena, copy->tiler, covered_by, algebra);
  const TsLayout *tensor = shape ? ts_make_layout(algebra, shape, NULL) : NULL;
  const TsLayout *split = tensor ? ts_copy_split(algebra, copy, side, tensor) : NULL;
  if (!split)
    return NULL;
  TsFragment fragment = fragment_over(copy, side, tensor);
  int64_t rows = accumulator_rows(algebra, copy, tensor);
  if (rows)
    memcpy(fragment.extents, (int64_t[]){rows, tensor->size / rows}, sizeof fragment.extents);
  const TsLayout *values =
      split->modes[2]->size > 1 ? ts_take_modes(algebra, split, 1, 3) : split->modes[1];
  return ts_value_fragment(algebra->arena, ts_layout_pair(algebra->arena, split->modes[0], values),
                           fragment, algebra->error);
}

TsObject *ts_tile_copy(TsAlgebra *algebra, const TsObject *atom, const TsLayout *tiled_tv,
                       const TsValue *tiler, const char *text) {
  static const char *const members[] = {"get_layoutS_TV", "get_layoutD_TV"};
  TsArena *arena = algebra->arena;
  TsCopy copy = *atom->copy;
  if (!tiled_tv)
    return NULL;
  if (copy.tiled_tv || tiled_tv->rank != 2)
    return ts_refuse(algebra->error, _("expected a copy atom, and a layout of (threads, values)"));
  copy.tiled_tv = tiled_tv;
  copy.tiler = tiler;
  const TsLayout *tile = ts_make_layout(
      algebra, pair(arena, ts_value_map(arena, tiler, shape_of, NULL), ts_value_integer(arena, 1)),
      NULL);
  if (!tile)
    return NULL;
  TsObject *object = derive(arena, atom, text);
  object->copy = ts_arena_copy(arena, &copy, sizeof copy);
  ts_object_add_member(object, "Tiler_MN", tiler);
  ts_object_add_member(object, "TiledLayout_TV", ts_value_layout(arena, tiled_tv));
  for (int side = 0; side < 2; side++) {
    /* CuTe's member counts along the tiler's modes, which are the tensor's only if it is plain. */
    TsFragment fragment = fragment_over(&copy, side, tile->modes[0]);
    if (is_strided(tiler))
      memcpy(fragment.axis_names, (const char *[]){_("tiler's row"), _("tiler's column")},
             sizeof fragment.axis_names);
    const TsValue *member = ts_value_fragment(
        arena, ts_take_modes(algebra, to_threads(algebra, &copy, side, tile), 0, 2), fragment,
        algebra->error);
    const TsValue *operand =
        member && is_strided(tiler) ? over_tensor(algebra, &copy, side) : member;
    if (!operand)
      return NULL;
    ts_object_add_member(object, members[side], member);
    ts_copy_add_operand(object, &copy, side, operand);
  }
  const int64_t *extents = object->operands[0].value->fragment->extents;
  const char *size = ts_format(arena, "%" PRId64 " × %" PRId64, extents[0], extents[1]);
  int64_t tiles = extents[0] * extents[1] / tile->size;
  if (tiles > 1)
    size = ts_format(
        arena, _("%s, in which %" PRId64 " tiles interleave; values are numbered through all"),
        size, tiles);
  ts_object_add_fact(object, _("Tile"), size);
  return object;
}
