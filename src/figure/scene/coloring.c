#include "figure/scene/coloring.h"

#include "analysis/query.h"
#include "layout/place.h"

#define DIM 0.55
#define FADE 0.8

static const struct {
  const char *name, *title;
  TsField field;      /* which the mapping must have */
  const char *legend; /* NULL if it depends on the mapping */
  TsPalette palette;
} modes[] = {
    [TS_COLOR_AUTO] = {"auto", N_("Automatic"), TS_FIELD_AXIS},
    [TS_COLOR_CHUNK] = {"chunk", N_("16-byte chunk"), TS_FIELD_CHUNK,
                        N_("stored in this 16-byte chunk of a 128-byte line"), TS_PALETTE_BANK},
    [TS_COLOR_VECTOR] = {"vector", N_("16-byte vector"), TS_FIELD_CHUNK,
                         N_("16-byte vector of the tile")},
    [TS_COLOR_BANK] = {"bank", N_("Bank"), TS_FIELD_BANK, N_("bank"), TS_PALETTE_BANK},
    [TS_COLOR_OFFSET] = {"offset", N_("Offset"), TS_FIELD_OFFSET},
    [TS_COLOR_ROW] = {"row", N_("Row"), TS_FIELD_AXIS},
    [TS_COLOR_COLUMN] = {"column", N_("Column"), TS_FIELD_AXIS},
    [TS_COLOR_TILE] = {"tile", N_("Tile"), TS_FIELD_AXIS, N_("tile")},
    [TS_COLOR_THREAD] = {"thread", N_("Thread"), TS_FIELD_THREAD, NULL, TS_PALETTE_THREAD},
    [TS_COLOR_WARP] = {"warp", N_("Warp"), TS_FIELD_WARP, N_("warp"), TS_PALETTE_WARP},
    [TS_COLOR_REGISTER] = {"register", N_("Register"), TS_FIELD_REGISTER, N_("register")},
    [TS_COLOR_CTA] = {"cta", N_("CTA"), TS_FIELD_CTA, N_("CTA"), TS_PALETTE_CTA},
    [TS_COLOR_NONE] = {"none", N_("None"), TS_FIELD_AXIS},
};

const char *ts_color_mode_name(TsColorMode mode) { return modes[mode].name; }
const char *ts_color_mode_title(TsColorMode mode) { return _(modes[mode].title); }

bool ts_color_mode_applies(TsColorMode mode, const TsMapping *mapping) {
  return ts_field_applies(modes[mode].field, mapping) &&
         (mode != TS_COLOR_COLUMN || mapping->rank > 1);
}

/* In memory, chunks are just columns. Colours from the tile leave that tidy and show the shuffle in
 * memory: those of its vectors, or of the places in one if it is only one vector wide. */
static TsColorMode color_of_origin(const TsMapping *mapping) {
  int axis = MAX(ts_mapping_vector_axis(mapping), 0);
  if (axis > 1 || ts_matrix_axes(mapping)[axis].size > TS_CHUNK_BITS / mapping->dtype.bits)
    return TS_COLOR_VECTOR;
  return axis ? TS_COLOR_COLUMN : TS_COLOR_ROW;
}

TsColorMode ts_color_mode_default(const TsMapping *mapping, bool shows_tile, bool shows_memory) {
  if (ts_has_threads(mapping))
    return TS_COLOR_THREAD;
  if (ts_field_applies(TS_FIELD_CTA, mapping) && mapping->axes[0].size > 1)
    return TS_COLOR_CTA;
  if (mapping->target == TS_TARGET_COORDINATE)
    return TS_COLOR_ROW;
  if (mapping->target != TS_TARGET_OFFSET)
    return ts_field_applies(TS_FIELD_WARP, mapping) ? TS_COLOR_WARP : TS_COLOR_NONE;
  if (mapping->permuted)
    return shows_memory ? color_of_origin(mapping) : TS_COLOR_CHUNK;
  return !shows_tile && mapping->rank > 1 ? TS_COLOR_ROW : TS_COLOR_OFFSET;
}

/* A fragment's ramp runs over its threads, since its targets are just the places in the picture. */
static int64_t ramp_value(const TsMapping *mapping, int64_t element, int64_t target) {
  return mapping->target == TS_TARGET_TILE ? ts_thread(mapping, element) : target;
}

