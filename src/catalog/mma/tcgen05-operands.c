/* Where the operands of a tcgen05.mma lie. No thread holds any: CuTe's layouts say which CTA does,
 * and the pictures say which cell of tensor memory. */
#include "catalog/mma/tcgen05.h"
#include "catalog/tmem/tmem.h"

typedef struct {
  TsAlgebra *algebra;
  TsArena *arena;
  const TsUmma *umma;
  int m, n, k;
  int rows;        /* in each CTA */
  bool half_lanes; /* 16 of each warp's 32 */
  int folds;       /* otherwise N is cut in this many parts, which lie below each other */
  GString *doubts;
} Placement;

static const char *const axes_of_a[] = {"M", "K"}, *const axes_of_b[] = {"N", "K"};

static int lane_of(TsDType type) { return (int)ts_tmem_lane_stride(type.bits); }

static void doubt(const Placement *self, const char *what) {
  g_string_append_printf(self->doubts, "%s%s", self->doubts->len ? "; " : "", what);
}

static const TsLayout *in_each_cta(const Placement *self, const TsLayout *layout, int lane) {
  return self->umma->form.pair
             ? ts_layout_pair(self->arena, layout,
                              ts_layout_leaf(self->arena, 2, (int64_t)TS_TMEM_LANES * lane))
             : layout;
}

static const TsLayout *rows_in_lanes(const Placement *self, int lane) {
  return self->half_lanes ? ts_layout_build(self->arena, "(16,4):(%d,%d)", lane, 32 * lane)
                          : ts_layout_leaf(self->arena, self->rows, lane);
}

/* Each part of N needs its own copy of what belongs to the rows. */
static const TsLayout *parts_of_n(const Placement *self, int lane) {
  return ts_layout_leaf(self->arena, self->folds, (int64_t)self->rows * lane);
}

static const TsValue *picture(const Placement *self, TsDType type, const char *const axes[2],
                              const TsLayout *rows, const TsLayout *columns,
                              const TsLayout *copies) {
  return ts_tmem_picture(
      self->algebra, type, axes, rows, columns, copies,
      (TsTmemFragment){.is_pair = self->umma->form.pair, .is_rubin = self->umma->form.rubin});
}

static const TsLayout *columns_of_c(const Placement *self, TsDType type) {
  const TsLayout *part = ts_layout_leaf(self->arena, self->n / self->folds, 32 / type.bits);
  return self->folds > 1 ? ts_layout_pair(self->arena, part, parts_of_n(self, lane_of(type)))
                         : part;
}

static const TsValue *place_c(const Placement *self) {
  TsDType type = self->umma->types[TS_OPERAND_C];
  return picture(self, type, (const char *const[]){"M", "N"},
                 in_each_cta(self, rows_in_lanes(self, lane_of(type)), lane_of(type)),
                 columns_of_c(self, type), NULL);
}

/* One CTA's accumulator, in the shape that make_tmem_copy takes. */
static const TsValue *fragment_of_c(const Placement *self) {
  TsDType type = self->umma->types[TS_OPERAND_C];
  const TsLayout *once = ts_layout_leaf(self->arena, 1, 0);
  const TsLayout *mma =
      ts_layout_pair(self->arena, rows_in_lanes(self, lane_of(type)), columns_of_c(self, type));
  TsTmemFragment fragment = {{self->rows, self->n},
                             type,
                             .is_pair = self->umma->form.pair,
                             .is_rubin = self->umma->form.rubin,
                             .second_row = self->rows};
  return ts_tmem_tensor(self->algebra, ts_layout_triple(self->arena, mma, once, once), type.bits,
                        fragment);
}

static const TsValue *place_a(const Placement *self) {
  TsDType type = self->umma->types[TS_OPERAND_A];
  if (type.bits < 8 && !self->umma->form.kind->is_packed) {
    doubt(self, self->umma->form.rubin ? _("that an element of A takes a byte: with K = 64, the "
                                           "PTX ISA packs 6-bit ones closely and has no 4-bit ones")
                                       : _("which bits of its byte an element of A takes"));
    type = (TsDType){8, NULL};
  }
  if (self->umma->form.weight_stationary && self->folds > 1)
    doubt(self, _("that A is copied for each part of N"));
  int lane = lane_of(type);
  return picture(self, type, axes_of_a, in_each_cta(self, rows_in_lanes(self, lane), lane),
                 ts_layout_leaf(self->arena, self->k, 1), parts_of_n(self, lane));
}

