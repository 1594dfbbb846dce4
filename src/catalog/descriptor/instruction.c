/* tcgen05.mma's instruction descriptor: reading a word, and making one from CuTe's template
 * arguments. ptxas checks none of it, so every rule is here. */
#include "catalog/descriptor/descriptor.h"

/* Each field's lowest bit. The block-scaled kinds give three of them another meaning. */
enum {
  BIT_SELECTOR = 0,
  BIT_SPARSE = 2,
  BIT_SATURATE = 3,
  BIT_K128 = 3,
  BIT_D_TYPE = 4,
  BIT_B_SCALE_ID = 4,
  BIT_TYPES = 7, /* three bits for A, then three for B */
  BIT_SPARSITY_VERSION = 12,
  BIT_NEGATE = 13, /* A, then B */
  BIT_MAJOR = 15,
  BIT_N = 17,
  BIT_SCALE_TYPE = 23,
  BIT_M = 24,
  BIT_A_SCALE_LAYOUT = 26,
  BIT_SCALED_M = 27, /* on Rubin, whose other fields take the bits below */
  BIT_K64 = 29,
  BIT_A_SCALE_ID = 29,
  BIT_SHIFT = 30,
  BIT_K96 = 31, /* K = 64 under kind::mxf8f6f4 */
};

/* Every code that some kind has, so that an illegal one can still be named. */
static const char *const sum_types[TS_N_TYPE_CODES] = {"f16", "f32", "s32"};

const char *ts_mma_kind_name(int kind) { return ts_mma_kinds[kind].name; }

int ts_mma_kind_find(const char *name, GError **error) {
  const char *bare = name + (g_str_has_prefix(name, "kind::") ? strlen("kind::") : 0);
  for (int kind = 0; kind < TS_N_MMA_KINDS; kind++)
    if (g_str_equal(bare, ts_mma_kinds[kind].name))
      return kind;
  ts_refuse(error, _("the kind is f16, tf32, f8f6f4, i8, mxf8f6f4, mxf4 or mxf4nvf4"));
  return -1;
}

typedef struct {
  TsArena *arena;
  TsBitWord *bit_word;
  const TsMmaKind *kind;
  bool is_sparse, is_rubin;
  bool doubles_k, is_ultra;
  int64_t shape[3];
  const char *types[3]; /* of A, B and D; NULL for an illegal code */
} Reader;

static int bits_at(const Reader *self, int low, int bits) {
  return (int)(self->bit_word->word >> low) & ((1 << bits) - 1);
}

static bool has_short_m(const Reader *self) { return self->is_rubin && self->kind->is_scaled; }

static void add(Reader *self, const char *name, int low, int bits, const char *meaning,
                const char *fault) {
  ts_bit_word_add_field(self->bit_word, name, low, bits, meaning ? meaning : "?")->fault = fault;
}

static void add_flag(Reader *self, const char *name, int bit, const char *fault_if_set) {
  bool is_set = bits_at(self, bit, 1);
  add(self, name, bit, 1, is_set ? _("yes") : _("no"), is_set ? fault_if_set : NULL);
}

static void add_scale_id(Reader *self, const char *name, int low) {
  int id = bits_at(self, low, 2);
  /* On Rubin the type of the scales does not tell how many there are. */
  bool fills_column = self->kind->is_packed && !self->is_rubin && !bits_at(self, BIT_SCALE_TYPE, 1);
  const char *fault = self->is_ultra       ? NULL
                      : fills_column && id ? _("four ue4m3 scales fill a column, so it must be 0")
                      : self->kind->is_packed && self->doubles_k && id
                          ? _("with K = 128 the scales fill their columns, so it must be 0")
                      : (self->kind->is_packed || self->doubles_k) && id % 2
                          ? _("it must be 0 or 2 for this kind")
                          : NULL;
  add(self, name, low, 2, ts_format(self->arena, _("byte %d"), id), fault);
}

