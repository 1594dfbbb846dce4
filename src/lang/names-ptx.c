#include "lang/names-ptx.h"

#include "catalog/catalog.h"

/* Whether @instruction has all of @words in their order. The last may be unfinished. */
static bool has_qualifiers(const char *instruction, char **words) {
  g_auto(GStrv) known = g_strsplit(instruction, ".", -1);
  if (!g_str_equal(known[0], words[0]))
    return false;
  for (char **other = known; *other && *words; other++)
    words += words[1] ? g_str_equal(*other, *words) : g_str_has_prefix(*other, *words);
  return !*words;
}

int ts_complete_instruction(const char *text, int cursor, int *start, int room,
                            TsCompletion *completions) {
  for (*start = cursor;
       *start > 0 && (g_ascii_isalnum(text[*start - 1]) || strchr("._:", text[*start - 1]));)
    --*start;
  g_autofree char *spelling = g_strndup(text + *start, (size_t)(cursor - *start));
  if (!strchr(spelling, '.') || g_ascii_isalnum(text[cursor]) || text[cursor] == '.' ||
      ts_catalog_find_instruction(spelling))
    return 0;
  g_auto(GStrv) words = g_strsplit(spelling, ".", -1);
  const char *nearest = NULL;
  int count = 0;
  for (guint i = 0; i < ts_catalog_presets()->len; i++) {
    const TsPreset *preset = ts_catalog_presets()->pdata[i];
    if (!preset->instruction || !has_qualifiers(preset->instruction, words) ||
        ts_catalog_find_instruction(preset->instruction) != preset)
      continue;
    /* The one that the error message names comes first. */
    nearest = nearest ? nearest : ts_nearest_instruction(spelling);
    int place = g_str_equal(nearest, preset->instruction) ? 0 : count;
    if (place == room)
      continue;
    count = MIN(count + 1, room);
    memmove(completions + place + 1, completions + place,
            (size_t)(count - place - 1) * sizeof *completions);
    completions[place] = (TsCompletion){preset->instruction, "", preset->name};
  }
  return count;
}
