/* One request of a shared-memory instruction, as elements of the tile that it reaches. */
#include "kernel/conflicts.h"

static bool note_elements(int64_t first, int count, const int64_t *offsets, void *elements) {
  for (int i = 0; i < count; i++)
    ((int32_t *)elements)[offsets[i]] = (int32_t)(first + i);
  return true;
}

void ts_inverse_init(Inverse *inverse, const char *text, TsDType dtype, int bytes) {
  inverse->document = ts_document_open(
      text, strlen(text), &(TsOptions){.dtype = dtype, .unit = TS_UNIT_ELEMENTS}, NULL);
  if (!inverse->document)
    return;
  size_t size = sizeof(int32_t) * (size_t)(bytes * 8 / dtype.bits);
  inverse->elements = memset(g_malloc(size), TS_OUTSIDE, size);
  if (!ts_mapping_scan(inverse->document->parts->mapping, note_elements, inverse->elements, NULL))
    ts_inverse_clear(inverse);
}

void ts_inverse_clear(Inverse *inverse) {
  g_clear_pointer(&inverse->elements, g_free);
  g_clear_pointer(&inverse->document, ts_document_unref);
}

bool ts_list_elements(const Inverse *inverse, const Buffer *buffer, const TsIssued *issued,
                      GArray *recorded) {
  int bits = inverse->document->parts->mapping->dtype.bits, vector = issued->op.bytes * 8 / bits;
  int start = find_stage(buffer, issued->low, issued->high);
  if (!vector || issued->low < start || issued->high > start + buffer->bytes)
    return false;
  guint end = recorded->len;
  int32_t *to = (int32_t *)g_array_set_size(recorded, end + (guint)(TS_WARP * vector))->data + end;
  for (int lane = 0; lane < TS_WARP; lane++)
    for (int v = 0, first = ((int)issued->at[lane] - start) * 8 / bits; v < vector; v++) {
      bool is_active = ts_has_lane(issued->lanes, lane);
      if ((*to++ = is_active ? inverse->elements[first + v] : TS_OUTSIDE) < 0 && is_active)
        return false;
    }
  return true;
}

static const TsWalk *walk_tile(TsArena *arena, const Buffer *buffer, const TsSiteSample *sample,
                               const Inverse *inverse) {
  TsIssued issued = {.lanes = sample->addresses.active, .low = G_MAXINT, .op = sample->op};
  TS_EACH_LANE (lane, issued.lanes) {
    issued.at[lane] = (uint32_t)sample->addresses.at[lane];
    issued.low = MIN(issued.low, (int)issued.at[lane]);
    issued.high = MAX(issued.high, (int)issued.at[lane] + sample->op.bytes);
  }
  g_autoptr(GArray) recorded = g_array_new(FALSE, FALSE, sizeof(int32_t));
  if (!ts_list_elements(inverse, buffer, &issued, recorded))
    return NULL;
  TsAccess access = {sample->op, .recorded = ts_keep(arena, recorded, &(int){0}), .n_recorded = 1};
  return ts_walk_new(arena, &access, inverse->document->parts->mapping, NULL);
}

TsSiteSample ts_take_sample(const Context *context, const Buffer *buffer, int site,
                            Inverse *inverse) {
  TsArena *arena = context->report->arena;
  const TsSiteTally *tally = &context->costs->sites[site];
  const TsWorst *worst = tally->worst;
  const TsKernelTile *tile = buffer->tile;
  TsSiteSample sample = {site,
                         worst->cta,
                         worst->warp,
                         tally->op,
                         worst->addresses,
                         worst->cost,
                         .tile = tile,
                         .caveat = ts_costs_caveat(context->costs, site)};
  TS_EACH_LANE (lane, worst->addresses.active) {
    TsOrigin origin = worst->origins[lane];
    const TsTensor *tensor = origin ? ts_tensors_find(worst->tensors, origin) : NULL;
    if (tensor && worst->tensors == context->naming->tensors)
      tensor = ts_naming_apply(context->naming, tensor, &origin, 1);
    if (tensor)
      sample.elements[lane] = ts_arena_adopt(arena, ts_origin_text(tensor, origin));
  }
  if (tile && inverse && !inverse->document)
    ts_inverse_init(inverse, tile->text, tile->dtype, tile->bytes);
  if (inverse && inverse->document)
    sample.walk = walk_tile(arena, buffer, &sample, inverse);
  return sample;
}

void ts_take_samples(const Context *context) {
  TsKernelReport *report = context->report;
  g_autofree Inverse *inverses = g_new0(Inverse, report->n_tiles);
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(TsSiteSample));
  for (int site = 0; site < context->costs->kernel->n_instructions; site++) {
    Buffer buffer = {0};
    if (!context->costs->sites[site].worst)
      continue;
    Inverse *inverse =
        ts_find_site_tile(context, &buffer, site) ? &inverses[buffer.tile - report->tiles] : NULL;
    TsSiteSample sample = ts_take_sample(context, &buffer, site, inverse);
    g_array_append_val(samples, sample);
  }
  for (int i = 0; i < report->n_tiles; i++)
    ts_inverse_clear(&inverses[i]);
  report->samples = ts_keep(report->arena, samples, &report->n_samples);
}

const TsSiteSample *ts_report_sample(const TsKernelReport *report, int site) {
  const TsSiteSample *found = NULL;
  int leader = -1;
  for (int i = 0; i < report->shared.count; i++)
    leader = report->shared.sites[i].site == site ? report->shared.sites[i].leader : leader;
  for (int i = 0; i < report->n_samples; i++)
    if (report->samples[i].site == site || (!found && report->samples[i].site == leader))
      found = &report->samples[i];
  return found;
}
