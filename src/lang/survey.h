/* What reading a text found out about it, whether or not that gave a value. */
#pragma once

#include "layout/arena.h"

/* A layout in a longer text. */
typedef struct {
  TsRange range;                 /* of its first occurrence */
  const struct TsReader *reader; /* NULL: it is in the expression language */
  const char *notation;
  const char *label; /* "sA:", "using X =", or "" */
  int line, repeats; /* both count from 1 */
} TsFind;

/* A value that the text leaves open. */
typedef struct {
  const char *name, *meaning;
  TsRange range;
  int room;            /* how many integers it takes at most */
  const char *given;   /* what the user set it to; may be NULL */
  const char *problem; /* why that will not do; may be NULL */
} TsUnknown;

struct TsSurvey {
  const TsFind *finds; /* none for a text that is one expression on one line */
  int n_finds;
  int picked; /* the find that was read, from 1; 0 if the text was read as a whole */
  const TsUnknown *unknowns;
  int n_unknowns;
};
