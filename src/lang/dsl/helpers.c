/* cutlass.utils: the choices that the DSL's helpers make for Hopper and Blackwell. */
#include "catalog/tmem/tmem.h"
#include "lang/dsl/private.h"

#define MAX_SCALE_BLOCK 128

/* Whether a LayoutEnum is column-major; -1 after an error. */
static int by_columns(TsCall *call, const TsValue *layout) {
  return ts_call_choice(call, layout, "LayoutEnum.ROW_MAJOR,LayoutEnum.COL_MAJOR");
}

static const TsValue *has_order(TsCall *call) {
  int order = by_columns(call, call->args[0]);
  return order < 0 ? NULL : ts_call_integer(call, order == call->builtin->variant);
}

static const TsValue *mma_major_mode(TsCall *call) {
  int order = by_columns(call, call->args[0]);
  return order < 0 ? NULL : ts_call_symbol(call, order ? "Major::MN" : "Major::K");
}

enum { HOPPER, BLACKWELL };

/* The kind of atom for a tile whose major mode has @length. NULL if @mn_major is -1. */
static const char *atom_kind(TsCall *call, int generation, int mn_major, const TsValue *type,
                             int64_t length) {
  int64_t bits = ts_mul(length, type->dtype.bits);
  if (mn_major < 0)
    return NULL;
  if (length % 8 != 0 || (generation == BLACKWELL && bits % TS_CORE_ROW != 0))
    return ts_call_refuse(call, ts_call_integer(call, length));
  if (generation == BLACKWELL && mn_major && type->dtype.bits == 32 && bits % TS_WIDEST_ROW == 0)
    return "MN_SW128_32B";
  return ts_widest_atom(call->arena, mn_major, bits, TS_WIDEST_ROW);
}

/* The same for a @tile of (MN, K). */
static const char *kind_for_tile(TsCall *call, int generation, int mn_major, const TsValue *type,
                                 const TsValue *tile) {
  int64_t sizes[2];
  return mn_major >= 0 && ts_call_sizes(call, tile, 2, sizes)
             ? atom_kind(call, generation, mn_major, type, sizes[!mn_major])
             : NULL;
}

static const TsValue *as_enumerator(TsCall *call, const char *kind) {
  return kind ? ts_call_symbol(call, ts_join(call->arena, ATOM_KIND, kind, NULL)) : NULL;
}

/* The atom of that @kind, over the stages of @tile. */
static const TsValue *staged(TsCall *call, const char *kind, const TsValue *type,
                             const TsValue *tile, const TsValue *stages) {
  return kind ? TS_RECIPE(call,
                          *kind == 'M' ? "tile_to_shape($0, append($1, $2), (1, 0, 2))"
                                       : "tile_to_shape($0, append($1, $2), (0, 1, 2))",
                          ts_dsl_smem_atom(call, kind, type), tile, stages)
              : NULL;
}

static const TsValue *operand_tile(TsCall *call, const TsValue *tiler) {
  return TS_RECIPE(call, "select($0, 2, $1)", ts_call_integer(call, call->builtin->variant), tiler);
}

static const TsValue *hopper_atom_kind(TsCall *call) {
  return as_enumerator(call, atom_kind(call, HOPPER, by_columns(call, call->args[0]), call->args[1],
                                       call->args[2]->integer));
}

static const TsValue *hopper_operand(TsCall *call) {
  const TsValue *tile = operand_tile(call, call->args[1]), *type = call->args[2];
  int mn_major = tile ? by_columns(call, call->args[0]) : -1;
  return staged(call, kind_for_tile(call, HOPPER, mn_major, type, tile), type, tile, call->args[3]);
}

static const TsValue *hopper_epilogue(TsCall *call) {
  const TsValue *const *args = call->args;
  const char *kind = kind_for_tile(call, HOPPER, by_columns(call, args[1]), args[0], args[2]);
  if (!kind)
    return NULL;
  return TS_RECIPE(call, "tile_to_shape($0, $1, $2)", ts_dsl_smem_atom(call, kind, args[0]),
                   ts_is_none(args[4]) ? ts_recipe(call, "append($2, $3)", args) : args[4],
                   ts_is_none(args[5]) ? ts_recipe(call, *kind == 'M' ? "(1,0,2)" : "(0,1,2)", NULL)
                                       : args[5]);
}

