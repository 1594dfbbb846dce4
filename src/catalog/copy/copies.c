/* Copies between registers, shared and global memory. Their layouts count bits. */
#include "catalog/atom.h"

#define ROW_BITS 128 /* of a matrix, whose address one thread gives */

typedef enum {
  PLAIN,         /* a thread gets 32 neighbouring bits of a row */
  TRANSPOSED,    /* 16 bits from each of two rows */
  BYTES_OF_FOUR, /* a byte from each of four rows, as ldmatrix.m16n16.trans gives them */
  BYTES_OF_TWO,  /* two bytes of a column, then two of the one 8 further, as stmatrix.m16n8.trans
                    takes them */
} Pattern;

typedef struct {
  int sm, rows;
  Pattern pattern;
  bool stores;
  bool is_regrouped; /* CuTe shuffles the loaded bytes into stmatrix's order, and numbers rows to
                        suit */
  int packed_bits;   /* 4 or 6 if a row holds 16 such elements, and then padding; else 0 */
} Matrices;

static const TsLayout *addresses_of(TsArena *arena, const Matrices *form) {
  if (form->is_regrouped)
    return ts_layout_build(arena, "((2,2,4,2),128):((128,1024,256,%d),1)",
                           form->rows == 32 ? 2048 : 0);
  return form->rows == 32
             ? ts_layout_build(arena, "(32,128):(128,1)")
             : ts_layout_build(arena, "((%d,%d),128):((128,0),1)", form->rows, 32 / form->rows);
}

static const TsLayout *registers_of(TsArena *arena, const Matrices *form) {
  static const struct {
    const char *threads, *values;
    int rows;
  } patterns[] = {
      [PLAIN] = {"32:32", "32:1", 8},
      [TRANSPOSED] = {"(4,8):(256,16)", "(16,2):(1,128)", 8},
      [BYTES_OF_FOUR] = {"(4,8):(512,8)", "(8,4,2):(1,128,64)", 16},
      [BYTES_OF_TWO] = {"(4,8):(256,8)", "(8,2,2):(1,128,64)", 8},
  };
  const TsLayout *values = ts_layout_build(arena, "%s", patterns[form->pattern].values);
  int rows = patterns[form->pattern].rows;
  if (form->rows > rows) {
    const TsLayout *modes[4];
    memcpy(modes, values->modes, sizeof(const TsLayout *) * (size_t)values->rank);
    modes[values->rank] = ts_layout_leaf(arena, form->rows / rows, (int64_t)rows * ROW_BITS);
    values = ts_layout_nest(arena, modes, values->rank + 1);
  }
  return ts_layout_pair(arena, ts_layout_build(arena, "%s", patterns[form->pattern].threads),
                        values);
}

static TsCopy warp_copy(TsArena *arena, const TsEntry *entry, int sm) {
  return (TsCopy){entry->name,
                  entry->instruction,
                  sm >= 100 ? _("sm_100a and its successors")
                            : ts_format(arena, _("sm_%d and later"), sm),
                  ts_layout_leaf(arena, 32, 1),
                  .dtype = {16, NULL},
                  .row_bits = ROW_BITS,
                  .axis_names = {_("column"), _("row")},
                  .traits = entry->traits};
}

static const TsValue *build_matrices(const TsEntry *entry, TsAlgebra *algebra,
                                     TsRequest *request G_GNUC_UNUSED) {
  const Matrices *form = entry->data;
  TsCopy copy = warp_copy(algebra->arena, entry, form->sm);
  const TsLayout *memory = addresses_of(algebra->arena, form);
  copy.reference = registers_of(algebra->arena, form);
  copy.source = form->stores ? copy.reference : memory;
  copy.destination = form->stores ? memory : copy.reference;
  copy.holders[form->stores] = TS_HELD_BY_ADDRESS;
  copy.captions[form->stores] = form->rows < 32
                                    ? _("shared memory; the lowest thread's address is used")
                                    : _("shared memory, by the thread that gives the address");
  copy.dtype.bits = form->sm >= 100 ? 8 : 16;
  if (form->is_regrouped)
    copy.note =
        _("CuTe reorders the bytes after the load; the PTX spelling shows the instruction alone.");
  TsObject *object = ts_copy_object(algebra, &copy);
  if (object && form->packed_bits) {
    ts_format_fact(object, _("Packing"),
                   _("A row's 16 elements of %d bits lie in its first %d bytes, and each is loaded "
                     "into a byte of its own. The picture numbers elements."),
                   form->packed_bits, 2 * form->packed_bits);
    object->caption = object->facts[object->n_facts - 1].text;
  }
  return ts_atom_value(algebra, object);
}

