#include "show/trail.h"

#define LONGEST_TRAIL 200

static void clear_stop(gpointer data) {
  TsStop *stop = data;
  ts_input_clear(&stop->input);
  g_free(stop->caption);
}

void ts_trail_init(TsTrail *trail) {
  *trail = (TsTrail){g_array_new(FALSE, TRUE, sizeof(TsStop)), -1};
  g_array_set_clear_func(trail->stops, clear_stop);
}

void ts_trail_clear(TsTrail *trail) { g_clear_pointer(&trail->stops, g_array_unref); }

const TsStop *ts_trail_peek(const TsTrail *trail, int steps) {
  int place = trail->position + steps;
  return place >= 0 && place < (int)trail->stops->len ? &g_array_index(trail->stops, TsStop, place)
                                                      : NULL;
}

bool ts_trail_stands_at(const TsTrail *trail, const TsInput *input) {
  const TsStop *stop = ts_trail_peek(trail, 0);
  return stop && ts_input_same_place(&stop->input, input);
}

void ts_trail_visit(TsTrail *trail, const TsInput *input, const char *caption) {
  /* The GEMM page before its first trace is no place to come back to. */
  if (input->gemm.is_shown && !input->gemm.trace)
    return;
  TsStop stop = {.caption = g_strdup(caption)};
  ts_input_copy(&stop.input, input);
  if (ts_trail_stands_at(trail, input)) {
    g_array_remove_index(trail->stops, (guint)trail->position);
    g_array_insert_val(trail->stops, (guint)trail->position, stop);
    return;
  }
  g_array_set_size(trail->stops, (guint)trail->position + 1);
  if (trail->stops->len == LONGEST_TRAIL)
    g_array_remove_index(trail->stops, 0);
  g_array_append_val(trail->stops, stop);
  trail->position = (int)trail->stops->len - 1;
}

/* Steps, units and the element type are ways to look at one subject. */
static bool same_subject(const TsInput *a, const TsInput *b) {
  if (ts_input_get_page(a) != ts_input_get_page(b))
    return false;
  if (a->gemm.is_shown)
    return a->gemm.trace == b->gemm.trace && a->gemm.view.station == b->gemm.view.station;
  for (int side = 0; side <= a->comparing; side++)
    if (!g_str_equal(a->texts[side], b->texts[side]) || a->picks[side] != b->picks[side])
      return false;
  return true;
}

const char *ts_trail_caption(const TsTrail *trail, const TsInput *from, const char *caption,
                             const TsInput *to) {
  if (same_subject(from, to))
    return caption;
  const TsStop *stop;
  for (int steps = 0; (stop = ts_trail_peek(trail, steps)); steps--)
    if (same_subject(&stop->input, to))
      return stop->caption;
  return "";
}