static const char *clash_at(const Reader *self, int operand) {
  const TsMmaKind *kind = self->kind;
  const char *types[] = {kind->types[bits_at(self, BIT_TYPES, 3)],
                         kind->types[bits_at(self, BIT_TYPES + 3, 3)], self->types[2]};
  int culprit;
  const char *clash = types[0] && types[1] ? ts_mma_types_clash(types, &culprit) : NULL;
  return clash && culprit == operand ? clash : NULL;
}

static const char *accumulator_fault(const Reader *self) {
  const TsMmaKind *kind = self->kind;
  if (kind->sums[bits_at(self, BIT_D_TYPE, 2)])
    return clash_at(self, TS_OPERAND_C);
  return ts_format(self->arena, _("kind::%s accumulates in %s"), kind->name,
                   (char *)ts_arena_adopt(self->arena, ts_mma_type_list(kind->sums)));
}

/* Why M and N are no shape of one CTA or of a pair; sets the field that is to blame. */
static const char *shape_fault(const Reader *self, bool pair, bool weight_stationary, int *axis) {
  TsUmmaForm form = {self->kind,
                     pair,
                     .sparse = self->is_sparse,
                     .weight_stationary = weight_stationary,
                     .ultra = self->is_ultra,
                     .rubin = self->is_rubin,
                     .doubles_k = self->doubles_k};
  bool transposes_bytes =
      bits_at(self, BIT_MAJOR + 1, 1) && !self->kind->is_wide && !self->kind->is_packed;
  *axis = TS_M;
  if (!ts_umma_has_m(&form, self->shape[TS_M]))
    return self->kind->is_scaled || self->doubles_k
               ? _("it must be 128, or 256 for a pair of CTAs")
               : _("it must be 64, 128, 256 for a pair of CTAs, or 32 with .ws");
  *axis = TS_N;
  if (ts_umma_has_n(&form, transposes_bytes, self->shape[TS_N]))
    return NULL;
  int step = ts_umma_n_step(&form, transposes_bytes, self->shape[TS_N]);
  return weight_stationary
             ? _("with .ws it must be 64, 128 or, if dense, 256")
             : ts_format(self->arena, _("here it must be a multiple of %d from %d to 256"), step,
                         step);
}

/* The word does not say which form of the instruction takes it. Returns those that can. */
static const char *list_forms(const Reader *self, const char *faults[2]) {
  static const char *const names[] = {".cta_group::1", ".cta_group::2", ".ws"};
  g_autoptr(GString) forms = g_string_new(NULL);
  bool shifts = !self->kind->is_scaled && bits_at(self, BIT_SHIFT, 2);
  const char *found[2] = {NULL, NULL};
  for (int form = shifts ? 2 : 0; form < 3; form++) {
    int axis;
    const char *fault = shape_fault(self, form == 1, form == 2, &axis);
    if (!fault)
      g_string_append_printf(forms, "%s%s", forms->len ? ", " : "", names[form]);
    else if (!found[axis])
      found[axis] = axis == TS_M && shifts
                        ? _("a maximum shift needs .ws, where it is 32, 64 or 128")
                        : fault;
  }
  faults[TS_N] = forms->len ? NULL : found[TS_N];
  faults[TS_M] = forms->len || found[TS_N] ? NULL : found[TS_M];
  return forms->len ? ts_format(self->arena, "%s", forms->str) : _("none");
}

