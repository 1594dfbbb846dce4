/* tcgen05.ld, tcgen05.st and tcgen05.cp. CuTe numbers the bits that one of them moves, and ValID
 * sends each number to its address in tensor memory. */
#include "catalog/tmem/tmem.h"

#define LANE (1 << 21) /* bits from one lane to the next */
#define ARCHITECTURES "sm_100f, sm_103f, sm_107f, sm_110f"
#define REDUCING_ARCHITECTURES "sm_103f, sm_107f, sm_110f"

typedef enum { S32X32, S16X64, S16X128, S16X256, S16X32X2 } Shape;

static const struct {
  const char *ptx, *cute;
  int lanes, bits; /* of one repeat */
  const char *summary;
} shapes[] = {
    [S32X32] = {"32x32b", "32dp32b", 32, 32,
                N_("Between tensor memory and registers: each thread has one lane.")},
    [S16X64] = {"16x64b", "16dp64b", 16, 64,
                N_("Between tensor memory and registers: 16 lanes, with two threads on alternate "
                   "columns of each.")},
    [S16X128] = {"16x128b", "16dp128b", 16, 128,
                 N_("Between tensor memory and registers: 16 lanes, in the order of ldmatrix and "
                    "stmatrix.")},
    [S16X256] = {"16x256b", "16dp256b", 16, 256,
                 N_("Between tensor memory and registers: 16 lanes, in the order of an mma.sync or "
                    "wgmma accumulator.")},
    [S16X32X2] = {"16x32bx2", "16dp32b", 16, 64,
                  N_("Between tensor memory and registers: 16 lanes, and a run of columns for each "
                     "half of the warp.")},
};

typedef struct {
  Shape shape;
  int repeats;
  bool stores, packs, reduces;
} Transfer;

/* (thread, bit of its registers) to lane * row + bit. */
static const TsLayout *in_registers(TsArena *arena, const Transfer *self, int row) {
  int x = self->repeats, piece = shapes[self->shape].bits / 4;
  switch (self->shape) {
  case S32X32:
    return ts_layout_build(arena, "(32,%d):(%d,1)", row, row);
  case S16X32X2:
    return ts_layout_build(arena, "((16,2),%d):((%d,%d),1)", row / 2, row, row / 2);
  case S16X64:
    return x == 1
               ? ts_layout_build(arena, "((2,2,8),32):((512,32,64),1)")
               : ts_layout_build(arena, "((2,2,8),(32,%d)):((%d,32,%d),(1,64))", x, 8 * row, row);
  default:
    return x == 1 ? ts_layout_build(arena, "((4,8),(%d,2)):((%d,%d),(1,%d))", piece, piece, row,
                                    8 * row)
                  : ts_layout_build(arena, "((4,8),(%d,2,%d)):((%d,%d),(1,%d,%d))", piece, x, piece,
                                    row, 8 * row, 4 * piece);
  }
}

static void add_transfer_facts(TsObject *object, const Transfer *self, int columns) {
  int lanes = shapes[self->shape].lanes;
  ts_format_fact(object, _("Moves"), _("%d lanes × %d columns; registers in each thread: %d"),
                 lanes, columns, (columns >> self->packs) * lanes / TS_WARP);
  ts_object_add_fact(object, _("Lanes"),
                     lanes == 32 ? _("warp w reaches only the 32 from 32 × (w mod 4)")
                                 : _("warp w reaches either half of the 32 from 32 × (w mod 4)"));
  if (self->packs)
    ts_object_add_fact(object, _("Packing"), _("a register has the low halves of two columns"));
  if (self->shape == S16X32X2)
    ts_format_fact(object, "immHalfSplitoff",
                   self->reduces ? _("%d is drawn; the DSL's half_split_off gives it")
                                 : _("%d, as CuTe passes it"),
                   columns / 2);
  if (!self->reduces)
    return;
  /* One entry stands for every reduction, so its instruction names none. */
  object->facts[0].text = ts_format(object->arena, "tcgen05.ld.red.sync.aligned.%s.x%d",
                                    shapes[self->shape].ptx, self->repeats);
  object->caption = _("One more register gets each thread's minimum or maximum");
  ts_object_add_fact(object, _("Reduction"),
                     _("one more register gets the .min or .max of the thread's values, as f32 "
                       "(also with .abs and .NaN), u32 or s32"));
  if (self->shape == S16X32X2)
    ts_object_add_fact(object, _("Unconfirmed"),
                       _("whether the two threads of a lane reduce together"));
}

