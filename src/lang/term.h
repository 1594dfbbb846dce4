/* The body of a formula, with names and calls resolved, ready to run on many elements at once. */
#pragma once

#include "lang/evaluate.h"

#define TS_MAX_AXES 16
#define TS_BATCH 64

typedef struct TsTerm TsTerm;
typedef int64_t TsBatch[TS_BATCH];

/* The parameters of @formula that have no value of their own become the axes, in order. */
const TsTerm *ts_term_compile(TsEvaluator *evaluator, const TsNode *formula);

/* The term itself, or the two halves of a pair. Returns how many. Only those can be run. */
int ts_term_results(const TsTerm *term, const TsTerm *results[2]);

/* Operations for one element. */
int64_t ts_term_cost(const TsTerm *term);

/* Whether it XORs or swizzles anything. */
bool ts_term_permutes(const TsTerm *term);

/* @coordinates has a batch for each axis. A result is TS_HUGE where an operation fails. */
void ts_term_run(const TsTerm *term, const TsBatch *coordinates, int count, int64_t *out);

/* Points at the innermost operation that fails for the first of @coordinates, which is called
 * @element; that may be NULL. */
void ts_term_explain(const TsTerm *term, const TsBatch *coordinates, const char *element,
                     GError **error);
