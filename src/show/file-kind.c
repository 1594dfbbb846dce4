#include "show/file-kind.h"

#include "layout/text.h"
#include "show/lesson.h"
#include "show/workspace.h"
#include "trace/json-file.h"

GBytes *ts_file_load_text(const char *path, GError **error) {
  g_autoptr(GBytes) file = ts_file_load(path, error);
  g_autofree char *name = g_filename_display_name(path);
  return file ? ts_text_decode(file, name, error) : NULL;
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
  if (is_json && names_format(file, TS_LESSON_FORMAT))
    return TS_FILE_LESSON;
  if (g_str_has_suffix(path, TS_WORKSPACE_SUFFIX))
    return TS_FILE_WORKSPACE;
  return is_json || g_str_has_suffix(path, ".json") ? TS_FILE_TRACE : TS_FILE_TEXT;
}