static const TsValue *build_transfer(const TsEntry *entry, TsAlgebra *algebra,
                                     TsRequest *request G_GNUC_UNUSED) {
  const Transfer *self = entry->data;
  TsArena *arena = algebra->arena;
  TsDType type = {self->packs ? 16 : 32, NULL};
  int lanes = shapes[self->shape].lanes, row = shapes[self->shape].bits * self->repeats;
  int columns = row / type.bits, tmem = self->stores;
  const TsLayout *sides[2];
  sides[tmem] = ts_layout_build(arena, "(32,%d):(0,1)", lanes * row);
  sides[!tmem] = in_registers(arena, self, row);
  TsCopy copy = {entry->name,
                 entry->instruction,
                 self->reduces ? REDUCING_ARCHITECTURES : ARCHITECTURES,
                 ts_layout_leaf(arena, TS_WARP, 1),
                 sides[0],
                 sides[1],
                 sides[tmem],
                 self->packs
                     ? ts_layout_build(arena, "((16,%d),%d):((1,32),%d)", columns, lanes, LANE)
                     : ts_layout_build(arena, "(%d,%d):(1,%d)", row, lanes, LANE),
                 .dtype = type,
                 .row_bits = row,
                 .axis_names = {_("column"), _("lane")},
                 .traits = entry->traits};
  copy.holders[tmem] = TS_HELD_IN_COMMON;
  copy.captions[tmem] = "TMEM";
  TsObject *object = ts_copy_object(algebra, &copy);
  if (!object)
    return NULL;
  object->operands[tmem].value = ts_tmem_tensor(
      algebra,
      ts_layout_build(arena, "(%d,%d):(%d,%d)", columns, lanes, 32 / type.bits, LANE / type.bits),
      type.bits,
      (TsTmemFragment){{columns, lanes},
                       .is_picture = true,
                       .axis_names = {_("column"), _("lane")},
                       .first_across = true});
  add_transfer_facts(object, self, columns);
  /* Copy_Atom draws it again in another type, whose elements need not be columns. */
  copy.axis_names[0] = _("element");
  object->copy = ts_arena_copy(arena, &copy, sizeof copy);
  return ts_value_object(arena, object);
}

static const char *summary_of(const Transfer *form) {
  if (!form->reduces)
    return shapes[form->shape].summary;
  return form->shape == S32X32 && (form->repeats == 32 || form->repeats == 128)
             ? N_("A load from tensor memory that also gives each thread its least or greatest "
                  "value.")
             : N_("A load from tensor memory that also gives each thread its least or greatest "
                  "value. CuTe has no atom of this size: the name is Tilescope's.");
}

static void add_transfers(TsFamily *family, Transfer form) {
  static const char *const numbers[] = {"1", "2", "4", "8", "16", "32", "64", "128"};
  TsArena *arena = family->arena;
  int registers = shapes[form.shape].lanes * shapes[form.shape].bits / (TS_WARP * 32);
  const char *packing = !form.packs ? "" : form.stores ? ".unpack::16b" : ".pack::16b";
  const char *opcode = form.stores ? "tcgen05.st" : form.reduces ? "tcgen05.ld.red" : "tcgen05.ld";
  TsPreset *series[G_N_ELEMENTS(numbers)];
  int count = 0;
  for (form.repeats = 1 + form.reduces; form.repeats * registers <= 128; form.repeats *= 2) {
    const char *instruction =
        ts_format(arena, "%s.sync.aligned.%s.x%d%s.%s", opcode, shapes[form.shape].ptx,
                  form.repeats, packing, form.reduces ? "max.f32" : "b32");
    const char *name = ts_format(arena, "SM100_TMEM_%s_%s%dx%s",
                                 form.stores    ? "STORE"
                                 : form.reduces ? "LOAD_STAT"
                                                : "LOAD",
                                 shapes[form.shape].cute, form.repeats, form.packs ? "_16b" : "");
    TsTraits traits = {form.stores ? TS_ENTRY_TMEM_STORE : TS_ENTRY_TMEM_LOAD,
                       .bits = form.packs ? 16 : 0, .lane_bits = shapes[form.shape].bits,
                       .repeats = form.repeats, .reduces = form.reduces};
    ts_family_add(family, (TsEntry){name, .summary = summary_of(&form), .build = build_transfer,
                                    .instruction = instruction, .traits = traits,
                                    .data = ts_arena_copy(arena, &form, sizeof form)});
    series[count] = ts_family_add_preset(family, NULL, NULL);
    series[count]->series = N_("Repeats");
    series[count]->number = numbers[count + form.reduces];
    ts_preset_choose(series[count], opcode, shapes[form.shape].ptx,
                     form.packs ? _("Two 16-bit halves") : _("None"), series[count]->number);
    count++;
  }
  /* Two repeats are the fewest that show how it repeats. */
  for (int i = 0; count > 1 && i < count; i++)
    series[i]->lead = series[!form.reduces];
}

