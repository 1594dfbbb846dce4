#include "analysis/facts.h"

#include "analysis/query.h"
#include "layout/place.h"

typedef struct {
  TsCellFacts *out;
  TsArena *arena;
  const TsMapping *mapping;
  int64_t element, target;
} Builder;

static TsCellFact *add_list(Builder *self, const char *key, const char *title,
                            const int64_t *numbers, int count, const char *text) {
  TsCellFact *fact = &self->out->facts[self->out->count++];
  *fact = (TsCellFact){key,   title,
                       text,  true,
                       count, ts_arena_copy(self->arena, numbers, sizeof *numbers * (size_t)count)};
  return fact;
}

static TsCellFact *add(Builder *self, const char *key, const char *title, int64_t number) {
  TsCellFact *fact =
      add_list(self, key, title, &number, 1, ts_format(self->arena, "%" PRId64, number));
  fact->is_list = false;
  return fact;
}

static TsCellFact *add_field(Builder *self, const char *key, const char *title, TsField field) {
  return add(self, key, title, ts_field_read(field, 0, self->mapping, self->element, self->target));
}

static void add_bits(Builder *self, int64_t first) {
  const int64_t range[] = {first, first + self->mapping->dtype.bits - 1};
  add_list(self, "bits", _("Bits"), range, 2,
           ts_format(self->arena, range[1] > first ? "%" PRId64 "..%" PRId64 : "%" PRId64, first,
                     range[1]));
}

static void add_coordinate(Builder *self) {
  int rank = self->mapping->rank;
  int64_t *coordinate = ts_new(self->arena, int64_t, rank);
  for (int a = 0; a < rank; a++)
    coordinate[a] = ts_field_read(self->mapping->matrix ? TS_FIELD_MODE : TS_FIELD_AXIS, a,
                                  self->mapping, self->element, self->target);
  const char *text = ts_value_text(self->arena, ts_value_integers(self->arena, coordinate, rank));
  const TsLayout *mma =
      self->mapping->matrix ? self->mapping->axes[0].nesting : ts_tmem_mma_mode(self->mapping);
  if (mma)
    text =
        ts_format(self->arena, "((%" PRId64 ",%" PRId64 ")%s", coordinate[0] % mma->modes[0]->size,
                  coordinate[0] / mma->modes[0]->size, text + strcspn(text, ",)"));
  add_list(self, "element", ts_is_n_by_k(self->mapping) ? _("Element (n,k)") : _("Element"),
           coordinate, rank, text);
}

static void add_position(Builder *self) {
  const TsMapping *mapping = self->mapping;
  int rank = ts_matrix_rank(mapping);
  int64_t *position = ts_new(self->arena, int64_t, rank);
  GString *text = g_string_new(NULL);
  for (int a = 0; a < rank; a++) {
    position[a] = ts_field_read(TS_FIELD_AXIS, a, mapping, self->element, self->target);
    g_string_append_printf(text, "%s%s %" PRId64, a ? ", " : "", mapping->matrix[a].name,
                           position[a]);
  }
  add_list(self, "position", _("Read as"), position, rank,
           ts_arena_adopt(self->arena, g_string_free(text, FALSE)));
}

static void add_memory(Builder *self) {
  const TsMapping *mapping = self->mapping;
  add_field(self, "offset", _("Offset"), TS_FIELD_OFFSET);
  add_field(self, "byte", _("Byte"), TS_FIELD_BYTE);
  if (mapping->offset.row_bits) {
    add(self, "register_row", _("Register row"),
        self->target * mapping->dtype.bits / mapping->offset.row_bits);
    return;
  }
  int64_t address = ts_add(mapping->offset.base_address, self->target * mapping->dtype.bits >> 3);
  if (mapping->offset.base_address && address >= 0 && !ts_overflowed(address))
    add(self, "address", _("Address"), address)->text =
        ts_format(self->arena, "0x%" PRIx64, address);
  if (mapping->dtype.bits % 8 != 0)
    add_bits(self, self->target * mapping->dtype.bits & 7);
  TsCellFact *bank = add_field(self, "bank", _("Bank"), TS_FIELD_BANK);
  int64_t last = (ts_bit_address(mapping, self->target + 1) - 1) >> 5 & (TS_BANKS - 1);
  if (last != bank->numbers[0])
    bank->text = ts_format(self->arena, "%s..%" PRId64, bank->text, last);
  add_field(self, "chunk", _("16-byte chunk"), TS_FIELD_CHUNK);
}

static void add_tmem(Builder *self) {
  if (ts_field_applies(TS_FIELD_CTA, self->mapping))
    add_field(self, "cta", "CTA", TS_FIELD_CTA);
  else
    add_field(self, "offset", _("Offset"), TS_FIELD_OFFSET);
  add_field(self, "tmem_lane", _("TMEM lane"), TS_FIELD_TMEM_LANE);
  add_field(self, "tmem_column", _("TMEM column"), TS_FIELD_TMEM_COLUMN);
  add_bits(self, ts_tmem_bit(self->mapping, self->target));
  add_field(self, "warp", _("Warp"), TS_FIELD_WARP);
}

static void add_tile_coordinate(Builder *self) {
  const TsCoordinateBox *box = self->mapping->box;
  int64_t numbers[TS_MAX_COORDINATES];
  ts_box_split(box, self->target, numbers);
  add_list(self, "coordinate", _("Coordinate"), numbers, box->count,
           ts_value_text(self->arena, ts_box_nest(self->arena, box, numbers)));
}