static int64_t tile_number(const TsColoring *self, int64_t element, int64_t target) {
  const TsMapping *mapping = self->mapping;
  int64_t down = ts_field_read(TS_FIELD_AXIS, 0, mapping, element, target) / self->tile[0];
  int64_t across = ts_field_read(TS_FIELD_AXIS, 1, mapping, element, target) / self->tile[1];
  int64_t tiles_down = ts_ceil_div(ts_mapping_place_axes(mapping)[0].size, self->tile[0]);
  /* With a multiple of 8 tiles down, neighbours across would otherwise share a colour. */
  return down + across * (tiles_down % TS_CATEGORIES ? tiles_down : 3);
}

int ts_coloring_index(const TsColoring *coloring, int64_t element, int64_t target) {
  const TsMapping *mapping = coloring->mapping;
  if (coloring->is_tinted)
    return coloring->tinter->tint(coloring->tinter, element, target).color;
  switch (coloring->mode) {
  case TS_COLOR_OFFSET:
    return (int)((double)(ramp_value(mapping, element, target) - coloring->low) *
                 (TS_MAX_COLORS - 1) / (double)MAX(coloring->high - coloring->low, 1));
  case TS_COLOR_CHUNK:
    return ts_chunk(mapping, target);
  case TS_COLOR_VECTOR:
    return (int)(ts_field_read(TS_FIELD_AXIS, coloring->vector_axis, mapping, element, target) *
                 mapping->dtype.bits / coloring->vector_bits % TS_CATEGORIES);
  case TS_COLOR_TILE:
    return (int)(tile_number(coloring, element, target) % TS_CATEGORIES);
  case TS_COLOR_NONE:
    return 0;
  default:
    return (int)(ts_field_read(modes[coloring->mode].field, coloring->mode == TS_COLOR_COLUMN,
                               mapping, element, target) %
                 coloring->count);
  }
}

/* How many different values the mode's quantity can take. */
static int64_t count_values(const TsColoring *self) {
  const TsMapping *mapping = self->mapping;
  const TsAxis *axes = ts_mapping_place_axes(mapping);
  int64_t last = mapping->size - 1;
  switch (self->mode) {
  case TS_COLOR_VECTOR:
    return ts_ceil_div(axes[self->vector_axis].size * mapping->dtype.bits, self->vector_bits);
  case TS_COLOR_BANK:
    return TS_BANKS;
  case TS_COLOR_ROW:
  case TS_COLOR_COLUMN:
    return axes[self->mode == TS_COLOR_COLUMN].size;
  case TS_COLOR_TILE:
    return ts_ceil_div(axes[0].size, self->tile[0]) *
           (mapping->rank > 1 ? ts_ceil_div(axes[1].size, self->tile[1]) : 1);
  case TS_COLOR_THREAD:
  case TS_COLOR_WARP:
  case TS_COLOR_CTA:
  case TS_COLOR_REGISTER:
    return ts_field_read(modes[self->mode].field, 0, mapping, last, mapping->high) + 1;
  default:
    return self->mode == TS_COLOR_NONE ? 1 : TS_CATEGORIES;
  }
}

static const char *legend_title(const TsColoring *self) {
  const TsMapping *mapping = self->mapping;
  if (self->mode == TS_COLOR_OFFSET)
    return mapping->target == TS_TARGET_TILE ? _("thread")
           : ts_numbers_fragments(mapping)   ? _("fragment")
                                             : _("offset");
  if (self->mode == TS_COLOR_ROW || self->mode == TS_COLOR_COLUMN)
    return ts_mapping_place_axes(mapping)[self->mode == TS_COLOR_COLUMN].name;
  if (self->mode == TS_COLOR_THREAD)
    return mapping->axes[0].name;
  if (self->mode == TS_COLOR_WARP && ts_has_sub_groups(mapping))
    return _("sub-group");
  return modes[self->mode].legend ? _(modes[self->mode].legend) : NULL;
}

static TsColor fill_of(const TsColoring *self, const TsTheme *theme, int index) {
  if (self->mode == TS_COLOR_NONE)
    return theme->plain;
  if (self->mode == TS_COLOR_OFFSET) {
    double position = (double)index * (TS_RAMP_STOPS - 1) / (TS_MAX_COLORS - 1);
    int stop = MIN((int)position, TS_RAMP_STOPS - 2);
    return ts_color_mix(theme->ramp[stop], theme->ramp[stop + 1], position - stop);
  }
  TsPalette palette = modes[self->mode].palette;
  /* A few rows, tiles or registers get colours that lie far apart. */
  static const int spread[] = {0, 5, 2, 6};
  if (palette == TS_PALETTE_DATA && self->mode != TS_COLOR_VECTOR && self->count <= 4)
    index = spread[index];
  /* A chunk has the hue of its four banks. Up to eight threads get a hue each. */
  return self->count <= TS_CATEGORIES ? theme->palettes[palette][index]
                                      : ts_theme_color(theme, palette, index);
}

