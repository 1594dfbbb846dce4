/* The places that back and forward walk, each with its caption. */
#pragma once

#include "show/input.h"

typedef struct {
  TsInput input;
  char *caption;
} TsVisit;

typedef struct {
  GArray *visits;
  int position;
} TsTrail;

void ts_trail_init(TsTrail *trail);
void ts_trail_clear(TsTrail *trail);

/* Drops what lay ahead, unless @input is the place where the trail stands. */
void ts_trail_visit(TsTrail *trail, const TsInput *input, const char *caption);

/* The visit @steps away, or NULL. */
const TsVisit *ts_trail_peek(const TsTrail *trail, int steps);
bool ts_trail_stands_at(const TsTrail *trail, const TsInput *input);

/* The caption that @to gets on a visit from @from: @caption while the subject stays, and otherwise
 * the one that it last had, or "". */
const char *ts_trail_caption(const TsTrail *trail, const TsInput *from, const char *caption,
                             const TsInput *to);
