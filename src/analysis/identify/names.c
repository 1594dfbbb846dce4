/* The catalog's names for a mapping. The search reads the registry, and knows no family: it builds
 * each entry with the arguments that could give the mapping's shape. */
#include "analysis/identify/search.h"
#include "base/job.h"
#include "layout/place.h"
#include "layout/tiling.h"

#define MOST_CHOICES 16
#define MOST_COMBINATIONS 1024
#define MOST_TILED_MODES 8
#define MOST_THREADS 128 /* of one instruction: a warpgroup */

/* An offset of a class is x + y × stride, and a stride this large keeps x and y apart. */
#define PROBE_STRIDE (INT64_C(1) << 31)

/* @request gains the defaults. */
static const TsValue *build(const TsNameSearch *self, TsRequest *request) {
  TsAlgebra algebra = {.arena = self->scratch};
  return self->entry->build(self->entry, &algebra, request);
}

static const char *spell(const TsNameSearch *self, const TsRequest *request) {
  return ts_entry_spell(self->scratch, self->entry, request);
}

static TsRequest at_own_extent(const TsNameSearch *self, TsRequest request) {
  for (int a = 0; a < 2; a++)
    request.extent[a] = self->mapping->axes[a].size;
  return request;
}

static bool try_class(TsNameSearch *self, TsRequest request) {
  request = at_own_extent(self, request);
  request.stride = PROBE_STRIDE;
  const TsValue *probe = build(self, &request);
  if (!probe || probe->kind != TS_RULE)
    return false;
  self->is_hopeless = probe->mapping->permuted && ts_fit_is_plain(self->fit);
  request.stride = 0;
  for (int i = 0; i < TS_SEARCH_SAMPLES; i++) {
    int64_t offset = ts_mapping_at(probe->mapping, self->elements[i]), y = offset / PROBE_STRIDE;
    int64_t rest = ts_add(self->targets[i], -(offset % PROBE_STRIDE));
    if (y && !request.stride)
      request.stride = MAX(rest / y, 1);
    if (rest != ts_mul(y, request.stride))
      return false;
  }
  const TsValue *value = build(self, &request);
  return value && ts_search_confirm(self, value->text);
}

/* An atom is repeated as CuTe does it: downwards first, or across first. */
static bool try_tiling(TsNameSearch *self, const TsValue *atom, const char *name,
                       const TsValue *shape) {
  TsArena *arena = self->scratch;
  bool by_mma = shape->items[0]->kind == TS_TUPLE;
  int64_t steps[MOST_TILED_MODES] = {2, 1, 3, 4, 5, 6, 7, 8};
  const TsValue *orders[] = {NULL, ts_value_integers(arena, steps, shape->count - by_mma)};
  for (int i = 0; i < 2; i++) {
    TsAlgebra algebra = {.arena = arena};
    const TsLayout *tiled = (by_mma ? ts_tile_to_mma_shape
                                    : ts_tile_to_shape)(&algebra, atom->layout, shape, orders[i]);
    if (ts_search_is_alike(self, ts_value_with_layout(arena, atom, tiled)))
      return ts_search_confirm(self, ts_format(arena, "%s(%s, %s%s%s)",
                                               by_mma ? "tile_to_mma_shape" : "tile_to_shape", name,
                                               ts_value_text(arena, shape), i ? ", " : "",
                                               i ? ts_value_text(arena, orders[i]) : ""));
  }
  return false;
}

static bool try_atom(TsNameSearch *self, const TsValue *atom, const char *name) {
  const TsMapping *mapping = self->mapping;
  if (mapping->size % atom->layout->size != 0)
    return false;
  if (ts_search_is_alike(self, atom) && ts_search_confirm(self, name))
    return true;
  if (mapping->rank < 2 || mapping->rank > MOST_TILED_MODES)
    return false;
  int64_t sizes[MOST_TILED_MODES];
  for (int a = 0; a < mapping->rank; a++)
    sizes[a] = mapping->axes[a].size;
  bool found = try_tiling(self, atom, name, ts_value_integers(self->scratch, sizes, mapping->rank));
  for (int i = 0; !found && mapping->rank > 2 && i < self->n_shapes; i++)
    found = try_tiling(self, atom, name, self->shapes[i]);
  return found;
}

static bool try_sized(TsNameSearch *self, TsRequest arguments) {
  TsRequest request = arguments;
  const TsValue *value = build(self, &request);
  if (value && value->layout && request.extent[0] == request.extent_step[0] &&
      request.extent[1] == request.extent_step[1])
    return try_atom(self, value, spell(self, &request));
  if (!self->is_matrix)
    return false;
  request = at_own_extent(self, arguments);
  return ts_search_is_alike(self, build(self, &request)) &&
         ts_search_confirm(self,
                           ts_format(self->scratch, "%s(extent=(%" PRId64 ",%" PRId64 "))",
                                     spell(self, &request), request.extent[0], request.extent[1]));
}

