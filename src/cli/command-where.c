#include "analysis/facts.h"
#include "cli/report.h"
#include "layout/place.h"
#include "layout/text.h"
#include "show/sequel.h"

#include <stdio.h>

#define DEFAULT_LIMIT 4096

static const char *const field_names[] = {"offset",      "byte",  "bank",     "thread",
                                          "warp",        "value", "register", "tmem_lane",
                                          "tmem_column", "row",   "column"};
static char *fields[G_N_ELEMENTS(field_names)], *at, *limit;

typedef struct {
  const TsPart *part;
  GArray *elements;
  int64_t count;
} Matches;

static char *gather_query(const TsInvocation *invocation) {
  GString *query = g_string_new(at);
  bool follows_number = false;
  for (int i = 1; i < invocation->count; i++) {
    /* "3 5" is one coordinate. */
    const char *word = invocation->arguments[i];
    bool is_number = *word && !word[strspn(word, G_CSET_DIGITS)];
    g_string_append_printf(query, "%c%s", is_number && follows_number ? ',' : ' ', word);
    follows_number = is_number;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    if (fields[i])
      g_string_append_printf(query, " %s=%s", field_names[i], fields[i]);
  return g_string_free(query, FALSE);
}

static void add_json(JsonBuilder *json, TsArena *arena, const Matches *matches) {
  for (guint i = 0; i < matches->elements->len; i++) {
    TsCellFacts facts;
    ts_cell_facts(&facts, arena, matches->part->mapping,
                  g_array_index(matches->elements, int64_t, i));
    json_builder_begin_object(json);
    if (matches->part->name)
      ts_json_string(json, "operand", matches->part->name);
    for (const TsCellFact *fact = facts.facts; fact < facts.facts + facts.count; fact++)
      if (fact->is_list)
        ts_json_integers(json, fact->key, fact->numbers, fact->count);
      else
        ts_json_integer(json, fact->key, fact->numbers[0]);
    json_builder_end_object(json);
  }
}

static void print_json(TsArena *arena, const Matches *matches, int n_parts) {
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  int64_t count = 0;
  json_builder_begin_array(json_builder_set_member_name(json, "matches"));
  for (int i = 0; i < n_parts; i++) {
    add_json(json, arena, &matches[i]);
    count += matches[i].count;
  }
  ts_json_integer(json_builder_end_array(json), "count", count);
  if (n_parts == 1) {
    const TsMapping *mapping = matches->part->mapping;
    ts_json_integer(json, "element_bits", mapping->dtype.bits);
    json_builder_add_boolean_value(json_builder_set_member_name(json, "element_bits_assumed"),
                                   mapping->dtype_assumed);
  }
  ts_json_print(json_builder_end_object(json));
}

static void print_one(TsArena *arena, const TsMapping *mapping, int64_t element) {
  TsCellFacts facts;
  TsDerivation derivation = {0};
  ts_cell_facts(&facts, arena, mapping, element);
  mapping->ops->derive(mapping, element, arena, &derivation);
  for (int i = 0; i < facts.count + derivation.n_steps; i++) {
    ts_print_padded(
        i < facts.count ? facts.facts[i].title : derivation.steps[i - facts.count].title, 15);
    puts(i < facts.count ? facts.facts[i].text : derivation.steps[i - facts.count].text);
  }
}

static void print_rows(TsArena *arena, const Matches *matches) {
  guint count = matches->elements->len;
  TsCellFacts *rows = ts_new(arena, TsCellFacts, count);
  int widths[G_N_ELEMENTS(rows->facts)] = {0};
  for (guint i = 0; i < count; i++) {
    ts_cell_facts(&rows[i], arena, matches->part->mapping,
                  g_array_index(matches->elements, int64_t, i));
    for (int f = 0; f < rows[i].count; f++)
      widths[f] = MAX(widths[f], 2 + MAX(ts_text_columns(rows[i].facts[f].text),
                                         ts_text_columns(rows[i].facts[f].title)));
  }
  for (guint line = 0; line <= count; line++) {
    const TsCellFacts *row = &rows[line ? line - 1 : 0];
    for (int f = 0; f + 1 < row->count; f++)
      ts_print_padded(line ? row->facts[f].text : row->facts[f].title, widths[f]);
    puts(line ? row->facts[row->count - 1].text : row->facts[row->count - 1].title);
  }
}

static void print_text(TsArena *arena, const Matches *matches, int n_parts) {
  for (int i = 0; i < n_parts; i++) {
    const TsPart *part = matches[i].part;
    printf("%s%s%s%s\n", i ? "\n" : "", part->name ? part->name : "", part->name ? ": " : "",
           ts_describe_mapping(arena, part->mapping));
    const TsAxis *axes = ts_mapping_place_axes(part->mapping);
    if (ts_column_comes_first(part->mapping))
      printf(_("As in CuTe, an element is (%s, %s).\n"), axes[0].name, axes[1].name);
    if (matches[i].count == 0)
      puts(_("No element is there."));
    else if (matches[i].count == 1)
      print_one(arena, part->mapping, g_array_index(matches[i].elements, int64_t, 0));
    else
      print_rows(arena, &matches[i]);
    if (matches[i].count > matches[i].elements->len)
      printf(_("... and %" PRId64 " more; --limit shows them.\n"),
             matches[i].count - matches[i].elements->len);
  }
}

/* Asks every part that understands the query. Returns how many did, or 0 after an error. */
static int search(TsInvocation *invocation, TsDocument *document, int64_t room, Matches *matches,
                  GError **error) {
  const TsPart *only =
      invocation->operand ? ts_document_part(document, invocation->operand, error) : NULL;
  if (invocation->operand && !only)
    return 0;
  g_autofree char *text = gather_query(invocation);
  g_autoptr(GError) complaint = NULL;
  int count = 0;
  for (const TsPart *part = document->parts; part < document->parts + document->n_parts; part++) {
    TsQuery query;
    if ((only && part != only) ||
        !ts_query_parse(&query, text, part->mapping, complaint ? NULL : &complaint))
      continue;
    Matches *found = &matches[count++];
    *found = (Matches){part, g_array_new(FALSE, FALSE, sizeof(int64_t)), 0};
    if (!ts_check_addresses(part->mapping, error) ||
        !ts_query_run(&query, part->mapping, document->arena, room, found->elements, &found->count,
                      error))
      return 0;
  }
  if (count == 0)
    g_propagate_error(error, g_steal_pointer(&complaint));
  return count;
}

/* The make_tmem_copy of a bare tcgen05.ld or st over the widest accumulator, or NULL. */
static const char *over_accumulator(const TsDocument *document) {
  TsSequel sequels[TS_MAX_SEQUELS];
  const TsValue *value = document->value;
  if (value->kind != TS_OBJECT || value->object->kind != TS_OBJECT_COPY ||
      !ts_find_sequels(document->arena, document, sequels) || !sequels->count)
    return NULL;
  const char *last = sequels->choices[sequels->count - 1].expression;
  return g_str_has_prefix(last,
                          ts_join(document->arena, "make_tmem_copy(", document->expression, NULL))
             ? last
             : NULL;
}

/* With no repeat count, a tcgen05.ld names a shape, which is asked about an accumulator. */
static TsDocument *open_document(TsInvocation *invocation, GError **error) {
  g_autoptr(TsDocument) document = ts_invocation_open(invocation, 0, error);
  if (!document || !ts_invocation_check_flags(invocation, error))
    return NULL;
  const char *tiled = document->short_spellings ? over_accumulator(document) : NULL;
  if (!tiled)
    return g_steal_pointer(&document);
  ts_print_note(_("it is repeated over an accumulator: %s"), tiled);
  return ts_document_open(tiled, strlen(tiled), &(TsOptions){0}, error);
}

static void suggest_accumulator(const TsDocument *document, GError **error) {
  const char *tiled = (*error)->code == TS_ERROR_INVALID ? over_accumulator(document) : NULL;
  if (!tiled)
    return;
  g_autoptr(GError) cause = g_steal_pointer(error);
  ts_fail(error, TS_ERROR_INVALID,
          _("%s\nThis is one instruction of one warp. For an accumulator's (row,column), ask '%s'"),
          cause->message, tiled);
}

static int run(TsInvocation *invocation, GError **error) {
  int64_t room = DEFAULT_LIMIT;
  if (limit && !ts_parse_integers("limit", limit, 1, 1, &room, error))
    return TS_EXIT_BAD_INPUT;
  g_autoptr(TsDocument) document = open_document(invocation, error);
  if (!document)
    return TS_EXIT_BAD_INPUT;
  Matches matches[TS_MAX_OPERANDS] = {0};
  int count = search(invocation, document, MIN(room, 1 << 20), matches, error);
  if (count)
    (invocation->json ? print_json : print_text)(document->arena, matches, count);
  else if (!invocation->operand || ts_document_part(document, invocation->operand, NULL))
    suggest_accumulator(document, error);
  for (int i = 0; i < TS_MAX_OPERANDS; i++)
    g_clear_pointer(&matches[i].elements, g_array_unref);
  return count ? TS_EXIT_OK : TS_EXIT_BAD_INPUT;
}

const TsCommand ts_command_where = {
    "where",
    "EXPR SELECTION...",
    N_("Tell where an element is, or which elements are at an offset, bank or thread"),
    "  tilescope-cli where 'Sw<3,3,3> o 0 o (8,64):(64,1)' 3,10 --dtype f16\n"
    "  tilescope-cli where tcgen05.ld.16x256b 37,13\n"
    "  tilescope-cli where 'TensorOpMultiplicand<16,64>' --offset 72\n"
    "  tilescope-cli where '(8,32):(33,1)' --dtype f32 _,0 --json\n"
    "  tilescope-cli where 'thread_value(((4,8),(2,2)):((32,1),(16,8)), (16,8))' --thread 5\n",
    1,
    G_MAXINT,
    TS_FLAGS_EXPRESSION | TS_FLAGS_JSON,
    (const GOptionEntry[]){
        TS_TEXT_FLAG("at", &at, N_("The elements at a coordinate; each part is N, N..M or _"),
                     "ROW,COLUMN"),
        TS_TEXT_FLAG("row", &fields[9], N_("The elements in a row"), "N[..M]"),
        TS_TEXT_FLAG("column", &fields[10], N_("The elements in a column"), "N[..M]"),
        TS_TEXT_FLAG("offset", &fields[0], N_("The elements at an offset"), "N[..M]"),
        TS_TEXT_FLAG("byte", &fields[1], N_("The elements in a byte"), "N[..M]"),
        TS_TEXT_FLAG("bank", &fields[2], N_("The elements in a bank"), "N[..M]"),
        TS_TEXT_FLAG("thread", &fields[3], N_("The elements that a thread holds"), "N[..M]"),
        TS_TEXT_FLAG("warp", &fields[4], N_("The elements that a warp holds or can reach"),
                     "N[..M]"),
        TS_TEXT_FLAG("value", &fields[5], N_("Each thread's value of this number"), "N[..M]"),
        TS_TEXT_FLAG("register", &fields[6], N_("The elements in a register"), "N[..M]"),
        TS_TEXT_FLAG("tmem-lane", &fields[7], N_("The elements in a lane of tensor memory"),
                     "N[..M]"),
        TS_TEXT_FLAG("tmem-column", &fields[8], N_("The elements in a column of tensor memory"),
                     "N[..M]"),
        TS_TEXT_FLAG("limit", &limit, N_("List at most this many (default: 4096; at most 2^20)"),
                     "N"),
        G_OPTION_ENTRY_NULL},
    run,
};
