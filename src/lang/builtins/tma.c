/* CuTe's TMA atoms and copies. Each is a copy like any other, which also has the arguments of its
 * tensor map, and is drawn as its box. */
#include "catalog/descriptor/tma.h"
#include "lang/builtins/library.h"
#include "layout/flat.h"

#define BOX_ALIGNMENT 128 /* bytes, in shared memory */

static const char *data_type_of(TsDType type, bool is_padded) {
  static const char *const names[][2] = {
      {"f16", "FLOAT16"}, {"bf16", "BFLOAT16"}, {"f32", "FLOAT32"}, {"tf32", "TFLOAT32"},
      {"f64", "FLOAT64"}, {"s32", "INT32"},     {"s64", "INT64"}};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_strcmp0(type.name, names[i][0]) == 0)
      return names[i][1];
  return type.bits == 4    ? (is_padded ? "16U4_ALIGN16B" : "16U4_ALIGN8B")
         : type.bits == 6  ? "16U6_ALIGN16B"
         : type.bits == 8  ? "UINT8"
         : type.bits == 16 ? "UINT16"
         : type.bits == 32 ? "UINT32"
                           : "UINT64";
}

/* In bytes, a step of @shared from one box to another that is no multiple of 128; or 0. */
static int64_t misaligned_step(const TsLayout *shared, int64_t elements, int bits) {
  TsFlat flat = {0};
  ts_flat_leaves(&flat, shared);
  for (const TsMode *mode = flat.modes; mode < flat.modes + flat.count; mode++)
    if (mode->extent > 1 && mode->stride >= elements &&
        ts_mul(mode->stride, bits) / 8 % BOX_ALIGNMENT)
      return ts_mul(mode->stride, bits) / 8;
  return 0;
}

/* What both CuTe and the encoder let pass. */
static void add_warnings(TsObject *object, const TsTmaRequest *request, const TsTensorMap *map) {
  const TsTmaBox *box = &map->box;
  const TsSwizzleMode *mode = box->mode;
  int bits = box->is_padded ? 8 : request->bits;
  int64_t row = box->dims[0] * (box->is_padded ? 8 : box->bits) / 8;
  int64_t bytes = map->elements * bits / 8 / request->ctas;
  int64_t step = misaligned_step(request->shared, map->elements, bits);
  if (mode->swizzle.bits && row < mode->width && bytes > row)
    ts_format_fact(object, _("Warning"),
                   _("TMA pads each row of %" PRId64
                     " bytes to the swizzle's %d, which the shared layout does not"),
                   row, mode->width);
  else if (bytes % BOX_ALIGNMENT && map->elements / request->ctas < request->tile->size)
    ts_format_fact(
        object, _("Warning"),
        _("Each box must start at a multiple of 128 bytes in shared memory, but these have %" PRId64
          " bytes"),
        bytes);
  else if (step)
    ts_format_fact(object, _("Warning"),
                   _("Each box must start at a multiple of 128 bytes in shared memory, but the "
                     "layout has them %" PRId64 " bytes apart"),
                   step);
  else if (mode->swizzle.base == 6)
    ts_object_add_fact(
        object, _("Warning"),
        _("CuTe takes Swizzle<2,6,S> for this mode, but the PTX ISA's pattern is Swizzle<1,6,1>"));
}

static void describe(TsObject *object, const TsTmaRequest *request, const TsTensorMap *map,
                     TsDType internal) {
  TsArena *arena = object->arena;
  int rank = map->box.rank;
  const TsValue *box = ts_value_integers(arena, map->box.dims, rank);
  ts_object_add_operand(
      object, (TsObjectOperand){"Box",
                                ts_format(arena, "boxDim %s · %s", ts_value_text(arena, box),
                                          _("what one instruction copies, in shared memory")),
                                TS_ROLE_ALONE, map->picture});
  /* A printout has only the width, which several of the encoder's types share. */
  if (internal.name || internal.bits <= 8)
    ts_format_fact(object, "tensorDataType", "CU_TENSOR_MAP_DATA_TYPE_%s",
                   data_type_of(internal, request->is_padded));
  else
    ts_format_fact(object, "tensorDataType", _("the tensor's own, of %d bits"), internal.bits);
  ts_object_add_member(object, "tensorRank", ts_value_integer(arena, rank));
  ts_object_add_member(object, "globalDim", ts_value_integers(arena, map->extents, rank));
  ts_object_add_member(object, "globalStrides",
                       ts_value_integers(arena, map->strides + 1, rank - 1));
  ts_object_add_member(object, "boxDim", box);
  ts_object_add_member(object, "box", map->picture);
  ts_object_add_member(object, "g_stride", map->steps);
  ts_format_fact(object, "swizzle", "CU_TENSOR_MAP_%s", map->box.mode->symbol);
  ts_format_fact(object, _("Boxes in a tile"), "%" PRId64,
                 ts_ceil_div(request->tile->size, map->elements));
  add_warnings(object, request, map);
  object->title = ts_format(arena, _("TMA box %s"), ts_value_text(arena, box));
}

