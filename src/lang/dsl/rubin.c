/* The DSL's MMAs for sm_107, and its rubin_helpers. */
#include "catalog/mma/tcgen05.h"
#include "lang/dsl/private.h"

#define COLLECTORS "CollectorOp.DISCARD,CollectorOp.FILL,CollectorOp.LASTUSE,CollectorOp.USE"

enum { A, B, SUM, SHAPE, CTAS, SOURCE, A_MAJOR, B_MAJOR, COLLECTOR, SCALE, VECTOR, N_PARTS };

/* The name of the atom that has @form and this K. Without new scales or a larger K, it is
 * Blackwell's. */
static const char *atom_name(TsArena *arena, TsUmmaForm *form, int64_t k) {
  const TsMmaKind *kind = form->kind;
  form->ultra = kind->is_packed && k == 96 << form->sparse;
  form->doubles_k = !form->sparse && k == INT64_C(2) * kind->k;
  form->rubin = kind->is_scaled || form->doubles_k;
  if (k != ts_umma_k(form) || (kind->is_scaled && !kind->is_packed && !form->doubles_k) ||
      (kind->is_packed && form->sparse && !form->ultra))
    return NULL;
  return form->rubin
             ? ts_rubin_atom_name(arena, form)
             : ts_format(arena, "SM100_MMA_%s%s_%cS%s", kind->atom, form->pair ? "_2x1SM" : "",
                         form->a_in_tmem ? 'T' : 'S', form->sparse ? "_SPARSE" : "");
}

/* @parts ends before SCALE without block scaling. With no K in the shape, it is the largest. */
static const TsValue *build(TsCall *call, const TsValue *parts[N_PARTS], int kind, bool is_sparse) {
  static const char *const reuses[] = {"None", "Keep", "Reuse"};
  int pair = ts_call_choice(call, parts[CTAS], CTA_GROUPS);
  int source =
      pair < 0 ? -1 : ts_call_choice(call, parts[SOURCE], "OperandSource.SMEM,OperandSource.TMEM");
  int collector = source < 0 ? -1
                  : ts_is_none(parts[COLLECTOR])
                      ? 0
                      : ts_call_choice(call, parts[COLLECTOR], COLLECTORS);
  TsUmmaForm form = {&ts_mma_kinds[kind], pair, source, is_sparse};
  int64_t shape[3] = {[TS_K] = is_sparse && form.kind->is_packed ? 192 : 2 * form.kind->k};
  bool has_k = parts[SHAPE]->kind == TS_TUPLE && parts[SHAPE]->count > 2;
  if (collector < 0 || !ts_call_sizes(call, parts[SHAPE], 2 + has_k, shape))
    return NULL;
  const char *name = atom_name(call->arena, &form, shape[TS_K]);
  if (!name)
    return ts_call_refuse(call, parts[SHAPE]);
  if (!ts_catalog_find(name))
    return ts_call_unsupported(call);
  /* The DSL has no unsigned e4m3. */
  bool is_e4m3 = parts[SCALE] && g_strcmp0(parts[SCALE]->dtype.name, "e4m3") == 0;
  const char *reuse =
      form.rubin && collector % 3
          ? ts_format(call->arena, ", ScaleIn::One, ScaleIn::One, BMatrixBufferReuse::%s",
                      reuses[collector])
          : "";
  const char *recipe =
      ts_format(call->arena, "%s($0, $1, $2, %s%" PRId64 ", %" PRId64 ", %s$3, $4%s)", name,
                is_e4m3                ? "ue4m3, "
                : form.kind->is_scaled ? "$5, "
                                       : "",
                shape[TS_M], shape[TS_N], form.kind->is_packed ? "$6, " : "", reuse);
  if (kind == TS_KIND_MXF8F6F4 && parts[VECTOR] && parts[VECTOR]->integer != 32)
    return ts_call_refuse(call, parts[VECTOR]);
  return ts_recipe(call, recipe,
                   (const TsValue *[]){parts[A], parts[B], parts[SUM], parts[A_MAJOR],
                                       parts[B_MAJOR], parts[SCALE], parts[VECTOR]});
}

static const TsValue *fp8(TsCall *call) {
  const TsValue *const *a = call->args;
  if (a[0]->dtype.bits != 8 || a[1]->dtype.bits != 8)
    return ts_call_refuse(call, a[a[0]->dtype.bits == 8]);
  return build(call,
               (const TsValue *[N_PARTS]){a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[9]},
               TS_KIND_F8F6F4, false);
}