static void add_operand_fields(Reader *self) {
  const char *const names[][2] = {
      {_("A type"), _("B type")}, {_("negate A"), _("negate B")}, {_("A major"), _("B major")}};
  for (int i = 0; i < 2; i++) {
    int bits = i && self->is_rubin && self->kind->is_packed ? 2 : 3;
    int code = bits_at(self, BIT_TYPES + 3 * i, bits);
    self->types[i] = self->kind->types[code];
    add(self, names[0][i], BIT_TYPES + 3 * i, bits, self->types[i],
        self->types[i]
            ? clash_at(self, i)
            : ts_format(self->arena, _("kind::%s has no type of code %d"), self->kind->name, code));
  }
  bool is_new = bits_at(self, BIT_SPARSITY_VERSION, 1);
  if (self->is_rubin && self->kind->is_packed)
    add(self, _("sparsity"), BIT_SPARSITY_VERSION, 1,
        !self->is_sparse ? _("unused")
        : is_new         ? _("2 of 4 elements")
                         : _("2 of 4 pairs"),
        self->is_sparse && !is_new ? _("sm_107 does not have Blackwell's sparsity of pairs")
                                   : NULL);
  for (int i = 0; i < 2; i++)
    add_flag(self, names[1][i], BIT_NEGATE + i,
             self->kind->is_integer ? _("kind::i8 cannot negate") : NULL);
  for (int i = 0; i < 2; i++) {
    bool is_mn_major = bits_at(self, BIT_MAJOR + i, 1);
    bool is_narrow = self->types[i] && ts_dtype_named(self->types[i]).bits < 8;
    add(self, names[2][i], BIT_MAJOR + i, 1, is_mn_major ? "MN" : "K",
        is_mn_major && is_narrow ? _("4- and 6-bit types must be K-major") : NULL);
  }
}

/* The type of the scales, and on Rubin what else lies below M. */
static void add_scale_fields(Reader *self) {
  int bits = 1 + self->is_rubin, code = bits_at(self, BIT_SCALE_TYPE, bits);
  bool takes_all = self->kind == &ts_mma_kinds[TS_KIND_MXF4NVF4];
  const char *type = ts_rubin_scales[code];
  add(self, _("scale type"), BIT_SCALE_TYPE, bits, type,
      !type ? _("the codes are 0, 1 and 2")
      : takes_all || self->kind->scales[code]
          ? NULL
          : ts_format(self->arena, _("only kind::mxf4nvf4 has %s scales"), type));
  if (self->is_rubin)
    add(self, _("SFA layout"), BIT_A_SCALE_LAYOUT, 1,
        bits_at(self, BIT_A_SCALE_LAYOUT, 1) ? _("128 lanes") : _("32 lanes, repeated"), NULL);
}

static void add_larger_k(Reader *self, int bit) {
  bool is_packed = self->kind->is_packed, is_set = bits_at(self, bit, 1);
  const char *fault = self->kind->is_wide || self->kind->is_integer
                          ? _("only 8-bit and narrower floats have a larger K")
                      : is_packed && self->is_ultra  ? _("it excludes K = 96")
                      : is_packed && self->is_sparse ? _("only a dense MMA has it")
                                                     : NULL;
  /* CuTe's descriptor lists K = 128 for these, and the DSL's calls it invalid. */
  add(self, _("double K"), bit, 1,
      !is_set                     ? _("no")
      : self->is_sparse && !fault ? _("yes (unconfirmed when sparse)")
                                  : _("yes"),
      is_set ? fault : NULL);
}