/* From (CTA, value) to the tile: the boxes in turn, of which each CTA starts at its share. The
 * values of later CTAs run past the tile, so ts_tile_copy() could not draw it. */
static bool tile_copy(TsCall *call, const TsTmaCall *tma, TsObject *object, int64_t elements) {
  const TsValue *tiled_tv =
      TS_RECIPE(call,
                "make_layout(composition($0, composition(make_layout($1, $2), $3)), "
                "tile_to_shape(make_layout(composition($0, $4)), size($5)))",
                ts_value_layout(call->arena, ts_right_inverse(call->algebra, tma->shared->layout)),
                ts_call_integer(call, tma->ctas), ts_call_integer(call, elements / tma->ctas),
                tma->shares, ts_call_integer(call, elements), tma->tile);
  TsCopy copy = *object->copy;
  if (!tiled_tv || !(copy.tiler = TS_RECIPE(call, "product_each(shape($0))", tma->tile)))
    return false;
  copy.tiled_tv = tiled_tv->layout;
  copy.is_multicast = tma->ctas > 1;
  object->copy = ts_arena_copy(call->arena, &copy, sizeof copy);
  ts_object_add_member(object, "Tiler_MN", copy.tiler);
  ts_object_add_member(object, "TiledLayout_TV", tiled_tv);
  return true;
}

static TsObject *make_object(TsCall *call, const TsTmaCall *tma, const TsTmaRequest *request,
                             const TsTensorMap *map, TsDType type, TsDType internal) {
  TsArena *arena = call->arena;
  bool stores = strstr(tma->operation, "STORE") || strstr(tma->operation, "REDUCE");
  int pair = strstr(tma->operation, "2SM") != NULL;
  int64_t size = map->elements * type.bits;
  const TsLayout *bits = ts_layout_pair(arena, ts_layout_leaf(arena, 1 + pair, pair * size),
                                        ts_layout_leaf(arena, size, 1));
  TsCopy copy = {
      ts_join(arena, ts_call_text(call), request->is_dynamic ? ".dynamic" : "", NULL),
      ts_format(arena, "cp%s.async.bulk.tensor.%dd%s%s%s",
                strstr(tma->operation, "REDUCE") ? ".reduce" : "", map->box.rank,
                !request->gathers ? ""
                : stores          ? ".tile::scatter4"
                                  : ".tile::gather4",
                request->ctas > 1 ? ".multicast::cluster" : "", pair ? ".cta_group::2" : ""),
      g_str_has_prefix(tma->operation, "SM100") || type.bits < 8 || map->box.mode->swizzle.base > 4
          ? _("sm_100a and its successors")
          : ts_format(arena, _("sm_%d and later"), 90),
      ts_layout_leaf(arena, 1 + pair, pair),
      bits,
      bits,
      bits,
      .holders = {TS_HELD_BY_CTA, TS_HELD_BY_CTA},
      .dtype = type,
      .row_bits = size,
      .axis_names = {_("column"), _("row")},
      .is_typed = true};
  TsObject *object = ts_copy_object(call->algebra, &copy);
  if (!object)
    return NULL;
  /* Its other layouts say no more than this one: how large the box is. */
  const TsValue *values = ts_object_member(object, "ValLayoutSrc");
  object->n_members = object->n_operands = 0;
  describe(object, request, map, internal);
  ts_object_add_member(object, "ValLayoutSrc", values);
  ts_object_add_member(object, "ValLayoutDst", values);
  return !tma->shares || tile_copy(call, tma, object, map->elements) ? object : NULL;
}