/* The source is @halves × @rows rows, and each goes to @copies lanes. */
typedef struct {
  const char *ptx, *cute;
  int rows, halves, copies, bits;
  const char *summary;
} Broadcast;

static const Broadcast broadcasts[] = {
    {"128x256b", "128dp256bit", 128, 1, 1, 256,
     N_("From shared to tensor memory: 32 bytes for each of the 128 lanes.")},
    {"128x128b", "128dp128bit", 128, 1, 1, 128,
     N_("From shared to tensor memory: 16 bytes for each of the 128 lanes.")},
    {"64x128b.warpx2::02_13", "2x64dp128bitlw0213", 64, 1, 2, 128,
     N_("From shared to tensor memory: warps 0 and 2 get the same 32 rows, as do 1 and 3.")},
    {"64x128b.warpx2::01_23", "2x64dp128bitlw0123", 32, 2, 2, 128,
     N_("From shared to tensor memory: warps 0 and 1 get the same 32 rows, as do 2 and 3.")},
    {"32x128b.warpx4", "4x32dp128bit", 32, 1, 4, 128,
     N_("From shared to tensor memory: all four warps get the same 32 rows, as scale factors "
        "need.")},
    {"4x256b", "4dp256bit", 4, 1, 1, 256,
     N_("From shared to tensor memory: 32 bytes for one lane of each warp.")},
};

typedef struct {
  const Broadcast *shape;
  int ctas;
} Upload;

static void number_bits(TsArena *arena, const Upload *self, TsCopy *copy) {
  const Broadcast *shape = self->shape;
  int rows = shape->rows, ctas = self->ctas;
  copy->destination = shape->rows == 4
                          ? ts_layout_build(arena, "(%d,(4,256)):(0,(32,128))", ctas)
                          : ts_layout_build(arena, "(%d,%d):(0,1)", ctas, 128 * shape->bits);
  copy->reference = copy->destination;
  if (shape->copies == 1) {
    copy->source = copy->destination;
    copy->value_ids = ts_layout_build(arena, "(128,%d):(%d,1)", shape->bits, LANE);
  } else if (shape->halves == 1) {
    copy->source =
        ts_layout_build(arena, "(%d,(%d,128,%d)):(0,(1,%d,0))", ctas, rows, shape->copies, rows);
    copy->value_ids =
        ts_layout_build(arena, "(%d,128,%d):(%d,1,%d)", rows, shape->copies, LANE, rows * LANE);
  } else {
    copy->source = ts_layout_build(arena, "(%d,(32,128,2,2)):(0,(1,32,4096,0))", ctas);
    copy->value_ids =
        ts_layout_build(arena, "(32,128,2,2):(%d,1,%d,%d)", LANE, 64 * LANE, 32 * LANE);
  }
}

