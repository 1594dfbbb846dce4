/* Slow work of which only the newest answer is wanted. Its owner keeps a pointer, which is NULL
 * while nothing runs, and drops the errand when it is disposed. */
#pragma once

#include "app/ts-session.h"

typedef struct TsErrand TsErrand;

typedef struct {
  void (*work)(gpointer data);                 /* on a thread */
  void (*done)(gpointer owner, gpointer data); /* on the main thread, unless it was dropped */
  GDestroyNotify free;                         /* on the main thread, in either case */
} TsErrandKind;

/* Drops the errand in @slot, and takes over @data. */
void ts_errand_start(TsErrand **slot, TsSession *session, const TsErrandKind *kind, gpointer owner,
                     gpointer data);

/* Cancels the errand in @slot, if there is one. */
void ts_errand_drop(TsErrand **slot);