static const TsValue *hopper_epilogue_tile(TsCall *call) {
  bool cooperates = call->args[2]->integer;
  int64_t sizes[2];
  if (!ts_is_none(call->args[3]))
    return call->args[3];
  if (!ts_call_sizes(call, call->args[0], 2, sizes))
    return NULL;
  sizes[0] = MIN(sizes[0], cooperates ? 128 : 64);
  sizes[1] = MIN(sizes[1], !cooperates && call->args[1]->dtype.bits == 8 ? 64 : 32);
  return ts_value_integers(call->arena, sizes, 2);
}

static const TsValue *hopper_mma(TsCall *call) {
  const TsValue *const *args = call->args;
  if (args[0]->dtype.bits > 16)
    return ts_call_refuse(call, args[0]);
  return TS_DSL(call, "cute.make_tiled_mma",
                TS_DSL(call, "warpgroup.MmaF8Op", args[0], args[1], args[4], args[6], args[7],
                       args[2], args[3]),
                args[5]);
}

/* With no @matrices, a plain copy. NULL if @transposes is -1. */
static const TsValue *store_atom(TsCall *call, const char *operation, int transposes,
                                 int64_t matrices) {
  if (transposes < 0)
    return NULL;
  return TS_DSL(call, "cute.make_copy_atom",
                matrices ? TS_DSL(call, operation, ts_call_integer(call, transposes),
                                  ts_call_integer(call, matrices))
                         : ts_dsl_run(call, "nvgpu.CopyUniversalOp", NULL, 0),
                call->args[1]);
}

/* The variant is the number of matrices. */
static const TsValue *hopper_store(TsCall *call) {
  return store_atom(call, "warp.StMatrix8x8x16bOp", by_columns(call, call->args[0]),
                    call->args[1]->dtype.bits == 16 ? call->builtin->variant : 0);
}

/* stmatrix serves where the load left the registers in its order. */
static const TsValue *blackwell_store(TsCall *call) {
  int m_major = by_columns(call, call->args[0]);
  int stored = call->args[1]->dtype.bits, bits = call->args[2]->dtype.bits;
  TsTraits load = call->args[3]->object->copy->traits;
  bool turns_bytes = bits == 32 && stored == 8 && m_major;
  int lane_bits = turns_bytes || (bits == 32 && stored == 16)                  ? 256
                  : bits == stored && (bits == 16 || (bits == 32 && !m_major)) ? 128
                                                                               : 0;
  bool fits = load.kind == TS_ENTRY_TMEM_LOAD && load.lane_bits == lane_bits &&
              (load.bits == 16) == (bits == 16);
  int64_t repeats = fits ? load.repeats : 0;
  const char *operation = turns_bytes ? "warp.StMatrix16x8x8bOp" : "warp.StMatrix8x8x16bOp";
  return store_atom(call, operation, m_major, MIN(turns_bytes ? repeats : 2 * repeats, 4));
}

static const TsValue *blackwell_atom_kind(TsCall *call) {
  if (call->args[3]->integer != 1)
    return ts_call_unsupported(call);
  return as_enumerator(call, kind_for_tile(call, BLACKWELL,
                                           ts_call_choice(call, call->args[0], TS_MAJORS),
                                           call->args[1], call->args[2]));
}

static const TsValue *blackwell_tile(TsCall *call) {
  const TsValue *const *args = call->args;
  const char *kind =
      kind_for_tile(call, BLACKWELL, ts_call_choice(call, args[0], TS_MAJORS), args[2], args[1]);
  return TS_RECIPE(call, "coalesce($0, (1, 1, 1))", staged(call, kind, args[2], args[1], args[3]));
}

static const TsValue *blackwell_operand(TsCall *call) {
  const TsValue *const *args = call->args;
  bool of_a = call->builtin->variant == TS_OPERAND_A;
  const TsValue *shape =
      TS_RECIPE(call, of_a ? "partition_shape_A($0, $1)" : "partition_shape_B($0, $1)", args[0],
                operand_tile(call, args[1]));
  const TsValue *tile =
      TS_RECIPE(call, "((get(0, 0, $0), get(1, $0)), (get(0, 1, $0), get(2, $0)))", shape);
  if (!tile)
    return NULL;
  int mn_major =
      args[4]->kind == TS_INTEGER
          ? !args[4]->integer
          : ts_call_choice(call, TS_DSL(call, of_a ? ".a_major_mode" : ".b_major_mode", args[0]),
                           TS_MAJORS);
  const char *kind = kind_for_tile(call, BLACKWELL, mn_major, args[2], tile);
  return kind ? TS_DSL(call, "tcgen05.tile_to_mma_shape", ts_dsl_smem_atom(call, kind, args[2]),
                       TS_RECIPE(call, "append($0, $1)", shape, args[3]),
                       ts_recipe(call, mn_major ? "(2, 1, 3)" : "(1, 2, 3)", NULL))
              : NULL;
}