/* CuTe's layouts for movmatrix are both the identity, so the picture is made separately. */
static const TsValue *build_movmatrix(const TsEntry *entry, TsAlgebra *algebra,
                                      TsRequest *request G_GNUC_UNUSED) {
  TsCopy copy = warp_copy(algebra->arena, entry, 75);
  copy.source = registers_of(algebra->arena, &(Matrices){.rows = 8, .pattern = PLAIN});
  copy.destination = copy.reference =
      registers_of(algebra->arena, &(Matrices){.rows = 8, .pattern = TRANSPOSED});
  const TsObject *drawn = ts_copy_object(algebra, &copy);
  copy.destination = copy.reference = copy.source;
  TsObject *object = drawn ? ts_copy_object(algebra, &copy) : NULL;
  if (!object)
    return NULL;
  object->operands[1] = drawn->operands[1];
  ts_object_add_fact(object, _("Note"),
                     _("The destination is drawn as the hardware fills it. CuTe 4.3's DstLayout, "
                       "which the member gives, leaves out the transposition."));
  return ts_value_object(algebra->arena, object);
}

/* Pairs of threads transpose 2 x 2 blocks of words. The entry's data is the destination layout. */
static const TsValue *build_shuffle(const TsEntry *entry, TsAlgebra *algebra,
                                    TsRequest *request G_GNUC_UNUSED) {
  TsArena *arena = algebra->arena;
  TsCopy copy = warp_copy(arena, entry, 50);
  copy.source = copy.reference = ts_layout_build(arena, "(32,64):(64,1)");
  copy.destination = ts_layout_build(arena, "%s", (const char *)entry->data);
  copy.dtype.bits = 32;
  copy.row_bits = 256;
  return ts_atom_value(algebra, ts_copy_object(algebra, &copy));
}

typedef struct {
  const char *name, *instruction;
  int sm;
  int bits;              /* 0: the template argument's */
  int fewest_bits;       /* that the argument may have; 0 for any width */
  const char *places[2]; /* of the source and the destination; NULL for registers */
  bool takes_alignment;
} Vector;

static const TsValue *build_vector(const TsEntry *entry, TsAlgebra *algebra, TsRequest *request) {
  TsArena *arena = algebra->arena;
  const Vector *form = entry->data;
  bool has_type = entry->params && entry->params->kind == TS_PARAM_DTYPE;
  int bits = has_type ? request->args[0]->dtype.bits : form->bits;
  if ((form->fewest_bits && (bits < form->fewest_bits || !ts_is_power_of_two(bits))) ||
      (has_type && request->args[1] && request->args[1]->dtype.bits != bits))
    return ts_refuse(algebra->error,
                     _("%s needs source and destination types of one size: %s bits"), entry->name,
                     form->fewest_bits == 128 ? "128"
                     : form->fewest_bits      ? _("32, 64 or 128")
                                              : _("1 to 128"));
  TsCopy copy = warp_copy(arena, entry, form->sm);
  copy.text = ts_entry_spell(arena, entry, request);
  copy.thread_ids = ts_layout_leaf(arena, 1, 0);
  copy.source = copy.destination = copy.reference =
      ts_layout_build(arena, "(1,%d):(0,%d)", bits, bits > 1);
  copy.row_bits = bits;
  copy.dtype.bits = bits % 16 ? bits : 16;
  for (int side = 0; side < 2; side++) {
    copy.holders[side] = form->places[side] ? TS_HELD_BY_ADDRESS : TS_HELD_IN_REGISTERS;
    copy.captions[side] = form->places[side] ? _(form->places[side]) : NULL;
  }
  return ts_atom_value(algebra, ts_copy_object(algebra, &copy));
}

