/* What the parts of recording share. */
#pragma once

#include "base/json-tree.h"
#include "record/program.h"
#include "record/record.h"

typedef struct {
  const char *name, *dtype; /* from Triton's IR or the PTX; dtype may be NULL */
  int size;
  uint8_t *bytes;
} TsArgument;

/* A pointer or a tensor map, in an argument or in the GPU's memory. */
typedef struct {
  const char *name;
  int argument;                     /* or -1 */
  uint64_t place;                   /* its offset in that, or else its own address */
  uint64_t address;                 /* that it points at; 0 only for a map */
  uint64_t range[2];                /* the start and the end of that allocation */
  const TsEncoding *map;            /* or NULL */
  TsRecordedTensor claimed;         /* what is known of the tensor that starts there */
  int64_t used[TS_MAX_TENSOR_RANK]; /* the extents that a map has within that shape */
} TsPointer;

/* A --tensor or a --name. */
typedef struct {
  const char *name, *new_name;
  TsRecordedTensor tensor;
  bool is_used;
} TsWish;

typedef struct {
  const TsRecordRequest *request;
  TsRecord *record;
  TsArena *arena;
  GArray *wishes;
  GHashTable *entries; /* for each name in a file of --ptx, those files' paths */
  GHashTable *indexed; /* the paths that were read */
  GHashTable *saved;   /* the paths that were written */

  /* The chosen launch. */
  TsProcess *process;
  const char *kernel;
  TsLaunchFacts facts;
  GArray *arguments, *pointers;
  GBytes *ptx; /* may be NULL */
} TsRecorder;

#define ts_note(recorder, ...)                                                                     \
  g_ptr_array_add((recorder)->record->notes, g_strdup_printf(__VA_ARGS__))

/* Runs the statement after it for a pointer to each element. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration can have none
#define TS_EACH(Type, item, array)                                                                 \
  for (Type *item = (Type *)(array)->data, *item##_end = item ? item + (array)->len : NULL;        \
       item != item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* find-ptx.c */

/* Reads what is new among the files of --ptx, and says whether one has the entry. */
bool ts_recorder_has_entry(TsRecorder *recorder, const char *kernel);

/* Sets the PTX, and the arguments' names and types; or notes why there is none. */
void ts_recorder_find_ptx(TsRecorder *recorder);

/* variables.c */

/* Writes the present values of the kernel's __device__ and __constant__ variables into the PTX. */
bool ts_recorder_take_variables(TsRecorder *recorder, GError **error);

/* pointers.c */

bool ts_recorder_read_wishes(TsRecorder *recorder, GError **error);

/* Whether @word is an address in an allocation, or is its end. */
bool ts_recorder_locate(TsRecorder *recorder, uint64_t word, uint64_t range[2]);

/* Whether @word is worth asking about, when it is one of many. */
bool ts_recorder_is_near(const TsRecorder *recorder, uint64_t word);

/* Finds all that the arguments lead to, and reads the tensors. */
bool ts_recorder_take_tensors(TsRecorder *recorder, GError **error);

/* tensors.c */

void ts_pointer_claim_map(TsPointer *pointer);

/* Divides the memory that the pointers reach into tensors, in the order of their addresses. */
bool ts_recorder_lay_out(TsRecorder *recorder, GError **error);

/* The one that has @address, or else the last that ends before it. */
TsRecordedTensor *ts_recorder_find_tensor(const TsRecorder *recorder, uint64_t address);

/* folder.c */

bool ts_recorder_write_inputs(TsRecorder *recorder, GError **error);
bool ts_recorder_write_outputs(TsRecorder *recorder, GError **error);

/* After a failure to write the inputs. */
void ts_recorder_remove_files(const TsRecorder *recorder);
