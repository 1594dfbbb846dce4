#include "trace/json-file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_VALUES (1 << 20) /* json-glib takes a hundred bytes or more for each */

GBytes *ts_file_load(const char *path, GError **error) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, error);
  g_autofree char *contents = g_malloc(TS_MAX_FILE + 1);
  gsize length = 0;
  if (!stream || !g_input_stream_read_all(G_INPUT_STREAM(stream), contents, TS_MAX_FILE + 1,
                                          &length, NULL, error))
    return NULL;
  g_autofree char *name = g_filename_display_name(path);
  return length > TS_MAX_FILE
             ? ts_fail(error, TS_ERROR_LIMIT, _("%s is past the limit of 64 MiB"), name)
             : g_bytes_new(contents, length);
}

/* What follows a byte order mark and spaces. */
static const char *text_of(GBytes *file, size_t *length) {
  const char *text = g_bytes_get_data(file, length), *end = text ? text + *length : NULL;
  if (text && *length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
    text += 3;
  while (text != end && g_ascii_isspace(*text))
    text++;
  *length = (size_t)(end - text);
  return text;
}

bool ts_file_is_json(GBytes *file) {
  size_t length;
  const char *text = text_of(file, &length);
  return length > 0 && *text == '{';
}

static bool refuse_syntax(GError **error) {
  return ts_fail(error, TS_ERROR_INVALID, _("it is damaged: it is not valid JSON"));
}

/* The value of a "\uXXXX" at @text, or -1. */
static int read_code_unit(const char *text, const char *end) {
  int unit = end - text >= 6 && text[0] == '\\' && text[1] == 'u' ? 0 : -1;
  for (int i = 2; unit >= 0 && i < 6; i++)
    unit = g_ascii_isxdigit(text[i]) ? unit * 16 + g_ascii_xdigit_value(text[i]) : -1;
  return unit;
}

/* The length of the escape at @text. 0 for a short "\u" or half a surrogate pair, after which
 * json-glib skips a character that may be the closing quote. */
static int measure_escape(const char *text, const char *end) {
  if (end - text < 2 || text[1] != 'u')
    return (int)MIN(end - text, 2);
  int unit = read_code_unit(text, end);
  if (unit < 0xd800 || unit > 0xdfff)
    return unit < 0 ? 0 : 6;
  int second = read_code_unit(text + 6, end);
  return unit < 0xdc00 && second >= 0xdc00 && second <= 0xdfff ? 12 : 0;
}

/* json-glib recurses without a limit, and does not tell a short file from a wrong one. It also
 * takes comments and single quotes, which would hide brackets from this count. */
static bool check_nesting(const char *text, size_t length, GError **error) {
  int depth = 0, values = 0;
  bool in_string = false;
  for (const char *end = text + length; text < end;) {
    char c = *text;
    int step = in_string && c == '\\' ? measure_escape(text, end) : 1;
    if (step == 0 && !memchr(text, '"', (size_t)(end - text)))
      break;
    if (step == 0 || (!in_string && (c == '\'' || c == '/' || c == '#')))
      return refuse_syntax(error);
    text += step;
    in_string ^= c == '"';
    if (in_string)
      continue;
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    values += c == ',' || c == '[' || c == '{';
    if (values > MAX_VALUES)
      return ts_fail(error, TS_ERROR_LIMIT, _("it is past the limit of 2^20 JSON values"));
    if (depth > TS_MAX_DEPTH)
      return ts_fail(error, TS_ERROR_LIMIT, _("it is nested past the limit of %d levels"),
                     TS_MAX_DEPTH);
  }
  return depth <= 0 ||
         ts_fail(error, TS_ERROR_INVALID, _("it is truncated: its JSON does not end"));
}

JsonObject *ts_json_open(GBytes *file, const char *format, int newest, GError **error) {
  size_t length;
  const char *text = text_of(file, &length);
  if (!ts_file_is_json(file))
    return ts_fail(error, TS_ERROR_INVALID,
                   length ? _("it is not a %s file") : _("it is empty, and no %s file"), format);
  if (!check_nesting(text, length, error))
    return NULL;
  g_autoptr(JsonParser) parser = json_parser_new_immutable();
  if (!json_parser_load_from_data(parser, text, (gssize)length, NULL) ||
      !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser))) {
    refuse_syntax(error);
    return NULL;
  }
  JsonObject *root = json_node_get_object(json_parser_get_root(parser));
  return ts_json_check_format(root, format, newest, error) ? json_object_ref(root) : NULL;
}

bool ts_json_check_format(JsonObject *root, const char *format, int newest, GError **error) {
  int version = 0;
  if (g_strcmp0(ts_json_get_string(root, "format", NULL), format) != 0)
    return ts_fail(error, TS_ERROR_INVALID, _("it is not a %s file"), format);
  if (!ts_json_get_integer(root, "version", 1, G_MAXINT, &version, error))
    return false;
  if (version > newest)
    return ts_fail(error, TS_ERROR_INVALID,
                   _("it has format version %d, and this Tilescope reads up to version %d: a newer "
                     "Tilescope is needed"),
                   version, newest);
  return true;
}

static JsonNode *get(JsonObject *object, const char *key, GType type, GError **error) {
  JsonNode *node = object ? json_object_get_member(object, key) : NULL;
  if (!object || (node && json_node_get_value_type(node) == type))
    return node;
  return ts_fail(error, TS_ERROR_INVALID,
                 node ? _("it is damaged: \"%s\" has the wrong kind of value")
                      : _("it is damaged: \"%s\" is missing"),
                 key);
}

JsonObject *ts_json_get_object(JsonObject *object, const char *key, GError **error) {
  JsonNode *node = get(object, key, JSON_TYPE_OBJECT, error);
  return node ? json_node_get_object(node) : NULL;
}

JsonArray *ts_json_get_array(JsonObject *object, const char *key, GError **error) {
  JsonNode *node = get(object, key, JSON_TYPE_ARRAY, error);
  return node ? json_node_get_array(node) : NULL;
}

const char *ts_json_get_string(JsonObject *object, const char *key, GError **error) {
  JsonNode *node = get(object, key, G_TYPE_STRING, error);
  const char *text = node ? json_node_get_string(node) : NULL;
  /* json-glib takes octal escapes, which can spell any byte. */
  return !text || g_utf8_validate(text, -1, NULL)
             ? text
             : ts_fail(error, TS_ERROR_INVALID, _("it is damaged: \"%s\" is not valid text"), key);
}

bool ts_json_get_integer(JsonObject *object, const char *key, int least, int most, int *value,
                         GError **error) {
  JsonNode *node = get(object, key, G_TYPE_INT64, error);
  if (!node)
    return false;
  if (json_node_get_int(node) < least || json_node_get_int(node) > most)
    return ts_fail(error, TS_ERROR_INVALID, _("it is damaged: \"%s\" is not from %d to %d"), key,
                   least, most);
  *value = (int)json_node_get_int(node);
  return true;
}

bool ts_json_get_count(JsonObject *object, const char *key, int64_t *value, GError **error) {
  JsonNode *node = get(object, key, G_TYPE_INT64, error);
  *value = node ? json_node_get_int(node) : 0;
  return node && (*value >= 0 ||
                  ts_fail(error, TS_ERROR_INVALID, _("it is damaged: \"%s\" is negative"), key));
}

bool ts_json_get_boolean(JsonObject *object, const char *key, bool *value, GError **error) {
  JsonNode *node = get(object, key, G_TYPE_BOOLEAN, error);
  *value = node && json_node_get_boolean(node);
  return node != NULL;
}