static void add_fields(Reader *self, const char *const shape_faults[2]) {
  TsArena *arena = self->arena;
  int selector = bits_at(self, BIT_SELECTOR, 2);
  if (!self->kind->is_scaled)
    add(self, _("selector"), BIT_SELECTOR, 2,
        !self->is_sparse ? _("unused")
        : selector > 1   ? _("of the metadata (unconfirmed)")
                         : _("of the metadata"),
        selector && self->is_sparse && !self->kind->is_wide ? _("it must be 0 for this kind")
                                                            : NULL);
  add_flag(self, _("sparse"), BIT_SPARSE, NULL);
  self->types[2] = self->kind->is_scaled ? "f32" : sum_types[bits_at(self, BIT_D_TYPE, 2)];
  if (self->is_rubin && self->kind->is_packed)
    add_larger_k(self, BIT_K128);
  if (self->kind->is_scaled) {
    add_scale_id(self, _("B scale id"), BIT_B_SCALE_ID);
  } else {
    add_flag(self, _("saturate"), BIT_SATURATE,
             self->kind->is_integer ? NULL : _("only kind::i8 saturates"));
    add(self, _("D type"), BIT_D_TYPE, 2, self->types[2], accumulator_fault(self));
  }
  add_operand_fields(self);
  add(self, "N/8", BIT_N, 6, ts_format(arena, "N = %" PRId64, self->shape[TS_N]),
      shape_faults[TS_N]
          ? ts_format(arena, _("N is %" PRId64 ", but %s"), self->shape[TS_N], shape_faults[TS_N])
          : NULL);
  if (self->kind->is_scaled)
    add_scale_fields(self);
  add(self, has_short_m(self) ? "M/128" : "M/16", has_short_m(self) ? BIT_SCALED_M : BIT_M,
      has_short_m(self) ? 2 : 5, ts_format(arena, "M = %" PRId64, self->shape[TS_M]),
      shape_faults[TS_M]
          ? ts_format(arena, _("M is %" PRId64 ", but %s"), self->shape[TS_M], shape_faults[TS_M])
          : NULL);
  if (self->is_rubin && !self->kind->is_scaled)
    add_larger_k(self, BIT_K64);
  int shift = bits_at(self, BIT_SHIFT, 2);
  if (self->kind->is_scaled)
    add_scale_id(self, _("A scale id"), BIT_A_SCALE_ID);
  else
    add(self, _("max shift"), BIT_SHIFT, 2, shift ? ts_format(arena, "%d", 4 << shift) : _("none"),
        NULL);
  if (self->kind->is_packed)
    add_flag(self, self->is_sparse && self->is_rubin ? _("K is 192") : _("K is 96"), BIT_K96,
             self->is_sparse && !self->is_rubin ? _("only a dense MMA has K = 96") : NULL);
  else if (self->is_rubin && self->kind->is_scaled)
    add_larger_k(self, BIT_K96);
}

/* Only the shapes: where the elements lie is for other descriptors to say. */
static void add_operands(const Reader *self, TsAlgebra *algebra, TsObject *object) {
  TsMmaAtom mma = {.thread_ids = ts_layout_leaf(self->arena, 1, 0)};
  for (int i = 0; i < 3; i++) {
    mma.types[i] = ts_dtype_named(self->types[i] ? self->types[i] : "b8");
    mma.holders[i] = TS_HELD_IN_COMMON;
    if (i != TS_OPERAND_C)
      mma.mn_major[i] = bits_at(self, BIT_MAJOR + i, 1);
    mma.captions[i] = i == TS_OPERAND_C ? _("tensor memory")
                      : mma.mn_major[i] ? _("MN-major")
                                        : _("K-major");
    int rows = (int)self->shape[ts_operand_axes[i][0]],
        columns = (int)self->shape[ts_operand_axes[i][1]];
    const TsValue *picture = ts_mma_fragment(
        algebra, &mma, i,
        ts_layout_build(self->arena, "(1,(%d,%d)):(0,(1,%d))", rows, columns, rows), self->shape);
    ts_mma_add_operand(algebra, object, &mma, i, picture);
  }
}