/* Of each mode of an epilogue's tile, only the contiguous part counts. */
static const char *epilogue_kind(TsCall *call, const TsValue *layout, const TsValue *type,
                                 const TsValue *tile) {
  int m_major = by_columns(call, layout);
  const TsValue *mode =
      m_major < 0 ? NULL : TS_RECIPE(call, "get($0, $1)", ts_call_integer(call, !m_major), tile);
  const TsValue *length =
      TS_RECIPE(call, mode && mode->layout ? "size(right_inverse($0))" : "size($0)", mode);
  return length ? atom_kind(call, BLACKWELL, m_major, type, length->integer) : NULL;
}

static const TsValue *blackwell_epilogue_kind(TsCall *call) {
  return as_enumerator(call, epilogue_kind(call, call->args[0], call->args[1], call->args[2]));
}

static const TsValue *blackwell_epilogue(TsCall *call) {
  const TsValue *const *args = call->args;
  const TsValue *type = args[0]->dtype.bits == 1 ? ts_recipe(call, "s8", NULL) : args[0];
  const char *kind = epilogue_kind(call, args[1], type, args[2]);
  return kind ? staged(call, kind, type, ts_recipe(call, "product_each($2)", args), args[3]) : NULL;
}

/* How the four warps of an epilogue share a CTA's @tile, unless @given says. */
static bool read_warps(TsCall *call, const TsValue *given, bool pair, int64_t tile[2],
                       int64_t warps[2]) {
  if (!ts_call_sizes(call, call->args[0], 2, tile))
    return false;
  warps[1] = pair && tile[0] == 64 ? 2 : 1;
  warps[0] = 4 / warps[1];
  return ts_is_none(given) || ts_call_sizes(call, given, 2, warps);
}

/* The fewest columns with which a warp fills a store. */
static int64_t least_columns(int m_major, int bits) {
  return m_major ? 8 : bits == 6 ? 128 : 128 / bits;
}

static const TsValue *blackwell_epilogue_tile(TsCall *call) {
  const TsValue *const *args = call->args;
  bool has_source = args[5]->kind == TS_DTYPE;
  int d_major = by_columns(call, args[2]), d_bits = args[3]->dtype.bits;
  int c_major = d_major < 0                          ? -1
                : ts_is_none(args[4]) || !has_source ? 1
                                                     : by_columns(call, args[4]);
  int c_bits = has_source ? args[5]->dtype.bits : d_bits, widest = MAX(c_bits, d_bits);
  int64_t cta[2], warps[2];
  if (c_major < 0 || !read_warps(call, args[6], args[1]->integer, cta, warps))
    return NULL;
  int64_t rows = MIN(cta[0], ts_mul(32, warps[0]));
  int64_t best = !has_source                     ? (widest == 4 ? 8192 : 4096) / rows
                 : widest == 32                  ? (cta[0] > 64 && cta[1] <= 128 ? 16 : 32)
                 : widest == 16 && cta[1] <= 128 ? 32
                                                 : 64;
  while (best && cta[1] % best != 0)
    best /= 2;
  int64_t least =
      ts_mul(warps[1], MAX(least_columns(d_major, d_bits), least_columns(c_major, c_bits)));
  if (!best || cta[1] < least)
    return ts_call_refuse(call, args[0]);
  int64_t columns = cta[1] % MAX(best, least) == 0 ? MAX(best, least) : cta[1];
  return TS_RECIPE(call, "(make_layout($0), coalesce(make_layout(($1, $2), (1, $3))))",
                   ts_call_integer(call, rows), ts_call_integer(call, columns / warps[1]),
                   ts_call_integer(call, warps[1]), ts_call_integer(call, cta[1] / warps[1]));
}

