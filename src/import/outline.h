/* What matters in a whole Triton module, in place of its every type: the buffers, the conversions
 * between register layouts, and the encodings that neither of those has. */
#pragma once

#include "base/arena.h"

typedef enum { TS_OUTLINE_BUFFER, TS_OUTLINE_CONVERSION, TS_OUTLINE_LAYOUT } TsOutlineKind;

/* Of a conversion, the cheapest first. */
typedef enum {
  TS_COST_FREE,
  TS_COST_REGISTERS,
  TS_COST_SHUFFLES,
  TS_COST_SHARED,
} TsConversionCost;

typedef struct {
  TsOutlineKind kind;
  int picks[2];            /* the finds of its type, and of a conversion's result; from 1 */
  int line;                /* in the text */
  const char *name;        /* "%acc"; may be NULL */
  const char *source;      /* "gemm.py:41:8"; may be NULL */
  const char *shape;       /* "3x128x64" */
  const char *type;        /* "f16" */
  const char *layouts[2];  /* as the text has them, such as "#shared1" */
  const char *problem;     /* why a type cannot be read, and the rest is unset; or NULL */
  int64_t bytes;           /* of a buffer, in one CTA */
  int64_t columns;         /* of tensor memory; 0 for a buffer in shared memory */
  TsConversionCost cost;   /* of the code that Triton 3.9 makes for NVIDIA's GPUs */
  TsConversionCost needed; /* by the two layouts, which may be less */
} TsOutlineRow;

/* Gives @survey an outline, if its text is one module. */
void ts_outline_survey(TsSurvey *survey, TsArena *arena);

/* "128x64xf16 #blocked → #mma" */
const char *ts_outline_types(TsArena *arena, const TsOutlineRow *row);

/* Its size or its cost, in words. Empty for a layout. */
const char *ts_outline_summary(TsArena *arena, const TsOutlineRow *row);

/* The first @most rows, in a table for each kind. */
const char *ts_list_outline(TsArena *arena, const TsSurvey *survey, int most);