static TsObject *read_word(TsAlgebra *algebra, uint32_t word, int kind, bool is_rubin,
                           const char *remark) {
  TsArena *arena = algebra->arena;
  Reader self = {arena, ts_new(arena, TsBitWord, 1), &ts_mma_kinds[kind], word >> BIT_SPARSE & 1,
                 is_rubin};
  self.bit_word->word = word;
  self.bit_word->bits = 32;
  self.is_ultra = self.kind->is_packed && word >> BIT_K96;
  self.doubles_k = is_rubin && word >> (self.kind->is_packed   ? BIT_K128
                                        : self.kind->is_scaled ? BIT_K96
                                                               : BIT_K64) &
                                   1;
  self.shape[TS_M] = has_short_m(&self) ? INT64_C(128) * bits_at(&self, BIT_SCALED_M, 2)
                                        : INT64_C(16) * bits_at(&self, BIT_M, 5);
  self.shape[TS_N] = INT64_C(8) * bits_at(&self, BIT_N, 6);
  self.shape[TS_K] = ts_umma_k(&(TsUmmaForm){self.kind, .sparse = self.is_sparse,
                                             .ultra = self.is_ultra, .doubles_k = self.doubles_k});
  const char *shape_faults[2];
  const char *forms = list_forms(&self, shape_faults);
  add_fields(&self, shape_faults);
  ts_bit_word_finish(self.bit_word, arena);
  if (is_rubin && self.kind->is_integer)
    self.bit_word->fault = _("sm_107 has no kind::i8");

  const char *hex = ts_bit_word_hex(arena, self.bit_word, word), *name = ts_mma_kinds[kind].name;
  TsObject *object = ts_object_new(
      arena, TS_OBJECT_OTHER,
      ts_format(arena, "InstrDescriptor<kind::%s%s>(%s)", name, is_rubin ? ",107" : "", hex));
  object->bit_word = self.bit_word;
  ts_format_fact(object, _("Reader"),
                 "tcgen05.mma%s.kind::%s%s · %" PRId64 " × %" PRId64 " × %" PRId64,
                 self.is_sparse ? ".sp" : "", name, is_rubin ? " · sm_107" : "", self.shape[TS_M],
                 self.shape[TS_N], self.shape[TS_K]);
  ts_object_add_fact(object, _("Descriptor"), hex);
  ts_object_add_fact(object, _("Shape fits"), forms);
  self.bit_word->note = ts_format(arena, _("The shape fits: %s"), forms);
  if (remark) {
    ts_object_add_fact(object, _("Note"), remark);
    self.bit_word->note = ts_format(arena, _("%s. %s"), self.bit_word->note, remark);
  }
  if (self.bit_word->fault)
    ts_object_add_fact(object, _("Illegal"), self.bit_word->fault);
  ts_object_add_member(object, "Shape_MNK", ts_value_integers(arena, self.shape, 3));
  if (self.shape[TS_M] && self.shape[TS_N])
    add_operands(&self, algebra, object);
  return object;
}

TsObject *ts_instruction_descriptor_object(TsAlgebra *algebra, uint32_t word, int kind,
                                           TsDescriptorArch arch) {
  TsObject *object = read_word(algebra, word, kind, arch == TS_ARCH_RUBIN, NULL);
  const char *fault = object->bit_word->fault;
  if (arch || !fault)
    return object;
  TsObject *on_rubin =
      read_word(algebra, word, kind, true,
                ts_format(algebra->arena, _("Only sm_107 takes this word. On sm_100, %s"), fault));
  return on_rubin->bit_word->fault ? object : on_rubin;
}

#define NARROW_CHOICES "float_e4m3_t,float_e5m2_t,float_e2m3_t,float_e3m2_t,float_e2m1_t"
#define INPUT_CHOICES "half_t,bfloat16_t,tfloat32_t," NARROW_CHOICES ",int8_t,uint8_t"
#define N_CHOICES "8,16,32,64,96,128,192,256"

/* The parameters after the types have their fields here, in order. */
static const TsParam plain_params[] = {
    {N_("A type"), TS_PARAM_DTYPE, INPUT_CHOICES},
    {N_("B type"), TS_PARAM_DTYPE, INPUT_CHOICES},
    {N_("D type"), TS_PARAM_DTYPE, "half_t,float,int32_t"},
    {"M", TS_PARAM_INTEGER, "32,64,128,256"},
    {"N", TS_PARAM_INTEGER, N_CHOICES},
    {N_("A major"), TS_PARAM_SYMBOL, TS_MAJORS},
    {N_("B major"), TS_PARAM_SYMBOL, TS_MAJORS},
    {N_("A sign"), TS_PARAM_SYMBOL, TS_SIGNS, true},
    {N_("B sign"), TS_PARAM_SYMBOL, TS_SIGNS, true},
    {N_("Saturate"), TS_PARAM_SYMBOL, TS_SATURATIONS, true},
    {N_("Sparse"), TS_PARAM_INTEGER, "0,1", true},
    {N_("Maximum shift"), TS_PARAM_SYMBOL,
     "MaxShift::NoShift,MaxShift::MaxShift8,MaxShift::MaxShift16,MaxShift::MaxShift32", true},
    {0}};