static const TsValue *blackwell_load(TsCall *call) {
  const TsValue *const *args = call->args;
  int m_major = by_columns(call, args[1]);
  int64_t cta[2], warps[2], part[2];
  if (m_major < 0 || !read_warps(call, args[6], args[5]->integer, cta, warps) ||
      !ts_call_sizes(call,
                     TS_RECIPE(call, "shape_div(product_each($0), $1)", args[4],
                               ts_value_integers(call->arena, warps, 2)),
                     2, part))
    return NULL;
  return TS_RECIPE(call, "Copy_Atom($0, $1)",
                   ts_select_tmem_load(call, part[0], part[1], args[3]->dtype.bits,
                                       args[2]->dtype.bits, m_major, true),
                   args[3]);
}

static const TsValue *blackwell_mma(TsCall *call) {
  const TsValue *const *args = call->args;
  int bits = args[0]->dtype.bits;
  bool is_integer = args[0]->dtype.name && strchr("su", *args[0]->dtype.name);
  if ((bits > 8 || is_integer) && !ts_value_equal(args[0], args[1]))
    return ts_call_refuse(call, args[1]);
  return TS_DSL(
      call, "cute.make_tiled_mma",
      bits == 32 ? TS_DSL(call, "tcgen05.MmaTF32Op", args[6], args[5], args[7], args[2], args[3])
      : is_integer
          ? TS_DSL(call, "tcgen05.MmaI8Op", args[0], args[6], args[5], args[7], args[2], args[3])
          : TS_DSL(call, "tcgen05.MmaF8F6F4Op", args[0], args[1], args[4], args[6], args[5],
                   args[7], args[2], args[3]));
}

static const TsValue *blockscaled_mma(TsCall *call) {
  const TsValue *const *args = call->args;
  bool is_fp4 = args[0]->dtype.bits == 4 && args[1]->dtype.bits == 4;
  int64_t vector = args[5]->integer;
  if (is_fp4 && vector != 16 && vector != 32)
    return ts_call_refuse(call, args[5]);
  return TS_DSL(call, "cute.make_tiled_mma",
                !is_fp4 ? TS_DSL(call, "tcgen05.MmaMXF8F6F4Op", args[0], args[1], args[7], args[6],
                                 args[8], args[2], args[3])
                : vector == 32
                    ? TS_DSL(call, "tcgen05.MmaMXF4Op", args[7], args[6], args[8])
                    : TS_DSL(call, "tcgen05.MmaMXF4NVF4Op", args[4], args[7], args[6], args[8]));
}

static const TsValue *with_one_type(TsCall *call) {
  memmove(call->args + 1, call->args, sizeof(const TsValue *) * (size_t)call->count++);
  return (call->builtin->variant ? blockscaled_mma : blackwell_mma)(call);
}

/* The DSL pads a shape that ends within a block. */
static const TsValue *scales_in_global(TsCall *call) {
  int64_t shape[3];
  if (call->args[1]->integer > MAX_SCALE_BLOCK ||
      (call->args[0]->kind == TS_TUPLE && call->args[0]->count > 3))
    return ts_call_unsupported(call);
  return ts_call_sizes(call, call->args[0], 3, shape)
             ? ts_value_scales(call->arena, ts_scales_in_global(
                                                call->algebra, call->args[1]->integer, true, shape))
             : NULL;
}

static const TsValue *scales_in_shared(TsCall *call) {
  const TsValue *const *args = call->args;
  const TsMmaAtom *mma = args[0]->object->mma;
  int axis = call->builtin->variant;
  int64_t tile[3];
  if (!ts_call_sizes(call, args[1], 3, tile))
    return NULL;
  const TsValue *stage = ts_stage_of_scales(call, mma, tile, args[2], axis);
  const TsValue *stages =
      TS_RECIPE(call, "append($0, make_layout($1, cosize(filter_zeros($0))))", stage, args[3]);
  return stages ? ts_value_scales(call->arena, stages->layout) : NULL;
}

static const TsValue *scales_in_tmem(TsCall *call) {
  const TsValue *const *args = call->args;
  int64_t ctas = args[0]->object->mma->thread_ids->size, rows;
  if (!ts_call_sizes(call, args[1], 1, &rows))
    return NULL;
  if (args[3]->layout->rank != 3)
    return ts_call_unsupported(call);
  if (args[0]->object->mma->shape[TS_K] > 4 * args[2]->integer)
    return TS_RECIPE(call, "layout(sm107_tmem_sf_frg(ue8m0, $0, $1, $2, shape($3)))", args[2],
                     ts_call_integer(call, ctas),
                     ts_call_integer(call, call->builtin->variant == TS_OPERAND_A), args[3]);
  /* Unlike CuTe, the DSL fills the columns along K first. */
  return TS_RECIPE(
      call,
      "select(0, 2, 1, layout(tmem_sf_frg(ue8m0, $0, $1, $2, $3, select(0, 2, 1, shape($4)))))",
      args[2], ts_call_integer(call, ctas),
      ts_call_integer(call, call->builtin->variant == TS_OPERAND_A),
      ts_call_symbol(call, rows / ctas == 64 ? "TmemAllocMode::ScaleFactorDuplicated2by2"
                                             : "TmemAllocMode::ScaleFactorDuplicated4by1"),
      args[3]);
}