static bool try_arguments(TsNameSearch *self, TsRequest request) {
  if (self->entry->takes_stride)
    return try_class(self, request);
  if (self->entry->takes_extent)
    return try_sized(self, request);
  for (int i = 0; i < (self->entry->operands ? self->n_shapes : 1); i++) {
    request.operands[0] = self->entry->operands ? self->shapes[i] : NULL;
    if (ts_search_is_alike(self, build(self, &request)) &&
        ts_search_confirm(self, spell(self, &request)))
      return true;
  }
  return false;
}

typedef struct {
  int count;
  const TsValue *values[MOST_CHOICES];
} Choices;

static void list_choices(const TsNameSearch *self, const TsParam *param, Choices *choices) {
  static const int widths[] = {16, 32, 8, 4, 64, 128, 1, 2};
  choices->count = 0;
  for (size_t i = 0; param->kind == TS_PARAM_DTYPE && i < G_N_ELEMENTS(widths); i++)
    if (param != self->entry->params || !self->first_bits || widths[i] == self->first_bits)
      choices->values[choices->count++] =
          ts_value_dtype(self->scratch, ts_search_type_of_width(self, widths[i]));
  if (param->kind == TS_PARAM_DTYPE || !param->choices)
    return;
  g_auto(GStrv) words = g_strsplit(param->choices, ",", -1);
  for (char **word = words; *word && choices->count < MOST_CHOICES; word++)
    choices->values[choices->count++] =
        param->kind == TS_PARAM_INTEGER
            ? ts_value_integer(self->scratch, g_ascii_strtoll(*word, NULL, 10))
            : ts_value_symbol(self->scratch, ts_format(self->scratch, "%s", *word));
}

/* An optional argument is given only if it is needed, and then in one way. */
static bool vary(TsNameSearch *self, const Choices *choices, TsRequest request, int index) {
  const TsParam *param =
      index < ts_entry_n_params(self->entry) ? &self->entry->params[index] : NULL;
  bool found = !self->is_hopeless && (!param || param->optional) && try_arguments(self, request);
  for (int i = 0; param && i < choices[index].count && !(found && param->optional); i++) {
    request.args[index] = choices[index].values[i];
    found |= vary(self, choices, request, index + 1);
  }
  return found;
}

static void try_entry(TsNameSearch *self) {
  Choices choices[TS_MAX_PARAMS] = {0};
  int64_t combinations = 1;
  self->is_hopeless = false;
  for (int i = 0; i < ts_entry_n_params(self->entry); i++) {
    list_choices(self, &self->entry->params[i], &choices[i]);
    combinations *= MAX(choices[i].count, 1);
  }
  if (combinations <= MOST_COMBINATIONS)
    vary(self, choices, (TsRequest){0}, 0);
}

/* A TMA box has too many sizes to try, but only its own shape can fit. */
static void try_boxes(TsNameSearch *self) {
  const TsMapping *mapping = self->mapping;
  TsTmaMode tma = ts_tma_mode(mapping, self->fit);
  self->entry = ts_catalog_find(tma.is_padded ? "tma_box_padded" : "tma_box");
  if (!tma.mode || mapping->rank + 2 > ts_entry_n_params(self->entry))
    return;
  TsArena *arena = self->scratch;
  TsRequest request = {{ts_value_dtype(arena, ts_search_type_of_width(self, tma.bits)),
                        ts_value_symbol(arena, tma.mode)}};
  for (int a = 0; a < mapping->rank; a++)
    request.args[2 + (mapping->rank > 1 && a < 2 ? !a : a)] =
        ts_value_integer(arena, mapping->axes[a].size);
  try_arguments(self, request);
}

static void try_preset(TsNameSearch *self, const TsPreset *preset) {
  const TsEntry *entry = self->entry = preset->entry;
  if (ts_search_skips(entry) || ((preset->instruction || preset->lead) && !self->may_be_fragment))
    return;
  if (entry->operands) {
    if (self->is_first && self->spans_lanes && g_str_equal(entry->operands, "shape"))
      try_entry(self);
  } else if (entry->takes_stride) {
    if (self->is_first && self->is_matrix && self->mapping->target == TS_TARGET_OFFSET)
      try_entry(self);
  } else {
    const TsValue *value = ts_evaluate_text(self->scratch, preset->name, NULL);
    if (value && value->kind == TS_OBJECT)
      ts_search_instruction(self, preset, value);
    else if (self->is_first)
      try_entry(self);
  }
}

static void add_shape(TsNameSearch *self, const TsValue *mma, int first_axis) {
  const TsValue *modes[MOST_TILED_MODES] = {mma};
  int count = 1;
  for (int a = first_axis; a < self->mapping->rank || count < 3; a++)
    modes[count++] =
        ts_value_integer(self->arena, a < self->mapping->rank ? self->mapping->axes[a].size : 1);
  const TsValue *shape = ts_value_tuple(self->arena, modes, count);
  if (!self->n_shapes ||
      !g_str_equal(ts_value_text(self->arena, shape), ts_value_text(self->arena, self->shapes[0])))
    self->shapes[self->n_shapes++] = shape;
}