static void add_thread(Builder *self) {
  const TsMapping *mapping = self->mapping;
  int64_t lane = ts_thread(mapping, self->element) % ts_warp_size(mapping);
  if (ts_field_applies(TS_FIELD_CTA, mapping))
    add_field(self, "cta", "CTA", TS_FIELD_CTA);
  if (ts_has_threads(mapping))
    add_field(self, "thread", _("Thread"), TS_FIELD_THREAD);
  bool is_processor = ts_warp_size(mapping) == 1;
  if (ts_field_applies(TS_FIELD_WARP, mapping) && !is_processor)
    add_field(self, "warp", ts_has_sub_groups(mapping) ? _("Sub-group") : _("Warp"), TS_FIELD_WARP);
  if (ts_has_threads(mapping) && !is_processor)
    add(self, "lane", _("Lane"), lane);
  if (ts_has_threads(mapping))
    add_field(self, "value", _("Value"), TS_FIELD_VALUE);
  if (ts_field_applies(TS_FIELD_REGISTER, mapping)) {
    add_field(self, "register", _("Register"), TS_FIELD_REGISTER);
    add_bits(self, ts_register_bit(mapping, self->element));
  }
}

void ts_cell_facts(TsCellFacts *facts, TsArena *arena, const TsMapping *mapping, int64_t element) {
  Builder self = {facts, arena, mapping, element, ts_mapping_at(mapping, element)};
  facts->count = 0;
  add_coordinate(&self);
  if (mapping->matrix)
    add_position(&self);
  if (ts_numbers_fragments(mapping))
    add_field(&self, "fragment", _("Fragment"), TS_FIELD_OFFSET);
  else if (mapping->target == TS_TARGET_OFFSET)
    add_memory(&self);
  else if (mapping->target == TS_TARGET_TMEM)
    add_tmem(&self);
  else if (mapping->target == TS_TARGET_COORDINATE)
    add_tile_coordinate(&self);
  else
    add_thread(&self);
}

/* "f16", "16-bit", or "16-bit (assumed)". */
static const char *describe_dtype(TsArena *arena, const TsMapping *mapping) {
  if (mapping->dtype.name)
    return mapping->dtype.name;
  return ts_format(arena,
                   mapping->dtype_assumed ? _("%d-bit elements (assumed)") : _("%d-bit elements"),
                   mapping->dtype.bits);
}

static const char *describe_matrix(TsArena *arena, const TsMapping *mapping) {
  const TsLayout *const *tile = mapping->axes[0].nesting->modes;
  g_autoptr(GString) size = g_string_new(NULL);
  for (int a = 0; a < ts_matrix_rank(mapping); a++)
    g_string_append_printf(size, "%s%" PRId64, a ? " × " : "", mapping->matrix[a].size);
  return ts_format(arena,
                   _("%s, reading modes 0 to 2 as %" PRId64 " × %" PRId64 " MMA tiles of %" PRId64
                     " × %" PRId64),
                   size->str, mapping->axes[1].size, mapping->axes[2].size, tile[0]->size,
                   tile[1]->size);
}

const char *ts_describe_mapping(TsArena *arena, const TsMapping *mapping) {
  const char *size = ts_mapping_size_text(arena, mapping);
  const TsLayout *mma = ts_tmem_mma_mode(mapping);
  if (ts_numbers_fragments(mapping))
    return size;
  if (mapping->matrix)
    size = describe_matrix(arena, mapping);
  else if (mma)
    size = ts_format(arena, "(%" PRId64 " × %" PRId64 ")%s", mma->modes[0]->size,
                     mma->size / mma->modes[0]->size, size + strcspn(size, " "));
  else if (ts_is_held(mapping, TS_HELD_IN_COMMON))
    size = ts_format(arena, _("%" PRId64 " × %" PRId64 " · in memory that all threads share"),
                     mapping->tile[0].size, mapping->tile[1].size);
  else if (mapping->target == TS_TARGET_TILE)
    size = ts_format(arena, "%" PRId64 " × %" PRId64 " · %s × %s: %s", mapping->tile[0].size,
                     mapping->tile[1].size, mapping->axes[0].name, mapping->axes[1].name, size);
  return ts_format(
      arena, "%s%s · %s%s%s",
      mapping->target == TS_TARGET_TILE && ts_is_n_by_k(mapping) ? "N × K = " : "", size,
      mapping->target == TS_TARGET_COORDINATE ? _("coordinates") : describe_dtype(arena, mapping),
      mapping->note ? " · " : "", mapping->note ? mapping->note : "");
}

const char *ts_describe_element(TsArena *arena, const TsMapping *mapping, int64_t element) {
  static const char *const main_keys[] = {"offset",   "bank",     "cta",       "thread",
                                          "value",    "register", "tmem_lane", "tmem_column",
                                          "fragment", "position", NULL};
  TsCellFacts facts;
  ts_cell_facts(&facts, arena, mapping, element);
  GString *text = g_string_new(ts_is_n_by_k(mapping) ? "(n,k) = " : "");
  g_string_append(text, facts.facts[0].text);
  /* In tensor memory the lane and column say what the offset would. */
  const char *omitted = mapping->target == TS_TARGET_TMEM ? "offset" : "";
  for (int i = 1; i < facts.count; i++)
    if (facts.count == 2 || (g_strv_contains(main_keys, facts.facts[i].key) &&
                             !g_str_equal(facts.facts[i].key, omitted)))
      g_string_append_printf(text, " · %s %s", facts.facts[i].title, facts.facts[i].text);
  return ts_arena_adopt(arena, g_string_free(text, FALSE));
}

void ts_describe_owner(const TsMapping *mapping, int64_t element, GString *out) {
  if (mapping->target == TS_TARGET_TILE)
    g_string_append_printf(out, "%s%" PRId64 ":V%" PRId64, ts_holder_prefix(mapping),
                           ts_thread(mapping, element), ts_thread_value(mapping, element));
  else
    ts_mapping_print_element(mapping, element, out);
}