static const int plain_fields[] = {BIT_MAJOR,    BIT_MAJOR + 1, BIT_NEGATE, BIT_NEGATE + 1,
                                   BIT_SATURATE, BIT_SPARSE,    BIT_SHIFT};

static const TsParam scaled_params[] = {
    {N_("A type"), TS_PARAM_DTYPE, NARROW_CHOICES},
    {N_("B type"), TS_PARAM_DTYPE, NARROW_CHOICES},
    {N_("D type"), TS_PARAM_DTYPE, "float"},
    {N_("Scale type"), TS_PARAM_DTYPE, "float_ue8m0_t,float_ue4m3_t"},
    {"M", TS_PARAM_INTEGER, "128,256"},
    {"N", TS_PARAM_INTEGER, N_CHOICES},
    {N_("A major"), TS_PARAM_SYMBOL, TS_MAJORS},
    {N_("B major"), TS_PARAM_SYMBOL, TS_MAJORS},
    {N_("A sign"), TS_PARAM_SYMBOL, TS_SIGNS, true},
    {N_("B sign"), TS_PARAM_SYMBOL, TS_SIGNS, true},
    {N_("Sparse"), TS_PARAM_INTEGER, "0,1", true},
    {0}};
static const int scaled_fields[] = {BIT_MAJOR, BIT_MAJOR + 1, BIT_NEGATE, BIT_NEGATE + 1,
                                    BIT_SPARSE};

/* One of CuTe's functions that make a word. */
typedef struct {
  const int *fields;
  int kind;         /* of Rubin's, each of which is for one kind; else -1 */
  int larger_k_bit; /* which they set */
} Maker;

/* As in CuTe, the types decide the kind. */
static const TsMmaKind *encode_types(TsAlgebra *algebra, const TsValue *const *types,
                                     bool is_scaled, const Maker *maker, uint32_t *word) {
  const char *a = types[0]->dtype.name, *b = types[1]->dtype.name, *sum = types[2]->dtype.name;
  const char *scale = is_scaled ? types[3]->dtype.name : NULL;
  int last =
      is_scaled ? ts_mma_type_code(ts_rubin_scales, scale) : ts_mma_type_code(sum_types, sum);
  if (last < 0 || (is_scaled && maker->kind < 0 && last > 1) ||
      (is_scaled && g_strcmp0(sum, "f32") != 0))
    return ts_refuse(algebra->error, "%s",
                     is_scaled ? _("a block-scaled MMA accumulates in f32, with scales of ue8m0, "
                                   "ue4m3 or, on sm_107, ue5m3")
                               : _("D type: it must be f16, f32 or s32"));
  const TsMmaKind *kind =
      maker->kind < 0 ? ts_mma_kind_for(a, b, scale) : &ts_mma_kinds[maker->kind];
  if (kind && (ts_mma_type_code(kind->types, a) < 0 || ts_mma_type_code(kind->types, b) < 0))
    return ts_refuse(algebra->error,
                     _("this makes a word of kind::%s, which does not multiply %s by %s"),
                     kind->name, ts_value_text(algebra->arena, types[0]),
                     ts_value_text(algebra->arena, types[1]));
  if (!kind)
    return ts_refuse(algebra->error,
                     is_scaled ? _("no block-scaled kind of tcgen05.mma multiplies %s by %s")
                               : _("no kind of tcgen05.mma multiplies %s by %s"),
                     ts_value_text(algebra->arena, types[0]),
                     ts_value_text(algebra->arena, types[1]));
  *word |= (uint32_t)(ts_mma_type_code(kind->types, a) | ts_mma_type_code(kind->types, b) << 3)
               << BIT_TYPES |
           (uint32_t)last << (is_scaled ? BIT_SCALE_TYPE : BIT_D_TYPE);
  return kind;
}

