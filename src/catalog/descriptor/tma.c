/* Where TMA puts a box in shared memory, under the rules of cuTensorMapEncodeTiled for element
 * strides of 1. */
#include "catalog/descriptor/tma.h"

#include "layout/composed.h"
#include "layout/mapping.h"

#define PADDED_ROW 128 /* elements */
#define PADDED_GROUP 16
#define GATHERED_ROWS 4
#define SWIZZLES                                                                                   \
  TS_SWIZZLE_CHOICES ",SWIZZLE_128B_ATOM_32B_FLIP_8B,SWIZZLE_128B_ATOM_64B,SWIZZLE_96B"

/* The tensor cores read none of these. */
enum { FLIP_8B, ATOM_64B, SPAN_96B };
static const TsSwizzleMode own_modes[] = {
    [FLIP_8B] = {"SWIZZLE_128B_ATOM_32B_FLIP_8B", .width = 128, .swizzle = {2, 5, 2}},
    [ATOM_64B] = {"SWIZZLE_128B_ATOM_64B", .width = 128, .swizzle = {1, 6, 1}},
    [SPAN_96B] = {"SWIZZLE_96B", .width = 96, .swizzle = {1, 4, 3}},
};
static const TsSwizzle flip = {1, 3, 4};

const TsSwizzleMode *ts_tma_mode_at(int index) {
  int own = index - TS_N_SWIZZLE_MODES;
  return own < 0                              ? &ts_swizzle_modes[index]
         : own < (int)G_N_ELEMENTS(own_modes) ? &own_modes[own]
                                              : NULL;
}

TsSwizzle ts_tma_inner_swizzle(const TsSwizzleMode *mode) {
  return mode == &own_modes[FLIP_8B] ? flip : (TsSwizzle){0};
}

bool ts_tma_takes_padding(const TsSwizzleMode *mode) {
  return (!mode->swizzle.bits || mode->width == 128) && mode != &own_modes[FLIP_8B] &&
         mode != &own_modes[ATOM_64B];
}

const TsSwizzleMode *ts_tma_mode_of(TsSwizzle swizzle) {
  for (int i = 0; i < TS_N_SWIZZLE_MODES; i++)
    if (memcmp(&ts_swizzle_modes[i].swizzle, &swizzle, sizeof swizzle) == 0)
      return &ts_swizzle_modes[i];
  return swizzle.bits == 2 && swizzle.base == 6 ? &own_modes[ATOM_64B] : NULL;
}

static bool check_padded(const TsTmaBox *box, GError **error) {
  const TsSwizzleMode *mode = box->mode;
  if (box->bits != 4 && box->bits != 6)
    return ts_refuse(error, _("cuTensorMapEncodeTiled: a padded type has 4 or 6 bits, not %d"),
                     box->bits);
  if (box->dims[0] != PADDED_ROW)
    return ts_refuse(
        error, _("cuTensorMapEncodeTiled: boxDim[0] of a padded type must be 128, not %" PRId64),
        box->dims[0]);
  return ts_tma_takes_padding(mode) ||
         ts_refuse(error,
                   _("cuTensorMapEncodeTiled: a padded type is loaded with SWIZZLE_NONE, "
                     "SWIZZLE_128B or SWIZZLE_128B_ATOM_32B, not %s"),
                   mode->symbol);
}

static bool check_box(const TsTmaBox *box, GError **error) {
  int bits = box->bits;
  for (int i = 0; i < box->rank; i++)
    if (box->dims[i] < 1 || box->dims[i] > TS_TMA_BOX_DIM)
      return ts_refuse(error,
                       _("cuTensorMapEncodeTiled: boxDim[%d] must be from 1 to 256, not %" PRId64),
                       i, box->dims[i]);
  if (box->is_padded)
    return check_padded(box, error);
  if (bits != 4 && bits != 8 && bits != 16 && bits != 32 && bits != 64)
    return ts_refuse(
        error,
        _("cuTensorMapEncodeTiled: tensorDataType has 8, 16, 32 or 64 bits, or 4 packed; not %d. "
          "For the padded 4- and 6-bit types, see tma_box_padded"),
        bits);
  /* The driver asks this of an interleaved tensor too, although its manual does not. */
  int64_t row_bits = box->dims[0] * bits;
  if (row_bits % TS_CHUNK_BITS != 0)
    return ts_refuse(error,
                     _("cuTensorMapEncodeTiled: boxDim[0] must be a multiple of 16 bytes, which is "
                       "%d elements, not %" PRId64),
                     TS_CHUNK_BITS / bits, box->dims[0]);
  /* The driver has no such mode: only tensormap.replace sets it. */
  if (box->mode == &own_modes[SPAN_96B] && (box->interleave || row_bits / 8 > box->mode->width))
    return ts_refuse(
        error, _("the 96-byte swizzle takes no interleave, and no row of more than 96 bytes"));
  if (box->interleave)
    return box->rank >= 3 ||
           ts_refuse(
               error,
               _("cuTensorMapEncodeTiled: an interleaved tensor has 3 to 5 dimensions, not %d"),
               box->rank);
  if (box->mode->swizzle.bits && row_bits / 8 > box->mode->width)
    return ts_refuse(
        error,
        _("cuTensorMapEncodeTiled: boxDim[0] is %" PRId64
          " bytes, but CU_TENSOR_MAP_%s allows at most %d; copy a wider tile as several boxes"),
        row_bits / 8, box->mode->symbol, box->mode->width);
  return true;
}