/* 32 rows go down a column. Rounded up to whole columns. */
static const TsLayout *scale_rows(const Placement *self, int rows, int lane) {
  return rows <= 32 ? ts_layout_leaf(self->arena, rows, lane)
                    : ts_layout_build(self->arena, "(32,%d):(%d,4)", (rows + 31) / 32, lane);
}

/* From an element of A or B to its scale. NULL if that is not known. */
static const TsValue *place_scales(const Placement *self, int operand) {
  TsDType type = self->umma->scale_type;
  int lane = lane_of(type), vector = (int)self->umma->vector, half = self->n / 2;
  bool folded = operand == TS_OPERAND_B && self->folds > 1;
  int scales = self->k / vector;
  if (scales == 6 || (folded && half > 32 && half % 32 != 0))
    return NULL;
  /* CuTe and the DSL round B's rows up to 128s, and a row's fifth scale follows all of those. */
  int stored_rows = operand == TS_OPERAND_A ? self->rows : (int)ts_ceil_div(self->n, 128) * 128;
  const TsLayout *k =
      scales <= 4 ? ts_layout_build(self->arena, "(%d,%d):(0,1)", vector, scales)
                  : ts_layout_build(self->arena, "(%d,4,2):(0,1,%d)", vector, stored_rows / 8);
  if (scales > 4 && operand == TS_OPERAND_B && self->n % 64 != 0)
    doubt(self, _("the columns of SFB's last four scales, since CUTLASS's kernels have an N of 64, "
                  "128, 192 or 256"));
  const TsLayout *warps = ts_layout_leaf(self->arena, folded ? 2 : 4, (int64_t)TS_WARP * lane);
  if (operand == TS_OPERAND_A)
    return picture(self, type, axes_of_a,
                   in_each_cta(self, scale_rows(self, self->rows, lane), lane), k, warps);
  const TsLayout *rows =
      folded ? ts_layout_pair(self->arena, scale_rows(self, half, lane), parts_of_n(self, lane))
             : scale_rows(self, self->n, lane);
  return picture(self, type, axes_of_b, rows, k, in_each_cta(self, warps, lane));
}

/* Where Blackwell keeps pairs of 4-bit elements together, Rubin does not. */
static int group_of(const TsUmmaForm *form) { return form->rubin ? 4 : form->kind->group; }

/* From an element of A to the nibble of its group. NULL if that is not known. */
static const TsValue *place_metadata(const Placement *self) {
  const TsDType nibble = {4, NULL};
  int lane = lane_of(nibble), group = group_of(&self->umma->form);
  if (self->half_lanes)
    return NULL;
  bool rows_share_lanes = self->umma->form.kind->is_wide;
  const TsLayout *rows = rows_share_lanes ? ts_layout_build(self->arena, "(8,2,%d):(%d,4,%d)",
                                                            self->rows / 16, lane, 16 * lane)
                                          : ts_layout_leaf(self->arena, self->rows, lane);
  const TsLayout *k = rows_share_lanes
                          ? ts_layout_build(self->arena, "(%d,4,2):(0,1,%d)", group, 8 * lane)
                          : ts_layout_build(self->arena, "(%d,%d):(0,1)", group, self->k / group);
  return picture(self, nibble, axes_of_a, in_each_cta(self, rows, lane), k, parts_of_n(self, lane));
}

static const TsLayout *by_cta(const Placement *self, int rows, int columns) {
  int ctas = 1 + self->umma->form.pair;
  return ts_layout_build(self->arena, "(%d,(%d,%d)):(%d,(1,%d))", ctas, rows / ctas, columns,
                         ctas > 1 ? rows / 2 : 0, rows);
}

static const char *architectures(const TsUmmaForm *form) {
  if (form->rubin)
    return form->kind->is_packed && !form->doubles_k ? "sm_107a" : "sm_107f";
  if (form->ultra)
    return "sm_103a, sm_107a";
  if (form->kind->is_integer)
    return "sm_100a, sm_110a";
  if (form->kind->is_packed && form->sparse)
    return "sm_100a, sm_103a, sm_110a";
  return form->scales_d ? "sm_100f, sm_103f, sm_107f" : "sm_100f, sm_103f, sm_107f, sm_110f";
}