static const TsValue *sparse(TsCall *call) {
  const TsValue *const *a = call->args;
  return build(call,
               (const TsValue *[N_PARTS]){a[0], a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[9]},
               a[0]->dtype.bits == 16 ? TS_KIND_F16 : TS_KIND_F8F6F4, true);
}

static const TsValue *scaled(TsCall *call) {
  const TsValue *const *a = call->args;
  return build(call,
               (const TsValue *[N_PARTS]){a[0], a[1], ts_recipe(call, "f32", NULL), a[4], a[5],
                                          a[6], a[7], a[8], a[10], a[2], a[3]},
               TS_KIND_MXF8F6F4, false);
}

static const TsValue *fp4(TsCall *call) {
  const TsValue *const *a = call->args;
  const TsValue *type = ts_recipe(call, "e2m1", NULL), *major = ts_call_symbol(call, "Major::K");
  return build(call,
               (const TsValue *[N_PARTS]){type, type, ts_recipe(call, "f32", NULL), a[2], a[3],
                                          a[4], major, major, a[6], a[0], a[1]},
               TS_KIND_MXF4NVF4, false);
}

static const TsValue *sparse_fp4(TsCall *call) {
  const TsValue *const *a = call->args;
  return build(
      call,
      (const TsValue *[N_PARTS]){a[0], a[0], a[1], a[4], a[5], a[6], a[7], a[8], a[11], a[2], a[3]},
      TS_KIND_MXF4NVF4, true);
}

static const TsValue *trivial(TsCall *call) {
  const TsValue *const *a = call->args;
  int bits = a[0]->dtype.bits;
  if (bits > 8 && !ts_value_equal(a[0], a[1]))
    return ts_call_refuse(call, a[1]);
  return TS_DSL(call, "cute.make_tiled_mma",
                bits == 32 ? TS_DSL(call, "tcgen05.MmaTF32Op", a[6], a[5], a[9], a[2], a[3])
                : bits == 16
                    ? TS_DSL(call, "tcgen05.MmaF16BF16Op", a[0], a[4], a[6], a[5], a[9], a[2], a[3])
                    : TS_DSL(call, "tcgen05.SM107MmaFP8Op", a[0], a[1], a[4], a[6], a[5], a[9],
                             a[2], a[3], a[10], a[11]),
                a[7], a[8]);
}

static const TsValue *trivial_scaled(TsCall *call) {
  const TsValue *const *a = call->args;
  return TS_DSL(
      call, "cute.make_tiled_mma",
      a[0]->dtype.bits == 4 && a[1]->dtype.bits == 4
          ? TS_DSL(call, "tcgen05.SM107MmaMXF4NVF4Op", a[4], a[5], a[7], a[6], a[8], a[9], a[10])
          : TS_DSL(call, "tcgen05.SM107BlockScaledMmaMXF8F6F4Op", a[0], a[1], a[4], a[5], a[7],
                   a[6], a[8], a[2], a[3], a[9], a[10]),
      a[11], a[12]);
}

static const TsValue *trivial_sparse(TsCall *call) {
  const TsValue *const *a = call->args;
  return TS_DSL(
      call, "cute.make_tiled_mma",
      TS_DSL(call, "tcgen05.SM107MmaFP8SparseOp", a[0], a[3], a[5], a[4], a[7], a[1], a[2]));
}

/* The largest tiles of a pair's dense block-scaled MMAs have sizes of their own. */
static const TsValue *epilogue_tile(TsCall *call) {
  const TsValue *const *a = call->args;
  const TsMmaAtom *mma = a[0]->object->mma;
  int64_t cta[2];
  if (!ts_call_sizes(call, a[1], 2, cta))
    return NULL;
  int bits = mma->types[TS_OPERAND_A].bits;
  if (strstr(mma->text, "SM107_MMA_MXF") && !mma->is_sparse && a[2]->integer &&
      bits == mma->types[TS_OPERAND_B].bits && (cta[0] == 128 || cta[0] == 256) && cta[1] == 256) {
    bool is_wide =
        bits == 4 && (cta[0] == 256 || ts_object_member(a[0]->object, "SFVecSize")->integer == 32);
    int64_t tile[] = {128, 32 << is_wide >> (a[4]->dtype.bits == 32)};
    return ts_value_integers(call->arena, tile, 2);
  }
  return ts_dsl_call(call->algebra, ts_dsl_find("sm100_utils.compute_epilogue_tile_shape"), NULL,
                     a + 1, (const char *[]){NULL, NULL, NULL, NULL, "layout_c", "elem_ty_c"}, 6);
}

