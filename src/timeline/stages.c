/* The buffers that the events use. Those that the caller knows come first. Any other write makes a
 * stage of its extent, and a tensor's stages of one size are a ring. */
#include "timeline/timeline-private.h"

#define LANE_BITS (8 * TS_TMEM_LANE_BYTES)

typedef struct {
  TsTimelineBuffer buffer;
  TsTimelineStage stage;
  int ring; /* the index of a known buffer, or else -1 */
} Draft;

/* Where @run is, as a stage says it. */
static TsTimelineStage extent_of(TsStorage storage, Run run) {
  int first = (int)run.address, end = first + (int)(run.count * run.bits);
  if (storage == TS_IN_SHARED)
    return (TsTimelineStage){.start = first / 8, (end + 7) / 8 - first / 8};
  int column = first % LANE_BITS / 32;
  return (TsTimelineStage){
      .start = column, (end - 1) % LANE_BITS / 32 + 1 - column, first / LANE_BITS, 1};
}

static bool overlap(const TsTimelineStage *a, const TsTimelineStage *b) {
  if (a->period && (!b->period || b->buffer == a->buffer) &&
      ts_floor_mod(b->start - a->start, a->period) >= a->piece &&
      (b->period || b->size <= a->piece))
    return false;
  return a->start < b->start + b->size && b->start < a->start + a->size &&
         (!a->lanes ||
          (a->first_lane < b->first_lane + b->lanes && b->first_lane < a->first_lane + a->lanes));
}

static void widen(TsTimelineStage *stage, const TsTimelineStage *other) {
  if (!stage->size)
    *stage = *other;
  int end = MAX(stage->start + stage->size, other->start + other->size);
  int end_lane = MAX(stage->first_lane + stage->lanes, other->first_lane + other->lanes);
  stage->start = MIN(stage->start, other->start);
  stage->first_lane = MIN(stage->first_lane, other->first_lane);
  stage->size = end - stage->start;
  stage->lanes = end_lane - stage->first_lane;
}

static bool is_for(const TsTimelineBuffer *buffer, TsStorage storage, int cta, int tensor) {
  return buffer->storage == storage && buffer->cta == cta && buffer->tensor == tensor;
}

static TsTimelineStage known_stage(const TsKnownBuffer *known, int number) {
  int start = known->starts[number];
  /* CUTLASS 2 gives each stage a piece of every row. */
  int piece = known->n_stages > 1 ? known->starts[1] - known->starts[0] : 0;
  piece = piece < known->size ? piece : 0;
  return known->buffer.storage == TS_IN_SHARED
             ? (TsTimelineStage){.start = start,
                                 known->size,
                                 .piece = piece,
                                 piece * known->n_stages}
             : (TsTimelineStage){.start = start % TS_TMEM_LANE_BYTES / 4,
                                 known->size,
                                 start / TS_TMEM_LANE_BYTES,
                                 known->lanes};
}

/* Stages that overlap in any other way than by turns are no ring that can be shown. */
static bool is_usable(const TsKnownBuffer *known) {
  return known_stage(known, 0).period <= known->size / 4;
}

/* Whether a known buffer has @run. If so, @cargo's CTA uses it. @last is the stage found before. */
static bool is_known(const Maker *maker, const Cargo *cargo, Run run, uint32_t *ctas,
                     TsTimelineStage *last) {
  TsTimelineStage extent = extent_of(cargo->storage, run);
  if (last->size && overlap(last, &extent))
    return true;
  for (int is_strict = 2; is_strict--;)
    for (int i = 0; i < maker->legend->n_buffers; i++) {
      const TsKnownBuffer *known = &maker->legend->buffers[i];
      bool suits = known->buffer.storage == cargo->storage && is_usable(known) &&
                   known->source == maker->origins->tensors[cargo->source].first &&
                   (!is_strict || known->buffer.bits == (int)run.bits);
      for (int number = 0; suits && number < known->n_stages; number++) {
        *last = known_stage(known, number);
        if (overlap(last, &extent)) {
          ctas[i] |= 1U << cargo->cta;
          return true;
        }
      }
    }
  last->size = 0;
  return false;
}

/* Adds @draft to those from @first on. It takes in those that it overlaps, or else all like it. */
static void add_draft(GArray *drafts, guint first, Draft draft, bool needs_overlap) {
  for (guint i = drafts->len; i-- > first;) {
    const Draft *old = &g_array_index(drafts, Draft, i);
    if (is_for(&old->buffer, draft.buffer.storage, draft.buffer.cta, draft.buffer.tensor) &&
        (!needs_overlap || overlap(&old->stage, &draft.stage))) {
      widen(&draft.stage, &old->stage);
      g_array_remove_index(drafts, i);
      i = drafts->len;
    }
  }
  g_array_append_val(drafts, draft);
}

