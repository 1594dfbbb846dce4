/* Index formulas as mappings. */
#include "lang/source.h"
#include "lang/term.h"
#include "lang/unknown.h"
#include "layout/mapping.h"

#define ANONYMOUS "formula"
#define MAX_OPERATIONS (TS_MAX_WORK * 32)

typedef struct {
  TsMapping mapping;
  int n_results; /* two are a tile's row and column */
  const TsTerm *results[2];
  int shown; /* while it is being checked, the one result that read() gives; otherwise -1 */
} Formula;

/* An odometer: an axis at a time, with no division for each element. */
static void split(const TsMapping *mapping, int64_t first, int64_t step, int count,
                  TsBatch *coordinates) {
  bool carries[TS_BATCH] = {0};
  for (int a = 0; a < mapping->rank; a++) {
    int64_t size = mapping->axes[a].size, move = ts_floor_mod(step, size), digit = first % size;
    coordinates[a][0] = digit;
    for (int i = 1; i < count; i++) {
      digit += move + carries[i];
      carries[i] = digit >= size;
      coordinates[a][i] = digit -= carries[i] ? size : 0;
    }
    first /= size;
    step = ts_floor_div(step, size);
  }
}

static void read_span(const TsMapping *mapping, int64_t first, int64_t step, int count,
                      int64_t *targets) {
  const Formula *self = (const Formula *)mapping;
  TsBatch coordinates[TS_MAX_AXES], columns;
  for (int done = 0; done < count; done += TS_BATCH) {
    int size = MIN(TS_BATCH, count - done);
    split(mapping, first + done * step, step, size, coordinates);
    ts_term_run(self->results[MAX(self->shown, 0)], (const TsBatch *)coordinates, size,
                targets + done);
    if (self->shown >= 0 || self->n_results == 1)
      continue;
    ts_term_run(self->results[1], (const TsBatch *)coordinates, size, columns);
    for (int i = 0; i < size; i++)
      targets[done + i] += columns[i] * mapping->tile[0].size;
  }
}

static void derive(const TsMapping *mapping, int64_t element, TsArena *arena,
                   TsDerivation *derivation) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int a = 0; a < mapping->rank; a++)
    g_string_append_printf(text, "%s%s = %" PRId64, a ? ", " : "", mapping->axes[a].name,
                           ts_mapping_coordinate(mapping, element, a));
  ts_derivation_add(derivation, _("Formula"),
                    ts_format(arena, "%s → %" PRId64, text->str, ts_mapping_at(mapping, element)));
}

static const TsMappingOps ops = {read_span, NULL, NULL, derive};

static bool is_preset(const TsNode *parameter) { return parameter->token == '='; }

bool ts_formula_is_open(const TsNode *formula) {
  for (int i = 0; i < formula->subject->n_template; i++) {
    const TsNode *axis = formula->subject->children[i];
    const TsNode *extent = axis->kind == TS_NODE_LAYOUT ? axis->children[1] : NULL;
    if (extent &&
        (extent->value ? extent->value->kind == TS_WILDCARD : g_strcmp0(extent->name, "_") == 0))
      return true;
  }
  return formula->is_pasted;
}

/* An open extent is the value set under the axis's name, or else that of --extent. */
static int64_t ask_extent(TsPaste *paste, const TsNode *name, int axis, int rank) {
  int64_t extent = 0;
  if (rank <= 2 && paste->options->extent[0] &&
      !ts_setting_find(paste->arena, paste->options->settings, name->name))
    return paste->options->extent[axis];
  paste->range = (TsRange){name->start, name->end};
  const char *meaning = ts_format(paste->arena, _("how many values %s takes"), name->name);
  if (ts_paste_ask(paste, name->name, meaning, 1, &extent) && extent < 1)
    ts_paste_unknown(paste, name->name)->problem = _("takes a positive integer");
  return MAX(extent, 0);
}

