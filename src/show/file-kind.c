#include "show/file-kind.h"

#include "show/workspace.h"
#include "trace/json-file.h"

GBytes *ts_file_load_text(const char *path, GError **error) {
  g_autoptr(GBytes) file = ts_file_load(path, error);
  size_t length = 0;
  const char *data = file ? g_bytes_get_data(file, &length) : NULL;
  if (length >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0)
    return g_bytes_new_from_bytes(file, 3, length - 3);
  if (length < 2 || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
    return g_steal_pointer(&file);
  char *text = g_convert(data + 2, (gssize)length - 2, "UTF-8",
                         *data == '\xff' ? "UTF-16LE" : "UTF-16BE", NULL, &length, NULL);
  g_autofree char *name = g_filename_display_name(path);
  return text ? g_bytes_new_take(text, length)
              : ts_fail(error, TS_ERROR_INVALID, _("%s is damaged: it is not valid UTF-16"), name);
}

/* Inside a JSON string these quotes would be escaped, so a caption cannot pass for the member. */
static bool names_format(GBytes *file, const char *format) {
  g_autofree char *pattern = g_strdup_printf("\"format\"\\s*+:\\s*+\"%s\"", format);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_match_full(regex, g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file), 0,
                            0, NULL, NULL);
}

TsFileKind ts_file_kind(GBytes *file, const char *path) {
  bool is_json = ts_file_is_json(file);
  /* These two may hold traces. */
  if (is_json && names_format(file, TS_WORKSPACE_FORMAT))
    return TS_FILE_WORKSPACE;
  if (is_json && names_format(file, "tilescope-lesson"))
    return TS_FILE_LESSON;
  if (g_str_has_suffix(path, TS_WORKSPACE_SUFFIX))
    return TS_FILE_WORKSPACE;
  return is_json || g_str_has_suffix(path, ".json") ? TS_FILE_TRACE : TS_FILE_TEXT;
}
