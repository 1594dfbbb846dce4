/* The selectors of CUTLASS's collective builders, and its blockwise scale factors. */
#include "lang/builtins/library.h"

#include "catalog/mma/tcgen05.h"

const char *ts_widest_atom(TsArena *arena, bool mn_major, int64_t bits, int64_t limit) {
  while (limit > TS_CORE_ROW && bits % limit != 0)
    limit /= 2;
  const char *major = mn_major ? "MN" : "K";
  return limit > TS_CORE_ROW ? ts_format(arena, "%s_SW%d", major, (int)limit / 8)
                             : ts_format(arena, "%s_INTER", major);
}

enum { SS, RS, SM100 };

static const TsValue *smem_selector(TsCall *call) {
  int mn_major = ts_call_choice(call, call->args[0], TS_MAJORS), form = call->builtin->variant;
  int bits = call->args[1]->dtype.bits;
  int64_t sizes[2];
  if (mn_major < 0 || !ts_call_sizes(call, call->args[2], 1, &sizes[0]) ||
      !ts_call_sizes(call, call->args[3], 1, &sizes[1]))
    return NULL;
  if (form == SM100 && mn_major && bits == 32)
    return sizes[0] % 32 == 0 ? ts_recipe(call, "Layout_MN_SW128_32B_Atom($1)", call->args)
                              : ts_call_refuse(call, call->args[2]);
  /* Operands that pass through registers are transposed there, in narrower rows. */
  bool transposes = form == RS && mn_major;
  int64_t row = ts_mul(sizes[!mn_major], bits),
          limit = transposes && bits >= 32 ? 256 : TS_WIDEST_ROW;
  bool needs_widest = transposes && bits != 16 && call->args[4] && call->args[4]->integer;
  if (row % (needs_widest ? limit : TS_CORE_ROW) != 0 || sizes[0] % 8 != 0 ||
      (form != SM100 && sizes[1] % 8 != 0))
    return ts_call_refuse(call, ts_value_integers(call->arena, sizes, 2));
  const char *atom = ts_widest_atom(call->arena, mn_major, row, limit);
  return ts_recipe(call, ts_format(call->arena, "Layout_%s_Atom($1)", atom), call->args);
}

const TsValue *ts_select_wgmma(TsCall *call, const TsValue *const types[3], int64_t n,
                               bool has_register_a, const TsValue *const majors[2]) {
  int bits = types[0]->dtype.bits;
  for (int i = 0; i < 2; i++)
    if (!types[i]->dtype.name ||
        ts_call_choice(call, majors[i], bits == 16 ? TS_MAJORS : "Major::K") < 0)
      return types[i]->dtype.name ? NULL : ts_call_refuse(call, types[i]);
  g_autofree char *name = g_ascii_strup(
      ts_join(call->arena, types[2]->dtype.name ? types[2]->dtype.name : "s32",
              types[0]->dtype.name, types[1]->dtype.name, has_register_a ? "_RS" : "_SS", NULL),
      -1);
  return ts_recipe(call,
                   ts_format(call->arena, "SM90_64x%" PRId64 "x%d_%s%s", n, 256 / bits, name,
                             bits == 16 ? "($0, $1)" : "_TN"),
                   majors);
}

/* The largest N that divides @tile_n. Without the extended shapes there are eight. */
static int64_t widest_n(int64_t tile_n, bool is_integer, bool is_extended) {
  int64_t n = 256;
  while (tile_n % n != 0 || (is_integer && n > 32 && n % 16 != 0) ||
         !(is_extended || ts_is_power_of_two(n) || n % 96 == 0))
    n -= 8;
  return n;
}

static const TsValue *op_selector(TsCall *call) {
  const TsValue *k_major = ts_call_symbol(call, "Major::K"), *const *args = call->args;
  const char *type = args[0]->dtype.name;
  bool is_integer = type && strchr("su", *type);
  int64_t tile[3];
  if (!ts_call_sizes(call, args[3], 3, tile))
    return NULL;
  if (tile[TS_M] % 64 != 0 || tile[TS_N] % 8 != 0 || ts_mul(tile[TS_K], args[0]->dtype.bits) % 256)
    return ts_call_refuse(call, args[3]);
  int64_t usual = widest_n(tile[TS_N], is_integer, false),
          extended = widest_n(tile[TS_N], is_integer, true);
  if (usual != extended && !call->extended_shapes)
    return ts_fail(call->error, TS_ERROR_UNKNOWN_VALUE,
                   _("the MMA has N = %d if %s is 1, as in FlashAttention, and N = %d if it is 0"),
                   (int)extended, TS_EXTENDED_SHAPES, (int)usual);
  return ts_select_wgmma(
      call, args, usual != extended && call->extended_shapes->integer ? extended : usual,
      call->builtin->variant == RS,
      (const TsValue *[]){args[4] ? args[4] : k_major, args[5] ? args[5] : k_major});
}

