/* Finding presets by a PTX spelling, whole or short. */
#include "catalog/index.h"
#include "catalog/ptx.h"

/* Whether each of a key's @words occurs in @instruction: far quicker than making its key. */
static bool may_spell(const char *instruction, char *const *words) {
  while (*words && strstr(instruction, *words + (**words == '^')))
    words++;
  return !*words;
}

/* Of presets with one spelling, the first wins. */
const TsPreset *ts_catalog_find_instruction(const char *spelling) {
  g_autofree char *key = ts_instruction_key(spelling);
  g_auto(GStrv) words = g_strsplit(key, ".", -1);
  guint hash = g_str_hash(key);
  for (guint section = 0; (section = ts_index_find(hash, section)) != TS_NO_SECTION; section++) {
    const GPtrArray *presets = ts_catalog_section(section)->presets;
    for (guint i = 0; i < presets->len; i++) {
      const TsPreset *preset = presets->pdata[i];
      g_autofree char *other = preset->instruction && may_spell(preset->instruction, words)
                                   ? ts_instruction_key(preset->instruction)
                                   : NULL;
      if (g_strcmp0(key, other) == 0)
        return preset;
    }
  }
  return NULL;
}

/* The presets of each section whose instructions may have all of @words. */
static GPtrArray *presets_with(char *const *words) {
  GPtrArray *presets = g_ptr_array_new();
  guint hash = *words ? ts_word_hash(*words) : 0;
  for (guint section = 0; (section = ts_index_find(hash, section)) != TS_NO_SECTION; section++) {
    char *const *word = words;
    while (*word && ts_index_find(ts_word_hash(*word), section) == section)
      word++;
    if (!*word)
      g_ptr_array_extend(presets, ts_catalog_section(section)->presets, NULL, NULL);
  }
  return presets;
}

static bool is_default(const char *word, const char *const *given) {
  static const char *const defaults[] = {"f16",       "f32",         "s32",   "cta_group::1",
                                         "kind::f16", "block_scale", "b8x16", NULL};
  /* These two shapes are always transposed. */
  bool is_square = g_strv_contains(given, "m16n16");
  if (g_str_equal(word, "trans"))
    return is_square || g_strv_contains(given, "m16n8");
  return g_strv_contains(defaults, word) ||
         g_str_equal(word, is_square || g_strv_contains(given, "red") ? "x2"
                           : g_str_has_suffix(*given, "matrix")       ? "x4"
                                                                      : "x1");
}

/* What a whole spelling adds to a short one, beyond defaults and repeats of its types. */
typedef struct {
  bool completes;
  int types, others;
} Addition;

static Addition addition_of(const char *key, char **given) {
  g_auto(GStrv) words = ts_key_words(key);
  Addition addition = {0};
  char **next = given;
  for (char **word = words; *word; word++) {
    TsDType type;
    next += *next && g_str_equal(*word, *next);
    if (!is_default(*word, (const char **)given) && !g_strv_contains((const char **)given, *word) &&
        !g_strv_contains((const char **)word + 1, *word))
      ++*(ts_dtype_parse(*word, &type) ? &addition.types : &addition.others);
  }
  addition.completes = !*next;
  return addition;
}

/* It is evident if it adds only defaults, or if one choice of types alone makes an instruction. */
const TsPreset *ts_choose_instruction(const char *spelling, GPtrArray *choices) {
  g_autofree char *key = ts_instruction_key(spelling);
  g_auto(GStrv) given = ts_key_words(key);
  g_autoptr(GPtrArray) presets = presets_with(given);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const TsPreset *typed = NULL;
  int n_typed = 0, fewest = G_MAXINT;
  for (guint i = 0; given[0] && i < presets->len; i++) {
    const TsPreset *preset = presets->pdata[i];
    if (!preset->instruction || !may_spell(preset->instruction, given))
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
