#include "catalog/catalog.h"

static const struct {
  const char *title;
  void (*add)(TsCatalog *);
} families[] = {
    {N_("Shared-memory atoms"), ts_add_smem_atoms},
    {N_("mma.sync"), ts_add_mma_sync},
    {N_("wgmma"), ts_add_wgmma},
    {N_("tcgen05.mma"), ts_add_tcgen05_mma},
    {N_("Tensor-memory fragments"), ts_add_tmem_fragments},
    {N_("Tensor-memory copies"), ts_add_tmem_copies},
    {N_("Copies"), ts_add_copies},
    {N_("Descriptors and TMA"), ts_add_descriptors},
    {N_("GEMM kernels"), ts_add_kernels},
    {N_("AMD matrix cores"), ts_add_amd},
    {N_("BitBLAS index maps"), ts_add_index_maps},
    {N_("Matrices"), ts_add_matrix_layouts},
    {N_("Tensor-op operands"), ts_add_tensor_op_layouts},
    {N_("64- and 128-bit operands"), ts_add_wide_layouts},
    {N_("Volta operands"), ts_add_volta_layouts},
};

struct TsCatalog {
  TsArena *arena;
  GPtrArray *presets;
  GHashTable *by_name;
  const char *family; /* the one being added */
};

/* A preset, with everything that a search looks at, case-folded once. */
typedef struct {
  TsPreset preset;
  char *keywords;
} Indexed;

static const TsCatalog *the_catalog(void) {
  static TsCatalog catalog;
  static gsize ready;
  if (g_once_init_enter(&ready)) {
    catalog = (TsCatalog){ts_arena_new(), g_ptr_array_new(),
                          g_hash_table_new(g_str_hash, g_str_equal), NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
      catalog.family = families[i].title;
      families[i].add(&catalog);
    }
    g_once_init_leave(&ready, 1);
  }
  return &catalog;
}

const GPtrArray *ts_catalog_presets(void) { return the_catalog()->presets; }

const TsEntry *ts_catalog_find(const char *name) {
  return g_hash_table_lookup(the_catalog()->by_name, name);
}

TsArena *ts_catalog_arena(TsCatalog *catalog) { return catalog->arena; }

const TsEntry *ts_catalog_add(TsCatalog *catalog, TsEntry entry) {
  entry.family = catalog->family;
  TsEntry *kept = ts_arena_copy(catalog->arena, &entry, sizeof entry);

  g_hash_table_insert(catalog->by_name, (gpointer)kept->name, kept);
  if (kept->synonym)
    g_hash_table_insert(catalog->by_name, (gpointer)kept->synonym, kept);
  return kept;
}

static const char *spell(TsArena *arena, const TsEntry *entry, const char *arguments) {
  const char *scope = entry->scope ? entry->scope : "";
  return entry->params ? ts_join(arena, scope, entry->name, "<", arguments, ">", NULL)
                       : ts_join(arena, scope, entry->name, NULL);
}

TsPreset *ts_catalog_add_preset(TsCatalog *catalog, const TsEntry *entry, const char *arguments,
                                const char *purpose) {
  Indexed *indexed = ts_new(catalog->arena, Indexed, 1);
  indexed->preset = (TsPreset){entry, spell(catalog->arena, entry, arguments), .purpose = purpose};
  g_ptr_array_add(catalog->presets, indexed);
  return &indexed->preset;
}

static bool matches(const TsPreset *preset, char *const *words) {
  Indexed *indexed = (Indexed *)preset;
  if (*words && g_once_init_enter(&indexed->keywords)) {
    g_autofree char *brief = ts_brief_spelling(preset->instruction);
    g_autofree char *text =
        g_strjoin(" ", preset->name, _(preset->entry->family), _(preset->entry->summary),
                  preset->purpose ? preset->purpose : "", brief, preset->instruction, NULL);
    g_once_init_leave(&indexed->keywords, g_ascii_strdown(text, -1));
  }
  for (; *words; words++)
    if (!strstr(indexed->keywords, *words))
      return false;
  return true;
}

GPtrArray *ts_catalog_search(const char *words, bool whole_series) {
  g_autofree char *lower = g_strstrip(g_ascii_strdown(words, -1));
  g_auto(GStrv) list = g_strsplit(lower, " ", -1);
  const TsPreset *spelled = strchr(lower, '.') ? ts_catalog_find_instruction(lower) : NULL;
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < ts_catalog_presets()->len; i++) {
    const TsPreset *preset = ts_catalog_presets()->pdata[i];
    bool is_covered =
        !whole_series && preset->lead && preset->lead != preset && matches(preset->lead, list);
    if (preset == spelled || (!is_covered && matches(preset, list)))
      g_ptr_array_add(found, (gpointer)preset);
  }
  return found;
}

GPtrArray *ts_entry_series(const TsEntry *entry) {
  const GPtrArray *presets = ts_catalog_presets();
  const TsPreset *lead = NULL;
  for (guint i = 0; entry && !lead && i < presets->len; i++) {
    const TsPreset *preset = presets->pdata[i];
    lead = preset->entry == entry && preset->series ? preset->lead : NULL;
  }
  GPtrArray *members = g_ptr_array_new();
  for (guint i = 0; lead && i < presets->len; i++)
    if (((const TsPreset *)presets->pdata[i])->lead == lead)
      g_ptr_array_add(members, presets->pdata[i]);
  return members;
}

const char *ts_preset_short_name(const TsPreset *preset) {
  return preset->name + (preset->entry->scope ? strlen(preset->entry->scope) : 0);
}

int ts_entry_n_params(const TsEntry *entry) {
  int count = 0;
  while (entry->params && entry->params[count].name)
    count++;
  return count;
}

const char *ts_entry_spell(TsArena *arena, const TsEntry *entry, const TsRequest *request) {
  g_autoptr(GString) arguments = g_string_new(NULL);
  for (int i = 0; i < ts_entry_n_params(entry) && request->args[i]; i++)
    g_string_append_printf(arguments, "%s%s", i ? "," : "", ts_value_text(arena, request->args[i]));
  return ts_format(arena, "%s%s", spell(arena, entry, arguments->str),
                   ts_entry_spell_operands(arena, entry, request));
}

const char *ts_entry_spell_operands(TsArena *arena, const TsEntry *entry,
                                    const TsRequest *request) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; i < TS_MAX_ENTRY_OPERANDS && request->operands[i]; i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "", ts_value_text(arena, request->operands[i]));
  return text->len ? ts_format(arena, "%s%s(%s)", entry->method ? "::" : "",
                               entry->method ? entry->method : "", text->str)
                   : "";
}
