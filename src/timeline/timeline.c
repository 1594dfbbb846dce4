/* From a recorder's pieces to a timeline. */
#include "timeline/timeline-private.h"

static void copy_tensors(Maker *maker) {
  const TsTimelineRecorder *recorder = maker->recorder;
  TsArena *arena = maker->arena;
  const TsTensor *theirs = ts_tensors_get(recorder->tensors, 0);
  int count = 0, n_buffers = recorder->launch->n_buffers;
  while (ts_tensors_get(recorder->tensors, count))
    count++;
  TsGlobalBuffer *buffers = ts_new(arena, TsGlobalBuffer, n_buffers);
  TsTensor *own = ts_new(arena, TsTensor, count);
  maker->tensors = ts_new(arena, TsTimelineTensor, count);
  for (int i = 0; i < count; i++) {
    own[i] = theirs[i];
    if (i < n_buffers) {
      buffers[i] = *theirs[i].buffer;
      buffers[i].bytes = NULL;
      buffers[i].name = ts_format(arena, "%s", buffers[i].name ? buffers[i].name : "");
      own[i].buffer = &buffers[i];
    }
    for (int factor = 0; i >= n_buffers && factor < 2; factor++)
      own[i].factors[factor] = own + (theirs[i].factors[factor] - theirs);
    maker->tensors[i] =
        (TsTimelineTensor){ts_arena_adopt(arena, ts_tensor_name(&own[i])), own[i].rank,
                           i < n_buffers ? buffers[i].element_bits : 0,
                           .dtype = i < n_buffers ? maker->legend->dtypes[i] : NULL, i < n_buffers};
    memcpy(maker->tensors[i].shape, own[i].shape, sizeof own[i].shape);
  }
  *maker->origins = (struct TsTimelineOrigins){
      {.buffers = buffers, n_buffers}, own, ts_new(arena, RunList, count)};
  maker->timeline->tensors = maker->tensors;
  maker->timeline->n_tensors = count;
}

/* A run may find a fault, and later a better account of it. */
static void drop_other_faults(const TsTimelineRecorder *recorder, const char *const *kept) {
  for (const WarpLog *warp = recorder->warps; warp < recorder->warps + recorder->n_warps; warp++)
    for (guint i = warp->pieces->len; i--;) {
      Piece *piece = warp->pieces->pdata[i];
      if (!piece->fault || g_strv_contains(kept, piece->fault))
        continue;
      piece->fault = NULL;
      if (!piece->is_work && piece->kind == TS_SYNC_FAULT)
        g_ptr_array_remove_index(warp->pieces, i);
    }
}

TsTimeline *ts_timeline_recorder_finish(TsTimelineRecorder *recorder, TsArena *arena,
                                        const TsRunLegend *legend) {
  TsTimeline *timeline = ts_new(arena, TsTimeline, 1);
  g_autoptr(GPtrArray) log = g_ptr_array_new();
  Maker maker = {arena,     recorder, legend, timeline, ts_new(arena, struct TsTimelineOrigins, 1),
                 .log = log};
  *timeline = (TsTimeline){arena, .n_ctas = recorder->n_warps / recorder->warps_in_cta,
                           ts_launch_tmem_columns(recorder->launch), .origins = maker.origins};
  ts_arena_hold(arena, recorder->pool.arena);
  ts_timeline_recorder_close(recorder);
  if (legend->faults)
    drop_other_faults(recorder, legend->faults);
  copy_tensors(&maker);
  ts_find_roles(&maker);
  ts_word_roles(&maker);
  ts_replay(&maker);
  ts_find_stages(&maker);
  ts_find_transfers(&maker);
  maker.uses = ts_new(recorder->arena, GArray *, timeline->n_stages);
  for (int i = 0; i < timeline->n_stages; i++)
    maker.uses[i] = g_array_new(FALSE, FALSE, sizeof(Use));
  ts_find_states(&maker);
  ts_find_signals(&maker);
  ts_word_events(&maker);
  for (int i = 0; i < timeline->n_stages; i++)
    g_array_unref(maker.uses[i]);
  for (int i = 0; i < timeline->n_events; i++)
    g_ptr_array_unref(maker.sources[i].pieces);
  return timeline;
}
