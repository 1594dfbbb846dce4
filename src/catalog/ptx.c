#include "catalog/ptx.h"

/* Qualifiers that say nothing about layout. */
static const char *const idle[] = {"sync",        "aligned", "mma_async", "shared",
                                   "shared::cta", "global",  "b16",       "b32",
                                   "m8n8",        "row_col", NULL};

static int by_text(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* PTX takes qualifiers in almost any order, but the order of types and majors tells them apart. */
char *ts_instruction_key(const char *spelling) {
  if (strnlen(spelling, TS_LONGEST_SPELLING + 1) > TS_LONGEST_SPELLING)
    return g_strdup("^."); /* of no instruction */
  g_autoptr(GString) text = g_string_new(spelling);
  g_string_replace(text, ".row.col", ".row_col", 1);
  g_string_replace(text, "sp::ordered_metadata", "sp", 1);
  g_auto(GStrv) words = g_strsplit(text->str, ".", -1);
  g_autoptr(GPtrArray) unordered = g_ptr_array_new();
  GString *key = g_string_new("^");
  for (char **word = words; *word; word++) {
    TsDType type;
    if (g_strv_contains(idle, *word))
      continue;
    if (word == words || g_str_equal(*word, "row") || g_str_equal(*word, "col") ||
        ts_dtype_parse(*word, &type))
      g_string_append_c(g_string_append(key, *word), '.');
    else
      g_ptr_array_add(unordered, *word);
  }
  g_ptr_array_sort(unordered, by_text);
  for (guint i = 0; i < unordered->len; i++)
    g_string_append_c(g_string_append(key, unordered->pdata[i]), '.');
  return g_string_free(key, FALSE);
}

bool ts_may_spell(const char *instruction, char *const *words) {
  while (*words && strstr(instruction, *words + (**words == '^')))
    words++;
  return !*words;
}

static bool is_default(const char *word, const char *opcode) {
  static const char *const defaults[] = {"f16",       "f32",         "s32", "cta_group::1",
                                         "kind::f16", "block_scale", NULL};
  return g_strv_contains(defaults, word) ||
         g_str_equal(word, g_str_has_suffix(opcode, "matrix") ? "x4" : "x1");
}

static char **words_of(const char *key) {
  g_autofree char *bare = g_strndup(key, strlen(key) - 1);
  return g_strsplit(bare, ".", -1);
}

/* What a whole spelling adds to a short one, beyond defaults and repeats of its types. */
typedef struct {
  bool completes;
  int types, others;
} Addition;

static Addition addition_of(const char *key, char **given) {
  g_auto(GStrv) words = words_of(key);
  Addition addition = {0};
  char **next = given;
  for (char **word = words; *word; word++) {
    TsDType type;
    next += *next && g_str_equal(*word, *next);
    if (!is_default(*word, given[0]) && !g_strv_contains((const char **)given, *word) &&
        !g_strv_contains((const char **)word + 1, *word))
      ++*(ts_dtype_parse(*word, &type) ? &addition.types : &addition.others);
  }
  addition.completes = !*next;
  return addition;
}

/* It is evident if it adds only defaults, or if one choice of types alone makes an instruction. */
const TsPreset *ts_choose_instruction(const char *spelling, GPtrArray *choices) {
  g_autofree char *key = ts_instruction_key(spelling);
  g_autoptr(GPtrArray) presets = ts_catalog_presets_near(key);
  g_auto(GStrv) given = words_of(key);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const TsPreset *typed = NULL;
  int n_typed = 0, fewest = G_MAXINT;
  for (guint i = 0; given[0] && i < presets->len; i++) {
    const TsPreset *preset = presets->pdata[i];
    if (!preset->instruction || !ts_may_spell(preset->instruction, given))
      continue;
    char *whole = ts_instruction_key(preset->instruction);
    Addition addition = addition_of(whole, given);
    int added = addition.types + addition.others;
    if (!g_hash_table_add(seen, whole) || !addition.completes)
      continue;
    if (added == 0)
      return preset;
    if (addition.others == 0 && n_typed++ == 0)
      typed = preset;
    if (added < fewest)
      g_ptr_array_set_size(choices, 0);
    if (added == (fewest = MIN(fewest, added)))
      g_ptr_array_add(choices, (gpointer)preset);
  }
  return n_typed == 1 ? typed : NULL;
}

char *ts_brief_spelling(const char *text) {
  static const char *const usual[] = {".mma_async", ".sync.aligned", ".row.col"};
  GString *brief = g_string_new(text);
  for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
    g_string_replace(brief, usual[i], "", 1);
  return g_string_free(brief, FALSE);
}