static bool is_new_axis(const TsMapping *mapping, const TsNode *axis) {
  const TsNode *name = axis->kind == TS_NODE_LAYOUT ? axis->children[0] : NULL;
  bool valid = name && name->kind == TS_NODE_NAME && name->count == 0;
  for (int a = 0; valid && a < mapping->rank; a++)
    valid = !g_str_equal(mapping->axes[a].name, name->name);
  return valid;
}

/* Sets @was_open if any extent came from the options. */
static bool read_axes(TsEvaluator *evaluator, const TsNode *list, bool may_ask, TsMapping *mapping,
                      bool *was_open) {
  int rank = 0;
  for (int i = 0; list->kind == TS_NODE_TUPLE && i < list->n_template; i++)
    rank += !is_preset(list->children[i]);
  if (rank < 1 || rank > TS_MAX_AXES)
    return ts_fail_at(evaluator->error, list->start, list->end, TS_ERROR_SYNTAX,
                      _("expected 1 to %d axes before '->', such as (row:8, col:64)"), TS_MAX_AXES);
  g_autoptr(GArray) unknowns = evaluator->unknowns ? g_array_ref(evaluator->unknowns)
                                                   : g_array_new(FALSE, FALSE, sizeof(TsUnknown));
  TsPaste paste = {evaluator->arena, evaluator->error, evaluator->options, evaluator->text,
                   .unknowns = unknowns};
  mapping->axes = ts_new(evaluator->arena, TsAxis, rank);
  mapping->size = 1;
  for (int i = 0; i < list->n_template; i++) {
    const TsNode *axis = list->children[i];
    if (is_preset(axis))
      continue;
    bool valid = is_new_axis(mapping, axis);
    const TsValue *extent = valid ? ts_evaluate(evaluator, axis->children[1]) : NULL;
    if (valid && !extent)
      return false;
    bool is_open = valid && may_ask && extent->kind == TS_WILDCARD;
    if (!is_open && (!valid || extent->kind != TS_INTEGER || extent->integer < 1))
      return ts_fail_at(evaluator->error, axis->start, axis->end, TS_ERROR_SYNTAX,
                        _("expected a new name and a positive extent, such as row:8"));
    int64_t size =
        is_open ? ask_extent(&paste, axis->children[0], mapping->rank, rank) : extent->integer;
    mapping->axes[mapping->rank++] = (TsAxis){.name = axis->children[0]->name, .size = size};
    mapping->size = ts_mul(mapping->size, size);
    *was_open |= is_open;
  }
  if (mapping->size == 0 && !evaluator->unknowns)
    ts_paste_fail_unknowns(&paste);
  return mapping->size != 0;
}

typedef struct {
  int64_t fault, low, high;
} Survey;

static bool survey(int64_t first, int count, const int64_t *targets, void *data) {
  Survey *found = data;
  for (int i = 0; i < count; i++) {
    if (ts_overflowed(targets[i])) {
      found->fault = first + i;
      return false;
    }
    found->low = MIN(found->low, targets[i]);
    found->high = MAX(found->high, targets[i]);
  }
  return true;
}

static bool explain_fault(TsEvaluator *evaluator, const Formula *self, const TsTerm *term,
                          int64_t element) {
  TsBatch coordinates[TS_MAX_AXES];
  split(&self->mapping, element, 1, 1, coordinates);
  g_autoptr(GString) where = g_string_new(NULL);
  ts_mapping_print_element(&self->mapping, element, where);
  ts_term_explain(term, (const TsBatch *)coordinates, where->str, evaluator->error);
  return false;
}