static bool encode_extent(const char *name, int64_t extent, int unit, int low, uint32_t *word,
                          GError **error) {
  if (extent < unit || extent > TS_MMA_MOST_ROWS || extent % unit != 0)
    return ts_refuse(error, _("%s must be a multiple of %d up to 256, not %" PRId64), name, unit,
                     extent);
  *word |= (uint32_t)(extent / unit) << low;
  return true;
}

/* A choice's code is its place in the list. A missing argument becomes the first. */
static bool encode_choice(TsAlgebra *algebra, const TsParam *param, const TsValue **argument,
                          int low, uint32_t *word) {
  TsArena *arena = algebra->arena;
  if (!*argument)
    *argument =
        param->kind == TS_PARAM_INTEGER
            ? ts_value_integer(arena, 0)
            : ts_value_symbol(arena, ts_format(arena, "%.*s", (int)strcspn(param->choices, ","),
                                               param->choices));
  const char *text = ts_value_text(arena, *argument);
  int code = ts_choice_index(param->choices, text);
  if (code < 0)
    return ts_refuse(algebra->error, _("expected one of %s, not %.100s"), param->choices, text);
  *word |= (uint32_t)code << low;
  return true;
}

static const TsValue *refuse(TsAlgebra *algebra, const TsObject *object) {
  return ts_refuse(algebra->error, _("illegal descriptor: %s"), object->bit_word->fault);
}

static const TsValue *encode(const TsEntry *entry, TsAlgebra *algebra, TsRequest *request) {
  bool is_scaled = entry->params == scaled_params;
  const Maker *maker = entry->data;
  const int *fields = maker->fields, n_types = is_scaled ? 4 : 3;
  uint32_t word = 0;
  const TsMmaKind *kind = encode_types(algebra, request->args, is_scaled, maker, &word);
  if (!kind ||
      !encode_extent("M", request->args[n_types]->integer, 16, BIT_M, &word, algebra->error) ||
      !encode_extent("N", request->args[n_types + 1]->integer, 8, BIT_N, &word, algebra->error))
    return NULL;
  for (int i = n_types + 2; entry->params[i].name; i++)
    if (!encode_choice(algebra, &entry->params[i], &request->args[i], *fields++, &word))
      return NULL;
  bool is_rubin = maker->kind >= 0;
  if (is_rubin && is_scaled && request->args[n_types]->integer % 128 != 0)
    return ts_refuse(algebra->error, _("%s must be a multiple of %d up to 256, not %" PRId64), "M",
                     128, request->args[n_types]->integer);
  if (is_rubin)
    word |= 1U << maker->larger_k_bit;
  const TsObject *object = read_word(algebra, word, (int)(kind - ts_mma_kinds), is_rubin, NULL);
  return object->bit_word->fault ? refuse(algebra, object) : ts_atom_value(algebra, object);
}

/* A word with illegal fields is still drawn, with those marked, if it has a shape. */
static const TsValue *decode(const TsEntry *entry G_GNUC_UNUSED, TsAlgebra *algebra,
                             TsRequest *request) {
  uint64_t word = 0;
  int kind = ts_mma_kind_find(request->args[0]->symbol, algebra->error);
  if (kind < 0 || !ts_read_descriptor_word(algebra, request, 32, &word))
    return NULL;
  int64_t arch = request->args[1] ? request->args[1]->integer : 0;
  if (request->args[1] && arch != TS_ARCH_TCGEN05 && arch != TS_ARCH_RUBIN)
    return ts_refuse(algebra->error, _("the architecture is 100 or 107, not %" PRId64), arch);
  const TsObject *object =
      ts_instruction_descriptor_object(algebra, (uint32_t)word, kind, (TsDescriptorArch)arch);
  return !object->n_operands ? refuse(algebra, object) : ts_atom_value(algebra, object);
}

