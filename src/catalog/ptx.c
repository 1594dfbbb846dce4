/* Finding a preset by its instruction's spelling. */
#include "catalog/catalog.h"

/* Qualifiers that say nothing about layout. */
static const char *const idle[] = {"sync",        "aligned", "mma_async", "shared",
                                   "shared::cta", "global",  "b16",       "b32",
                                   "m8n8",        "row_col", NULL};

static int by_text(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* PTX takes qualifiers in almost any order, but the order of types and majors tells them apart. */
static char *normalize(const char *spelling) {
  g_autoptr(GString) text = g_string_new(spelling);
  g_string_replace(text, ".row.col", ".row_col", 1);
  g_string_replace(text, "sp::ordered_metadata", "sp", 1);
  g_auto(GStrv) words = g_strsplit(text->str, ".", -1);
  g_autoptr(GPtrArray) unordered = g_ptr_array_new();
  GString *key = g_string_new(NULL);
  for (char **word = words; *word; word++) {
    TsDType type;
    if (g_strv_contains(idle, *word))
      continue;
    if (word == words || g_str_equal(*word, "row") || g_str_equal(*word, "col") ||
        ts_dtype_parse(*word, &type))
      g_string_append_printf(key, "%s.", *word);
    else
      g_ptr_array_add(unordered, *word);
  }
  g_ptr_array_sort(unordered, by_text);
  for (guint i = 0; i < unordered->len; i++)
    g_string_append_printf(key, "%s.", (char *)unordered->pdata[i]);
  return g_string_free(key, FALSE);
}

const TsPreset *ts_catalog_find_instruction(const char *spelling) {
  static GHashTable *presets;
  if (g_once_init_enter(&presets)) {
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Of presets with one spelling, the first wins. */
    for (guint i = ts_catalog_presets()->len; i-- > 0;) {
      const TsPreset *preset = ts_catalog_presets()->pdata[i];
      if (preset->instruction)
        g_hash_table_insert(table, normalize(preset->instruction), (gpointer)preset);
    }
    g_once_init_leave(&presets, table);
  }
  g_autofree char *key = normalize(spelling);
  return g_hash_table_lookup(presets, key);
}

char *ts_brief_spelling(const char *text) {
  static const char *const usual[] = {".mma_async", ".sync.aligned", ".row.col"};
  GString *brief = g_string_new(text);
  for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
    g_string_replace(brief, usual[i], "", 1);
  return g_string_free(brief, FALSE);
}
