#include "lang/program.h"

#include "lang/blanks.h"
#include "lang/source.h"
#include "lang/unknown.h"
#include "layout/mapping.h"

static const TsValue *evaluate(TsProgram *program, TsPaste *paste, const char *text,
                               const TsOptions *options) {
  TsArena *arena = paste->arena;
  GError **error = paste->error;
  *program = (TsProgram){{arena,
                          error,
                          {.arena = arena, .error = error},
                          options,
                          .text = text,
                          .unknowns = paste->unknowns},
                         ts_parse(arena, text, error)};
  return program->tree ? ts_evaluate(&program->evaluator, program->tree) : NULL;
}

/* Only an error at a blank is the blank's: some arguments are never evaluated. */
static bool is_at_blank(const GError *error, const GArray *blanks) {
  const TsErrorPrivate *details = ts_error_details(error);
  for (guint i = 0; i < blanks->len; i++) {
    TsRange range = g_array_index(blanks, TsBlank, i).range;
    if (details->start < range.end && range.start < details->end)
      return true;
  }
  return false;
}

/* Two layouts may each have a ? in the same place. */
static const char *unused_name(const TsPaste *paste, const char *name) {
  const char *unused = name;
  for (int n = 2; ts_paste_unknown(paste, unused); n++)
    unused = ts_format(paste->arena, "%s_%d", name, n);
  return unused;
}

static bool ask(TsPaste *paste, const TsBlank *blank, int64_t *value) {
  TsPaste here = *paste;
  here.range = blank->range;
  const char *name = blank->is_symbol ? blank->name : unused_name(paste, blank->name);
  if (!ts_paste_ask(&here, name, blank->meaning, 1, value))
    return false;
  if (*value % blank->divisor)
    ts_paste_unknown(paste, name)->problem =
        ts_format(paste->arena, _("takes a multiple of %" PRId64), blank->divisor);
  else if (ts_overflowed(*value = ts_mul(*value, blank->factor)))
    ts_paste_unknown(paste, name)->problem = _("takes a smaller integer");
  return !ts_paste_unknown(paste, name)->problem;
}

/* In the headers' canonical layouts, T elements fill 16 bytes. */
static const TsBlank *find_chunk_size(const GArray *blanks) {
  for (guint i = 0; i < blanks->len; i++) {
    const TsBlank *blank = &g_array_index(blanks, TsBlank, i);
    if (blank->is_symbol && g_str_equal(blank->name, "T"))
      return blank;
  }
  return NULL;
}

static bool ask_width(TsPaste *paste, const TsBlank *chunk_size, TsRange range, int64_t *bits) {
  if (chunk_size) {
    TsBlank blank = *chunk_size;
    blank.factor = 1;
    if (!ask(paste, &blank, bits))
      return false;
    if (*bits > 0 && TS_CHUNK_BITS % *bits == 0)
      return (*bits = TS_CHUNK_BITS / *bits) != 0;
    ts_paste_unknown(paste, "T")->problem = _("takes a divisor of 128");
    return false;
  }
  if (paste->options->dtype.bits && !paste->options->dtype_is_default)
    return (*bits = paste->options->dtype.bits) != 0;
  return ask(paste,
             &(TsBlank){TS_BLANK_VALUE, range, "bits", _("the width of an element"), true, 1, 1},
             bits);
}

/* What to write in the place of @blank, or NULL. */
static const char *answer_for(TsPaste *paste, const TsBlank *chunk_size, const TsBlank *blank) {
  int64_t value = 0;
  if (blank->kind == TS_BLANK_POINTER)
    return ask_width(paste, chunk_size, blank->range, &value)
               ? ts_format(paste->arena, "smem_ptr[%" PRId64 "b](unset)", value)
               : NULL;
  if (blank->kind == TS_BLANK_VALUE)
    return ask(paste, blank, &value) ? ts_format(paste->arena, "%" PRId64, value) : NULL;
  TsPaste here = *paste;
  here.range = blank->range;
  return ts_paste_ask_type(&here, blank->name, blank->meaning);
}

/* The text with a value in each blank, or NULL if one has none. @filled receives their ranges. */
static const char *fill(TsPaste *paste, const char *text, const GArray *blanks, TsRange *filled) {
  g_autoptr(GString) out = g_string_new(NULL);
  const TsBlank *chunk_size = find_chunk_size(blanks);
  bool is_complete = true;
  int done = 0;
  for (guint i = 0; i < blanks->len; i++) {
    const TsBlank *blank = &g_array_index(blanks, TsBlank, i);
    const char *answer = answer_for(paste, chunk_size, blank);
    is_complete &= answer != NULL;
    if (paste->unknowns->len > TS_MAX_UNKNOWNS)
      return ts_fail_at(paste->error, blank->range.start, blank->range.end, TS_ERROR_LIMIT,
                        _("the text is past the limit of %d unknown values"), TS_MAX_UNKNOWNS);
    g_string_append_len(out, text + done, blank->range.start - done);
    filled[i].start = (int)out->len;
    g_string_append(out, answer ? answer : "");
    filled[i].end = (int)out->len;
    done = blank->range.end;
  }
  return is_complete ? ts_join(paste->arena, out->str, text + done, NULL) : NULL;
}

/* Where the byte at @position of the filled text came from. */
static TsRange origin_of(int position, const GArray *blanks, const TsRange *filled) {
  int shift = 0;
  for (guint i = 0; i < blanks->len && position >= filled[i].start; i++) {
    TsRange blank = g_array_index(blanks, TsBlank, i).range;
    if (position < filled[i].end)
      return blank;
    shift = blank.end - filled[i].end;
  }
  return (TsRange){position + shift, position + shift + 1};
}

const TsValue *ts_program_run(TsProgram *program, TsPaste *paste, const char *text,
                              const TsOptions *options) {
  GError **error = paste->error;
  const TsValue *value = evaluate(program, paste, text, options);
  TsErrorPrivate *details = ts_error_details(*error);
  if (!details || !details->end || (*error)->code > TS_ERROR_INVALID)
    return value;

  g_autoptr(GError) deeper = NULL;
  g_autoptr(GArray) blanks = ts_find_blanks(paste->arena, text, paste->options->settings, &deeper);
  if (!blanks && ts_error_details(deeper)->start != details->start) {
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&deeper));
  }
  if (!blanks || !blanks->len || (program->tree && !is_at_blank(*error, blanks)))
    return NULL;
  g_clear_error(error);
  TsRange *filled = ts_new(paste->arena, TsRange, blanks->len);
  const char *complete = fill(paste, text, blanks, filled);
  value = complete ? evaluate(program, paste, complete, options) : NULL;
  details = complete ? ts_error_details(*error) : NULL;
  if (details && details->end) {
    details->start = origin_of(details->start, blanks, filled).start;
    details->end = origin_of(details->end - 1, blanks, filled).end;
  }
  return value;
}