static int count_coordinates(const TsValue *steps) {
  int count = steps->kind == TS_BASIS ? steps->basis.path[0] + 1 : 1;
  for (int i = 0; steps->kind == TS_TUPLE && i < steps->count; i++) {
    int inner = count_coordinates(steps->items[i]);
    count = MAX(count, inner);
  }
  return count;
}

const TsValue *ts_tma_tensor(TsCall *call, const TsValue *shape, const TsValue *steps) {
  return TS_RECIPE(
      call, "make_tensor(make_inttuple_iter($0), make_layout($1, $2))",
      ts_value_integers(call->arena, (int64_t[TS_TMA_RANK]){0}, count_coordinates(steps)), shape,
      steps);
}

const TsValue *ts_tma_tile(TsCall *call, const TsValue *tensor, const TsValue *tiler,
                           const TsValue *mma, int operand) {
  static const char *const parts[] = {"partition_A(get_slice($0, 0), $1)",
                                      "partition_B(get_slice($0, 0), $1)",
                                      "partition_C(get_slice($0, 0), $1)"};
  const TsValue *tags = ts_value_layout(call->arena, ts_tma_tags(call->algebra, tensor->layout));
  if (operand >= 0 && (tiler->kind != TS_TUPLE || tiler->count != 3))
    return tags ? ts_call_refuse(call, tiler) : NULL;
  if (operand >= 0)
    tiler = TS_RECIPE(call, "($0, $1)", tiler->items[operand == TS_OPERAND_B],
                      tiler->items[operand == TS_OPERAND_C ? 1 : 2]);
  const TsValue *tile = TS_RECIPE(call, "composition($0, $1)", tags, tiler);
  return mma ? TS_RECIPE(call, parts[operand], mma, tile) : tile;
}

static const TsSwizzleMode *mode_of(TsCall *call, const TsValue *shared) {
  shared = ts_without_pointer(shared);
  if (shared->kind == TS_LAYOUT)
    return ts_swizzle_modes;
  if (!ts_value_is_swizzled(shared))
    return ts_call_refuse(call, shared);
  const TsSwizzleMode *mode = ts_tma_mode_of(shared->outer->swizzle);
  return mode ? mode
              : ts_refuse(call->error,
                          _("TMA has no mode for %s. It swizzles bytes, by Sw<0,4,3> to Sw<3,4,3> "
                            "or by Sw<2,5,2>, as the atoms such as Layout_K_SW128_Atom<T> do"),
                          ts_value_text(call->arena, shared->outer));
}

const TsValue *ts_make_tma(TsCall *call, const TsTmaCall *tma, const TsValue **steps,
                           const TsValue **dynamic_steps) {
  TsPointer pointer = ts_pointer_of(tma->tensor);
  TsDType type =
      pointer.type.bits ? pointer.type : (TsDType){pointer.bits ? pointer.bits : tma->assumed_bits};
  TsDType internal = tma->internal.bits && type.bits ? tma->internal : type;
  const TsSwizzleMode *mode = tma->tile ? mode_of(call, tma->shared) : NULL;
  if (!mode)
    return NULL;
  TsTmaRequest request = {
      tma->tensor->layout,
      tma->tile->layout,
      tma->shared->layout,
      mode,
      type.bits,
      internal.bits,
      .is_padded = internal.bits == 6 ||
                   (internal.bits == 4 && (tma->unpacks || ts_pointer_of(tma->shared).bits == 8)),
      .ctas = tma->ctas,
      .cuts_runs = tma->is_dsl,
      .gathers = strstr(tma->operation, "_2D_")};
  int alignment = request.is_padded ? 32 : 16;
  if (pointer.has_address && pointer.address % alignment)
    return ts_refuse(
        call->error,
        _("cuTensorMapEncodeTiled: globalAddress must be a multiple of %d bytes, not 0x%" PRIx64),
        alignment, pointer.address);
  TsTensorMap map, other;
  if (!ts_tensor_map_derive(call->algebra, &request, &map))
    return NULL;
  *steps = *dynamic_steps = map.steps;

  /* Most kernels learn their extents at run time. Of nested modes, it is not evident which. */
  TsTmaRequest dynamic = request;
  dynamic.is_dynamic = true;
  g_autoptr(GError) refusal = NULL;
  TsAlgebra aside = {call->arena, &refusal};
  bool differs = request.global->depth <= 1 && ts_tensor_map_derive(&aside, &dynamic, &other) &&
                 !ts_value_equal(other.steps, map.steps);
  if (differs)
    *dynamic_steps = other.steps;
  if (!type.bits)
    return ts_call_integer(call, map.elements);
  TsObject *object = make_object(call, tma, &request, &map, type, internal);
  const TsObject *twin =
      object && differs ? make_object(call, tma, &dynamic, &other, type, internal) : NULL;
  if (!object || (differs && !twin))
    return NULL;
  if (!pointer.bits)
    ts_object_add_fact(object, _("Assumed"),
                       _("the tensor's elements are as wide as the shared layout's"));
  if (refusal)
    ts_format_fact(object, _("At run time"),
                   _("if the compiler knows only the stride of 1, it fails: %s"), refusal->message);
  if (!twin)
    return ts_value_object(call->arena, object);
  ts_format_fact(object, _("At run time"),
                 _("if the compiler knows only the stride of 1, boxDim is %s: see .dynamic"),
                 ts_value_text(call->arena, ts_object_member(twin, "boxDim")));
  ts_object_add_member(object, "dynamic", ts_value_object(call->arena, twin));
  return ts_value_object(call->arena, object);
}