/* Unless @is_spelling, the instruction as PTX writes it means another entry, or none. */
static TsPreset *add(TsFamily *family, TsEntry entry, const char *arguments, bool is_spelling) {
  ts_family_add(family, entry);
  TsPreset *preset = ts_family_add_preset(family, arguments, entry.instruction);
  preset->instruction = is_spelling ? entry.instruction : NULL;
  return preset;
}

static void add_matrices(TsFamily *family, const char *name, const char *shape, Matrices form) {
  TsArena *arena = family->arena;
  const char *type = form.packed_bits == 4 ? "b8x16.b4x16_p64"
                     : form.packed_bits    ? "b8x16.b6x16_p32"
                     : form.sm >= 100      ? "b8"
                                           : "b16";
  int count = form.rows / (g_str_equal(shape, "m16n16") ? 16 : 8);
  const char *instruction =
      ts_format(arena, "%smatrix.sync.aligned.%s.x%d%s.shared.%s", form.stores ? "st" : "ld", shape,
                count, form.pattern == PLAIN ? "" : ".trans", type);
  const char *summary = form.stores ? N_("A warp stores matrices from its registers. Each 16-byte "
                                         "row goes to the address that one thread gives.")
                                    : N_("A warp loads matrices into its registers. Each 16-byte "
                                         "row comes from the address that one thread gives.");
  TsTraits traits = {form.stores ? TS_ENTRY_STMATRIX : TS_ENTRY_LDMATRIX,
                     .bits = form.sm >= 100               ? 8
                             : form.pattern == TRANSPOSED ? 16
                                                          : 0,
                     .is_own_name = g_str_has_prefix(name, "ldmatrix")};
  TsPreset *preset =
      add(family,
          (TsEntry){name, .summary = summary, .build = build_matrices, .instruction = instruction,
                    .traits = traits, .data = ts_arena_copy(arena, &form, sizeof form)},
          NULL, !form.is_regrouped);
  preset->gpus &= ts_gpus_since(form.sm);
  ts_preset_choose(preset, form.stores ? "stmatrix" : "ldmatrix",
                   ts_format(arena, "%s.%s", shape, type),
                   form.is_regrouped       ? _("Transposed, regrouped")
                   : form.pattern == PLAIN ? _("Plain")
                                           : _("Transposed"),
                   ts_format(arena, "x%d", count));
}

static void add_all_matrices(TsFamily *family) {
  TsArena *arena = family->arena;
  for (int i = 0; i < 12; i++) {
    int count = 4 >> i % 3;
    bool transposes = i / 3 % 2, stores = i / 6;
    add_matrices(
        family,
        ts_format(arena, "SM%d_U%dx%d_%sSM_%c", stores ? 90 : 75, transposes ? 16 : 32,
                  count << transposes, stores ? "ST" : "LD", transposes ? 'T' : 'N'),
        "m8n8",
        (Matrices){stores ? 90 : 75, 8 * count, transposes ? TRANSPOSED : PLAIN, .stores = stores});
  }
  for (int count = 1; count <= 4; count *= 2) {
    for (int bits = 4; bits <= 6; bits += 2)
      add_matrices(family, ts_format(arena, "SM100_SU%d_DU8x16_x%d_LDSM_N", bits, count), "m8n16",
                   (Matrices){100, 8 * count, PLAIN, .packed_bits = bits});
    add_matrices(family, ts_format(arena, "SM100_U8x%d_STSM_T", 4 * count), "m16n8",
                 (Matrices){100, 8 * count, BYTES_OF_TWO, .stores = true});
    if (count == 4)
      break;
    /* Only the DSL has atoms for the padded forms of these. */
    for (const int *bits = (const int[]){0, 4, 6, -1}; *bits >= 0; bits++) {
      const char *suffix = *bits ? ts_format(arena, "_b%d", *bits) : "";
      add_matrices(
          family,
          *bits ? ts_format(arena, "ldmatrix_m16n8_x%d_trans%s", 2 * count, suffix)
                : ts_format(arena, "SM100_U8x%d_LDSM_T", 8 * count),
          "m16n16",
          (Matrices){100, 16 * count, BYTES_OF_TWO, .is_regrouped = true, .packed_bits = *bits});
      add_matrices(family, ts_format(arena, "ldmatrix_m16n16_x%d_trans%s", count, suffix), "m16n16",
                   (Matrices){100, 16 * count, BYTES_OF_FOUR, .packed_bits = *bits});
    }
  }
}

