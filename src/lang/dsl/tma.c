/* The DSL's TMA, which derives its atoms as CuTe does. */
#include "lang/dsl/private.h"

#define WHOLE (-1) /* in place of an operand */

static const TsValue *operation(TsCall *call) {
  static const char *const names[] = {"SM90_TMA_LOAD", "SM90_TMA_LOAD_MULTICAST", "SM90_TMA_STORE",
                                      "SM90_TMA_REDUCE_ADD"};
  int which = call->builtin->variant;
  /* A pair of CTAs is named by its group, or by an MMA's thr_id. */
  const TsValue *last = call->count ? call->args[call->count - 1] : NULL;
  if (which < 2 && last &&
      (last->layout ? last->layout->size == 2
                    : last->kind == TS_SYMBOL && g_str_has_suffix(last->symbol, "TWO")))
    return ts_call_symbol(call, which ? "SM100_TMA_2SM_LOAD_MULTICAST" : "SM100_TMA_2SM_LOAD");
  return ts_call_symbol(call, names[which]);
}

/* Whether the coordinates would differ if the compiler did not know the tensor's extents and
 * strides. An idle last mode moves no other. */
static bool is_ambiguous(const TsValue *steps, const TsValue *dynamic) {
  for (int i = 0; steps != dynamic && steps->kind == TS_TUPLE && i < steps->count; i++)
    if (!ts_value_equal(steps->items[i], dynamic->items[i]) &&
        (i + 1 < steps->count || steps->items[i]->kind != TS_INTEGER))
      return true;
  return false;
}

static const TsValue *make_atom(TsCall *call) {
  const TsValue *const *args = call->args, *internal = args[call->count - 1], *steps, *dynamic;
  int operand = call->builtin->variant, bits = ts_pointer_of(args[1]).bits;
  TsTmaCall tma = {args[0]->kind == TS_SYMBOL ? args[0]->symbol : "SM90_TMA_LOAD_MULTICAST",
                   args[1], args[2],
                   ts_tma_tile(call, args[1], args[3], operand == WHOLE ? NULL : args[4], operand),
                   .is_dsl = true};
  const TsValue *ctas = operand == WHOLE ? args[4]
                        : ts_is_none(args[5]) || !strstr(tma.operation, "MULTICAST")
                            ? ts_call_integer(call, 1)
                            : TS_RECIPE(call, "size($0, $1)", ts_call_integer(call, 2 - operand),
                                        tma.tile ? args[5] : NULL);
  if (!tma.tile || !ctas)
    return NULL;
  tma.ctas = ctas->integer;
  /* A further mode counts the stages. */
  int rank = tma.tile->layout->rank;
  if (args[2]->layout->rank == rank + 1)
    tma.shared = ts_value_with_layout(call->arena, args[2],
                                      ts_take_modes(call->algebra, args[2]->layout, 0, rank));
  if (internal->kind == TS_DTYPE) {
    if (!bits)
      return ts_call_unsupported(call);
    tma.unpacks = internal->dtype.bits == 8 && bits < 8;
    tma.internal = tma.unpacks ? (TsDType){0} : internal->dtype;
  }
  const TsValue *atom = ts_make_tma(call, &tma, &steps, &dynamic);
  if (atom && is_ambiguous(steps, dynamic))
    return ts_fail(call->error, TS_ERROR_UNSUPPORTED,
                   _("TMA's coordinates have the strides %s if the compiler knows the tensor's "
                     "extents and strides, and %s if not. make_tma_atom shows both maps"),
                   ts_value_text(call->arena, steps), ts_value_text(call->arena, dynamic));
  if (!atom)
    return NULL;
  if (atom->kind == TS_OBJECT) {
    TsObject *object = ts_arena_copy(call->arena, atom->object, sizeof *object);
    ts_object_add_member(object, "smem_layout", args[2]);
    atom = ts_value_object(call->arena, object);
  }
  return TS_RECIPE(call, "($0, $1)", atom,
                   ts_tma_tensor(call, ts_value_shape(call->arena, args[1]->layout), steps));
}

/* The DSL's TmaInfo unpacks as a pair, and names its parts too. The variant is the part. */
static const TsValue *part_of_info(TsCall *call) {
  const TsValue *info = call->args[0], *part = NULL;
  if (info->kind == TS_TUPLE && info->count == 2)
    part = call->builtin->variant < 2 ? info->items[call->builtin->variant]
           : info->items[0]->kind == TS_OBJECT
               ? ts_object_member(info->items[0]->object, "smem_layout")
               : NULL;
  return part ? part : ts_call_unsupported(call);
}

#define OF_AN_OPERAND                                                                              \
  "op, gmem_tensor, smem_layout, mma_tiler_mnk, tiled_mma, cluster_shape_vmnk=None, *, "           \
  "internal_type=None",                                                                            \
      "vLLsavv", .call = make_atom
#define OPERATION(number) "*", "?v*", .call = operation, .variant = (number)

const TsDslFunction ts_dsl_tma[] = {
    {"cpasync", "CopyBulkTensorTileG2SOp", OPERATION(0)},
    {"cpasync", "CopyBulkTensorTileG2SMulticastOp", OPERATION(1)},
    {"cpasync", "CopyBulkTensorTileS2GOp", OPERATION(2)},
    {"cpasync", "CopyReduceBulkTensorTileS2GOp", OPERATION(3)},
    /* Where these choose no multicast, it would be to one CTA. */
    {"sm100 utils",
     "cluster_shape_to_tma_atom_A cluster_shape_to_tma_atom_B cluster_shape_to_tma_atom_SFB",
     "cluster_shape_mnk, atom_thr_id", "vv", .call = operation, .variant = 1},
    {"cpasync", "make_tiled_tma_atom",
     "op, gmem_tensor, smem_layout_, cta_tiler, num_multicast=1, *, internal_type=None", "vLLtpv",
     .call = make_atom, .variant = WHOLE},
    {"nvgpu", "make_tiled_tma_atom_A", OF_AN_OPERAND, .variant = TS_OPERAND_A},
    {"nvgpu", "make_tiled_tma_atom_B", OF_AN_OPERAND, .variant = TS_OPERAND_B},
    {"cpasync", "tma_partition", "atom, cta_coord, cta_layout, smem_tensor, gmem_tensor", "vvlLv",
     .call = ts_tma_partition},
    {"Other", "atom", "", "v", .call = part_of_info, .variant = 0},
    {"Other", "tma_tensor", "", "v", .call = part_of_info, .variant = 1},
    {"Other", "smem_layout", "", "v", .call = part_of_info, .variant = 2},
    {0},
};
