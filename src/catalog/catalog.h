/* The registry of named layouts. A family is one file that adds its entries, and one row in
 * catalog.c. The sidebar, completion, `list`, the catalog page and the tests all read it. */
#pragma once

#include "layout/algebra.h"

#define TS_MAX_PARAMS 12
#define TS_MAX_ENTRY_OPERANDS 4

typedef enum { TS_PARAM_INTEGER, TS_PARAM_DTYPE, TS_PARAM_SYMBOL } TsParamKind;

/* A template parameter. */
typedef struct {
  const char *name; /* untranslated; NULL ends the list */
  TsParamKind kind;
  const char *choices; /* the usual values, between commas; NULL for types */
  bool optional;
} TsParam;

/* One use of an entry. The arguments have the kinds that its parameters ask for. */
typedef struct {
  const TsValue *args[TS_MAX_PARAMS];
  const TsValue
      *operands[TS_MAX_ENTRY_OPERANDS]; /* unchecked; at least one if the entry takes any */
  int64_t extent[2];                    /* 0: the entry's default */
  int64_t stride;                       /* 0: packed */
  int64_t extent_step[2]; /* filled in: the extent holds whole tiles in multiples of these */
} TsRequest;

typedef struct TsEntry TsEntry;

/* Fills in the defaults that it used. */
typedef const TsValue *(*TsBuildFunc)(const TsEntry *, TsAlgebra *, TsRequest *);

struct TsEntry {
  const char *name;    /* without namespace or template arguments */
  const char *scope;   /* what CUTLASS writes before the name; may be NULL */
  const char *family;  /* untranslated */
  const char *summary; /* untranslated: what it is, and which instruction it serves */
  const TsParam *params;
  bool takes_extent, takes_stride;
  const char *operands; /* names what it takes in brackets instead, such as "shape"; may be NULL */
  const char *method;   /* they follow "::method"; may be NULL */
  const char *synonym;  /* another name; may be NULL */
  TsBuildFunc build;
  const void *rule; /* the family's own */
};

/* An entry with arguments that are worth looking at. */
typedef struct TsPreset TsPreset;
struct TsPreset {
  const TsEntry *entry;
  const char *name;        /* an expression that renders */
  const char *purpose;     /* translated: what these arguments are for; may be NULL */
  const char *instruction; /* the PTX spelling that leads to it; may be NULL */

  /* Names that differ in one number, such as wgmma's N, are a series. Only its lead is listed,
   * unless a search tells another member from it. The other two, if set, let the inspector offer
   * the series. */
  const TsPreset *lead;
  const char *series; /* untranslated: what the number is */
  const char *number;
};

/* In the order of the sidebar. It lasts as long as the process. */
const GPtrArray *ts_catalog_presets(void);

/* These two build only the part of the catalog that may hold the name. */
const TsEntry *ts_catalog_find(const char *name);
const TsPreset *ts_catalog_find_instruction(const char *spelling);

/* The presets in whose name, instruction, family or description each word occurs, in any case. */
GPtrArray *ts_catalog_search(const char *words, bool whole_series);

/* The presets that differ from @entry only in their number, in order. Empty if it has no series. */
GPtrArray *ts_entry_series(const TsEntry *entry);

/* Its name without the namespace. */
const char *ts_preset_short_name(const TsPreset *preset);

/* @text without the qualifiers that every instruction has. */
char *ts_brief_spelling(const char *text);

int ts_entry_n_params(const TsEntry *entry);

/* "Name<16,64>", with the namespace and any operands. */
const char *ts_entry_spell(TsArena *arena, const TsEntry *entry, const TsRequest *request);

const char *ts_entry_spell_operands(TsArena *arena, const TsEntry *entry, const TsRequest *request);

/* For the families' files. */
typedef struct TsCatalog TsCatalog;
TsArena *ts_catalog_arena(TsCatalog *catalog);
const TsEntry *ts_catalog_add(TsCatalog *catalog, TsEntry entry);

/* Leaves a part of a large family to @add, which runs only when it is needed and gets @rule from
 * ts_catalog_rule(). @marks are as in the table of families. Its presets come after the others. */
void ts_catalog_put_off(TsCatalog *catalog, const char *marks, void (*add)(TsCatalog *),
                        const void *rule);
const void *ts_catalog_rule(const TsCatalog *catalog);

/* Names the preset, with @arguments between <> if the entry has parameters. The caller may then
 * fill in the rest. */
TsPreset *ts_catalog_add_preset(TsCatalog *catalog, const TsEntry *entry, const char *arguments,
                                const char *purpose);

void ts_add_smem_atoms(TsCatalog *catalog);
void ts_add_mma_sync(TsCatalog *catalog);
void ts_add_wgmma(TsCatalog *catalog);
void ts_add_tcgen05_mma(TsCatalog *catalog);
void ts_add_tmem_fragments(TsCatalog *catalog);
void ts_add_tmem_copies(TsCatalog *catalog);
void ts_add_copies(TsCatalog *catalog);
void ts_add_descriptors(TsCatalog *catalog);
void ts_add_kernels(TsCatalog *catalog);
void ts_add_amd(TsCatalog *catalog);
void ts_add_index_maps(TsCatalog *catalog);
void ts_add_matrix_layouts(TsCatalog *catalog);
void ts_add_tensor_op_layouts(TsCatalog *catalog);
void ts_add_wide_layouts(TsCatalog *catalog);
void ts_add_volta_layouts(TsCatalog *catalog);