static const TsValue *swizzled(TsAlgebra *algebra, const TsSwizzleMode *mode, int bits,
                               const TsLayout *layout) {
  if (mode != &own_modes[FLIP_8B])
    return ts_compose_flagged(algebra, mode->swizzle, bits, layout);
  TsSwizzle outer = mode->swizzle;
  const TsValue *inner = ts_compose_flagged(algebra, flip, bits, layout);
  if (!inner || !ts_swizzle_recast(&outer, 8, bits, algebra->error))
    return NULL;
  return ts_make_tensor(
      algebra, (TsPointer){TS_MEMORY_SHARED, bits},
      ts_value_chain(algebra->arena, ts_value_swizzle(algebra->arena, outer), 0, inner));
}

const TsValue *ts_tma_box(TsAlgebra *algebra, const TsTmaBox *box) {
  TsArena *arena = algebra->arena;
  if (!check_box(box, algebra->error))
    return NULL;
  /* Offsets cannot count 6-bit elements across the gaps, so those are drawn as bytes. */
  int bits = box->is_padded && box->bits == 6 ? 8 : box->bits, count = 1;
  const TsLayout *modes[TS_TMA_RANK + 1];
  int64_t stride = box->dims[0];
  if (box->interleave) {
    stride = box->interleave * 8 / bits;
    modes[0] = ts_layout_leaf(arena, stride, 1);
  } else if (box->is_padded) {
    stride = PADDED_ROW * 8 / bits;
    modes[0] = ts_layout_build(arena, "(%d,%d):(1,%d)", PADDED_GROUP * box->bits / bits,
                               PADDED_ROW / PADDED_GROUP, TS_CHUNK_BITS / bits);
  } else {
    modes[0] = ts_layout_leaf(arena, stride, 1);
    /* A row that is narrower than the swizzle still takes its whole width. */
    stride = box->mode->swizzle.bits ? box->mode->width * 8 / bits : stride;
  }
  /* With interleave, boxDim[0] counts slices, and the last dimension but one is not traversed. */
  for (int i = !box->interleave; i < box->rank; i++) {
    int64_t extent = box->interleave && i == box->rank - 2 ? 1 : box->dims[i];
    modes[count++] = ts_layout_leaf(arena, extent, stride);
    stride *= extent;
  }
  while (box->interleave && count > 2 && modes[count - 1]->size == 1)
    count--;
  if (stride * bits / 8 > ts_descriptor_range(TS_ARCH_RUBIN))
    return ts_fail(algebra->error, TS_ERROR_LIMIT,
                   _("the box takes %" PRId64 " bytes, more than any GPU's shared memory"),
                   stride * bits / 8);
  /* Rows come first, as in CuTe's K-major atoms. */
  const TsLayout *row = modes[0];
  modes[0] = modes[count > 1];
  modes[count > 1] = row;
  return swizzled(algebra, box->mode, bits,
                  count > 1 || !row->is_leaf ? ts_layout_nest(arena, modes, count) : row);
}

typedef enum { PLAIN, PADDED, INTERLEAVED, GATHERED } Form;

/* What the cells alone would hide, or would pass off as settled. */
static const char *note_of(TsArena *arena, const TsTmaBox *box, Form form) {
  if (form == INTERLEAVED)
    return ts_format(arena, _("a row is a slice of %d bytes"), box->interleave);
  if (form == PADDED)
    return box->bits == 6 ? _("a cell is a byte, and each 12 hold 16 elements of 6 bits")
                          : _("8 bytes of padding follow each 16 elements");
  if (box->mode == &own_modes[SPAN_96B])
    return _("unconfirmed: that rows lie 96 bytes apart");
  if (box->mode == &own_modes[FLIP_8B])
    return _("unconfirmed: that the odd rows are those flipped");
  return form == GATHERED && box->mode->swizzle.bits &&
                 box->dims[0] * box->bits / 8 < box->mode->width
             ? _("unconfirmed: that narrow rows are padded")
             : NULL;
}