static void add_rubin_makers(TsFamily *family) {
  static const struct {
    const char *name, *types;
    Maker maker;
  } rows[] = {{"make_sm107_instr_desc",
               "float_e4m3_t,float_e4m3_t,float",
               {plain_fields, TS_KIND_F8F6F4, BIT_K64}},
              {"make_sm107_mxf8f6f4_instr_desc",
               "float_e4m3_t,float_e4m3_t,float,float_ue8m0_t",
               {scaled_fields, TS_KIND_MXF8F6F4, BIT_K96}},
              {"make_sm107_mxf4nvf4_instr_desc",
               "float_e2m1_t,float_e2m1_t,float,float_ue5m3_t",
               {scaled_fields, TS_KIND_MXF4NVF4, BIT_K128}}};
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    const TsMmaKind *kind = &ts_mma_kinds[rows[i].maker.kind];
    ts_family_add(
        family,
        (TsEntry){.name = rows[i].name,
                  .scope = "UMMA::",
                  .summary = N_(
                      "The instruction descriptor (idesc) of a tcgen05.mma with Rubin's larger K."),
                  .params = kind->is_scaled ? scaled_params : plain_params,
                  .build = encode,
                  .data = &rows[i].maker});
    ts_preset_choose(ts_family_add_preset(
                         family,
                         ts_join(family->arena, rows[i].types, ",128,128,Major::K,Major::K", NULL),
                         NULL),
                     ts_join(family->arena, "Rubin, ", kind->name, NULL))
        ->gpus = TS_GPU_SM107;
  }
}

void ts_add_instruction_descriptors(TsFamily *family) {
  static const Maker plain = {plain_fields, -1}, scaled = {scaled_fields, -1};
  static const TsParam word_params[] = {
      {N_("Kind"), TS_PARAM_SYMBOL,
       "kind::f16,kind::tf32,kind::f8f6f4,kind::i8,kind::mxf8f6f4,kind::mxf4,kind::mxf4nvf4"},
      {N_("Architecture"), TS_PARAM_INTEGER, "100,107", true},
      {0}};
  ts_family_add(
      family,
      (TsEntry){.name = "make_instr_desc",
                .scope = "UMMA::",
                .summary = N_(
                    "The instruction descriptor (idesc) of a tcgen05.mma without block scaling."),
                .params = plain_params,
                .build = encode,
                .data = &plain});
  ts_preset_choose(
      ts_family_add_preset(family, "half_t,half_t,float,128,256,Major::K,Major::K", NULL), "f16");
  ts_preset_choose(
      ts_family_add_preset(family, "int8_t,uint8_t,int32_t,64,128,Major::K,Major::MN", NULL), "i8")
      ->gpus = TS_GPU_SM100;
  ts_family_add(
      family,
      (TsEntry){.name = "make_instr_desc_block_scaled",
                .scope = "UMMA::",
                .summary = N_("The instruction descriptor (idesc) of a block-scaled tcgen05.mma."),
                .params = scaled_params,
                .build = encode,
                .data = &scaled});
  ts_preset_choose(
      ts_family_add_preset(
          family, "float_e2m1_t,float_e2m1_t,float,float_ue4m3_t,128,128,Major::K,Major::K", NULL),
      _("Block-scaled"));
  add_rubin_makers(family);
  ts_family_add(
      family, (TsEntry){.name = "InstrDescriptor",
                        .summary = N_("Decodes a tcgen05 instruction descriptor (idesc) and names "
                                      "its illegal fields. The word does not hold the kind."),
                        .params = word_params,
                        .operands = "word",
                        .build = decode});
  ts_preset_choose(ts_family_add_call(family, "kind::f16", "0x10200010", NULL), _("Decode a word"));
}