static void draft_event(const Maker *maker, const Source *source, uint32_t *ctas, GArray *drafts) {
  g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Draft));
  for (guint p = 0; p < source->pieces->len; p++) {
    const Piece *piece = source->pieces->pdata[p];
    for (guint c = 0; piece->is_work && c < piece->cargoes->len; c++) {
      const Cargo *cargo = &g_array_index(piece->cargoes, Cargo, c);
      TsTimelineStage rest = {0}, last = {0};
      if (!ts_cargo_has_places(cargo) || !ts_cargo_is_written(piece->act, cargo))
        continue;
      for (int i = 0; i < cargo->set.count; i++) {
        Run run = ts_run_at(&cargo->set, i);
        TsTimelineStage extent = extent_of(cargo->storage, run);
        if (!is_known(maker, cargo, run, ctas, &last))
          widen(&rest, &extent);
      }
      TsTimelineBuffer buffer = {cargo->storage, cargo->cta, cargo->source,
                                 .bits = (int)cargo->set.first.bits, .tile = -1};
      if (rest.size)
        add_draft(own, 0, (Draft){buffer, rest, -1}, false);
    }
  }
  for (guint i = 0; i < own->len; i++)
    add_draft(drafts, 0, g_array_index(own, Draft, i), true);
}

static bool are_one_ring(const Draft *a, const Draft *b) {
  return is_for(&a->buffer, b->buffer.storage, b->buffer.cta, b->buffer.tensor) &&
         a->ring == b->ring && a->stage.size == b->stage.size;
}

static int compare_drafts(gconstpointer a, gconstpointer b) {
  const Draft *first = a, *second = b;
  int64_t keys[] = {first->buffer.cta - second->buffer.cta,
                    (int)first->buffer.storage - (int)second->buffer.storage,
                    first->stage.start - second->stage.start};
  return ts_sign(keys[0] ? keys[0] : keys[1] ? keys[1] : keys[2]);
}

static void add_known(const Maker *maker, int index, uint32_t ctas, GArray *drafts) {
  const TsKnownBuffer *known = &maker->legend->buffers[index];
  Draft draft = {known->buffer, .ring = index};
  TS_EACH_LANE (cta, ctas) {
    draft.buffer.cta = (int)cta;
    for (draft.buffer.tensor = 0;
         maker->origins->tensors[draft.buffer.tensor].first != known->source;)
      draft.buffer.tensor++;
    for (int number = 0; number < known->n_stages; number++) {
      draft.stage = known_stage(known, number);
      g_array_append_val(drafts, draft);
    }
  }
}

void ts_find_stages(Maker *maker) {
  TsTimeline *timeline = maker->timeline;
  g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
  g_autofree uint32_t *ctas = g_new0(uint32_t, maker->legend->n_buffers + 1);
  for (int event = 0; event < timeline->n_events; event++)
    if (!ts_event_is_end(&maker->events[event]))
      draft_event(maker, &maker->sources[event], ctas, drafts);
  for (int i = 0; i < maker->legend->n_buffers; i++)
    add_known(maker, i, ctas[i], drafts);
  g_array_sort(drafts, compare_drafts);

  Draft *all = (Draft *)drafts->data;
  timeline->stages = maker->stages = ts_new(maker->arena, TsTimelineStage, drafts->len);
  timeline->buffers = maker->buffers = ts_new(maker->arena, TsTimelineBuffer, drafts->len);
  maker->sources_of_stages = ts_new(maker->recorder->arena, int, drafts->len);
  g_autofree bool *is_taken = g_new0(bool, drafts->len + 1);
  for (guint i = 0; i < drafts->len; i++) {
    if (is_taken[i])
      continue;
    TsTimelineBuffer *buffer = &maker->buffers[timeline->n_buffers];
    *buffer = all[i].buffer;
    buffer->first_stage = timeline->n_stages;
    for (guint j = i; j < drafts->len; j++) {
      if (!are_one_ring(&all[i], &all[j]))
        continue;
      is_taken[j] = true;
      all[j].stage.buffer = timeline->n_buffers;
      all[j].stage.number = buffer->n_stages++;
      maker->sources_of_stages[timeline->n_stages] = buffer->tensor;
      maker->stages[timeline->n_stages++] = all[j].stage;
    }
    timeline->n_buffers++;
  }
  maker->has_rival = ts_new(maker->recorder->arena, bool, drafts->len);
  for (int a = 0; a < timeline->n_stages; a++)
    for (int b = 0; b < a; b++)
      maker->has_rival[a] |= maker->sources_of_stages[a] == maker->sources_of_stages[b] &&
                             ts_stages_overlap(maker, a, b);
}

static bool has_run(const Maker *maker, int stage, const Cargo *cargo, Run run, bool is_strict) {
  const TsTimelineBuffer *buffer = &maker->buffers[maker->stages[stage].buffer];
  if (maker->sources_of_stages[stage] != cargo->source || buffer->cta != cargo->cta ||
      buffer->storage != cargo->storage || (is_strict && buffer->bits != (int)run.bits))
    return false;
  TsTimelineStage extent = extent_of(cargo->storage, run);
  return overlap(&maker->stages[stage], &extent);
}

int ts_stage_of(const Maker *maker, const Cargo *cargo, Run run, int guess) {
  if (guess >= 0 && !maker->has_rival[guess] && has_run(maker, guess, cargo, run, false))
    return guess;
  for (int is_strict = 2; is_strict--;)
    for (int stage = 0; stage < maker->timeline->n_stages; stage++)
      if (has_run(maker, stage, cargo, run, is_strict))
        return stage;
  return -1;
}

bool ts_stages_overlap(const Maker *maker, int a, int b) {
  const TsTimelineBuffer *of_a = &maker->buffers[maker->stages[a].buffer];
  const TsTimelineBuffer *of_b = &maker->buffers[maker->stages[b].buffer];
  return of_a->cta == of_b->cta && of_a->storage == of_b->storage &&
         overlap(&maker->stages[a], &maker->stages[b]);
}