static void list_shapes(TsNameSearch *self) {
  const TsAxis *axes = self->mapping->axes;
  TsArena *arena = self->arena;
  if (self->mapping->rank == 2)
    add_shape(self, ts_value_integers(arena, (int64_t[]){axes[0].size, axes[1].size}, 2), 2);
  if (self->mapping->rank < 3 || self->mapping->rank > MOST_TILED_MODES)
    return;
  /* Scale factors have a shape that their values do not tell, and their rows are stored up to four
   * times, so the mapping's own nesting comes first. */
  const TsLayout *nesting = axes[0].nesting;
  for (int copies = 1; nesting && nesting->rank > 1 && copies <= (self->spans_lanes ? 4 : 1);
       copies *= 2) {
    const TsLayout *const *modes = nesting->modes;
    const TsValue *mma[] = {ts_value_integer(arena, MAX(modes[0]->size / copies, 1)),
                            self->spans_lanes ? ts_value_shape(arena, modes[1])
                                              : ts_value_integer(arena, modes[1]->size)};
    add_shape(self, ts_value_tuple(arena, mma, 2), 1);
  }
  for (int64_t rows = TS_TMEM_LANES; rows >= TS_WARP; rows /= 2)
    if (axes[0].size % rows == 0)
      add_shape(self, ts_value_integers(arena, (int64_t[]){rows, axes[0].size / rows}, 2), 1);
}

static void prepare(TsNameSearch *self) {
  const TsMapping *mapping = self->mapping;
  self->bits = mapping->dtype_assumed ? 0 : mapping->dtype.bits;
  for (int i = 0; i < TS_SEARCH_SAMPLES; i++) {
    self->elements[i] = ts_scattered_element(mapping->size, i);
    self->targets[i] = ts_mapping_at(mapping, self->elements[i]);
  }
  self->is_matrix =
      mapping->rank >= 2 && mapping->axes[0].size * mapping->axes[1].size == mapping->size;
  self->spans_lanes = mapping->size > 1 && ts_mapping_at(mapping, 1) >= ts_tmem_lane_stride(32);
  self->may_be_fragment = mapping->rank == 2 && mapping->axes[0].size <= MOST_THREADS &&
                          ts_fit_is_plain(self->fit) && mapping->target != TS_TARGET_TMEM;
  /* Sparsity metadata is the exception: its 1 or 2 bits describe a wider type. */
  int64_t bits =
      self->spans_lanes ? ts_tmem_lane_stride(1) / ts_mapping_at(mapping, 1) : self->bits;
  self->first_bits = bits > 2 ? (int)bits : 0;
  self->quickest =
      mapping->target == TS_TARGET_TILE ? mapping : ts_fit_quickest(self->fit, mapping);
  list_shapes(self);
}

/* Most instructions are also some smaller one, tiled, which would only bury their names. So each
 * looser kind of name is tried only if there is none yet. */
static bool try_tiled(TsNameSearch *self, GError **error) {
  GArray *names = self->names;
  if (!names->len && !ts_search_presets(self, ts_search_tiled_mma, error))
    return false;
  bool is_named = names->len > 0;
  if (!ts_search_presets(self, ts_search_matrix_copy, error) ||
      !ts_search_presets(self, ts_search_tmem_copy, error))
    return false;
  if (!is_named)
    ts_search_tiled_copy(self);
  self->is_permuted = true;
  return names->len || (ts_search_presets(self, ts_search_matrix_copy, error) &&
                        ts_search_presets(self, ts_search_tiled_mma, error));
}

bool ts_find_names_beside(GArray *names, TsArena *arena, const TsMapping *mapping, const TsFit *fit,
                          const char *entry, GError **error) {
  g_autoptr(TsArena) scratch = ts_arena_new();
  TsNameSearch search = {mapping, fit, .arena = arena, .names = names, .scratch = scratch};
  search.presets = entry ? ts_catalog_presets_beside(entry) : ts_catalog_presets();
  prepare(&search);
  bool may_be_tiled =
      mapping->target == TS_TARGET_TILE && mapping->rank == 2 && ts_fit_is_plain(fit);
  if (!ts_search_presets(&search, try_preset, error) ||
      (may_be_tiled && !try_tiled(&search, error)))
    return false;
  try_boxes(&search);
  return ts_job_tick(1, 1, error);
}

bool ts_find_names(GArray *names, TsArena *arena, const TsMapping *mapping, const TsFit *fit,
                   GError **error) {
  return ts_find_names_beside(names, arena, mapping, fit, NULL, error);
}