/* A variant is one of these, plus FORMS times the operand. */
enum { COPY, ATOM, COPY_SM90, COPY_SM100, ATOM_SM100, FORMS };

/* From a CTA to its share of a box. The CTAs along N share A, and those along M share B. */
static const TsValue *shares_of(TsCall *call, int form, int operand, const char *operation,
                                const TsValue *const *rest) {
  if (form <= ATOM && rest[1])
    return TS_RECIPE(call, form == COPY ? "make_layout($0)" : "make_layout(size($0))", rest[1]);
  bool multicasts = form == COPY_SM90 || strstr(operation, "MULTICAST");
  if (form <= ATOM || operand == TS_OPERAND_C || (form == ATOM_SM100 && !multicasts))
    return ts_recipe(call, "make_layout(1)", NULL);
  int mode = (form != COPY_SM90) + (operand == TS_OPERAND_A);
  if (form != COPY_SM100)
    return TS_RECIPE(call, "make_layout(size($0, $1))", ts_call_integer(call, mode),
                     rest[form == COPY_SM90 ? 1 : 2]);
  const TsObject *mma = ts_whole_of(rest[1]);
  const TsValue *cluster = mma ? ts_object_member(mma, "ThrLayoutVMNK") : NULL;
  if (!cluster)
    return ts_call_refuse(call, rest[1]);
  int64_t strides[4] = {0};
  strides[mode] = multicasts;
  return TS_RECIPE(call, "coalesce(make_layout(product_each(shape($0)), $1))", cluster,
                   ts_value_integers(call->arena, strides, 4));
}

static const TsValue *make_tma(TsCall *call) {
  static const int counts[FORMS][2] = {{3, 5}, {4, 5}, {5, 5}, {5, 5}, {6, 6}};
  int form = call->builtin->variant % FORMS, operand = call->builtin->variant / FORMS;
  /* The _sm107 forms start with ReportValid, which changes no layout. */
  int first = form == ATOM_SM100 && call->args[0]->kind == TS_INTEGER;
  TsDType internal =
      call->args[first]->kind == TS_DTYPE ? call->args[first++]->dtype : (TsDType){0};
  int count = call->count - first + (form == COPY_SM90 && operand == TS_OPERAND_C);
  const TsValue *args[6] = {0}, **rest = args + 3, *steps;
  if (count < counts[form][0] || count > counts[form][1])
    return ts_refuse(call->error, _("expected %s%s"), ts_call_own_name(call)->symbol,
                     call->builtin->usage);
  memcpy((void *)args, (const void *)(call->args + first),
         sizeof(const TsValue *) * (size_t)(call->count - first));
  if (args[0]->kind != TS_SYMBOL || !strstr(args[0]->symbol, "_TMA_"))
    return ts_call_refuse(call, args[0]);
  /* A kernel's pointer is a parameter, whose type the shared layout was made for. */
  int shared_bits = args[2]->kind == TS_COMPOSED ? args[2]->flag_bits : ts_pointer_of(args[2]).bits;
  if (!args[1]->layout || !(ts_pointer_of(args[1]).bits || shared_bits))
    return ts_refuse(call->error,
                     _("expected a tensor with an element type, such as "
                       "make_tensor(make_gmem_ptr<half_t>(), layout), not %s"),
                     ts_value_excerpt(call->arena, args[1]));
  if (!args[2]->layout)
    return ts_call_refuse(call, args[2]);
  /* Without a tiler, the tile has the shared layout's extents. */
  if (form == COPY && count < 5) {
    rest[1] = rest[0];
    rest[0] = TS_RECIPE(call, "product_each(shape($0))", args[2]);
  }
  const TsValue *shares = rest[0] ? shares_of(call, form, operand, args[0]->symbol, rest) : NULL;
  if (!shares)
    return NULL;
  TsTmaCall tma = {args[0]->symbol,
                   args[1],
                   args[2],
                   ts_tma_tile(call, args[1], rest[0], form >= COPY_SM100 ? rest[1] : NULL,
                               form <= ATOM ? -1 : operand),
                   ts_layout_cosize(shares->layout),
                   internal,
                   .shares = form == ATOM || form == ATOM_SM100 ? NULL : shares,
                   .assumed_bits = shared_bits};
  return ts_make_tma(call, &tma, &steps, &steps);
}