/* The PTX ISA's name for the accumulator's layout. */
static int layout_letter(const Placement *self) {
  if (self->umma->form.pair)
    return self->rows == 128 ? 'A' : self->half_lanes ? 'C' : 'B';
  return self->rows == 128 ? 'D' : self->half_lanes ? 'F' : self->rows == 64 ? 'E' : 'G';
}

static const char *in_tmem(const Placement *self, const TsValue *operand, bool unconfirmed) {
  int64_t copies = operand->layout->rank > 2 ? operand->layout->modes[2]->size : 1;
  const char *where =
      copies > 1 ? ts_format(self->arena, _("TMEM, %d copies"), (int)copies) : "TMEM";
  return unconfirmed ? ts_format(self->arena, _("%s (unconfirmed)"), where) : where;
}

static const char *in_shared(const Placement *self, int operand) {
  return ts_format(self->arena,
                   operand == TS_OPERAND_A && self->umma->form.sparse
                       ? _("shared memory, %c-major, half stored")
                       : _("shared memory, %c-major"),
                   self->umma->mn_major[operand] ? "MN"[operand] : 'K');
}

static void add_extra(const Placement *self, TsObject *object, TsObjectOperand operand,
                      const char *missing) {
  if (!operand.value) {
    doubt(self, missing);
    return;
  }
  operand.caption =
      ts_format(self->arena, "%s · %s", operand.caption,
                in_tmem(self, operand.value,
                        self->folds > 1 || (self->umma->form.rubin && self->umma->form.sparse)));
  ts_object_add_operand(object, operand);
}

static void add_extras(const Placement *self, TsObject *object) {
  const TsUmma *umma = self->umma;
  if (umma->vector) {
    const char *type = umma->scale_type.name;
    add_extra(self, object,
              (TsObjectOperand){"SFA", type, TS_ROLE_A, place_scales(self, TS_OPERAND_A)},
              _("the cells of SFA, which is not drawn or counted"));
    add_extra(self, object,
              (TsObjectOperand){"SFB", type, TS_ROLE_B, place_scales(self, TS_OPERAND_B)},
              _("the cells of SFB, which is not drawn or counted"));
    ts_object_add_member(object, "SFVecSize", ts_value_integer(self->arena, umma->vector));
    ts_format_fact(object, _("Scales"), _("one %s for each %d elements along K, drawn for id 0"),
                   type, (int)umma->vector);
    if (self->folds > 1)
      doubt(self, _("the scales' cells for a pair with M = 128"));
  }
  if (umma->form.sparse) {
    int group = group_of(&umma->form);
    add_extra(self, object,
              (TsObjectOperand){"E", _("metadata nibbles"), TS_ROLE_A, place_metadata(self)},
              _("the metadata of 64 rows, which is not drawn or counted"));
    if (self->folds > 1)
      doubt(self, _("the metadata of fewer than 128 rows, which is CuTe's"));
    ts_object_add_fact(object, _("Sparsity"),
                       group == 2   ? _("A keeps 1 of each 2 elements")
                       : group == 4 ? _("A keeps 2 of each 4 elements")
                                    : _("A keeps 2 of each 4 pairs of elements"));
  }
}

static int capacity(const TsUmmaForm *form) {
  return form->rubin ? TS_RUBIN_TMEM_COLUMNS : TS_TMEM_COLUMNS;
}

static void add_columns(TsObject *object, const TsUmmaForm *form) {
  g_autoptr(GString) parts = g_string_new(NULL);
  int64_t used = 0;
  for (const TsObjectOperand *o = object->operands; o < object->operands + object->n_operands; o++)
    if (o->value->kind == TS_TENSOR) {
      int64_t columns = ts_tmem_width(o->value);
      g_string_append_printf(parts, "%s%s %" PRId64, used ? ", " : "", o->name, columns);
      used += columns;
    }
  ts_format_fact(object, _("Tensor memory"), _("%d of %d columns (%s); allocate %d"), (int)used,
                 capacity(form), parts->str, (int)ts_tmem_allocation(used));
}

