#include "lang/unknown.h"

#include "lang/source.h"

static int read_setting(const char *settings, const char *name, int room, int64_t *values) {
  g_auto(GStrv) words = g_strsplit(settings ? settings : "", " ", -1);
  int count = 0;
  for (char **word = words; *word; word++) {
    if (!g_str_has_prefix(*word, name) || (*word)[strlen(name)] != '=')
      continue;
    g_auto(GStrv) parts = g_strsplit_set(*word + strlen(name) + 1, "x,", -1);
    for (count = 0; parts[count]; count++)
      if (count == room || !g_ascii_string_to_signed(parts[count], 10, -TS_HUGE + 1, TS_HUGE - 1,
                                                     &values[count], NULL))
        return 0;
  }
  return count;
}

int ts_paste_ask(TsPaste *paste, const char *name, const char *meaning, int room, int64_t *values) {
  int count = read_setting(paste->options->settings, name, room, values);
  TsUnknown unknown = {ts_format(paste->arena, "%s", name), ts_format(paste->arena, "%s", meaning),
                       paste->range, count > 0};
  g_array_append_val(paste->unknowns, unknown);
  return count;
}

bool ts_paste_finish(TsPaste *paste, const TsValue *value) {
  for (guint i = 0; !value && !*paste->error && i < paste->unknowns->len; i++) {
    const TsUnknown *unknown = &g_array_index(paste->unknowns, TsUnknown, i);
    if (!unknown->is_set)
      ts_fail_at(paste->error, unknown->range.start, unknown->range.end, TS_ERROR_UNKNOWN_VALUE,
                 _("the text leaves %s open: add --set %s=VALUE"), unknown->meaning, unknown->name);
  }
  return value != NULL;
}