static void add_vectors(TsFamily *family) {
#define GLOBAL N_("global memory")
#define SHARED N_("shared memory")
#define ANY N_("any memory")
#define CP_ASYNC(cache) "cp.async." cache ".shared.global", 80
#define VECTOR(opcode) opcode ".global.L1::no_allocate.v8.f32", 100, 256, 0
  static const Vector forms[] = {
      {"SM80_CP_ASYNC_CACHEALWAYS", CP_ASYNC("ca"), 0, 32, {GLOBAL, SHARED}},
      {"SM80_CP_ASYNC_CACHEGLOBAL", CP_ASYNC("cg"), 0, 128, {GLOBAL, SHARED}},
      {"SM80_CP_ASYNC_CACHEALWAYS_ZFILL", CP_ASYNC("ca"), 0, 32, {GLOBAL, SHARED}},
      {"SM80_CP_ASYNC_CACHEGLOBAL_ZFILL", CP_ASYNC("cg"), 0, 128, {GLOBAL, SHARED}},
      {"UniversalCopy", "ld, st", 50, 0, 0, {ANY, ANY}},
      {"DefaultCopy", "ld, st", 50, 1, 0, {ANY, ANY}},
      {"AutoVectorizingCopy", "ld, st", 50, 1, 0, {ANY, ANY}},
      {"AutoVectorizingCopyWithAssumedAlignment", "ld, st", 50, 1, 0, {ANY, ANY}, true},
      {"SM100_LOAD_256bit_CACHE_NOALLOCATION", VECTOR("ld"), {GLOBAL, NULL}},
      {"SM100_STORE_256bit_CACHE_NOALLOCATION", VECTOR("st"), {NULL, GLOBAL}},
  };
  static const TsParam types[] = {
      {N_("Vector"), TS_PARAM_DTYPE, "uint32_t,uint64_t,uint128_t"},
      {N_("Destination"), TS_PARAM_DTYPE, "uint32_t,uint64_t,uint128_t", true},
      {0}};
  static const TsParam alignment[] = {{N_("Alignment"), TS_PARAM_INTEGER, "8,16,32,64,128", true},
                                      {0}};
  const char *summary =
      N_("One thread copies one vector. make_tiled_copy spreads it over threads.");
  for (const Vector *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
    const TsParam *params = form->takes_alignment ? alignment : form->bits ? NULL : types;
    TsPreset *preset =
        add(family,
            (TsEntry){form->name, .summary = summary, .params = params, .build = build_vector,
                      .instruction = form->instruction, .data = form},
            params == types ? "uint128_t" : "128", form->sm == 80);
    preset->gpus &= ts_gpus_since(form->sm);
  }
}

void ts_add_copies(TsFamily *family) {
  static const char *const shuffles[][2] = {
      {"SM50_Shuffle_U32_2x2Trans_XOR1", "((2,16),(32,2)):((32,128),(1,64))"},
      {"SM50_Shuffle_U32_2x2Trans_XOR4", "((4,2,4),(32,2)):((64,32,512),(1,256))"}};
  add_all_matrices(family);
  TsPreset *movmatrix = add(
      family,
      (TsEntry){"SM75_U32x1_MOVM_T",
                .summary = N_("A warp transposes an 8 × 8 matrix within its registers."),
                .build = build_movmatrix, .instruction = "movmatrix.sync.aligned.m8n8.trans.b16",
                .traits = {TS_ENTRY_MOVMATRIX}},
      NULL, true);
  ts_preset_choose(movmatrix, "movmatrix", "m8n8.b16", _("Transposed"), "x1");
  family->card = TS_CARD_VECTOR_COPIES;
  add_vectors(family);
  for (int i = 0; i < 2; i++)
    add(family,
        (TsEntry){
            shuffles[i][0], .summary = N_("Pairs of threads transpose 2 × 2 words with a shuffle."),
            .build = build_shuffle, .instruction = "shfl.sync.bfly.b32", .data = shuffles[i][1]},
        NULL, false);
}