void ts_coloring_set_fill(TsColoring *coloring, int index, TsColor fill, const TsTheme *theme) {
  TsColor dimmed = ts_color_mix(fill, theme->background, DIM);
  TsColor faded = ts_color_mix(fill, theme->background, FADE);
  coloring->paints[TS_STRENGTH_FULL][index] = (TsPaint){fill, ts_color_ink_for(fill)};
  coloring->paints[TS_STRENGTH_DIMMED][index] =
      (TsPaint){dimmed, ts_color_readable(theme->ink, dimmed)};
  coloring->paints[TS_STRENGTH_FADED][index] =
      (TsPaint){faded, ts_color_readable(theme->muted, faded)};
}

static void mix_paints(TsColoring *coloring, const TsTheme *theme) {
  for (int i = 0; i < coloring->count; i++)
    ts_coloring_set_fill(coloring, i, fill_of(coloring, theme, i), theme);
}

void ts_coloring_set_tinter(TsColoring *coloring, const TsTinter *tinter, bool gives_colors,
                            const TsTheme *theme) {
  coloring->tinter = tinter;
  coloring->is_tinted = gives_colors;
  if (!gives_colors)
    return;
  coloring->mode = tinter->is_ramp ? TS_COLOR_OFFSET : TS_COLOR_TILE;
  coloring->title = tinter->title;
  coloring->count = tinter->is_ramp ? TS_MAX_COLORS : (int)MIN(tinter->count, TS_CATEGORIES);
  coloring->repeats = tinter->repeats;
  coloring->hides_numbers = tinter->hides_numbers;
  coloring->low = 0;
  coloring->high = tinter->count - 1;
  mix_paints(coloring, theme);
  for (TsStrength strength = 0; strength < TS_N_STRENGTHS; strength++)
    coloring->paints[strength][TS_UNTINTED] = (TsPaint){theme->background, theme->muted};
}

bool ts_coloring_uses(const TsColoring *coloring, int index) {
  const TsMapping *mapping = coloring->mapping;
  if (coloring->mode != TS_COLOR_THREAD || mapping->axes[0].size >= TS_WARP)
    return true;
  for (int64_t element = 0; element < mapping->axes[0].size; element++)
    if (ts_coloring_index(coloring, element, ts_mapping_at(mapping, element)) == index)
      return true;
  return false;
}

void ts_coloring_init(TsColoring *coloring, TsColorMode mode, const TsMapping *mapping,
                      const TsTheme *theme) {
  *coloring = (TsColoring){.mode = mode,
                           .mapping = mapping,
                           .vector_axis = MAX(ts_mapping_vector_axis(mapping), 0),
                           .tile = {1, 1}};
  int64_t padded = mode == TS_COLOR_VECTOR ? ts_padded_vector(mapping) : 0;
  coloring->vector_bits = padded ? padded * mapping->dtype.bits : TS_CHUNK_BITS;
  for (int a = 0; a < MIN(mapping->rank, 2); a++) {
    const TsAxis *axis = &ts_mapping_place_axes(mapping)[a];
    coloring->tile[a] = axis->n_levels ? axis->levels[axis->n_levels - 1] : axis->size;
  }
  /* With no structure in either mode, as after zipped_divide, each column is a tile. */
  if (mapping->rank > 1 && coloring->tile[0] * coloring->tile[1] == mapping->size)
    coloring->tile[1] = 1;

  int64_t values = count_values(coloring);
  coloring->count = mode == TS_COLOR_OFFSET
                        ? TS_MAX_COLORS
                        : (int)MIN(values, ts_palette_size(modes[mode].palette));
  coloring->title = legend_title(coloring);
  coloring->repeats = mode != TS_COLOR_OFFSET && values > coloring->count;
  int64_t tiles_down = ts_ceil_div(ts_mapping_place_axes(mapping)[0].size, coloring->tile[0]);
  coloring->hides_numbers =
      mode == TS_COLOR_TILE && tiles_down % TS_CATEGORIES == 0 && values > tiles_down;
  if (coloring->hides_numbers)
    coloring->title = _("each tile has one colour");
  coloring->low = ramp_value(mapping, 0, mapping->low);
  coloring->high = ramp_value(mapping, mapping->size - 1, mapping->high);
  mix_paints(coloring, theme);
}
