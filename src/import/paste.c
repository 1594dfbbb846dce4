#include "import/paste.h"

#include "import/descriptor-paste.h"
#include "import/find/find.h"
#include "import/language.h"
#include "import/plain.h"
#include "import/reader.h"

#define MOST_DOUBTFUL_LINES 16

typedef struct {
  TsTextResult *result;
  TsPaste paste; /* its text is the plain one */
  const char *original;
  const char *clean; /* without captions; NULL for a log */
  TsLanguage language;
  TsCode *code; /* NULL for a log */
  GHashTable *holders;
  TsCalls calls;
} Reader;

static void clear_reader(Reader *self) {
  g_clear_pointer(&self->code, ts_code_free);
  g_clear_pointer(&self->paste.unknowns, g_array_unref);
  g_clear_pointer(&self->holders, g_hash_table_unref);
  ts_calls_clear(&self->calls);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

/* Everything up to the list of layouts. */
static bool survey_text(Reader *self, size_t length, GArray *matches) {
  TsPaste *paste = &self->paste;
  TsArena *arena = paste->arena;
  if (!(paste->text = ts_text_plain(arena, self->original, length, paste->error)))
    return false;
  TsRange all = {0, (int)length};
  const char *chosen = ts_setting_find(arena, paste->options->settings, TS_LANGUAGE_SETTING);
  if (chosen && !ts_language_parse(chosen, &self->language))
    return ts_refuse(paste->error, _("the language is c++, python or log, not '%s'"),
                     (char *)ts_arena_adopt(arena, g_utf8_make_valid(chosen, -1)));
  if (length > TS_MAX_TEXT)
    self->language = TS_LANGUAGE_LOG;
  else if (!chosen)
    self->language = ts_language_of_text(paste->text, all);
  if (self->language != TS_LANGUAGE_LOG) {
    self->clean = ts_text_without_captions(arena, paste->text, self->language);
    paste->code = self->code =
        ts_code_read(arena, self->clean, self->original, all, &(TsLexerRules){self->language});
  }
  ts_find_layouts(&self->result->survey, arena, paste->text,
                  ts_is_source(self->language) ? self->code : NULL, paste->options, matches);
  return true;
}

bool ts_scan_text(TsSurvey *survey, TsArena *arena, const char *text, size_t length,
                  const char *settings, GError **error) {
  TsTextResult result = {0};
  g_auto(Reader) self = {&result, {arena, error, &(TsOptions){.settings = settings}}, text};
  bool is_sound = survey_text(&self, length, NULL);
  *survey = result.survey;
  return is_sound;
}

/* Forgets an earlier attempt. */
static TsEvaluator *start_evaluation(Reader *self, const TsCode *code, TsSpan span,
                                     TsBinding *binding) {
  TsPaste *paste = &self->paste;
  TsArena *arena = paste->arena;
  g_clear_error(paste->error);
  g_array_set_size(paste->unknowns, 0);
  ts_calls_clear(&self->calls);
  ts_calls_init(&self->calls);
  g_clear_pointer(&self->holders, g_hash_table_unref);
  self->holders = ts_name_holders(arena, span, binding);
  for (guint i = 0; code && i < code->bindings->len; i++)
    ((TsBinding *)code->bindings->pdata[i])->slot = (TsSlot){0};
  self->result->evaluator =
      (TsEvaluator){arena,       paste->error,    {arena, paste->error}, paste->options,
                    paste->text, paste->unknowns, self->holders,         .calls = &self->calls};
  return &self->result->evaluator;
}

static bool is_formula(const TsBinding *binding) { return binding->kind == TS_BINDING_FUNCTION; }

static bool uses_definitions(TsSpan span) {
  for (const TsToken *token = span.first; token && token < span.end; token++) {
    const TsBinding *binding = ts_binding_resolve(token->binding);
    if (binding && binding->kind != TS_BINDING_MODULE)
      return true;
  }
  return false;
}

/* @binding is a definition, or has no name. */
static void evaluate(Reader *self, TsEvaluator *evaluator, TsBinding *binding) {
  TsTextResult *result = self->result;
  TsArena *arena = evaluator->arena;
  const TsNode *node = !ts_binding_is_expression(binding->kind) && binding->kind != TS_BINDING_ARRAY
                           ? ts_binding_use(arena, binding, binding->range)
                           : ts_binding_node(arena, binding, evaluator->error);
  evaluator->root = node;
  result->value = node ? ts_evaluate(evaluator, node) : NULL;
  result->survey.range = binding->span.first ? ts_span_range(binding->span) : binding->range;
  result->stands_alone = binding->kind == TS_BINDING_VALUE && !binding->update &&
                         !uses_definitions(binding->span) && !evaluator->unknowns->len;
  result->is_literal = node && (node->kind == TS_NODE_LAYOUT || node->kind == TS_NODE_CHAIN);
}

static bool check_statements(const TsCode *code, GError **error) {
  for (guint i = 0; i < code->statements->len; i++) {
    TsBinding *statement = code->statements->pdata[i];
    if (statement->kind == TS_BINDING_VALUE && !statement->is_macro &&
        (!code->stray || statement->range.start < code->stray->start) &&
        !ts_binding_node(code->arena, statement, error))
      return false;
  }
  if (code->stray)
    return ts_fail_at(error, code->stray, TS_ERROR_SYNTAX,
                      _("more text follows the expression: give one layout, or name the earlier "
                        "ones with let"));
  return true;
}

/* Whatever else a source file has, an expression at its very end is what is meant. */
static bool ends_in_expression(const TsCode *code) {
  const TsBinding *last = ts_code_last_statement(code);
  return ts_is_source(code->language) && last && !last->name && last->span.end == code->tokens.end;
}

/* The last statement is the result. A text that was @typed may have no mistake in the others
 * either. */
static void run_program(Reader *self, const TsCode *code, bool is_typed) {
  const GPtrArray *statements = code->statements;
  TsBinding *last = ts_code_last_statement(code);
  TsEvaluator *evaluator = start_evaluation(self, code, (TsSpan){0}, last);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (guint i = 0; i < statements->len; i++)
    if (((TsBinding *)statements->pdata[i])->name)
      g_ptr_array_add(names, (gpointer)((TsBinding *)statements->pdata[i])->name);
  evaluator->names = (const char *const *)names->pdata;
  evaluator->is_source = !is_typed;
  self->result->value = NULL;
  /* Nor need the statements before a final expression or function make sense. */
  bool ends_text = last && last->span.first && (!last->name || is_formula(last)) &&
                   last->span.end + 1 >= code->tokens.end && ts_is_source(code->language) &&
                   (!code->stray || code->stray < last->span.first);
  if (is_typed && !ends_text && !check_statements(code, evaluator->error))
    return;
  if (!last) {
    ts_fail(evaluator->error, TS_ERROR_SYNTAX,
            _("expected an expression, such as (8,64):(64,1), but the text is empty"));
    return;
  }
  for (guint i = 0; is_typed && !code->stray && i + 1 < statements->len; i++) {
    TsBinding *statement = statements->pdata[i];
    if (statement->kind == TS_BINDING_VALUE && statement->name && !statement->is_macro &&
        !ts_check_definition(evaluator, statement))
      return;
  }
  evaluate(self, evaluator, last);
}

typedef struct {
  enum { FAILS, GIVES_NUMBER, WAITS, GIVES_LAYOUT } kind;
  const char *text; /* what tells two results apart */
} Attempt;

static Attempt last_attempt(const Reader *self) {
  const TsValue *value = self->result->value;
  if (!value)
    return (Attempt){*self->paste.error ? FAILS : WAITS, ""};
  return (Attempt){ts_value_is_int_tuple(value) ? GIVES_NUMBER : GIVES_LAYOUT,
                   ts_value_text(self->paste.arena, value)};
}

static void run_with(Reader *self, const char *text, TsRange range, TsLexerRules *rules,
                     bool is_typed) {
  g_autoptr(TsCode) code = ts_code_read(self->paste.arena, text, self->original, range, rules);
  run_program(self, code, is_typed);
}

/* Lines that assign with no semicolon and no let are not C++'s. */
static bool only_assigns(const TsCode *code) {
  bool assigns = false;
  for (const TsToken *token = code->tokens.first; token < code->tokens.end; token++) {
    if (token->kind == ';' || token->kind == TS_TOKEN_SCOPE || ts_token_in(token, " let "))
      return false;
    assigns |= token->starts_line && token[1].kind == '=';
  }
  return assigns;
}

/* Where the language is not known, // may divide or start a comment. It is read both ways: on all
 * such lines, and on each alone. If more than one way makes sense and they differ, the user must
 * say. */
static void run_both_ways(Reader *self, const char *text, TsRange range, bool is_typed) {
  TsLexerRules rules = {0};
  g_autoptr(TsCode) code = ts_code_read(self->paste.arena, text, self->original, range, &rules);
  run_program(self, code, is_typed);
  int count = rules.n_doubtful_lines;
  Attempt best = count ? last_attempt(self) : (Attempt){0};
  /* Words after a whole printout are a comment. */
  bool is_printout = self->result->is_literal && self->result->stands_alone;
  uint32_t chosen = 0;
  bool differ = false;
  for (int i = -1; count && i < (count == 1 ? 0 : MIN(count, MOST_DOUBTFUL_LINES)); i++) {
    rules = (TsLexerRules){.dividing_lines = i < 0 ? G_MAXUINT32 : 1U << i};
    run_with(self, text, range, &rules, is_typed);
    Attempt other = last_attempt(self);
    if (other.kind && i < 0 && only_assigns(code))
      return;
    if (best.kind == FAILS || (best.kind == GIVES_NUMBER && other.kind == GIVES_LAYOUT)) {
      chosen = other.kind ? rules.dividing_lines : chosen;
      best = other;
    } else if (other.kind && !(other.kind == WAITS && is_printout)) {
      differ |= !g_str_equal(best.text, other.text);
    }
  }
  if (count)
    run_with(self, text, range, &(TsLexerRules){.dividing_lines = chosen}, is_typed);
  if (!differ)
    return;
  const char *slashes = strstr(text + range.start, "//");
  self->result->value = NULL;
  g_array_set_size(self->paste.unknowns, 0);
  ts_unknowns_add(self->paste.unknowns,
                  (TsUnknown){TS_LANGUAGE_SETTING,
                              _("// divides in Python, but starts a comment in C++"),
                              {(int)(slashes - text), (int)(slashes - text) + 2},
                              TS_TAKES_LANGUAGE,
                              .is_named = true});
}

static void read_foreign(Reader *self, const TsFind *find) {
  TsPaste *paste = &self->paste;
  paste->evaluator = start_evaluation(self, self->code, ts_paste_tokens(paste, find->range), NULL);
  /* The options are for the whole document, so a part of it has only the settings. */
  paste->evaluator->options = &(TsOptions){.settings = paste->options->settings};
  paste->evaluator->is_source = ts_is_source(self->language);
  paste->evaluator->calls = NULL;
  self->result->value = find->reader->read(paste, find->range);
  self->result->evaluator = (TsEvaluator){0};
  self->result->stands_alone =
      !memchr(paste->text + find->range.start, '\n', (size_t)(find->range.end - find->range.start));
  self->result->is_literal = false;
}

static void read_find(Reader *self, int number) {
  TsPaste *paste = &self->paste;
  const TsFind *find = &self->result->survey.finds[number - 1];
  self->result->survey.picked = number;
  self->result->survey.is_typed = false;
  paste->range = find->range;
  TsLanguage language = find->reader || find->span.first
                            ? self->language
                            : ts_language_of_text(paste->text, find->range);
  if (find->is_cut) {
    ts_fail(
        paste->error, TS_ERROR_SYNTAX,
        _("this layout is cut: its swizzle, its pointer or its end is missing or stands apart"));
  } else if (find->range.end - find->range.start > TS_MAX_TEXT) {
    ts_fail(paste->error, TS_ERROR_LIMIT, _("the text is past the limit of 1 MiB"));
  } else if (find->reader) {
    read_foreign(self, find);
  } else if (find->span.first) {
    TsBinding *binding =
        find->binding ? find->binding
                      : ts_binding_new(paste->arena,
                                       (TsBinding){TS_BINDING_VALUE, language, .span = find->span});
    /* Its own name is not among those that it depends on. */
    TsEvaluator *evaluator = start_evaluation(
        self, self->code, find->span, binding->kind == TS_BINDING_ITEM ? binding->parts[0] : NULL);
    evaluator->is_source = true;
    evaluate(self, evaluator, binding);
  } else if (language == TS_LANGUAGE_PYTHON) {
    run_with(self, paste->text, find->range, &(TsLexerRules){language}, true);
  } else {
    run_both_ways(self, paste->text, find->range, true);
  }
  self->result->survey.range = find->range;
  ts_error_point(paste->error, find->range.start, find->range.end);
}

static void refuse_choice(Reader *self, const char *name, const GArray *matches) {
  TsSurvey listed = self->result->survey;
  TsPaste *paste = &self->paste;
  const char *list = listed.n_outline && !matches->len
                         ? ts_list_outline(paste->arena, &listed, TS_FINDS_IN_MESSAGE)
                         : ts_list_finds(paste->arena, &listed, matches->len ? matches : NULL,
                                         TS_FINDS_IN_MESSAGE);
  if (!name)
    ts_fail(paste->error, TS_ERROR_SEVERAL_LAYOUTS, _("the text has %d layouts\n%s"),
            listed.n_finds, list);
  else if (matches->len)
    ts_fail(paste->error, TS_ERROR_SEVERAL_LAYOUTS, _("several layouts are called %s\n%s"), name,
            list);
  else
    ts_refuse(paste->error, _("no layout is called %s\n%s"), name, list);
  ts_error_set_hint(paste->error, TS_HINT_PICK, NULL);
}

static void choose_find(Reader *self, GArray *matches) {
  TsPaste *paste = &self->paste;
  const char *name = paste->options->pick_name;
  int pick = paste->options->pick, count = self->result->survey.n_finds;
  int first = self->result->survey.n_outline ? self->result->survey.outline->picks[0] : 1;
  g_clear_error(paste->error);
  g_array_set_size(paste->unknowns, 0);
  self->result->value = NULL;
  for (guint i = 0; name && i < matches->len; i++)
    pick = i == 0 || g_array_index(matches, int, i) == pick ? g_array_index(matches, int, i) : 0;
  if (pick > count)
    ts_refuse(paste->error,
              ngettext("there is no layout %d: the text has %d layout",
                       "there is no layout %d: the text has %d layouts", (gulong)count),
              pick, count);
  else if (name ? pick > 0 : pick || count == 1)
    read_find(self, pick > 0 ? pick : first);
  else
    refuse_choice(self, name, matches);
}

/* Whether the text starts by naming a value, and declares or uses it. */
static bool is_program(const TsCode *code) {
  const TsBinding *first = code->statements->len ? code->statements->pdata[0] : NULL;
  if (!first || !first->name)
    return false;
  bool is_used = ts_is_source(code->language) ||
                 (first->span.end && first->span.end->kind == ';') ||
                 ts_token_in(code->tokens.first, " let auto using constexpr const static int ");
  for (const TsToken *token = code->tokens.first; token < code->tokens.end; token++)
    is_used |= token->binding == first &&
               (token[1].partner || token[-1].partner || token[-1].kind == '(' ||
                token[1].kind == ',' || token[1].kind == '.' ||
                token[-1].kind == TS_TOKEN_COMPOSE || token[1].kind == TS_TOKEN_COMPOSE);
  return is_used;
}

/* Whether the last statement of what looks like source has to do with its layouts. It may also be a
 * line of the program's output, or a main() under a comment. */
static bool ends_in_code(const Reader *self) {
  const TsSurvey *survey = &self->result->survey;
  const TsBinding *last = ts_code_last_statement(self->code);
  const TsToken *first = last ? last->span.first : NULL;
  if (!first || last->kind == TS_BINDING_OPEN || last->is_instance ||
      (first->kind == TS_TOKEN_NAME && !first->binding && first[1].kind == ':'))
    return false;
  return is_formula(last) ? last->n_parameters > 0
                          : uses_definitions(last->span) ||
                                survey->finds[survey->n_finds - 1].range.end > first->start;
}

/* Whether the text is an expression, perhaps with a mistake, and no log or source file. */
static bool is_typed(const Reader *self) {
  const TsSurvey *survey = &self->result->survey;
  if (!survey->n_finds)
    return true;
  if (ts_is_source(self->language) &&
      (self->code->stray || self->code->has_imports || !ends_in_code(self)))
    return false;
  return (!survey->finds->reader && is_program(self->code)) ||
         ts_find_is_entangled(self->paste.arena, self->paste.text, survey->finds,
                              survey->n_finds == 1);
}

/* Whether reading the text as a whole would pass over one of its layouts: one of another tool, one
 * that was taken for a caption or a table, or one inside the function at its end. */
static bool hides_a_find(const Reader *self, bool is_typed) {
  const TsSurvey *survey = &self->result->survey;
  const TsBinding *last = ts_code_last_statement(self->code);
  for (int i = 0; i < survey->n_finds; i++) {
    const TsFind *find = &survey->finds[i];
    if ((find->reader && !is_typed) || (self->clean[find->range.start] == ' ' && !is_typed) ||
        (last && is_formula(last) && find->span.first && find->range.start > last->range.start &&
         find->span.end->kind != '('))
      return true;
  }
  return false;
}

/* Whether the last statement of a text that has layouts, and was not typed, stands for the text. */
static bool is_what_is_meant(const Reader *self) {
  const TsSurvey *survey = &self->result->survey;
  const TsValue *value = self->result->value;
  const GPtrArray *statements = self->code->statements;
  if (*self->paste.error)
    return false;
  const TsBinding *last = statements->pdata[statements->len - 1];
  const TsFind *find = &survey->finds[survey->n_finds - 1];
  /* a=..., b=... is a line of a log. */
  for (guint i = 0; !ts_is_source(self->language) && i < statements->len; i++)
    if (((TsBinding *)statements->pdata[i])->span.end &&
        ((TsBinding *)statements->pdata[i])->span.end->kind == ',')
      return false;
  if (value)
    return !ts_value_is_plain_data(ts_value_unwrap(value)) ||
           (!ts_is_source(self->language) && !last->name);
  /* It waits for values. */
  bool ends_in_find = find->range.end >= survey->range.end;
  if (!ts_is_source(self->language))
    return ends_in_find && survey->range.start >= find->range.start;
  if (!ends_in_code(self) || self->code->stray)
    return ends_in_code(self) && self->language == TS_LANGUAGE_CPP;
  return ends_in_find ? survey->n_finds > 1 : !last->name || is_formula(last);
}

/* A text that is an expression as a whole is read as one, whatever layouts it has inside. */
static void read_value(Reader *self, GArray *matches) {
  TsSurvey *survey = &self->result->survey;
  TsPaste *paste = &self->paste;
  const TsOptions *options = paste->options;
  if (!self->code && !survey->n_finds && !options->pick_name) {
    if (strlen(paste->text) > TS_MAX_TEXT)
      ts_fail(paste->error, TS_ERROR_LIMIT,
              _("the text has no layouts, and as an expression is past the limit of 1 MiB"));
    else
      ts_refuse(paste->error, _("the text has no layouts"));
    return;
  }
  bool typed = self->code && is_typed(self);
  if (!self->code || options->pick_name || options->pick > !survey->n_finds ||
      hides_a_find(self, typed) ||
      (!typed && self->code->stray && !ends_in_expression(self->code))) {
    choose_find(self, matches);
    return;
  }
  if (ts_is_source(self->language))
    run_program(self, self->code, typed && !self->code->has_imports);
  else
    run_both_ways(self, self->clean, (TsRange){0, (int)strlen(self->clean)}, true);
  bool is_one_line = !*ts_skip_spaces(ts_line_end(ts_skip_spaces(paste->text)));
  survey->is_typed = is_one_line || (typed && !self->code->stray && !self->code->has_imports &&
                                     g_str_equal(self->clean, paste->text) &&
                                     (!*paste->error || is_program(self->code) ||
                                      (survey->n_finds && self->code->statements->len == 1)));
  if (*paste->error && (*paste->error)->domain != TS_ERROR)
    return;
  if (!typed && !is_what_is_meant(self))
    choose_find(self, matches);
  else if (is_one_line)
    survey->n_finds = 0;
}

static const void *keep(TsArena *arena, GArray *array, int *count) {
  *count = array ? (int)array->len : 0;
  return array ? ts_arena_copy(arena, array->data,
                               (size_t)g_array_get_element_size(array) * array->len)
               : NULL;
}

bool ts_read_text(TsTextResult *result, TsArena *arena, const char *text, size_t length,
                  const TsOptions *options, GError **error) {
  *result = (TsTextResult){0};
  g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(int));
  g_auto(Reader) self = {
      result,
      {arena, error, options, .unknowns = g_array_new(FALSE, FALSE, sizeof(TsUnknown))},
      text};
  if (!survey_text(&self, length, matches) ||
      !ts_check_pasted_descriptor(arena, self.paste.text, length, false, error))
    return false;
  read_value(&self, matches);
  GArray *unknowns = self.paste.unknowns;
  ts_unknowns_prune(unknowns, result->value != NULL);
  if (!result->value && !*error)
    ts_unknowns_fail(unknowns, self.paste.text, error);
  TsSurvey *survey = &result->survey;
  survey->unknowns = keep(arena, unknowns, &survey->n_unknowns);
  survey->calls = keep(arena, self.calls.calls, &survey->n_calls);
  survey->sightings = keep(arena, self.calls.sightings, &survey->n_sightings);
  return result->value != NULL;
}
