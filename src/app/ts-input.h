/* What the user has asked to see, and the trail of it that back and forward walk. */
#pragma once

#include "lang/document.h"

enum { TS_A, TS_B };

typedef struct {
  char *texts[2];
  TsDType dtype; /* for expressions that name none */
  TsUnit units[2];
  bool comparing;
  char *settings[2]; /* these two are as in TsOptions, and belong to the text */
  int picks[2];
} TsInput;

void ts_input_copy(TsInput *to, const TsInput *from);
void ts_input_clear(TsInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsInput, ts_input_clear)

/* Gives @side of @to, which owns nothing, what @from has on @from_side. */
void ts_input_borrow_side(TsInput *to, int side, const TsInput *from, int from_side);

/* Whether @side would give the same document. */
bool ts_input_same_side(const TsInput *a, const TsInput *b, int side);

typedef struct {
  GArray *inputs;
  int position;
} TsHistory;

void ts_history_init(TsHistory *history);
void ts_history_clear(TsHistory *history);

/* Drops what lay ahead. Does nothing if @input is where the history stands. */
void ts_history_visit(TsHistory *history, const TsInput *input);

/* The input @steps away, or NULL. */
const TsInput *ts_history_peek(const TsHistory *history, int steps);