static const TsValue *build(const TsEntry *entry, TsAlgebra *algebra, TsRequest *request) {
  Form form = *(const Form *)entry->data;
  const TsValue *const *numbers = request->args + 2;
  int index = ts_symbol_index(request->args[1], SWIZZLES, algebra->error);
  const TsSwizzleMode *mode = index < 0 ? NULL : ts_tma_mode_at(index);
  if (!mode)
    return NULL;
  TsTmaBox box = {mode, request->args[0]->dtype.bits, form == PADDED};
  if (form == INTERLEAVED) {
    int64_t bytes = (*numbers++)->integer;
    if (bytes != 16 && bytes != 32)
      return ts_refuse(algebra->error,
                       _("cuTensorMapEncodeTiled: the interleave is 16 or 32 bytes, not %" PRId64),
                       bytes);
    box.interleave = (int)bytes;
  }
  for (; box.rank < TS_TMA_RANK && numbers[box.rank]; box.rank++)
    box.dims[box.rank] = numbers[box.rank]->integer;
  if (form == GATHERED)
    box.dims[box.rank++] = GATHERED_ROWS;
  const TsValue *value = ts_tma_box(algebra, &box);
  request->note = value ? note_of(algebra->arena, &box, form) : NULL;
  return value;
}

#define EXTENTS "1,2,4,8,16,32,64,128,256"
#define TYPE_AND_SWIZZLE                                                                           \
  {N_("Element type"), TS_PARAM_DTYPE, NULL}, { N_("Swizzle"), TS_PARAM_SYMBOL, SWIZZLES }
#define DIM(i)                                                                                     \
  { "boxDim[" #i "]", TS_PARAM_INTEGER, EXTENTS, (i) > 0 }
#define DIMS DIM(0), DIM(1), DIM(2), DIM(3), DIM(4)

static void add_entry(TsFamily *family, const char *name, Form form, const TsParam *params,
                      const char *summary) {
  ts_family_add(family, (TsEntry){name, .summary = summary, .params = params, .build = build,
                                  .data = ts_arena_copy(family->arena, &form, sizeof form)});
}

static TsPreset *add_example(TsFamily *family, int sm, const char *title, const char *arguments,
                             const char *purpose) {
  TsPreset *preset = ts_preset_choose(ts_family_add_preset(family, arguments, purpose), title);
  preset->gpus &= ts_gpus_since(sm);
  return preset;
}

void ts_add_tma_box(TsFamily *family) {
  static const TsParam plain[] = {TYPE_AND_SWIZZLE, DIMS, {0}},
                       row[] = {TYPE_AND_SWIZZLE, DIM(0), {0}},
                       interleaved[] = {TYPE_AND_SWIZZLE,
                                        {N_("Interleave"), TS_PARAM_INTEGER, "16,32"},
                                        DIMS,
                                        {0}};
  const char *unmeasured = _("As the PTX ISA describes it; not measured.");
  add_entry(family, "tma_box", PLAIN, plain,
            N_("Where TMA (cp.async.bulk.tensor) puts a box of cuTensorMapEncodeTiled in shared "
               "memory. boxDim[0] is contiguous and drawn across: a multiple of 16 bytes, and no "
               "wider than the swizzle. Align the box to 128 bytes, and to the swizzle's period."));
  add_example(family, 90, _("Full rows"), "half_t,SWIZZLE_128B,64,16", NULL)->instruction =
      "cp.async.bulk.tensor.2d";
  add_example(family, 90, _("Padded rows"), "half_t,SWIZZLE_64B,16,16",
              _("Rows narrower than the swizzle are padded."));
  add_example(family, 100, _("64-byte atoms"), "half_t,SWIZZLE_128B_ATOM_64B,64,8", unmeasured);
  add_example(family, 100, _("8-byte flip"), "half_t,SWIZZLE_128B_ATOM_32B_FLIP_8B,64,8",
              _("Every other row is flipped. No source settles which: here, the odd ones."));
  add_example(family, 100, _("96-byte swizzle"), "half_t,SWIZZLE_96B,48,8",
              _("For sm_103a, through tensormap.replace. No source settles the rows' pitch."));

  add_entry(family, "tma_box_interleaved", INTERLEAVED, interleaved,
            N_("A box of a tensor whose channels lie in slices of 16 or 32 bytes, as in NC/8HWC8. "
               "Each row is a slice. "
               "boxDim[0] counts slices, and the last dimension but one gives only one, whatever "
               "its boxDim."));
  add_example(family, 90, _("Interleaved"), "half_t,SWIZZLE_32B,32,16,1,1", NULL);

  add_entry(family, "tma_box_padded", PADDED, plain,
            N_("A box of 16U4_ALIGN16B or 16U6_ALIGN16B as it is loaded: each 16 elements are "
               "packed at the start of 16 bytes. "
               "6-bit elements are drawn as the 12 bytes that hold them."));
  add_example(family, 100, _("Padded 4-bit"), "float_e2m1_t,SWIZZLE_128B,128,8", unmeasured);
  add_example(family, 100, _("Padded 6-bit"), "float_e3m2_t,SWIZZLE_128B,128,8", unmeasured);

  add_entry(family, "tma_gather4", GATHERED, row,
            N_("Four rows from anywhere in a matrix, which gather4 loads and scatter4 stores. The "
               "map's boxDim[1] is 1. "
               "No source settles whether narrow rows are padded to the swizzle: here they are, as "
               "in a box."));
  add_example(family, 100, "gather4", "half_t,SWIZZLE_128B,64", unmeasured)->instruction =
      "cp.async.bulk.tensor.2d.tile::gather4";
}