const TsValue *ts_select_umma(TsCall *call, const TsValue *const form[7], bool pair,
                              bool a_in_tmem) {
  const char *kind = ts_mma_kind_nearest(form[0]->dtype)->atom;
  return ts_recipe(call,
                   ts_format(call->arena, "SM100_MMA_%s%s_%cS($0, $1, $2, $3, $4, $5, $6)", kind,
                             pair ? "_2x1SM" : "", a_in_tmem ? 'T' : 'S'),
                   form);
}

/* The variant is the number of CTAs, or 0 if the schedule says. */
static const TsValue *trivial_tiled_mma(TsCall *call) {
  const TsValue *const *args = call->args;
  int64_t tile[2], cluster;
  if (!ts_call_sizes(call, args[3], 2, tile) || !ts_call_sizes(call, args[4], 1, &cluster))
    return NULL;
  int ctas = call->builtin->variant;
  if (!ctas)
    ctas = ts_call_choice(call, args[7], "KernelScheduleAuto,KernelSchedule1Sm,KernelSchedule2Sm");
  if (ctas < 0)
    return NULL;
  const TsValue *form[] = {
      args[0], args[1], args[2], ts_call_integer(call, tile[0]), ts_call_integer(call, tile[1]),
      args[5], args[6]};
  bool pair = ctas ? ctas == 2 : cluster % 2 == 0 && tile[0] % 128 == 0;
  return TS_RECIPE(call, "make_tiled_mma($0)", ts_select_umma(call, form, pair, false));
}

/* The number of CTAs less one: the variant says, or else the @schedule. -1 on error. */
static int read_pair(TsCall *call, const TsValue *schedule) {
  return call->builtin->variant
             ? call->builtin->variant - 1
             : ts_call_choice(call, schedule, "KernelSchedule1Sm,KernelSchedule2Sm");
}

/* A tile that reuses B has two MMAs along M, and a pair then permutes the rows so that each CTA's
 * are adjacent. */
static const TsValue *tile_rubin_mma(TsCall *call, const TsValue *atom, bool permutes,
                                     const int64_t tile[3]) {
  return TS_RECIPE(call,
                   permutes ? "make_tiled_mma($0, make_layout((1, 1, 1)), "
                              "make_tile(make_layout((128, 2, 2), (1, 256, 128)), $1, $2))"
                            : "make_tiled_mma($0)",
                   atom, ts_call_integer(call, tile[TS_N]), ts_call_integer(call, tile[TS_K]));
}

static const TsValue *rubin_tiled_mma(TsCall *call) {
  const TsValue *const *args = call->args, *reuse = args[call->builtin->variant ? 7 : 8];
  int pair = read_pair(call, args[7]), reuses_b = reuse && reuse->integer;
  int64_t tile[3];
  if (pair < 0 || !ts_call_sizes(call, args[3], 3, tile))
    return NULL;
  if (args[0]->dtype.bits != 8)
    return ts_call_refuse(call, args[0]);
  if (pair && tile[TS_K] != 64 && tile[TS_K] != 128)
    return ts_call_refuse(call, args[3]);
  const TsValue *atom =
      TS_RECIPE(call,
                pair ? "SM107_MMA_F8F6F4_2x1SM_SS($0, $1, $2, $3, $4, $5, $6)"
                     : "SM107_MMA_F8F6F4_SS($0, $1, $2, $3, $4, $5, $6)",
                args[0], args[1], args[2], ts_call_integer(call, tile[TS_M] >> reuses_b),
                ts_call_integer(call, tile[TS_N]), args[5], args[6]);
  return tile_rubin_mma(call, atom, pair && reuses_b, tile);
}

