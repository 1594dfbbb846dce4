/* The atoms that tensor-layouts 0.3.2 gives for Intel's hardware. They are simplified, so each says
 * on its figure how the hardware differs. */
#include "catalog/atom.h"
#include "catalog/intel/intel.h"

typedef struct {
  int shape[3], threads;
  TsDType types[3];
  const char *caption; /* translated: how the hardware differs */
  const char *real;    /* an expression for what the hardware does */
} Model;

static const TsValue *build(const TsEntry *entry, TsAlgebra *algebra,
                            TsRequest *request G_GNUC_UNUSED) {
  const Model *model = entry->data;
  TsArena *arena = algebra->arena;
  int m = model->shape[TS_M], n = model->shape[TS_N], k = model->shape[TS_K];
  bool is_amx = model->threads == 1;
  TsMmaAtom mma = {
      .text = entry->name,
      .instruction = _("none: this is tensor-layouts' simplified model"),
      .shape = {m, n, k},
      .thread_ids = ts_layout_leaf(arena, model->threads, !is_amx),
      .layouts = {ts_layout_build(arena, "(%d,(%d,%d)):(0,(1,%d))", model->threads, m, k, m)},
      .warp_size = model->threads,
      .note = model->caption};
  mma.layouts[TS_OPERAND_B] =
      is_amx ? mma.layouts[0] : ts_layout_build(arena, "(%d,%d):(1,%d)", n, k, n);
  mma.layouts[TS_OPERAND_C] = is_amx ? ts_layout_build(arena, "(1,(%d,%d)):(0,(1,%d))", m, n, m)
                                     : ts_layout_build(arena, "(%d,%d):(%d,1)", n, m, m);
  for (int i = 0; i < 3; i++) {
    mma.types[i] = model->types[i];
    mma.captions[i] = _("tensor-layouts' model, not the hardware");
  }
  TsObject *object = ts_mma_object(algebra, &mma);
  if (object) {
    object->caption = model->caption;
    ts_object_add_fact(object, _("The hardware"), model->real);
  }
  return ts_atom_value(algebra, object);
}

static void add(TsFamily *family, const char *name, const char *hardware, const Model *model) {
  ts_family_add(family,
                (TsEntry){.name = name,
                          .summary = N_("A simplified model from tensor-layouts, which is not "
                                        "how the hardware holds the operands."),
                          .build = build,
                          .traits = {TS_ENTRY_MODEL},
                          .data = ts_arena_copy(family->arena, model, sizeof *model)});
  ts_preset_choose(ts_family_add_preset(family, NULL, NULL), hardware,
                   ts_inputs_choice(family->arena, model->types[0].name, model->types[1].name));
}

static void add_xe(TsFamily *family, bool is_hpc, const char *input) {
  TsArena *arena = family->arena;
  TsDType type = ts_dtype_named(input);
  const char *sum = type.bits == 8 ? "I32" : "F32", *hardware = is_hpc ? "Xe-HPC" : "Xe-HPG";
  /* It has the two sizes of sub-group the wrong way round. */
  int lanes = is_hpc ? 8 : 16, real_lanes = is_hpc ? 16 : 8, real_depth = 256 / type.bits;
  const char *word = type.bits == 8 ? "i8" : type.name;
  Model model = {{8, lanes, 8},
                 lanes,
                 {type, type, ts_dtype_named(sum)},
                 ts_format(arena,
                           _("tensor-layouts' simplified model. A real %s has %d lanes and a shape "
                             "of 8 × %d × %d, and each lane holds only its part of A."),
                           hardware, real_lanes, real_lanes, real_depth),
                 type.bits == 32 ? "XE_8x16x8_F32TF32TF32F32_TT"
                                 : ts_format(arena, "intel_sub_group_%s_%s_matrix_mad_k%d<%d,8>",
                                             word, word, real_depth, real_lanes)};
  add(family,
      ts_format(arena, "Xe%s_8x%dx8_%s%s%s_DPAS", hardware + strlen("Xe-"), lanes, sum, input,
                input),
      hardware, &model);
}

static void add_amx(TsFamily *family, const TsAmx *amx) {
  const char *const *types = amx->types;
  int group = 32 / ts_dtype_named(types[0]).bits;
  Model model = {
      {TS_AMX_ROWS, TS_AMX_ROWS, TS_AMX_ROWS * group},
      1,
      {ts_dtype_named(types[0]), ts_dtype_named(types[1]), ts_dtype_named(types[2])},
      ts_format(family->arena,
                _("tensor-layouts' simplified model. Real tile registers hold A and C row "
                  "by row, and B in groups of %d k: see %s."),
                group, amx->instruction),
      amx->instruction};
  add(family,
      ts_format(family->arena, "AMX_16x16x%d_%s%s%s%s", model.shape[TS_K], types[2], types[0],
                types[1], types[2]),
      "AMX", &model);
}

void ts_add_intel_models(TsFamily *family) {
  static const char *const inputs[] = {"F16", "BF16", "I8", "TF32"};
  for (int i = 0; i < 7; i++) /* it has no tf32 on Xe-HPG */
    add_xe(family, i < 4, inputs[i % 4]);
  for (int i = 0; i < TS_N_AMX; i++)
    add_amx(family, &ts_amx_instructions[i]);
}
