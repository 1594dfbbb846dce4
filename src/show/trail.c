#include "show/trail.h"

#define LONGEST_TRAIL 200

static void clear_visit(gpointer data) {
  TsVisit *visit = data;
  ts_input_clear(&visit->input);
  g_free(visit->caption);
}

void ts_trail_init(TsTrail *trail) {
  *trail = (TsTrail){g_array_new(FALSE, TRUE, sizeof(TsVisit)), -1};
  g_array_set_clear_func(trail->visits, clear_visit);
}

void ts_trail_clear(TsTrail *trail) { g_clear_pointer(&trail->visits, g_array_unref); }

const TsVisit *ts_trail_peek(const TsTrail *trail, int steps) {
  int place = trail->position + steps;
  return place >= 0 && place < (int)trail->visits->len
             ? &g_array_index(trail->visits, TsVisit, place)
             : NULL;
}

bool ts_trail_stands_at(const TsTrail *trail, const TsInput *input) {
  const TsVisit *visit = ts_trail_peek(trail, 0);
  return visit && ts_input_same_place(&visit->input, input);
}

void ts_trail_visit(TsTrail *trail, const TsInput *input, const char *caption) {
  /* The GEMM page before its first trace is no place to come back to. */
  if (input->gemm.is_shown && !input->gemm.trace)
    return;
  TsVisit visit = {.caption = g_strdup(caption)};
  ts_input_copy(&visit.input, input);
  if (ts_trail_stands_at(trail, input)) {
    g_array_remove_index(trail->visits, (guint)trail->position);
    g_array_insert_val(trail->visits, (guint)trail->position, visit);
    return;
  }
  g_array_set_size(trail->visits, (guint)trail->position + 1);
  if (trail->visits->len == LONGEST_TRAIL)
    g_array_remove_index(trail->visits, 0);
  g_array_append_val(trail->visits, visit);
  trail->position = (int)trail->visits->len - 1;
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
  const TsVisit *visit;
  for (int steps = 0; (visit = ts_trail_peek(trail, steps)); steps--)
    if (same_subject(&visit->input, to))
      return visit->caption;
  return "";
}
