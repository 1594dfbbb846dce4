/* The parts of a kernel's report in words, for the terminal and the window alike. */
#pragma once

#include "kernel/report.h"

#define TS_DOT " · "

/* The words live in the arena. */
typedef struct {
  const TsKernelReport *report;
  TsArena *arena;
  bool is_long; /* with every stage, and each descriptor's word */
} TsWords;

/* Either text may be NULL. */
const char *ts_words_join(TsWords p, const char *text, const char *between, const char *more);

/* "kernels.cu:12, PTX line 98", "4 × ld.shared.f32" and "1024 wavefronts against 32". */
const char *ts_words_site(TsWords p, int site);
const char *ts_words_op(TsWords p, int site, int n_sites);
const char *ts_words_cost(TsWords p, TsSum sum, bool is_global);

/* What the count of wavefronts assumes, or NULL. */
const char *ts_words_caveat(TsWords p);

/* A symbol as its source has it. @variable may be NULL. */
const char *ts_words_name(TsWords p, const char *name);
const char *ts_words_variable(TsWords p, const TsPtxVariable *variable);

/* What its count takes ptxas to do, or NULL. */
const char *ts_words_outlook(TsWords p, const TsKernelFix *fix);

/* The second is for a tile in memory, and the third for one in registers. */
const char *ts_words_shape(TsWords p, const TsKernelTile *tile);
const char *ts_words_stages(TsWords p, const TsKernelTile *tile);
const char *ts_words_threads(TsWords p, const TsKernelTile *tile);

const char *ts_words_operand(TsWords p, const TsSiteOperand *read);

/* Whether one can be listed for both. */
bool ts_words_same_mma(TsWords p, const TsMmaSite *a, const TsMmaSite *b);
