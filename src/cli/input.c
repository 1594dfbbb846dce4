/* From arguments to documents. */
#include "cli/input.h"

#include "lang/source.h"
#include "lang/unknown.h"
#include "lang/words.h"

#include <errno.h>
#include <stdio.h>

/* The names of the values that the expressions left open, each after a space. */
static GString *asked;

GString *ts_invocation_read_file(TsInvocation *invocation, const char *path, GError **error) {
  bool is_stdin = g_str_equal(path, "-");
  if (is_stdin && invocation->stdin_was_read)
    return ts_fail(error, TS_ERROR_INVALID, _("only one expression can come from standard input"));
  invocation->stdin_was_read |= is_stdin;
  FILE *file = is_stdin ? stdin : fopen(path, "rb");
  g_autoptr(GString) text = g_string_sized_new(TS_MAX_TEXT + 1);
  g_string_set_size(text, file ? fread(text->str, 1, TS_MAX_TEXT + 1, file) : 0);
  int problem = !file || ferror(file) ? errno : 0;
  if (file && !is_stdin)
    (void)fclose(file);
  if (!problem)
    return g_steal_pointer(&text);
  g_autofree char *name = is_stdin ? g_strdup(_("standard input")) : g_filename_display_name(path);
  return ts_fail(error, TS_ERROR_INVALID, _("cannot read %s: %s"), name, g_strerror(problem));
}

static bool has_extent(const TsDocument *document, const int64_t extent[2]) {
  const TsLayout *layout = document->value->layout;
  const TsMapping *rule = document->value->kind == TS_RULE ? document->value->mapping : NULL;
  if (rule)
    return rule->rank == 2 && rule->axes[0].size == extent[0] && rule->axes[1].size == extent[1];
  return layout && layout->rank == 2 && layout->modes[0]->size == extent[0] &&
         layout->modes[1]->size == extent[1];
}

static void note_unknowns(TsInvocation *invocation, const TsDocument *document) {
  asked = asked ? asked : g_string_new(NULL);
  for (int i = 0; i < document->survey.n_unknowns; i++) {
    const TsUnknown *unknown = &document->survey.unknowns[i];
    int64_t shape[2];
    g_string_append_printf(asked, " %s", unknown->name);
    invocation->extent_was_used |= unknown->given && g_str_equal(unknown->name, "shape") &&
                                   ts_read_integers(unknown->given, 1, 2, shape) == 2 &&
                                   memcmp(shape, invocation->options.extent, sizeof shape) == 0;
  }
}

static bool check_settings(const char *settings, GError **error) {
  g_auto(GStrv) words = g_strsplit(settings ? settings : "", " ", -1);
  g_autofree char *names = g_strconcat(asked ? asked->str : "", " ", NULL);
  for (char **name = words; *name; name++)
    if (!ts_name_in(g_strdelimit(*name, "=", '\0'), names))
      return ts_fail(error, TS_ERROR_INVALID,
                     names[1] ? _("nothing uses --set %s: the text leaves open only %s")
                              : _("nothing uses --set %s: the text leaves no value open%s"),
                     *name, g_strstrip(names));
  return true;
}

TsDocument *ts_invocation_read(TsInvocation *invocation, int index, GError **error) {
  const char *argument = invocation->arguments[index];
  g_autoptr(GString) text = g_str_equal(argument, "-")
                                ? ts_invocation_read_file(invocation, argument, error)
                                : g_string_new(argument);
  if (!text)
    return NULL;
  g_autoptr(GError) problem = NULL;
  TsDocument *document = ts_document_read(text->str, text->len, &invocation->options, &problem);
  if (!document) {
    g_autofree char *message = ts_error_describe(problem, text->str, true);
    g_set_error_literal(error, problem->domain, problem->code, message);
    return NULL;
  }
  note_unknowns(invocation, document);
  invocation->extent_was_used |= has_extent(document, invocation->options.extent);
  invocation->stride_was_used |= document->request.stride == invocation->options.stride;
  return document;
}

TsDocument *ts_invocation_open(TsInvocation *invocation, int index, GError **error) {
  g_autoptr(TsDocument) document = ts_invocation_read(invocation, index, error);
  return document && ts_document_map(document, error) ? g_steal_pointer(&document) : NULL;
}

bool ts_invocation_check_flags(const TsInvocation *invocation, GError **error) {
  if (invocation->options.extent[0] && !invocation->extent_was_used)
    return ts_fail(
        error, TS_ERROR_INVALID,
        _("--extent does not match the shape that the expression gives. It sizes a CUTLASS 2 class "
          "or a shared-memory atom; to repeat another layout, use tile_to_shape"));
  if (invocation->options.stride && !invocation->stride_was_used)
    return ts_fail(error, TS_ERROR_INVALID,
                   _("--stride is for a CUTLASS 2 class; this expression gives its own strides"));
  return check_settings(invocation->options.settings, error);
}

const TsPart *ts_invocation_open_part(TsInvocation *invocation, TsDocument **document,
                                      GError **error) {
  *document = ts_invocation_open(invocation, 0, error);
  return *document && ts_invocation_check_flags(invocation, error)
             ? ts_document_part(*document, invocation->operand, error)
             : NULL;
}