/* Each of the first two arguments pairs an element type with that of its scales. */
static const TsValue *rubin_scaled_tiled_mma(TsCall *call) {
  const TsValue *const *args = call->args;
  for (int i = 0; i < 2; i++)
    if (args[i]->kind != TS_TUPLE || args[i]->count < 2)
      return ts_call_refuse(call, args[i]);
  int is_packed =
      ts_call_choice(call, args[7], "BlockScaledInstr::MXF4F6F8,BlockScaledInstr::MXF4_NVF4");
  int pair = is_packed < 0 ? -1 : read_pair(call, args[8]),
      reuses_b = args[10] && args[10]->integer;
  int64_t tile[3];
  if (pair < 0 || !ts_call_sizes(call, args[3], 3, tile))
    return NULL;
  if (tile[TS_N] % 64 != 0 || (pair && tile[TS_K] != 128 << is_packed))
    return ts_call_refuse(call, args[3]);
  const char *recipe =
      ts_format(call->arena, "SM107_MMA_%s%s_SS($0, $1, $2, $3, $4, $5, %s$7, $8)",
                is_packed ? "MXF4NVF4" : "MXF8F6F4", pair ? "_2x1SM" : "", is_packed ? "$6, " : "");
  const TsValue *atom = TS_RECIPE(call, recipe, args[0]->items[0], args[1]->items[0], args[2],
                                  args[0]->items[1], ts_call_integer(call, tile[TS_M] >> reuses_b),
                                  ts_call_integer(call, tile[TS_N]), args[9], args[5], args[6]);
  return tile_rubin_mma(call, atom, pair && reuses_b, tile);
}

static const TsValue *with_scales(TsCall *call) {
  return ts_recipe(call, call->builtin->variant ? "($0, ue4m3)" : "($0, ue8m0)", call->args);
}

const TsValue *ts_select_tmem_load(TsCall *call, int64_t lanes, int64_t columns, int bits,
                                   int stored_bits, bool m_major, bool turns_bytes) {
  bool packs = bits == 16 && stored_bits == 16;
  if ((bits != 32 && !packs) || stored_bits > 32 || stored_bits < 4 ||
      (lanes != 32 && (lanes != 16 || stored_bits < 8)))
    return ts_call_unsupported(call);
  bool in_halves =
      lanes == 16 || (m_major && (stored_bits == 16 || (stored_bits == 8 && turns_bytes)));
  int width = !in_halves || (stored_bits == 8 && !m_major) ? 32
              : packs || (stored_bits == 32 && !m_major)   ? 128
                                                           : 256;
  int64_t step = in_halves ? MAX(width, 64) : width, row = ts_mul(columns, bits);
  int64_t repeats = MIN(128, 8192 / step);
  if (row % step != 0)
    return ts_call_refuse(call, ts_call_integer(call, columns));
  while (row % (step * repeats) != 0)
    repeats /= 2;
  return ts_recipe(call,
                   ts_format(call->arena, "SM100_TMEM_LOAD_%ddp%db%dx%s", in_halves ? 16 : 32,
                             width, (int)repeats, packs ? "_16b" : ""),
                   NULL);
}

static const TsValue *tmem_load_op(TsCall *call) {
  const TsValue *stride = ts_recipe(call, "get(0, flatten($0))", call->args);
  int64_t shape[2];
  return stride && ts_call_sizes(call, call->args[3], 2, shape)
             ? ts_select_tmem_load(call, shape[0], shape[1], call->args[1]->dtype.bits,
                                   call->args[2]->dtype.bits, stride->integer == 1, false)
             : NULL;
}

static const TsValue *alignment_for_swizzle(TsCall *call) {
  const TsValue *swizzle = call->args[0]->kind == TS_SWIZZLE
                               ? call->args[0]
                               : ts_recipe(call, "get_swizzle_portion($0)", call->args);
  if (!swizzle || swizzle->kind != TS_SWIZZLE)
    return swizzle ? ts_call_refuse(call, swizzle) : NULL;
  return ts_call_integer(call, ts_swizzle_period(swizzle->swizzle));
}

#define BLOCKWISE "Sm1xxBlockwiseScaleConfig"

/* It is a symbol, since it has nothing to draw. */
static const TsValue *blockwise_config(TsCall *call) {
  const TsValue *mn_major = ts_call_symbol(call, "Major::MN"), *const *args = call->args;
  const TsValue *majors[] = {args[3] ? args[3] : mn_major, args[4] ? args[4] : mn_major};
  if (ts_call_choice(call, majors[0], TS_MAJORS) < 0 ||
      ts_call_choice(call, majors[1], TS_MAJORS) < 0)
    return NULL;
  return ts_call_symbol(call, ts_format(call->arena,
                                        BLOCKWISE "<%" PRId64 ",%" PRId64 ",%" PRId64 ",%s,%s>",
                                        args[0]->integer, args[1]->integer, args[2]->integer,
                                        majors[0]->symbol, majors[1]->symbol));
}

