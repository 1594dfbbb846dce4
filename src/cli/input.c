/* From arguments to documents. */
#include "cli/cli.h"
#include "lang/source.h"

#include <errno.h>
#include <stdio.h>

/* One byte past the limit is enough to refuse. */
static GString *read_stdin(TsInvocation *invocation, GError **error) {
  if (invocation->stdin_was_read)
    return ts_fail(error, TS_ERROR_INVALID, _("only one expression can come from standard input"));
  invocation->stdin_was_read = true;
  g_autoptr(GString) text = g_string_sized_new(TS_MAX_TEXT + 1);
  g_string_set_size(text, fread(text->str, 1, TS_MAX_TEXT + 1, stdin));
  if (ferror(stdin))
    return ts_fail(error, TS_ERROR_INVALID, _("cannot read standard input: %s"), g_strerror(errno));
  return g_steal_pointer(&text);
}

static bool has_extent(const TsDocument *document, const int64_t extent[2]) {
  const TsLayout *layout = document->value->layout;
  const TsMapping *rule = document->value->kind == TS_RULE ? document->value->mapping : NULL;
  if (rule)
    return rule->rank == 2 && rule->axes[0].size == extent[0] && rule->axes[1].size == extent[1];
  return layout && layout->rank == 2 && layout->modes[0]->size == extent[0] &&
         layout->modes[1]->size == extent[1];
}

TsDocument *ts_invocation_read(TsInvocation *invocation, int index, GError **error) {
  const char *argument = invocation->arguments[index];
  g_autoptr(GString) text =
      g_str_equal(argument, "-") ? read_stdin(invocation, error) : g_string_new(argument);
  if (!text)
    return NULL;
  g_autoptr(GError) problem = NULL;
  TsDocument *document = ts_document_read(text->str, text->len, &invocation->options, &problem);
  if (!document) {
    g_autofree char *message = ts_error_describe(problem, text->str, true);
    g_set_error_literal(error, problem->domain, problem->code, message);
    return NULL;
  }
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
  return true;
}

const TsPart *ts_invocation_open_part(TsInvocation *invocation, TsDocument **document,
                                      GError **error) {
  *document = ts_invocation_open(invocation, 0, error);
  return *document && ts_invocation_check_flags(invocation, error)
             ? ts_document_part(*document, invocation->operand, error)
             : NULL;
}
