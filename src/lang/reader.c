#include "lang/reader.h"

#include "lang/source.h"

const TsReader *const ts_readers[] = {&ts_reader_triton, &ts_reader_cute_dump, &ts_reader_cute_dsl,
                                      NULL};

/* The options are for the whole document, so a part of it has none. */
static const TsValue *evaluate(TsPaste *paste, const char *text) {
  TsEvaluator evaluator = {paste->arena,
                           paste->error,
                           {.arena = paste->arena, .error = paste->error},
                           ts_new(paste->arena, TsOptions, 1),
                           .text = text};
  const TsNode *program = ts_parse(paste->arena, text, paste->error);
  return program ? ts_evaluate(&evaluator, program) : NULL;
}

const TsValue *ts_paste_evaluate(TsPaste *paste, TsRange range) {
  const TsValue *value = evaluate(
      paste, ts_format(paste->arena, "%.*s", range.end - range.start, paste->text + range.start));
  TsErrorPrivate *details = value ? NULL : ts_error_details(*paste->error);
  if (details && details->end) {
    details->start += range.start;
    details->end += range.start;
  }
  return value;
}

const TsValue *ts_paste_evaluate_text(TsPaste *paste, const char *expression, TsRange range) {
  const TsValue *value = evaluate(paste, ts_format(paste->arena, "%s", expression));
  TsErrorPrivate *details = value ? NULL : ts_error_details(*paste->error);
  if (details) {
    details->start = range.start;
    details->end = range.end;
  }
  return value;
}
