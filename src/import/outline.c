/* An outline in words. triton/module.c makes it. */
#include "base/text.h"
#include "import/survey.h"

enum { PICK, LINE, NAME, TYPES, SUMMARY, SOURCE, N_COLUMNS };

static const char *describe_cost(TsConversionCost cost) {
  static const char *const words[] = {NC_("cost", "free"), NC_("cost", "within each thread"),
                                      NC_("cost", "shuffles"), NC_("cost", "shared memory")};
  return g_dpgettext2(NULL, "cost", words[cost]);
}

const char *ts_outline_types(TsArena *arena, const TsOutlineRow *row) {
  return ts_format(arena, "%sx%s %s%s%s", row->shape, row->type, row->layouts[0],
                   row->layouts[1] ? " → " : "", row->layouts[1] ? row->layouts[1] : "");
}

const char *ts_outline_summary(TsArena *arena, const TsOutlineRow *row) {
  if (row->problem)
    return row->problem;
  if (row->kind == TS_OUTLINE_LAYOUT)
    return "";
  if (row->kind == TS_OUTLINE_BUFFER)
    return row->columns ? ts_format(arena, _("%" PRId64 " B in %" PRId64 " TMEM columns"),
                                    row->bytes, row->columns)
                        : ts_format(arena, _("%" PRId64 " B shared"), row->bytes);
  if (row->needed == row->cost)
    return describe_cost(row->cost);
  return ts_format(arena,
                   row->needed == TS_COST_SHUFFLES ? _("%s (no value leaves its warp)")
                                                   : _("%s (no value leaves its thread)"),
                   describe_cost(row->cost));
}

static void fill_cells(TsArena *arena, const TsOutlineRow *row, const char **cells) {
  cells[PICK] = row->picks[1] ? ts_format(arena, "%d → %d", row->picks[0], row->picks[1])
                              : ts_format(arena, "%d", row->picks[0]);
  cells[LINE] = ts_format(arena, _("line %d"), row->line);
  cells[NAME] = row->name ? row->name : "";
  cells[TYPES] = ts_outline_types(arena, row);
  cells[SUMMARY] = ts_outline_summary(arena, row);
  cells[SOURCE] = row->source ? row->source : "";
}

static void append_table(GString *out, TsArena *arena, const TsOutlineRow *rows, int count) {
  const char **cells = ts_new(arena, const char *, (size_t)count *N_COLUMNS);
  long widths[N_COLUMNS] = {0};
  for (int i = 0; i < count * N_COLUMNS; i++) {
    if (i % N_COLUMNS == 0)
      fill_cells(arena, &rows[i / N_COLUMNS], &cells[i]);
    widths[i % N_COLUMNS] = MAX(widths[i % N_COLUMNS], ts_text_columns(cells[i]));
  }
  for (int i = 0; i < count * N_COLUMNS; i++) {
    long width = widths[i % N_COLUMNS];
    if (width)
      g_string_append_printf(out, "%s  %s%*s", i % N_COLUMNS ? "" : "\n", cells[i],
                             (int)(width - ts_text_columns(cells[i])), "");
    while (i % N_COLUMNS == SOURCE && out->str[out->len - 1] == ' ')
      g_string_truncate(out, out->len - 1);
  }
}

const char *ts_list_outline(TsArena *arena, const TsSurvey *survey, int most) {
  static const char *const headings[] = {N_("Buffers"), N_("Conversions"), N_("Other layouts")};
  GString *out = g_string_new(NULL);
  const TsOutlineRow *end = survey->outline + MIN(survey->n_outline, most);
  for (const TsOutlineRow *first = survey->outline, *row = first; first < end; first = row) {
    while (row < end && row->kind == first->kind)
      row++;
    g_string_append_printf(out, "%s%s", out->len ? "\n\n" : "", _(headings[first->kind]));
    append_table(out, arena, first, (int)(row - first));
  }
  return ts_arena_adopt(arena, g_string_free(out, FALSE));
}