/* Both sides as rows of 32-bit words. In a pair, the second CTA's rows follow the first's. */
static void draw_upload(TsAlgebra *algebra, const Upload *self, TsObject *object) {
  TsArena *arena = algebra->arena;
  const Broadcast *shape = self->shape;
  const TsDType word = {32, NULL};
  const char *const axes[] = {_("row"), _("word")};
  int lane = LANE / 32, rows = shape->rows * shape->halves, words = shape->bits / 32;
  object->operands[0].value = ts_value_fragment(
      arena,
      ts_layout_build(arena, "(%d,(%d,%d)):(%d,(1,%d))", self->ctas, rows, words, rows,
                      self->ctas * rows),
      (TsFragment){
          {(int64_t)self->ctas * rows, words}, {axes[0], axes[1]}, word, NULL, TS_HELD_BY_CTA},
      NULL);
  const TsLayout *lanes =
      ts_layout_build(arena, "(%d,%d,%d):(%d,%d,%d)", shape->rows, shape->halves, self->ctas,
                      rows == 4 ? 32 * lane : lane, 64 * lane, 128 * lane);
  object->operands[1].value =
      ts_tmem_picture(algebra, word, axes, lanes, ts_layout_leaf(arena, words, 1),
                      ts_layout_leaf(arena, shape->copies, (int64_t)shape->rows * lane),
                      (TsTmemFragment){.is_pair = self->ctas > 1});
  if (shape->copies > 1)
    object->operands[1].caption = ts_format(arena, _("TMEM, %d copies"), shape->copies);
  ts_format_fact(object, _("Moves"),
                 _("%d rows × %d bytes in each CTA, through a K-major descriptor"), rows,
                 4 * words);
  if (rows == 4) {
    object->operands[1].caption = _("TMEM (unconfirmed)");
    ts_object_add_fact(object, _("Unconfirmed"), _("the lanes, which are CuTe's"));
  }
}

static const TsValue *build_upload(const TsEntry *entry, TsAlgebra *algebra,
                                   TsRequest *request G_GNUC_UNUSED) {
  const Upload *self = entry->data;
  TsCopy copy = {entry->name,
                 entry->instruction,
                 ARCHITECTURES,
                 ts_layout_leaf(algebra->arena, self->ctas, self->ctas - 1),
                 .holders = {TS_HELD_IN_COMMON, TS_HELD_IN_COMMON},
                 .captions = {NULL, "TMEM"},
                 .dtype = {1, NULL},
                 .row_bits = 1024,
                 .axis_names = {_("value"), ""},
                 .traits = entry->traits};
  number_bits(algebra->arena, self, &copy);
  TsObject *object = ts_copy_object(algebra, &copy);
  if (object)
    draw_upload(algebra, self, object);
  return ts_atom_value(algebra, object);
}

static void add_uploads(TsFamily *family, const Broadcast *shape) {
  TsArena *arena = family->arena;
  const TsPreset *lead = NULL;
  for (int ctas = 1; ctas <= 2; ctas++) {
    ts_family_add(
        family,
        (TsEntry){ts_format(arena, "SM100_UTCCP_%s_%dcta", shape->cute, ctas),
                  .summary = shape->summary, .build = build_upload,
                  .instruction = ts_format(arena, "tcgen05.cp.cta_group::%d.%s", ctas, shape->ptx),
                  .traits = {TS_ENTRY_TMEM_COPY},
                  .data = ts_arena_copy(arena, &(Upload){shape, ctas}, sizeof(Upload))});
    TsPreset *preset = ts_family_add_preset(family, NULL, NULL);
    ts_preset_join(preset, &lead, N_("CTAs"), ctas == 1 ? "1" : "2");
    ts_preset_choose(preset, shape->ptx, preset->number);
  }
}

void ts_add_tmem_copies(TsFamily *family) {
  for (int stores = 0; stores < 2; stores++)
    for (Shape shape = S32X32; shape <= S16X32X2; shape++)
      for (int packs = 0; packs < 2; packs++)
        add_transfers(family, (Transfer){shape, .stores = stores, .packs = packs});
  add_transfers(family, (Transfer){S32X32, .reduces = true});
  add_transfers(family, (Transfer){S16X32X2, .reduces = true});
  family->card = TS_CARD_TMEM_COPIES;
  for (size_t i = 0; i < G_N_ELEMENTS(broadcasts); i++)
    add_uploads(family, &broadcasts[i]);
}