static const TsValue *trivial_blockwise_config(TsCall *call) {
  return ts_recipe(call, BLOCKWISE "(size(0, $0), size(1, $0), size(2, $0))", call->args);
}

bool ts_is_blockwise_config(const TsValue *value) {
  return value->kind == TS_SYMBOL && g_str_has_prefix(value->symbol, BLOCKWISE "<");
}

/* ((block, blocks) along the operand's rows, the same along K), for the second argument's shape.
 * The major is that of the operand @ordering. */
static const TsLayout *blocks_of(TsCall *call, int operand, int ordering) {
  bool is_config = ts_is_blockwise_config(call->args[0]);
  g_auto(GStrv) words = g_strsplit_set(is_config ? call->args[0]->symbol : "", "<,>", -1);
  int64_t shape[3], blocks[2], counts[2];
  if (g_strv_length(words) != 7 || operand == TS_OPERAND_C)
    return ts_call_refuse(call, call->args[0]);
  if (!ts_call_sizes(call, call->args[1], 3, shape))
    return NULL;
  for (int i = 0; i < 2; i++) {
    int axis = ts_operand_axes[operand][i];
    blocks[i] = MAX(g_ascii_strtoll(words[1 + axis], NULL, 10), 1);
    counts[i] = ts_ceil_div(shape[axis], blocks[i]);
  }
  int fast = g_str_equal(words[4 + ordering], "Major::K");
  const TsLayout *modes[2];
  for (int i = 0; i < 2; i++)
    modes[i] = ts_layout_pair(call->arena, ts_layout_leaf(call->arena, blocks[i], 0),
                              ts_layout_leaf(call->arena, counts[i], i == fast ? 1 : counts[fast]));
  return ts_layout_check(ts_layout_nest(call->arena, modes, 2), call->error);
}

const TsValue *ts_blockwise_scales(TsCall *call) {
  int operand = call->builtin->variant;
  return TS_RECIPE(call,
                   "append($0, make_layout(size(3, append(4, $1, 1)), size(filter_zeros($0))))",
                   ts_value_layout(call->arena, blocks_of(call, operand, operand)), call->args[1]);
}

/* CUTLASS orders the scales of B in shared memory by the major of A's. */
static const TsValue *blockwise_atom(TsCall *call) {
  return ts_value_layout(call->arena, blocks_of(call, call->builtin->variant, TS_OPERAND_A));
}

#define SMEM_SELECTOR N_("The shared-memory atom that a collective builder picks for a tile.")
#define OP_SELECTOR N_("The MMA that a collective builder picks for a tile.")
#define SCHEDULE N_("A kernel schedule.")
#define BLOCKWISE_SCALES N_("Scale factors, one for each block of a matrix.")
#define RUBIN_SELECTOR N_("The MMA that Rubin's builder chooses for a tile of 8-bit floats.")
#define SCALED_SELECTOR N_("The block-scaled MMA that Rubin's builder chooses for a tile.")
#define SCALED_FORM                                                                                \
  "<(A, scale), (B, scale), C, tile, cluster, major, major, instruction, schedule, vector, "       \
  "reuses B>()"
#define SCALED_TYPE N_("An element type with that of its scales, for a builder.")
#define RUBIN_SCHEDULES(sms, kind)                                                                 \
  " KernelTmaWarpSpecialized" sms "Sm107" kind "WithBreuse KernelTmaWarpSpecialized" sms           \
  "Sm107" kind "WithoutBreuse"
#define SCHEDULES(sms)                                                                             \
  "KernelSchedule" sms " KernelTmaWarpSpecialized" sms                                             \
  "Sm100" RUBIN_SCHEDULES(sms, "DenseGemmf8f6f4") RUBIN_SCHEDULES(sms, "BlockScaledMxf8f6f4")      \
      RUBIN_SCHEDULES(sms, "BlockScaledMxNvf4Vs16") RUBIN_SCHEDULES(sms, "BlockScaledMxNvf4Vs32")
#define MAKES (TS_BUILTIN_GIVES_LAYOUT | TS_BUILTIN_TAKES_TYPES)

