#include "cli/report.h"

#include "layout/text.h"

#include <stdio.h>

void ts_print_padded(const char *text, int width) {
  printf("%s%*s", text, MAX(width - ts_text_columns(text), 1), "");
}

void ts_print_row(int width, const char *title, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++, title = "") {
    ts_print_padded(title, width);
    puts(*line);
  }
}

void ts_json_string_or_null(JsonBuilder *json, const char *name, const char *text) {
  if (text)
    ts_json_string(json, name, text);
  else
    json_builder_add_null_value(json_builder_set_member_name(json, name));
}
