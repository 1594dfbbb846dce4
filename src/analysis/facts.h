/* Everything that is known about one element, for `where` and for the inspector. */
#pragma once

#include "layout/mapping.h"

typedef struct {
  const char *key;   /* for JSON */
  const char *title; /* translated */
  const char *text;
  bool is_list;
  int count;
  const int64_t *numbers;
} TsCellFact;

typedef struct {
  int count;
  TsCellFact facts[12];
} TsCellFacts;

void ts_cell_facts(TsCellFacts *facts, TsArena *arena, const TsMapping *mapping, int64_t element);

/* "(3,10) · Offset 210 · Bank 9", or with thread and register, or lane and column. */
const char *ts_describe_element(TsArena *arena, const TsMapping *mapping, int64_t element);

/* Names @element among those that share its target: "(3,10)", or "T5:V2". */
void ts_describe_owner(const TsMapping *mapping, int64_t element, GString *out);

/* "8 × 64 · f16 · Sw<3,3,3> acts on elements". */
const char *ts_describe_mapping(TsArena *arena, const TsMapping *mapping);
