#include "lang/unknown.h"

#include "lang/source.h"

const char *ts_setting_find(TsArena *arena, const char *settings, const char *name) {
  size_t length = strlen(name);
  for (const char *p = settings ? settings : ""; *p; p += strspn(p, " ")) {
    int word = (int)strcspn(p, " ");
    if (strncmp(p, name, length) == 0 && p[length] == '=')
      return g_strdelimit(ts_format(arena, "%.*s", word - (int)length - 1, p + length + 1), "\t",
                          ' ');
    p += word;
  }
  return NULL;
}

/* A space would end the value, and dropping it would make "12 8" one number. */
void ts_settings_append(GString *settings, const char *name, const char *value) {
  g_autofree char *unbroken = g_strdelimit(g_strstrip(g_strdup(value)), " ", '\t');
  g_string_append_printf(settings, "%s%s=%s", settings->len ? " " : "", name, unbroken);
}

TsUnknown *ts_paste_unknown(const TsPaste *paste, const char *name) {
  for (guint i = 0; i < paste->unknowns->len; i++)
    if (g_str_equal(g_array_index(paste->unknowns, TsUnknown, i).name, name))
      return &g_array_index(paste->unknowns, TsUnknown, i);
  return NULL;
}

int ts_paste_ask(TsPaste *paste, const char *name, const char *meaning, int room, int64_t *values) {
  TsArena *arena = paste->arena;
  const int64_t *extent = paste->options->extent;
  TsUnknown unknown = {ts_format(arena, "%s", name), ts_format(arena, "%s", meaning), paste->range,
                       room, .given = ts_setting_find(arena, paste->options->settings, name)};
  if (!unknown.given && extent[0] && g_str_equal(name, "shape"))
    unknown.given = ts_format(arena, "%" PRId64 "x%" PRId64, extent[0], extent[1]);
  int count = unknown.given
                  ? ts_read_integers(unknown.given, room > 1 ? 1 : -TS_HUGE + 1, room, values)
                  : 0;
  if (unknown.given && !count)
    unknown.problem =
        room > 1 ? ts_format(arena, _("takes up to %d positive integers, such as 128x64"), room)
                 : _("takes an integer");
  if (!ts_paste_unknown(paste, name))
    g_array_append_val(paste->unknowns, unknown);
  return count;
}

const char *ts_paste_ask_type(TsPaste *paste, const char *name, const char *meaning) {
  TsUnknown unknown = {name, meaning, paste->range,
                       .given = ts_setting_find(paste->arena, paste->options->settings, name)};
  TsDType dtype;
  if (unknown.given && !ts_dtype_parse(unknown.given, &dtype))
    unknown.problem = _("takes an element type, such as f16");
  if (!ts_paste_unknown(paste, name))
    g_array_append_val(paste->unknowns, unknown);
  return unknown.problem ? NULL : unknown.given;
}

static void append_row(GString *out, const TsPaste *paste, const TsUnknown *unknown, int width) {
  g_autoptr(GError) row = NULL;
  ts_fail_at(&row, unknown->range.start, unknown->range.end, TS_ERROR_UNKNOWN_VALUE, "%s",
             unknown->meaning);
  g_autofree char *placed = ts_error_describe(row, paste->text, false);
  g_string_append_printf(out, "\n  %-*s  %s", width, unknown->name, placed);
}

void ts_paste_fail_unknowns(TsPaste *paste) {
  g_autoptr(GPtrArray) missing = g_ptr_array_new();
  int width = 0;
  for (guint i = 0; i < paste->unknowns->len; i++) {
    TsUnknown *unknown = &g_array_index(paste->unknowns, TsUnknown, i);
    if (unknown->problem) {
      g_autofree char *shown = g_utf8_make_valid(unknown->given, -1);
      ts_fail_at(paste->error, unknown->range.start, unknown->range.end, TS_ERROR_INVALID,
                 _("%s %s, not '%s'"), unknown->name, unknown->problem, shown);
      return;
    }
    if (!unknown->given) {
      g_ptr_array_add(missing, unknown);
      width = MAX(width, (int)strlen(unknown->name));
    }
  }
  g_autoptr(GString) flags = g_string_new(NULL);
  g_autoptr(GString) rows = g_string_new(NULL);
  for (guint i = 0; i < missing->len; i++) {
    const TsUnknown *unknown = missing->pdata[i];
    g_string_append_printf(flags, " --set %s=%s", unknown->name,
                           unknown->room > 1 ? "AxB"
                           : unknown->room   ? "N"
                                             : "TYPE");
    append_row(rows, paste, unknown, width);
  }
  ts_fail(paste->error, TS_ERROR_UNKNOWN_VALUE,
          ngettext("the text leaves %u value open: add%s%s",
                   "the text leaves %u values open: add%s%s", missing->len),
          missing->len, flags->str, rows->str);
}
