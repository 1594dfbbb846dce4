/* The registry of named layouts. A family is one file that adds its entries, and one row in
 * family.h and in card.c. The sidebar, completion, `list`, the catalog page and the tests all read
 * it. */
#pragma once

#include "catalog/card.h"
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
  const TsValue *operands[TS_MAX_ENTRY_OPERANDS]; /* unchecked; at least one if it takes any */
  int64_t extent[2];                              /* 0: the entry's default */
  int64_t stride;                                 /* 0: packed */
  int64_t extent_step[2]; /* filled in: the extent holds whole tiles in multiples of these */
  const char *note;       /* filled in: what a figure must say of the layout; may be NULL */
} TsRequest;

typedef enum {
  TS_ENTRY_OTHER,
  TS_ENTRY_LDMATRIX,
  TS_ENTRY_STMATRIX,
  TS_ENTRY_MOVMATRIX,
  TS_ENTRY_TMEM_LOAD,  /* tcgen05.ld */
  TS_ENTRY_TMEM_STORE, /* tcgen05.st */
  TS_ENTRY_TMEM_COPY,  /* tcgen05.cp */
  TS_ENTRY_MFMA,
  TS_ENTRY_MFMA_SCALE,
  TS_ENTRY_SMFMAC,
  TS_ENTRY_KERNEL,
  TS_ENTRY_MODEL, /* another tool's simplification, which no hardware follows */
} TsEntryKind;

/* What other code needs to know of an entry. Add a field here rather than read the entry's name. */
typedef struct {
  TsEntryKind kind;
  int bits; /* the one width of element that it serves, or 0 */
  bool is_amd;
  bool is_own_name;       /* of a copy: CuTe has no atom for it */
  bool reduces;           /* tcgen05.ld.red, whose layouts are those of the plain load */
  int lane_bits, repeats; /* of tcgen05.ld and st: 256 and 4 for .16x256b.x4 */
} TsTraits;

static inline bool ts_moves_tmem(TsEntryKind kind) {
  return kind == TS_ENTRY_TMEM_LOAD || kind == TS_ENTRY_TMEM_STORE || kind == TS_ENTRY_TMEM_COPY;
}

typedef struct TsEntry TsEntry;

/* Fills in the defaults that it used. */
typedef const TsValue *(*TsBuildFunc)(const TsEntry *, TsAlgebra *, TsRequest *);

struct TsEntry {
  const char *name;  /* without namespace or template arguments */
  const char *scope; /* what CUTLASS writes before the name; may be NULL */
  const TsCard *card;
  const char *summary; /* untranslated: what it is, and which instruction it serves */
  const TsParam *params;
  bool takes_extent, takes_stride;
  const char *operands; /* names what it takes in brackets instead, such as "shape"; may be NULL */
  const char *method;   /* they follow "::method"; may be NULL */
  const char *synonym;  /* another name; may be NULL */
  TsBuildFunc build;
  const char *instruction; /* the PTX that it issues, if no argument changes that; may be NULL */
  TsTraits traits;
  const void *data; /* for @build */
};

/* An entry with arguments that are worth looking at. */
typedef struct TsPreset TsPreset;
struct TsPreset {
  const TsEntry *entry;
  const char *name;        /* an expression that renders */
  const char *purpose;     /* translated: what these arguments are for; may be NULL */
  const char *instruction; /* the PTX spelling that leads to it; may be NULL */
  unsigned gpus;
  const char *choices[TS_MAX_CONTROLS]; /* see choices.h */
  bool names_arguments;                 /* its choices would be untrue of other arguments */

  /* Names that differ in one number, such as wgmma's N, are a series. Only its lead is listed,
   * unless a search tells another member from it. The other two, if set, let the inspector offer
   * the series. */
  const TsPreset *lead;
  const char *series; /* untranslated: what the number is */
  const char *number;

  char *keywords; /* what a search looks at, in lower case; the first search fills it in */
};

/* It lasts as long as the process. */
const GPtrArray *ts_catalog_presets(void);

/* These three build only the section of the catalog that holds the name. */
const GPtrArray *ts_catalog_presets_beside(const char *name); /* of that section, which exists */
const TsEntry *ts_catalog_find(const char *name);
const TsPreset *ts_catalog_find_instruction(const char *spelling);

/* What a spelling that leaves qualifiers out stands for, such as "mma.m16n8k16". NULL if that is
 * not evident; @choices then has the presets that add least to it. */
const TsPreset *ts_choose_instruction(const char *spelling, GPtrArray *choices);

/* The presets for any of @gpus in whose name, instruction, card or description each word occurs, in
 * any case. Those of one card are together. The best come first; with no words, as the cards do. */
GPtrArray *ts_catalog_search(const char *words, unsigned gpus, bool whole_series);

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
