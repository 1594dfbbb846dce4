#include "catalog/ptx.h"

/* Qualifiers that say nothing about layout. */
static const char *const idle[] = {"sync",        "aligned", "mma_async", "shared",
                                   "shared::cta", "global",  "b16",       "b32",
                                   "m8n8",        "row_col", NULL};

static const char *const of_reductions[] = {"min", "max", "abs", "NaN", "f32", "u32", "s32", NULL};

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
  bool reduces = g_str_has_prefix(spelling, "tcgen05.") && strstr(spelling, ".red");
  g_auto(GStrv) words = g_strsplit(text->str, ".", -1);
  g_autoptr(GPtrArray) unordered = g_ptr_array_new();
  GString *key = g_string_new("^");
  for (char **word = words; *word; word++) {
    TsDType type;
    if (g_strv_contains(idle, *word) || g_str_has_prefix(*word, "collector::") ||
        (reduces && g_strv_contains(of_reductions, *word)))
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

char **ts_key_words(const char *key) {
  g_autofree char *bare = g_strndup(key, strlen(key) - 1);
  return g_strsplit(bare, ".", -1);
}
