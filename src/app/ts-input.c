#include "app/ts-input.h"

#define LONGEST_HISTORY 200

void ts_input_clear(TsInput *input) {
  for (int side = 0; side < 2; side++) {
    g_clear_pointer(&input->texts[side], g_free);
    g_clear_pointer(&input->settings[side], g_free);
  }
}

void ts_input_copy(TsInput *to, const TsInput *from) {
  TsInput copy = *from;
  for (int side = 0; side < 2; side++) {
    copy.texts[side] = g_strdup(from->texts[side] ? from->texts[side] : "");
    copy.settings[side] = g_strdup(from->settings[side]);
  }
  ts_input_clear(to);
  *to = copy;
}

void ts_input_borrow_side(TsInput *to, int side, const TsInput *from, int from_side) {
  to->texts[side] = from->texts[from_side];
  to->units[side] = from->units[from_side];
  to->settings[side] = from->settings[from_side];
  to->picks[side] = from->picks[from_side];
}

bool ts_input_same_side(const TsInput *a, const TsInput *b, int side) {
  return g_strcmp0(a->texts[side], b->texts[side]) == 0 && a->units[side] == b->units[side] &&
         g_strcmp0(a->settings[side], b->settings[side]) == 0 && a->picks[side] == b->picks[side] &&
         a->dtype.bits == b->dtype.bits && a->dtype.name == b->dtype.name;
}

void ts_history_init(TsHistory *history) {
  *history = (TsHistory){g_array_new(FALSE, TRUE, sizeof(TsInput)), -1};
  g_array_set_clear_func(history->inputs, (GDestroyNotify)ts_input_clear);
}

void ts_history_clear(TsHistory *history) { g_clear_pointer(&history->inputs, g_array_unref); }

const TsInput *ts_history_peek(const TsHistory *history, int steps) {
  int place = history->position + steps;
  return place >= 0 && place < (int)history->inputs->len
             ? &g_array_index(history->inputs, TsInput, place)
             : NULL;
}

void ts_history_visit(TsHistory *history, const TsInput *input) {
  const TsInput *current = ts_history_peek(history, 0);
  if (current && current->comparing == input->comparing &&
      ts_input_same_side(current, input, TS_A) &&
      (!input->comparing || ts_input_same_side(current, input, TS_B)))
    return;
  g_array_set_size(history->inputs, (guint)history->position + 1);
  if (history->inputs->len == LONGEST_HISTORY)
    g_array_remove_index(history->inputs, 0);
  TsInput copy = {0};
  ts_input_copy(&copy, input);
  g_array_append_val(history->inputs, copy);
  history->position = (int)history->inputs->len - 1;
}
