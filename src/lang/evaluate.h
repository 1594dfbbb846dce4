/* A syntax tree to a value. */
#pragma once

#include "catalog/catalog.h"
#include "lang/parser.h"

typedef enum { TS_UNIT_UNSTATED, TS_UNIT_BYTES, TS_UNIT_ELEMENTS } TsUnit;

/* What flags and the inspector add to a text. The text's own arguments come first. */
typedef struct {
  TsDType dtype;
  bool dtype_is_default; /* it gives way to a width in the text, instead of clashing with it */
  TsUnit unit;
  int64_t extent[2];
  int64_t stride;
  const char *settings; /* values for what the text leaves open: "m=8 shape=128x64"; may be NULL */
  int pick;             /* which of the layouts in a log, from 1; 0 if none was chosen */
  bool any_stride;      /* accept a default stride that makes a class overlap itself */
} TsOptions;

/* A PTX spelling that left qualifiers out, in a list that runs back through the text. */
typedef struct TsShortSpelling TsShortSpelling;
struct TsShortSpelling {
  TsRange range;
  const char *typed, *whole;
  TsShortSpelling *earlier;
};

typedef struct {
  TsArena *arena;
  GError **error;
  TsAlgebra algebra;
  const TsOptions *options;
  const char *text;
  GHashTable *variables;
  GHashTable *functions; /* name -> a formula's node; in both tables a value may be NULL */
  int depth;             /* of the evaluation, formulas included */
  int64_t formula_work;  /* the operations of all formulas so far, over all their elements */
  GArray *unknowns; /* of TsUnknown: receives the extents that a formula leaves open; may be NULL */
  const TsNode *root; /* the last statement, which the options apply to */

  /* Set if the root names a catalog entry. */
  const TsEntry *entry;
  TsRequest request;
  bool extent_is_default, stride_is_default;

  TsShortSpelling *short_spellings;
} TsEvaluator;

const TsValue *ts_evaluate(TsEvaluator *evaluator, const TsNode *node);

/* name<arguments>(keywords), for a name of the catalog. */
const TsValue *ts_evaluate_entry(TsEvaluator *evaluator, const TsEntry *entry, const TsNode *node,
                                 const TsNode *packed);

/* A PTX spelling. */
const TsValue *ts_evaluate_instruction(TsEvaluator *evaluator, const TsNode *node);

/* (row:8, col:64) -> row*64 + col. @name is the formula's, or NULL. Only one that @is_result of the
 * whole text may leave its extents to the options. */
const TsValue *ts_evaluate_formula(TsEvaluator *evaluator, const TsNode *node, const char *name,
                                   bool is_result);

bool ts_formula_is_open(const TsNode *formula);

/* f(3, 5), where f is one of the functions. */
const TsValue *ts_evaluate_constant_call(TsEvaluator *evaluator, const TsNode *node);

/* Gives a class or a formula its element type. Fails if it already has another width. */
const TsValue *ts_rule_with_dtype(TsArena *arena, const TsValue *rule, TsDType dtype,
                                  GError **error);

/* Evaluates the children of @node into an array with a few NULLs after them. If @subject is not
 * NULL it is put after the template arguments. */
const TsValue **ts_evaluate_arguments(TsEvaluator *evaluator, const TsNode *node,
                                      const TsValue *subject);
