/* AMX, the matrix unit of Intel's processors. A tile register has 16 rows of 64 bytes. */
#include "catalog/atom.h"
#include "catalog/intel/intel.h"
#include "layout/iterator.h"
#include "layout/mapping.h"

#define ROW_BITS 512

const TsAmx ts_amx_instructions[TS_N_AMX] = {
    {"tdpbf16ps", {"BF16", "BF16", "F32"}}, {"tdpfp16ps", {"F16", "F16", "F32"}},
    {"tdpbssd", {"S8", "S8", "S32"}},       {"tdpbsud", {"S8", "U8", "S32"}},
    {"tdpbusd", {"U8", "S8", "S32"}},       {"tdpbuud", {"U8", "U8", "S32"}},
};

static const TsValue *build(const TsEntry *entry, TsAlgebra *algebra,
                            TsRequest *request G_GNUC_UNUSED) {
  static const char *const names[] = {"A", "B", "C"}, *const axes[] = {"M", "N", "K"};
  const TsAmx *amx = entry->data;
  TsArena *arena = algebra->arena;
  int group = 32 / ts_dtype_named(amx->types[TS_OPERAND_A]).bits, depth = TS_AMX_ROWS * group;
  const TsLayout *layouts[] = {
      ts_layout_build(arena, "(16,%d):(%d,1)", depth, depth),
      ts_layout_build(arena, "(16,(%d,16)):(%d,(1,%d))", group, group, depth),
      ts_layout_build(arena, "(16,16):(16,1)")};
  TsObject *object = ts_object_new(arena, TS_OBJECT_OTHER, entry->name);
  object->caption = _("Each tile register has 16 rows of 64 bytes");
  ts_object_add_fact(object, _("Instruction"), amx->instruction);
  ts_format_fact(
      object, _("Tile registers"),
      _("An offset counts elements in a tile register of 16 rows of 64 bytes. A row of B's "
        "has %d consecutive k of each n. A program may configure smaller tiles."),
      group);
  for (int i = 0; i < 3; i++) {
    TsDType type = ts_dtype_named(amx->types[i]);
    const TsValue *tile = ts_make_tensor(algebra, (TsPointer){TS_MEMORY_GENERIC, type.bits},
                                         ts_value_layout(arena, layouts[i]));
    TsMapping *mapping = tile ? ts_mapping_from_value(arena, tile, type, algebra->error) : NULL;
    if (!mapping)
      return NULL;
    mapping->offset.row_bits = ROW_BITS;
    for (int a = 0; a < 2; a++)
      mapping->axes[a].name = axes[ts_operand_axes[i][a]];
    ts_object_add_member(object, names[i], tile);
    ts_object_add_operand(
        object, (TsObjectOperand){
                    names[i], ts_format(arena, _("%s · offsets in its tile register"), type.name),
                    (TsRole)(TS_ROLE_A + i),
                    ts_value_new(arena, (TsValue){TS_RULE, .mapping = mapping,
                                                  .text = ts_value_text(arena, tile)})});
  }
  return ts_atom_value(algebra, object);
}

void ts_add_amx(TsFamily *family) {
  for (const TsAmx *amx = ts_amx_instructions; amx < ts_amx_instructions + TS_N_AMX; amx++) {
    ts_family_add(
        family, (TsEntry){.name = amx->instruction,
                          .synonym = ts_join(family->arena, "_tile_", amx->instruction + 1, NULL),
                          .summary = N_(
                              "The matrix multiply-add of Intel's processors, on tile registers."),
                          .build = build,
                          .data = amx});
    ts_preset_choose(ts_family_add_preset(family, NULL, NULL),
                     ts_inputs_choice(family->arena, ts_dtype_named(amx->types[0]).name,
                                      ts_dtype_named(amx->types[1]).name));
  }
}
