#include "cli/cli.h"

#include <stdio.h>

void ts_json_string(JsonBuilder *json, const char *name, const char *value) {
  json_builder_add_string_value(json_builder_set_member_name(json, name), value);
}

void ts_json_integer(JsonBuilder *json, const char *name, int64_t value) {
  json_builder_add_int_value(json_builder_set_member_name(json, name), value);
}

void ts_json_integers(JsonBuilder *json, const char *name, const int64_t *values, int count) {
  json_builder_begin_array(json_builder_set_member_name(json, name));
  for (int i = 0; i < count; i++)
    json_builder_add_int_value(json, values[i]);
  json_builder_end_array(json);
}

void ts_json_print(JsonBuilder *json) {
  g_autoptr(JsonNode) root = json_builder_get_root(json);
  g_autofree char *text = json_to_string(root, FALSE);
  puts(text);
}