static const TsValue *get_tma_tensor(TsCall *call) {
  const TsValue *steps = ts_object_member(call->args[0]->object, "g_stride");
  return steps ? ts_tma_tensor(call, call->args[1], steps) : ts_call_refuse(call, call->args[0]);
}

#define OPERATION(name)                                                                            \
  { name, "", ts_call_own_name, 0, "", N_("An operation for make_tma_copy.") }
#define MAKER(name, form, operand, rest, summary)                                                  \
  {                                                                                                \
    name, "vvv?v*", make_tma, (form) + FORMS *(operand),                                           \
        "<T>(operation, tensor, shared, " rest ")", summary,                                       \
        TS_BUILTIN_TAKES_TYPES | TS_BUILTIN_GIVES_LAYOUT                                           \
  }
#define OF_AN_OPERAND N_("A TMA copy or atom for an operand of an MMA.")

const TsBuiltin ts_tma_builtins[] = {
    MAKER("make_tma_copy", COPY, 0, "tiler, ctas",
          N_("A TMA copy: its box, and the arguments of its tensor map.")),
    MAKER("make_tma_atom", ATOM, 0, "tiler, ctas", N_("A TMA atom, for tma_partition.")),
    MAKER("make_tma_copy_A_sm90", COPY_SM90, TS_OPERAND_A, "mnk, cluster", OF_AN_OPERAND),
    MAKER("make_tma_copy_B_sm90", COPY_SM90, TS_OPERAND_B, "mnk, cluster", OF_AN_OPERAND),
    MAKER("make_tma_copy_C_sm90", COPY_SM90, TS_OPERAND_C, "mnk", OF_AN_OPERAND),
    MAKER("make_tma_copy_A_sm100", COPY_SM100, TS_OPERAND_A, "mnk, mma", OF_AN_OPERAND),
    MAKER("make_tma_copy_B_sm100", COPY_SM100, TS_OPERAND_B, "mnk, mma", OF_AN_OPERAND),
    MAKER("make_tma_copy_C_sm100", COPY_SM100, TS_OPERAND_C, "mnk, mma", OF_AN_OPERAND),
    MAKER("make_tma_atom_A_sm100 make_tma_atom_A_sm107", ATOM_SM100, TS_OPERAND_A,
          "mnk, mma, cluster_vmnk", OF_AN_OPERAND),
    MAKER("make_tma_atom_B_sm100 make_tma_atom_B_sm107", ATOM_SM100, TS_OPERAND_B,
          "mnk, mma, cluster_vmnk", OF_AN_OPERAND),
    {"get_tma_tensor", "cs", get_tma_tensor, 0, "(tma, shape)",
     N_("The tensor of coordinates that a TMA copy takes."), TS_BUILTIN_GIVES_LAYOUT},
    OPERATION("SM90_TMA_LOAD"),
    OPERATION("SM90_TMA_LOAD_MULTICAST"),
    OPERATION("SM90_TMA_STORE"),
    OPERATION("SM90_TMA_REDUCE_ADD"),
    OPERATION("SM100_TMA_2SM_LOAD"),
    OPERATION("SM100_TMA_2SM_LOAD_MULTICAST"),
    OPERATION("SM100_TMA_LOAD_2D_GATHER4"),
    OPERATION("SM100_TMA_LOAD_MULTICAST_2D_GATHER4"),
    OPERATION("SM100_TMA_STORE_2D_SCATTER4"),
    {0},
};
