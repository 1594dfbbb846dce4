#include "cli/output.h"

#include "base/file.h"
#include "base/text.h"
#include "figure/paint/glyphs.h"

#include <unistd.h>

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

void ts_print_indented(int indent, int width, const char *title, const char *text) {
  printf("%*s", indent, "");
  ts_print_padded(title, width);
  puts(text);
}

void ts_print_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *note = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *valid = g_utf8_make_valid(note, -1);
  (void)fprintf(stderr, "tilescope-cli: %s\n", valid);
}

void ts_json_print(JsonBuilder *json) {
  g_autoptr(JsonNode) root = json_builder_get_root(json);
  g_autofree char *text = json_to_string(root, FALSE);
  puts(text);
}

bool ts_invocation_highlight(const TsInvocation *invocation, TsScene *scene, const char *own,
                             GError **error) {
  const char *flags = invocation->highlight;
  g_autofree char *all =
      own && flags ? g_strconcat(own, ";", flags, NULL) : g_strdup(own ? own : flags);
  return ts_scene_set_marks(scene, all, scene->selection, scene->caption, error) ||
         ts_fail_in(error, "--highlight: ");
}

bool ts_check_output(const TsInvocation *invocation, const char *path, TsFormat format,
                     GError **error) {
  if (format == TS_FORMAT_PNG || format == TS_FORMAT_PDF)
    ts_read_font_settings();
  if (!g_str_equal(path, "-"))
    return true;
  if (invocation->json)
    return ts_refuse(error, _("-o - and --json cannot share standard output"));
  return (format != TS_FORMAT_PNG && format != TS_FORMAT_PDF) || !isatty(STDOUT_FILENO) ||
         ts_refuse(error,
                   _("a %s is binary, and standard output is a terminal: redirect or pipe it, or "
                     "name a file with -o"),
                   format == TS_FORMAT_PNG ? "PNG" : "PDF");
}

bool ts_invocation_export(const TsInvocation *invocation, TsScene **scenes, int count,
                          GError **error) {
  if (!ts_check_output(invocation, invocation->output, invocation->format, error))
    return false;
  g_autoptr(TsFigure) figure =
      ts_figure_new((const TsScene *const *)scenes, count, invocation->figure);
  g_autoptr(GBytes) bytes = ts_export(figure, invocation->format, invocation->scale, error);
  if (!bytes || !ts_file_save(invocation->output, bytes, error))
    return false;
  if (g_str_equal(invocation->output, "-"))
    dup2(STDERR_FILENO, STDOUT_FILENO);
  return true;
}

bool ts_invocation_export_pages(const TsInvocation *invocation, const TsSequence *sequence,
                                GError **error) {
  if (g_str_equal(invocation->output, "-") && invocation->is_format_given &&
      invocation->format != TS_FORMAT_PDF)
    return ts_refuse(error, _("only a PDF has several pages for standard output: choose one page "
                              "with --step or --tab, or name a file with -o"));
  return ts_check_output(invocation, invocation->output, TS_FORMAT_PDF, error) &&
         ts_export_sequence(sequence, invocation->output, error);
}