/* The metadata of 128 rows of a sparse A, by A's width: 32 bits, 16, 8 and 4. */
static const struct {
  const char *in_memory, *in_tmem; /* the DSL raises an error where there is none */
  int k;                           /* of an MMA */
} metadata[] = {
    {"make_layout(((8,2,8), (8,2,4)), ((64,8,1024), (1,512,16)))"},
    {"make_layout(((8,2,8), (16,2,4)), ((128,16,2048), (1,1024,32)))",
     "make_layout(((8,2,8), (16,2)), ((1,2048,16), (128,8)))", 32},
    {"make_layout((128,128), (128,1))", "make_layout((128,64), (1,128))", 64},
    {"make_layout((128,128), (128,1))", "make_layout((128,128), (1,128))"},
};

/* The row of metadata[] for the last argument, or -1. In tensor memory only its width counts. */
static int find_metadata(TsCall *call, bool checks_name) {
  const TsValue *type = call->args[call->count - 1];
  static const char *const names[] = {"f32", "tf32", "f16",  "bf16", "s8",
                                      "u8",  "e4m3", "e5m2", "e2m1", NULL};
  int bits = type->dtype.bits;
  if (bits >= 4 && bits <= 32 && ts_is_power_of_two(bits) &&
      (!checks_name || (type->dtype.name && g_strv_contains(names, type->dtype.name))))
    return 5 - ts_log2(bits);
  ts_call_refuse(call, type);
  return -1;
}

static const TsValue *metadata_type(TsCall *call) {
  int row = find_metadata(call, true);
  return row < 0 ? NULL : ts_recipe(call, row ? "sparse_elem(8, u8)" : "sparse_elem(4, u8)", NULL);
}

static const TsValue *metadata_atom(TsCall *call) {
  int row = find_metadata(call, true);
  return row < 0 ? NULL : ts_recipe(call, metadata[row].in_memory, NULL);
}

/* Whole atoms, along M first. */
static const TsValue *metadata_in_global(TsCall *call) {
  const TsValue *atom = metadata_atom(call);
  int64_t shape[4];
  if (!atom || !ts_call_sizes(call, call->args[0], 4, shape))
    return NULL;
  const TsLayout *modes[3];
  int64_t stride = atom->layout->size;
  for (int i = 0; i < 2; i++) {
    int64_t count = ts_ceil_div(shape[i ? TS_K : TS_M], atom->layout->modes[i]->size);
    modes[i] = ts_layout_pair(call->arena, atom->layout->modes[i],
                              ts_layout_leaf(call->arena, count, stride));
    stride = ts_mul(stride, count);
  }
  modes[2] = ts_layout_leaf(call->arena, shape[3], stride);
  return ts_value_layout(call->arena,
                         ts_layout_check(ts_layout_nest(call->arena, modes, 3), call->error));
}

static const TsValue *metadata_in_tmem(TsCall *call) {
  int row = find_metadata(call, false);
  const TsValue *shape = call->args[0];
  int64_t mma[2];
  if (row <= 0)
    return row ? NULL : ts_call_refuse(call, call->args[1]);
  if (shape->kind != TS_TUPLE || shape->count < 2 || shape->items[0]->kind != TS_TUPLE ||
      shape->items[0]->count != 2 || !ts_call_sizes(call, shape->items[0], 2, mma) ||
      mma[0] != 128 || (metadata[row].k && mma[1] != metadata[row].k))
    return *call->error ? NULL : ts_call_refuse(call, shape);
  const TsValue *rest =
      TS_DSL(call, "cute.make_layout", ts_recipe(call, "take(1, rank($0), $0)", call->args));
  return TS_DSL(
      call, "cute.composition", ts_recipe(call, "make_layout((128,16384), (2097152,1))", NULL),
      TS_DSL(call, "cute.tiled_product", ts_recipe(call, metadata[row].in_tmem, NULL), rest));
}

/* The place of the argument, a string, among @choices; or -1. */
static int find_arch(TsCall *call, const char *choices) {
  const TsValue *name = ts_call_unquote(call, call->args[0]);
  return name ? ts_call_choice(call, name, choices) : -1;
}

static const TsValue *resource_arch(TsCall *call) {
  return find_arch(call, "sm_107,sm_107a,sm_107f") < 0 ? NULL : ts_call_symbol(call, "\"sm_107\"");
}

