/* Triton's and Gluon's layouts. An encoding alone has no shape: this is where that comes from. */
#include "import/triton/layout.h"

static const char *const bases_fields[] = {"register", "lane", "warp", "offset", "block"};

static int length_of(const TsTritonNode *list) {
  return list && list->kind == TS_TRITON_LIST ? list->count : 0;
}

static int rank_of_bases(const TsTritonNode *attribute, const char *name) {
  const TsTritonNode *bases = ts_triton_field(attribute, name);
  return length_of(bases) ? length_of(bases->items[0]) : 0;
}

/* How many dimensions the encoding is for, or 0 if it does not say. */
static int64_t stated_rank(TsTritonLayout *self, const TsTritonNode *attribute) {
  static const char *const lists[] = {"sizePerThread", "warpsPerCTA", "order", "shape",
                                      "CTAsPerCGA"};
  if (!attribute || !attribute->encoding)
    return 0;
  if (attribute->encoding->space == TS_TRITON_TMEM)
    return 2;
  if (attribute->encoding->rule == ts_triton_barriers)
    return 1;
  int64_t rank = stated_rank(self, ts_triton_field(attribute, "parent"));
  if (rank == 1 && attribute->encoding->rule == ts_triton_slice)
    ts_triton_fail(self, attribute, _("parent: a slice needs 2 dimensions or more"));
  if (rank)
    return rank - (attribute->encoding->rule == ts_triton_slice);
  for (size_t i = 0; !rank && i < G_N_ELEMENTS(lists); i++)
    rank = length_of(ts_triton_field(attribute, lists[i]));
  for (size_t i = 0; !rank && i < G_N_ELEMENTS(bases_fields); i++)
    rank = rank_of_bases(attribute, bases_fields[i]);
  return ts_triton_option(self, attribute, "rank",
                          rank ? rank : rank_of_bases(attribute, "CGALayout"));
}

/* Bases reach every element, so they give the shape. */
static TsDims span_of_bases(TsTritonLayout *self, const TsTritonNode *attribute, int rank) {
  TsTritonLayout scratch = *self;
  scratch.shape.rank = scratch.covered.rank = rank;
  for (size_t i = 0; i < G_N_ELEMENTS(bases_fields); i++)
    ts_triton_add_field(&scratch, TS_INPUT_REGISTER, attribute, bases_fields[i]);
  self->failed = scratch.failed;
  return scratch.covered;
}

static TsDims find_shape(TsTritonLayout *self, const TsTritonType *type, int rank) {
  const TsTritonNode *attribute = type->attribute;
  const TsTritonNode *list = type->shape ? type->shape : ts_triton_field(attribute, "shape");
  if (list)
    return ts_triton_numbers(self, list, "shape", 0);
  if (rank &&
      (ts_triton_field(attribute, "offset") || attribute->encoding->rule == ts_triton_linear))
    return span_of_bases(self, attribute, rank);
  TsDims shape = {0};
  const char *meaning = rank ? ts_format(self->paste->arena,
                                         ngettext("the tensor's shape, in %d dimension",
                                                  "the tensor's shape, in %d dimensions", rank),
                                         rank)
                             : _("the tensor's shape");
  shape.rank = ts_paste_ask(self->paste, "shape", meaning, TS_TRITON_MAX_RANK, shape.at);
  self->failed |= shape.rank == 0;
  return shape;
}

static TsDims last_dims(TsDims dims, int rank) {
  memmove(dims.at, &dims.at[dims.rank - rank], sizeof(int64_t) * (size_t)rank);
  dims.rank = rank;
  return dims;
}

/* A type does not say where its view starts, and the encoding describes all of the allocation. */
static TsDims widen_view(TsTritonLayout *self, const TsTritonNode *allocation, TsDims shape) {
  TsDims whole = ts_triton_numbers(self, allocation, "allocShape", 0);
  if (whole.rank < shape.rank)
    ts_triton_fail(self, allocation, _("allocShape has fewer dimensions than the shape"));
  if (self->failed)
    return shape;
  whole = last_dims(whole, shape.rank);
  if (memcmp(whole.at, shape.at, sizeof(int64_t) * (size_t)shape.rank) != 0)
    self->note = ts_format(self->paste->arena, _("the allocation of which %s is a view"),
                           ts_dims_text(self->paste->arena, &shape));
  return whole;
}

static void settle_shape(TsTritonLayout *self, const TsTritonType *type) {
  int64_t rank = stated_rank(self, type->attribute);
  if (rank > TS_TRITON_MAX_RANK)
    ts_triton_fail(self, type->attribute, _("%s: expected 1 to %d dimensions"), "rank",
                   TS_TRITON_MAX_RANK);
  TsDims shape = self->failed ? self->shape : find_shape(self, type, (int)rank);
  if (type->allocation && !self->failed)
    shape = widen_view(self, type->allocation, shape);
  if (self->failed)
    return;
  /* nvmma_shared prints its rank unless that is 2. */
  if (!rank)
    rank = type->attribute->encoding->rule == ts_triton_nvmma ? MIN(shape.rank, 2) : shape.rank;
  if (shape.rank == rank + 1 && self->space != TS_TRITON_REGISTERS && shape.at[0] > 0)
    self->buffers = shape.at[0];
  else if (shape.rank != rank)
    ts_triton_fail(self, type->shape, _("shape: %s does not fit an encoding of rank %d"),
                   ts_dims_text(self->paste->arena, &shape), (int)rank);
  /* The barriers of three stages have the type 3xi64, or else 3x1xi64. */
  if (shape.rank == 1 && self->space == TS_TRITON_SHARED && shape.at[0] > 0 &&
      !ts_is_power_of_two(shape.at[0]) && self->dtype.bits == 64) {
    self->buffers = shape.at[0];
    shape.at[0] = 1;
  }
  ts_triton_set_shape(self, type->shape, last_dims(shape, (int)MIN(rank, shape.rank)));
}

static TsTritonLayout empty_layout(TsPaste *paste) {
  return (TsTritonLayout){paste, .covered = ts_dims_filled(1, 1), .buffers = 1};
}

bool ts_triton_read_bases(TsTritonLayout *self, TsPaste *paste, TsRange range) {
  *self = empty_layout(paste);
  TsTritonType type;
  if (!ts_triton_parse(paste, range, &type))
    return false;
  if (!type.attribute->encoding)
    return ts_triton_fail(self, type.attribute, _("expected an encoding"));
  self->space = type.attribute->encoding->space;
  /* No shape is asked for in vain. */
  if (type.attribute->encoding->rule == ts_triton_partitioned)
    ts_triton_apply(self, type.attribute);
  /* Triton never packs booleans: each has a byte of memory, or a register. */
  self->dtype = type.dtype.bits != 1 ? type.dtype
                                     : (TsDType){self->space == TS_TRITON_REGISTERS ? 32 : 8, NULL};
  settle_shape(self, &type);
  ts_triton_apply(self, type.attribute);
  return !self->failed;
}

static const TsValue *read_layout(TsPaste *paste, TsRange range) {
  TsTritonLayout layout = empty_layout(paste);
  const char *start = paste->text + range.start;
  if (ts_triton_skip_dump(start))
    return ts_triton_read_dump(&layout, range);
  if (ts_triton_skip_view(start))
    return ts_triton_read_view(&layout, range);
  return ts_triton_read_bases(&layout, paste, range) ? ts_triton_value(&layout) : NULL;
}

const TsReader ts_reader_triton = {"Triton", ts_triton_find, read_layout};