static const TsValue *tmem_columns(TsCall *call) {
  const TsValue *tensors = ts_recipe(call, "tuple_cat($0)", call->args);
  int64_t columns = 0, allocated = 32;
  for (int i = 0; tensors && i < tensors->count; i++) {
    const TsValue *tensor = tensors->items[i];
    if (tensor->kind != TS_TENSOR || tensor->pointer.space != TS_MEMORY_TENSOR)
      return ts_call_unsupported(call);
    const TsValue *span = TS_RECIPE(call, "cosize($0)",
                                    TS_DSL(call, "cute.recast_layout", ts_call_integer(call, 32),
                                           ts_call_integer(call, tensor->pointer.bits),
                                           ts_value_layout(call->arena, tensor->layout)));
    if (!span)
      return NULL;
    columns += span->integer & 0xffff;
  }
  while (allocated < columns)
    allocated *= 2;
  return tensors
             ? ts_call_integer(call, call->args[1] && call->args[1]->integer ? allocated : columns)
             : NULL;
}

static const TsValue *smem_capacity(TsCall *call) {
  static const int kibibytes[] = {163, 99, 99, 227, 227, 227, 327, 99, 99};
  const TsValue *name = ts_call_unquote(call, call->args[0]);
  if (!name)
    return NULL;
  int index =
      ts_symbol_index(name, "sm_80,sm_86,sm_89,sm_90,sm_100,sm_103,sm_107,sm_120,sm_121", NULL);
  return index < 0 ? ts_call_unsupported(call)
                   : ts_call_integer(call, INT64_C(1024) * kibibytes[index]);
}

#define LEADING "a_leading_mode, b_leading_mode, "
#define SOURCE ", a_source=OperandSource.SMEM"
#define TRIVIAL LEADING "acc_dtype, cta_group, mma_tiler_mn" SOURCE
#define BLOCKSCALED LEADING "sf_dtype, sf_vec_size, cta_group, mma_tiler_mn" SOURCE
#define HOPPER_MMA "a_dtype, b_dtype, " LEADING "acc_dtype, atom_layout_mnk, tiler_mn" SOURCE
#define STORE "layout_d, elem_ty_d, elem_ty_acc"
#define SCALES "tiled_mma, mma_tiler_mnk, sf_vec_size, "

