#include "analysis/identify-tiled.h"

#include "layout/place.h"

#define MOST_ATOMS 32 /* warps of a CTA */

/* The first warp's first values are the atom's own, in the corner of the tile. */
static bool starts_as(const TsMapping *mapping, const TsValue *member) {
  const TsLayout *layout = member->layout;
  int64_t threads = layout->modes[0]->size, rows = member->fragment->extents[0];
  for (int64_t i = 1; i < layout->size; i *= 2) {
    int64_t cell = ts_layout_at(layout, i);
    if (ts_mapping_at(mapping, i % threads + i / threads * mapping->axes[0].size) !=
        cell % rows + cell / rows * mapping->tile[0].size)
      return false;
  }
  return true;
}

/* Whether each warp starts where a grid of @along_m by @along_n atoms puts it. */
static bool has_grid(const TsMapping *mapping, const TsValue *member, char operand, int64_t along_m,
                     int64_t along_n, bool n_first) {
  const int64_t *extents = member->fragment->extents;
  for (int64_t warp = 1; warp < along_m * along_n; warp++) {
    int64_t m = n_first ? warp / along_n : warp % along_m;
    int64_t n = n_first ? warp % along_n : warp / along_m;
    int64_t row = (operand == 'B' ? n : m) * extents[0];
    int64_t column = operand == 'C' ? n * extents[1] : 0;
    if (ts_mapping_at(mapping, warp * member->layout->modes[0]->size) !=
        ts_add(row, ts_mul(column, mapping->tile[0].size)))
      return false;
  }
  return true;
}

static const char *spell_tile(TsArena *arena, const TsMapping *mapping, char operand) {
  return ts_format(arena,
                   operand == 'A'   ? "Tile<_%" PRId64 ",X,_%" PRId64 ">{}"
                   : operand == 'B' ? "Tile<X,_%" PRId64 ",_%" PRId64 ">{}"
                                    : "Tile<_%" PRId64 ",_%" PRId64 ",X>{}",
                   mapping->tile[0].size, mapping->tile[1].size);
}

const char *ts_spell_tiled_mma(TsArena *arena, const TsMapping *mapping, const char *atom,
                               const TsObject *mma, char operand) {
  const TsValue *member = ts_object_member(mma, ts_format(arena, "%cLayout", operand));
  if (!member || member->kind != TS_LAYOUT || !member->fragment ||
      member->fragment->holder != TS_HELD_IN_REGISTERS ||
      MAX(member->fragment->warp_size, TS_WARP) != ts_warp_size(mapping))
    return NULL;
  const TsLayout *layout = member->layout;
  int64_t atoms = mapping->axes[0].size / layout->modes[0]->size;
  if (mapping->size <= layout->size || atoms > MOST_ATOMS ||
      mapping->axes[0].size % layout->modes[0]->size != 0 ||
      mapping->axes[1].size % layout->modes[1]->size != 0 ||
      mapping->tile[0].size % member->fragment->extents[0] != 0 ||
      mapping->tile[1].size % member->fragment->extents[1] != 0 || !starts_as(mapping, member))
    return NULL;
  for (int n_first = 0; n_first < 2; n_first++)
    for (int64_t m = 1; m <= atoms; m++) {
      int64_t n = atoms / m;
      if (m * n == atoms && has_grid(mapping, member, operand, m, n, n_first))
        return ts_format(arena,
                         "make_tiled_mma(%s{}, Layout<Shape<_%" PRId64 ",_%" PRId64
                         ",_1>%s>{}, %s).get_layout%c_TV()",
                         atom, m, n,
                         n_first ? ts_format(arena, ",Stride<_%" PRId64 ",_1,_0>", n) : "",
                         spell_tile(arena, mapping, operand), operand);
    }
  return NULL;
}
