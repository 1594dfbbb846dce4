#include "document/kernel-surface.h"

#define TMEM_LANE_STRIDE 65536 /* in CuTe's addresses */
#define FEWEST_COLUMNS 32

TsSurface ts_surface_of_stage(TsArena *arena, const TsKernelTile *tile, int address) {
  TsSurface surface = {.dtype = tile->dtype, .storage = TS_IN_SHARED, .tile = tile};
  for (int i = 0; tile->storage == TS_IN_SHARED && i < tile->n_stages; i++) {
    int start = tile->starts[i], bits = start % TS_LINE_BYTES * 8;
    if (address < start || address >= start + tile->bytes)
      continue;
    surface.origin = start - bits / 8;
    surface.text =
        !bits ? tile->text
        : tile->cute && bits % tile->dtype.bits == 0
            ? ts_format(arena, "Sw<0,0,0> o %d o %s", bits / tile->dtype.bits, tile->cute)
            : NULL;
  }
  return surface;
}

TsSurface ts_surface_of_words(TsArena *arena, const TsPtxKernel *kernel, TsStorage storage,
                              TsRange bytes, int grain) {
  TsSurface surface = {.dtype = {.bits = storage == TS_IN_TMEM ? 32 : 8 * grain}, storage};
  if (storage == TS_IN_TMEM) {
    int columns =
        CLAMP(1 << g_bit_storage((gulong)(bytes.end - 1) / 4), FEWEST_COLUMNS, TS_RUBIN_COLUMNS);
    surface.text = ts_format(arena, "tmem_[32b](0x0000.0000) o (%d,%d):(%d,1)", TS_TMEM_LANES,
                             columns, TMEM_LANE_STRIDE);
    return surface;
  }
  const TsPtxVariable *variable = ts_kernel_find_variable(kernel, bytes.start);
  surface.origin = (variable ? variable->offset : bytes.start) / TS_LINE_BYTES * TS_LINE_BYTES;
  int lines = (bytes.end - surface.origin + TS_LINE_BYTES - 1) / TS_LINE_BYTES;
  surface.text = ts_format(arena, "%d:1", lines * TS_LINE_BYTES / grain);
  return surface;
}

TsRange ts_addresses_span(const TsAddresses *addresses, int bytes) {
  TsRange span = {G_MAXINT, 0};
  for (int lane = 0; lane < TS_WARP; lane++)
    if (ts_has_lane(addresses->active, lane))
      span = (TsRange){MIN(span.start, (int)addresses->at[lane]),
                       MAX(span.end, (int)addresses->at[lane] + bytes)};
  return span;
}

const char *ts_surface_describe(TsArena *arena, const TsSurface *surface,
                                const TsPtxKernel *kernel) {
  if (surface->storage == TS_IN_TMEM)
    return _("Tensor memory");
  const TsPtxVariable *variable =
      surface->tile ? surface->tile->variable
                    : ts_kernel_find_variable(kernel, surface->origin + TS_LINE_BYTES - 1);
  const char *name = variable ? ts_arena_adopt(arena, ts_ptx_plain_name(variable->name)) : NULL;
  const char *place =
      variable ? ts_format(arena, _("from byte %d of %s"), surface->origin - variable->offset, name)
               : ts_format(arena, _("from shared address %d"), surface->origin);
  return surface->tile
             ? ts_format(arena, _("A stage of %s, %s"), surface->tile->block.tensor, place)
             : ts_format(arena, _("Words of %d bits, %s"), surface->dtype.bits, place);
}

TsDocument *ts_surface_open(const TsSurface *surface, GError **error) {
  g_autoptr(TsDocument) document =
      ts_document_open(surface->text, strlen(surface->text),
                       &(TsOptions){.dtype = surface->dtype, .unit = TS_UNIT_ELEMENTS}, error);
  return document && ts_mapping_prepare_inverse(document->parts->mapping, document->arena, error)
             ? g_steal_pointer(&document)
             : NULL;
}

static int64_t offset_of(const TsSurface *surface, int64_t address) {
  return surface->storage == TS_IN_TMEM
             ? address / TS_TMEM_LANE_BYTES * TMEM_LANE_STRIDE + address % TS_TMEM_LANE_BYTES / 4
             : (address - surface->origin) * 8 / surface->dtype.bits;
}

bool ts_surface_offsets(const TsSurface *surface, const TsMapping *mapping, TsRange range,
                        int64_t *first, int64_t *last) {
  *first = offset_of(surface, MAX(range.start, surface->origin));
  *last = MAX(offset_of(surface, range.end - 1), offset_of(surface, range.end) - 1);
  *last = MIN(surface->storage == TS_IN_TMEM ? offset_of(surface, range.end - 1) : *last,
              mapping->high);
  return range.end > surface->origin && *first <= *last;
}

static int64_t element_at(const TsMapping *mapping, int64_t offset) {
  return offset >= 0 && offset <= mapping->high ? ts_mapping_locate(mapping, offset).element
                                                : TS_OUTSIDE;
}

TsSpotlight *ts_surface_light_bytes(const TsSurface *surface, const TsMapping *mapping,
                                    const TsRange *ranges, int count) {
  g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(int64_t));
  int64_t first, last, element;
  for (int i = 0; i < count; i++)
    for (bool has_any = ts_surface_offsets(surface, mapping, ranges[i], &first, &last);
         has_any && first <= last; first++)
      if ((element = element_at(mapping, first)) >= 0)
        g_array_append_val(elements, element);
  return ts_spotlight_of_elements((const int64_t *)(void *)elements->data, (int)elements->len,
                                  mapping);
}

TsSpotlight *ts_surface_light_lanes(const TsSurface *surface, const TsMapping *mapping,
                                    const TsMemoryOp *op, const TsAddresses *addresses,
                                    const TsCost *cost, int phase) {
  TsWalk walk = {*op, MAX(op->bytes * 8 / surface->dtype.bits, 1)};
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  issue->addresses = *addresses;
  issue->cost = *cost;
  issue->faulty_lane = -1;
  issue->lanes.active = addresses->active;
  for (int lane = 0; lane < TS_WARP; lane++)
    for (int v = 0; v < walk.vector; v++)
      issue->lanes.elements[lane][v] =
          addresses->at[lane] < surface->origin
              ? TS_OUTSIDE
              : element_at(mapping, offset_of(surface, addresses->at[lane]) + v);
  return ts_spotlight_new(issue, &walk, mapping, phase);
}
