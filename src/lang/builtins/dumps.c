/* MMAs and copies of which only the layouts are known, as in CuTe's printouts. */
#include "lang/builtins/library.h"

/* Past this a copy is drawn in rows of 128 bytes, and not of 16. */
#define SMALL_COPY_BITS 4096

static bool check_threads(TsCall *call, const TsLayout *threads, int first, int count) {
  for (int i = first; i < first + count; i++) {
    const TsLayout *layout = call->args[i]->layout;
    if (layout->rank != 2 || layout->modes[0]->size != threads->size || layout->low < 0 ||
        threads->low < 0)
      return ts_refuse(call->error, _("%s is no (thread, value) layout for the threads %s"),
                       ts_value_excerpt(call->arena, call->args[i]),
                       ts_value_excerpt(call->arena, call->args[0]));
  }
  return true;
}

/* Registers have a width, which the printout lacks, so the values are only numbered. */
static TsHolder holder_of(const TsMmaAtom *mma, int operand) {
  const TsLayout *threads = mma->layouts[operand]->modes[0];
  if (threads->size <= 2 && mma->shape[TS_M] >= 32)
    return TS_HELD_BY_CTA;
  return threads->size > TS_WARP && threads->high == 0 ? TS_HELD_IN_COMMON : TS_HELD_BY_ADDRESS;
}

static const TsValue *mma_from_layouts(TsCall *call) {
  const TsValue *shape = call->args[1];
  TsMmaAtom mma = {ts_call_text(call), .thread_ids = call->args[0]->layout};
  for (int i = 0; i < 3; i++) {
    const TsValue *extent = shape->kind == TS_TUPLE && shape->count == 3 ? shape->items[i] : NULL;
    if (!extent || extent->kind != TS_INTEGER || extent->integer < 1)
      return ts_refuse(call->error, _("expected a shape (M,N,K), not %s"),
                       ts_value_excerpt(call->arena, shape));
    mma.shape[i] = extent->integer;
    mma.layouts[i] = call->args[2 + i]->layout;
  }
  if (!check_threads(call, mma.thread_ids, 2, 3))
    return NULL;
  /* Only AMD has atoms of 64 threads, and those are one wavefront. */
  mma.warp_size = mma.thread_ids->size == 64 ? 64 : 0;
  for (int i = 0; i < 3; i++) {
    mma.holders[i] = holder_of(&mma, i);
    mma.captions[i] = mma.holders[i] == TS_HELD_BY_ADDRESS ? _("registers") : NULL;
  }
  mma.instruction = ts_format(
      call->arena,
      _("Atoms of %" PRId64 " × %" PRId64 " × %" PRId64 ", whose element types are not given"),
      mma.shape[TS_M], mma.shape[TS_N], mma.shape[TS_K]);
  return ts_atom_value(call->algebra, ts_mma_object(call->algebra, &mma));
}

static const TsValue *tile_over_threads(TsCall *call) {
  return ts_atom_value(call->algebra, ts_tile_mma_threads(call->algebra, call->args[0]->object,
                                                          call->args[1]->layout, call->args[2],
                                                          ts_call_text(call)));
}

/* From (thread, value) to (thread, bit). */
static const TsLayout *in_bits(TsCall *call, const TsLayout *values, int bits) {
  TsArena *arena = call->arena;
  const TsLayout *wide = ts_compose_layouts(call->algebra, ts_layout_leaf(arena, 2, bits), values);
  if (!wide)
    return NULL;
  const TsLayout *each = ts_coalesce(
      call->algebra, ts_layout_pair(arena, ts_layout_leaf(arena, bits, 1), wide->modes[1]), NULL);
  return ts_layout_check(ts_layout_pair(arena, wide->modes[0], each), call->error);
}

static const TsValue *copy_from_layouts(TsCall *call) {
  TsCopy copy = {ts_call_text(call),
                 _("A copy, known by its layouts"),
                 .thread_ids = call->args[0]->layout,
                 .holders = {TS_HELD_BY_ADDRESS, TS_HELD_BY_ADDRESS},
                 .captions = {_("what each thread reads"), _("what each thread writes")},
                 .dtype = call->args[4]->dtype,
                 .axis_names = {_("element"), _("row")}};
  if (!check_threads(call, copy.thread_ids, 1, 3) ||
      !(copy.source = in_bits(call, call->args[1]->layout, copy.dtype.bits)) ||
      !(copy.destination = in_bits(call, call->args[2]->layout, copy.dtype.bits)) ||
      !(copy.reference = in_bits(call, call->args[3]->layout, copy.dtype.bits)))
    return NULL;
  int64_t tile = MAX(copy.source->high, copy.destination->high) + 1;
  int64_t row = tile > SMALL_COPY_BITS ? TS_LINE_BITS : TS_CHUNK_BITS;
  copy.row_bits = tile % row == 0 && row % copy.dtype.bits == 0 ? row : tile;
  return ts_atom_value(call->algebra, ts_copy_object(call->algebra, &copy));
}

const TsBuiltin ts_dump_builtins[] = {
    {"mma_from_layouts", "lslll", mma_from_layouts, 0, "(threads, (M,N,K), A, B, C)",
     N_("An MMA atom with the given (thread, value) layouts.")},
    {"copy_from_layouts", "lllld", copy_from_layouts, 0,
     "(threads, source, destination, reference, T)",
     N_("A copy atom with the given (thread, value) layouts.")},
    {"make_tiled_mma_vmnk", "al?t", tile_over_threads, 0, "(atom, threads, tile)",
     N_("make_tiled_mma, from the layout that CuTe prints as ThrLayoutVMNK.")},
    {0},
};