const TsBuiltin ts_builder_builtins[] = {
    {"ss_smem_selector", "vdss", smem_selector, SS, "<major, T, MN, K>()", SMEM_SELECTOR, MAKES},
    {"rs_smem_selector", "vdss?i", smem_selector, RS, "<major, T, MN, K, transposed>()",
     SMEM_SELECTOR, MAKES},
    {"sm100_smem_selector", "vdss", smem_selector, SM100, "<major, T, MN, K>()", SMEM_SELECTOR,
     MAKES},
    {"ss_op_selector", "ddds?vv", op_selector, SS, "<A, B, C, tile, major, major>()", OP_SELECTOR,
     TS_BUILTIN_TAKES_TYPES},
    {"rs_op_selector", "ddds?vv", op_selector, RS, "<A, B, C, tile, major, major>()", OP_SELECTOR,
     TS_BUILTIN_TAKES_TYPES},
    {"sm100_make_trivial_tiled_mma", "dddssvvv", trivial_tiled_mma, 0,
     "<A, B, C, tile, cluster, major, major, schedule>()", OP_SELECTOR, MAKES},
    {"sm100_make_1sm_trivial_tiled_mma", "dddssvv", trivial_tiled_mma, 1,
     "<A, B, C, tile, cluster, major, major>()", OP_SELECTOR, MAKES},
    {"sm100_make_2sm_trivial_tiled_mma", "dddssvv", trivial_tiled_mma, 2,
     "<A, B, C, tile, cluster, major, major>()", OP_SELECTOR, MAKES},
    {"sm107_make_trivial_tiled_mma", "dddssvvv?i", rubin_tiled_mma, 0,
     "<A, B, C, tile, cluster, major, major, schedule, reuses B>()", RUBIN_SELECTOR, MAKES},
    {"sm107_make_1sm_trivial_tiled_mma", "dddssvvi", rubin_tiled_mma, 1,
     "<A, B, C, tile, cluster, major, major, reuses B>()", RUBIN_SELECTOR, MAKES},
    {"sm107_make_2sm_trivial_tiled_mma", "dddssvvi", rubin_tiled_mma, 2,
     "<A, B, C, tile, cluster, major, major, reuses B>()", RUBIN_SELECTOR, MAKES},
    {"sm107_make_blockscaled_trivial_tiled_mma", "vvdssvvvvp?i", rubin_scaled_tiled_mma, 0,
     SCALED_FORM, SCALED_SELECTOR, MAKES},
    {"sm107_make_blockscaled_1sm_trivial_tiled_mma", "vvdssvvvvpi", rubin_scaled_tiled_mma, 1,
     SCALED_FORM, SCALED_SELECTOR, MAKES},
    {"sm107_make_blockscaled_2sm_trivial_tiled_mma", "vvdssvvvvpi", rubin_scaled_tiled_mma, 2,
     SCALED_FORM, SCALED_SELECTOR, MAKES},
    {"mx_float8_t mx_float6_t mx_float4_t", "d", with_scales, false, "<T>", SCALED_TYPE,
     TS_BUILTIN_TAKES_TYPES},
    {"nv_float4_t", "d", with_scales, true, "<T>", SCALED_TYPE, TS_BUILTIN_TAKES_TYPES},
    {"KernelScheduleAuto", "", ts_call_own_name, 0, "", SCHEDULE},
    {SCHEDULES("1Sm"), "", ts_call_own_name, 0, "", SCHEDULE},
    {SCHEDULES("2Sm"), "", ts_call_own_name, 0, "", SCHEDULE},
    {"sm100_get_tmem_load_op", "sddsi", tmem_load_op, 0,
     "<stride, Accumulator, D, (lanes, columns), scaled>()",
     N_("The tcgen05.ld that a collective builder picks for a warp's tile.")},
    {"alignment_for_swizzle", "v", alignment_for_swizzle, 0, "(layout)",
     N_("The length of a swizzle's pattern.")},
    {BLOCKWISE " Sm90BlockwiseScaleConfig Sm100BlockwiseScaleConfig Sm120BlockwiseScaleConfig",
     "ppp?vv", blockwise_config, 0, "<M, N, K, major, major>", BLOCKWISE_SCALES},
    {"sm100_trivial_blockwise_scale_config sm90_trivial_blockwise_scale_config "
     "sm120_trivial_blockwise_scale_config",
     "s", trivial_blockwise_config, 0, "(tile)", BLOCKWISE_SCALES},
    {"smem_atom_layoutSFA", "vs", blockwise_atom, TS_OPERAND_A, "(config, tile)", BLOCKWISE_SCALES,
     TS_BUILTIN_GIVES_LAYOUT},
    {"smem_atom_layoutSFB", "vs", blockwise_atom, TS_OPERAND_B, "(config, tile)", BLOCKWISE_SCALES,
     TS_BUILTIN_GIVES_LAYOUT},
    {0},
};
