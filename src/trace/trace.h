/* A recording, decoded: where each operand was seen at each station, and whether the product is
 * right. Nothing here knows a layout. */
#pragma once

#include "trace/placement.h"
#include "trace/recording.h"

#define TS_N_STATIONS (TS_N_GEMM_OPERANDS * TS_N_STATION_KINDS)

static inline int ts_station_index(int operand, TsStationKind kind) {
  return operand * TS_N_STATION_KINDS + (int)kind;
}

typedef struct {
  TsArena *arena; /* the recording's */
  const TsRecording *recording;
  const TsSample *sample;
  const char *title;                          /* "tcgen05.mma · 128 × 64 × 64 · f16 · ..." */
  const char *source;                         /* "Measured on ..." or "Simulated ..." */
  const TsPlacement *observed[TS_N_STATIONS]; /* NULL where the sample has no such station */
  int product_errors;
} TsTrace;

/* Takes over @recording, and passes NULL on. */
TsTrace *ts_trace_new(TsRecording *recording);

TsTrace *ts_trace_ref(TsTrace *trace);
void ts_trace_unref(TsTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsTrace, ts_trace_unref)

/* The station before @index in its operand's way, or -1. @index may be one that the trace lacks. */
int ts_trace_previous_station(const TsTrace *trace, int index);
int ts_trace_last_station(const TsTrace *trace, int operand);

/* "A.shared", and for people "Shared memory". */
const char *ts_station_name(int index);
const char *ts_station_title(int index);

/* A station's name, in any case, or an operand's for its last station. -1 on error. */
int ts_trace_find_station(const TsTrace *trace, const char *name, GError **error);

/* What was seen at a station, as a mapping like the catalog's. For the tensor core's reads it gives
 * the offsets that were read. Fails if the observation has gaps. */
const TsMapping *ts_trace_mapping(TsArena *arena, const TsTrace *trace, int index, GError **error);

/* "tcgen05.mma", "wgmma" or "mma.sync". */
const char *ts_sample_instruction(TsSampleArch arch);
const char *ts_sample_describe(TsArena *arena, const TsSample *sample);

/* In decode.c: fills in the observations and the product's errors. */
void ts_trace_decode(TsTrace *trace);