const TsDslFunction ts_dsl_helpers[] = {
    {"top utils", "LayoutEnum.ROW_MAJOR LayoutEnum.COL_MAJOR", "", "", .call = ts_call_own_name},
    {"Symbol", "is_k_major_a is_k_major_b is_n_major_c", "", "v", .call = has_order},
    {"Symbol", "is_m_major_a is_n_major_b is_m_major_c", "", "v", .call = has_order,
     .variant = true},
    {"Symbol", "mma_major_mode sm90_mma_major_mode", "", "v", .call = mma_major_mode},
    {"utils", "get_smem_capacity_in_bytes", "compute_capability=None", "v", .call = smem_capacity},
    {"utils sm100", "get_num_tmem_alloc_cols", "tmem_tensors, rounding=1, **", "vi",
     .call = tmem_columns},
    {"tcgen05", "find_tmem_tensor_col_offset", "tmem_tensor", "v", .call = tmem_columns},

    {"sm90 utils", "get_smem_layout_atom sm90_get_smem_layout_atom",
     "layout, element_type, major_mode_size", "vdp", .call = hopper_atom_kind},
    {"sm90", "make_smem_layout_a", "a_layout, mma_tiler_mnk, a_dtype, num_stages", "vsdp",
     .call = hopper_operand, LAYOUT, TS_OPERAND_A},
    {"sm90", "make_smem_layout_b", "b_layout, mma_tiler_mnk, b_dtype, num_stages", "vsdp",
     .call = hopper_operand, LAYOUT, TS_OPERAND_B},
    {"sm90", "make_smem_layout_epi",
     "epi_dtype, epi_layout, epi_tile, epi_stage, smem_trg_shape=None, smem_order=None", "dvsvvv",
     .call = hopper_epilogue, LAYOUT},
    {"sm90", "compute_tile_shape_or_override",
     "tile_shape_mnk, element_type, is_cooperative=0, epi_tile_override=None", "sdiv",
     .call = hopper_epilogue_tile},
    {"sm90", "make_trivial_tiled_mma", HOPPER_MMA, "ddvvdssv", .call = hopper_mma, LAYOUT},
    {"utils", "sm90_make_trivial_tiled_mma", HOPPER_MMA, "ddvvdssv", .call = hopper_mma, LAYOUT},
    {"sm90", "get_smem_store_op sm90_get_smem_store_op", STORE, "vdd", .call = hopper_store,
     .variant = 4},
    {"sm100", "sm120_get_smem_store_op", STORE, "vdd", .call = hopper_store, .variant = 2},

    {"sm100 utils", "get_smem_layout_atom_ab",
     "major_mode, element_type, smem_shape_mn_k, sparsity=1", "vdsp", .call = blackwell_atom_kind},
    {"sm100 utils", "get_smem_layout_atom_epi", "layout, element_type, epi_tile", "vdt",
     .call = blackwell_epilogue_kind},
    {"sm100 utils", "make_smem_layout", "leading_mode, smem_tile_shape, a_dtype, num_stages",
     "vsdp", .call = blackwell_tile, LAYOUT},
    {"sm100 utils", "make_smem_layout_a",
     "tiled_mma, mma_tiler_mnk, a_dtype, num_stages, *, is_k_major=None", "asdpv",
     .call = blackwell_operand, LAYOUT, TS_OPERAND_A},
    {"sm100 utils", "make_smem_layout_b",
     "tiled_mma, mma_tiler_mnk, b_dtype, num_stages, *, is_k_major=None", "asdpv",
     .call = blackwell_operand, LAYOUT, TS_OPERAND_B},
    {"sm100 utils", "make_smem_layout_epi", "epi_dtype, epi_layout, epi_tile, epi_stage", "dvtp",
     .call = blackwell_epilogue, LAYOUT},
    {"sm100 utils", "compute_epilogue_tile_shape",
     "cta_tile_shape, use_2cta_instrs, layout_d, elem_ty_d, *, layout_c=None, elem_ty_c=None, "
     "tmem_warp_shape_mn=None",
     "sivdvvv", .call = blackwell_epilogue_tile},
    {"sm100 utils", "get_tmem_load_op",
     "cta_tile_shape, " STORE ", epi_tile, use_2cta_instrs, *, tmem_warp_shape_mn=None", "svddtiv",
     .call = blackwell_load},
    {"sm100 utils", "get_smem_store_op", STORE ", tiled_tmem_load", "vddc",
     .call = blackwell_store},
    {"sm100 utils", "make_trivial_tiled_mma", "a_dtype, b_dtype, " TRIVIAL, "ddvvdvsv",
     .call = blackwell_mma, LAYOUT},
    {"sm100", "make_trivial_tiled_mma/ab", "ab_dtype, " TRIVIAL, "dvvdvsv", .call = with_one_type},
    {"sm100 utils", "make_blockscaled_trivial_tiled_mma", "a_dtype, b_dtype, " BLOCKSCALED,
     "ddvvdpvsv", .call = blockscaled_mma, LAYOUT},
    {"sm100", "make_blockscaled_trivial_tiled_mma/ab", "ab_dtype, " BLOCKSCALED, "dvvdpvsv",
     .call = with_one_type, .variant = true},

    {"blockscaled", "tile_atom_to_shape_SF", "Shape, sf_vec_size", "sp", .call = scales_in_global,
     LAYOUT},
    {"blockscaled", "make_smem_layout_sfa", SCALES "num_stages", "aspp", .call = scales_in_shared,
     LAYOUT, TS_M},
    {"blockscaled", "make_smem_layout_sfb", SCALES "num_stages", "aspp", .call = scales_in_shared,
     LAYOUT, TS_N},
    {"blockscaled", "make_tmem_layout_sfa", SCALES "smem_layout", "aspl", .call = scales_in_tmem,
     LAYOUT, TS_OPERAND_A},
    {"blockscaled", "make_tmem_layout_sfb", SCALES "smem_layout", "aspl", .call = scales_in_tmem,
     LAYOUT, TS_OPERAND_B},
    {0},
};