static void add_notes(const Placement *self, TsObject *object) {
  const TsUmma *umma = self->umma;
  if (umma->form.scales_d)
    ts_format_fact(object, _("Accumulator"), _("multiplied by 2^-%d first"), (int)umma->d_shift);
  if (umma->b_reuse)
    ts_object_add_fact(object, _("Collector"),
                       umma->b_reuse == TS_B_KEPT ? _("keeps B for the next MMA")
                                                  : _("takes the B that the last MMA kept"));
  bool is_narrow = !umma->form.kind->is_packed && MIN(umma->types[0].bits, umma->types[1].bits) < 8;
  if (umma->form.rubin && !umma->form.kind->is_scaled && self->n % (16 << umma->form.pair) != 0)
    doubt(self, _("this N, which the DSL takes and CuTe refuses"));
  if (umma->form.rubin && umma->form.sparse)
    doubt(self, _("the metadata's cells, which extend the DSL's layout of 128 elements"));
  if (is_narrow && umma->form.rubin && !umma->form.kind->is_scaled)
    doubt(self, _("4- and 6-bit inputs at K = 64, which CuTe takes and the PTX ISA does not"));
  else if (is_narrow && umma->form.rubin)
    ts_object_add_fact(object, _("Packing"),
                       _("in shared memory, elements of 4 or 6 bits have no padding"));
  else if (is_narrow)
    ts_object_add_fact(object, _("Packing"),
                       _("in shared memory, 16 elements of 4 or 6 bits are packed together and "
                         "padded to 16 bytes"));
  if (layout_letter(self) == 'C')
    doubt(self, _("layout C, which is the PTX ISA's: CuTe allocates layout B"));
  if (umma->form.ultra && !umma->form.rubin && self->m != 256)
    doubt(self, _("K = 96 at this M, which CuTe has and the PTX ISA 9.1 does not"));
  if (self->doubts->len)
    ts_format_fact(object, _("Unconfirmed"), "%s", self->doubts->str);
}

TsObject *ts_umma_object(TsAlgebra *algebra, const TsUmma *umma, const char *text) {
  TsArena *arena = algebra->arena;
  const TsUmmaForm *form = &umma->form;
  g_autoptr(GString) doubts = g_string_new(NULL);
  int m = (int)umma->shape[TS_M], n = (int)umma->shape[TS_N], k = (int)umma->shape[TS_K];
  Placement self = {algebra, arena, umma, m, n, k, form->pair ? m / 2 : m, .doubts = doubts};
  self.half_lanes = self.rows == 64 && !form->weight_stationary && (!form->pair || form->sparse);
  self.folds = self.half_lanes ? 1 : TS_TMEM_LANES / self.rows;

  const TsValue *a = form->a_in_tmem ? place_a(&self) : NULL;
  const char *caption_of_c = layout_letter(&self) == 'C'
                                 ? _("TMEM layout %c (unconfirmed), %d of %d columns")
                                 : _("TMEM layout %c, %d of %d columns");
  TsMmaAtom mma = {
      text,
      ts_umma_instruction(arena, umma),
      architectures(form),
      {m, n, k},
      ts_layout_leaf(arena, 1 + form->pair, form->pair),
      {by_cta(&self, m, k), by_cta(&self, n, k), by_cta(&self, m, n)},
      {umma->types[0], umma->types[1], umma->types[2]},
      {TS_HELD_BY_CTA, TS_HELD_BY_CTA, TS_HELD_BY_CTA},
      .is_sparse = form->sparse,
      .in_tmem = {form->a_in_tmem, false, true},
      .is_weight_stationary = form->weight_stationary,
      .mn_major = {umma->mn_major[0], umma->mn_major[1]},
      .pictures = {a, NULL, place_c(&self)},
      .captions = {
          a ? in_tmem(&self, a, doubts->len > 0) : in_shared(&self, TS_OPERAND_A),
          in_shared(&self, TS_OPERAND_B),
          ts_format(arena, caption_of_c, layout_letter(&self), n / self.folds, capacity(form))}};
  TsObject *object = ts_mma_object(algebra, &mma);
  ts_object_add_member(object, "K", ts_value_integer(arena, k));
  ts_object_add_member(object, "TmemC", fragment_of_c(&self));
  ts_format_fact(object, _("Shape"), "%d × %d × %d", m, n, k);
  add_extras(&self, object);
  add_columns(object, form);
  add_notes(&self, object);
  return object;
}