static const TsValue *tmem_capacity(TsCall *call) {
  int index = find_arch(call, "sm_107,sm_100,sm_103,sm_120");
  return index < 0 ? NULL : ts_call_integer(call, index ? TS_TMEM_COLUMNS : TS_RUBIN_TMEM_COLUMNS);
}

#define WHERE "instruction_shape, cta_group, a_src, "
#define MAJORS "a_major_mode, b_major_mode, "
#define LEADING "a_leading_mode, b_leading_mode, "
#define SCALES "sf_dtype, sf_vec_size, "
#define FORMAT "sparse_metadata_format=None, "
#define FROM "a_source=OperandSource.SMEM, "
#define TILING "atom_layout_mnk=(1,1,1), permutation_mnk=None"
#define REUSE "a_collector_op=None, b_collector_op=None"

const TsDslFunction ts_dsl_rubin[] = {
    {"top tcgen05", "CollectorOp.DISCARD CollectorOp.FILL CollectorOp.LASTUSE CollectorOp.USE", "",
     "", .call = ts_call_own_name},
    {"top nvgpu tcgen05", "SparseMetadataFormat.TID", "", "", .call = ts_call_own_name},
    {"tcgen05", "SM107MmaFP8Op", "a_dtype, b_dtype, acc_dtype, " WHERE MAJORS REUSE, "dddsvvvvvv",
     .call = fp8},
    {"tcgen05", "SM107MmaFP8SparseOp SM107MmaF16BF16SparseOp",
     "ab_dtype, acc_dtype, " WHERE MAJORS FORMAT REUSE, "ddsvvvvvvv", .call = sparse},
    {"tcgen05", "SM107BlockScaledMmaMXF8F6F4Op", "a_dtype, b_dtype, " SCALES WHERE MAJORS REUSE,
     "dddpsvvvvvv", .call = scaled},
    {"tcgen05", "SM107MmaMXF4NVF4Op", SCALES WHERE REUSE, "dpsvvvv", .call = fp4},
    {"tcgen05", "SM107MmaMXF4NVF4BlockScaledSparseOp",
     "ab_dtype, acc_dtype, " SCALES WHERE
     "a_major_mode=Major::K, b_major_mode=Major::K, " FORMAT REUSE,
     "dddpsvvvvvvv", .call = sparse_fp4},
    {"Mma", "with_bkeep with_breuse", "accumulate=None", "vv", "$0"},
    {"sm107", "make_trivial_tiled_mma",
     "a_dtype, b_dtype, " LEADING "acc_dtype, cta_group, mma_tiler, " TILING ", " FROM REUSE,
     "ddvvdvsvvvvv", .call = trivial, LAYOUT},
    {"sm107", "make_blockscaled_trivial_tiled_mma",
     "a_dtype, b_dtype, " LEADING SCALES "cta_group, mma_inst_shape, " FROM REUSE ", " TILING,
     "ddvvdpvsvvvvv", .call = trivial_scaled, LAYOUT},
    {"sm107", "make_sparse_trivial_tiled_mma",
     "ab_dtype, " LEADING "acc_dtype, cta_group, mma_tiler, " FORMAT FROM REUSE, "dvvdvsvvvv",
     .call = trivial_sparse, LAYOUT},
    {"sm107", "compute_epilogue_tile_shape",
     "mma_op, cta_tile_shape, use_2cta_instrs, layout_d, elem_ty_d, *, layout_c=None, "
     "elem_ty_c=None",
     "asivdvv", .call = epilogue_tile},
    {"sm107", "make_sparse_a_dtype", "a_raw_dtype", "d", "sparse_elem(2, $0)"},
    {"sm107", "make_sparse_e_dtype", "a_raw_dtype", "d", .call = metadata_type},
    {"sm107", "make_tensor_e_atom_layout", "a_raw_dtype", "d", .call = metadata_atom, LAYOUT},
    {"sm107", "make_sparse_gmem_layout_e", "problem_shape_mnkl, a_raw_dtype", "sd",
     .call = metadata_in_global, LAYOUT},
    {"sm107", "make_sparse_tmem_layout_e", "tmem_shape, a_raw_dtype", "sd",
     .call = metadata_in_tmem, LAYOUT},
    {"sm107", "canonicalize_rubin_resource_arch", "arch", "v", .call = resource_arch},
    {"cute", "arch.get_max_tmem_alloc_cols", "compute_capability", "v", .call = tmem_capacity},
    {0},
};