static bool check_results(TsEvaluator *evaluator, Formula *self, const TsNode *body) {
  TsMapping *mapping = &self->mapping;
  TsFragment fragment = {.axis_names = {_("row"), _("column")}};
  for (self->shown = 0; self->shown < self->n_results; self->shown++) {
    Survey found = {-1, TS_HUGE, -TS_HUGE};
    if (!ts_mapping_scan(mapping, survey, &found, evaluator->error))
      return false;
    if (found.fault >= 0)
      return explain_fault(evaluator, self, self->results[self->shown], found.fault);
    if (self->n_results == 2 && found.low < 0)
      return ts_fail_at(evaluator->error, body->start, body->end, TS_ERROR_INVALID,
                        _("a tile coordinate cannot be negative, but this reaches %" PRId64),
                        found.low);
    mapping->low = found.low;
    mapping->high = found.high;
    fragment.extents[self->shown] = found.high + 1;
  }
  self->shown = -1;
  if (self->n_results == 2) {
    ts_mapping_set_fragment(mapping, &fragment);
    mapping->low = 0;
    mapping->high = ts_add(ts_mul(fragment.extents[0], fragment.extents[1]), -1);
  }
  return !ts_overflowed(ts_add(mapping->high, -mapping->low)) ||
         ts_fail(evaluator->error, TS_ERROR_LIMIT,
                 _("overflow: an offset does not fit in 64 bits"));
}

/* With the names that it uses and the extents that it was given, so that the text stands alone. */
static const char *standalone_text(const TsEvaluator *evaluator, const TsNode *node,
                                   const char *name, const TsMapping *mapping, bool was_open) {
  int start = name || g_hash_table_size(evaluator->variables) ? 0 : node->start;
  g_autoptr(GString) text = g_string_new_len(evaluator->text + start, node->end - start);
  if (was_open && !name)
    g_string_insert(text, node->start - start, ANONYMOUS " = ");
  for (int a = 0; was_open && a < mapping->rank; a++)
    g_string_append_printf(text, "%s%s:%" PRId64, a ? ", " : "\n(", mapping->axes[a].name,
                           mapping->axes[a].size);
  if (was_open)
    g_string_append_printf(text, ") -> %s", name ? name : ANONYMOUS);
  for (int a = 0; was_open && a < mapping->rank; a++)
    g_string_append_printf(text, "%s%s%s", a ? ", " : "(", mapping->axes[a].name,
                           a + 1 == mapping->rank ? ")" : "");
  /* A copy counts towards the limit on memory, which many formulas in one text would pass. */
  return g_strstrip(ts_arena_copy(evaluator->arena, text->str, text->len + 1));
}

const TsValue *ts_evaluate_formula(TsEvaluator *evaluator, const TsNode *node, const char *name,
                                   bool is_result) {
  Formula *self = ts_new(evaluator->arena, Formula, 1);
  self->mapping.ops = &ops;
  bool was_open = false;
  if (!read_axes(evaluator, node->subject, is_result, &self->mapping, &was_open))
    return NULL;
  const TsNode *body = node->children[0];
  const TsTerm *term = ts_term_compile(evaluator, node);
  if (!term)
    return NULL;
  self->n_results = ts_term_results(term, self->results);
  if (self->n_results == 2 && self->mapping.rank != 2)
    return ts_fail_at(evaluator->error, body->start, body->end, TS_ERROR_INVALID,
                      _("a formula gives an offset, or maps (thread, value) to (row, column)"));
  /* One with too many elements is refused for those. */
  int64_t work = self->mapping.size <= TS_MAX_WORK ? self->mapping.size * ts_term_cost(term) : 0;
  if ((evaluator->formula_work += work) > MAX_OPERATIONS)
    return ts_fail_at(
        evaluator->error, body->start, body->end, TS_ERROR_LIMIT,
        work > MAX_OPERATIONS
            ? _("the formula is past the limit of 2^31 operations over all its elements")
            : _("together, the formulas are past the limit of 2^31 operations over all their "
                "elements"));
  if (!check_results(evaluator, self, body))
    return NULL;
  self->mapping.permuted = self->n_results == 1 && ts_term_permutes(term);
  return ts_value_new(
      evaluator->arena,
      (TsValue){.kind = TS_RULE,
                .mapping = &self->mapping,
                .text = standalone_text(evaluator, node, name, &self->mapping, was_open)});
}
