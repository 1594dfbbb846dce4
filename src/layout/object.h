/* Instructions and tiled operations: several layouts that are named, drawn and picked together. */
#pragma once

#include "layout/value.h"

#define TS_MAX_OPERANDS 8
#define TS_MAX_MEMBERS 32
#define TS_MAX_FACTS 32

typedef enum {
  TS_ROLE_ALONE,
  TS_ROLE_A,      /* M x K */
  TS_ROLE_B,      /* N x K */
  TS_ROLE_C,      /* M x N */
  TS_ROLE_SOURCE, /* these two share one tile */
  TS_ROLE_DESTINATION,
} TsRole;

typedef struct {
  const char *name; /* "A": what --operand takes */
  const char *caption;
  TsRole role;
  const TsValue *value;
} TsOperand;

typedef struct {
  const char *name, *text;
} TsFact;

typedef enum { TS_OBJECT_MMA, TS_OBJECT_COPY, TS_OBJECT_THREAD, TS_OBJECT_OTHER } TsObjectKind;

struct TsObject {
  TsObjectKind kind;
  const char *text; /* an expression for it */
  int n_operands, n_members, n_facts;
  TsOperand operands[TS_MAX_OPERANDS];
  struct {
    const char *name;
    const TsValue *value;
  } members[TS_MAX_MEMBERS]; /* what :: and . reach */
  TsFact facts[TS_MAX_FACTS];
  const char *highlight; /* a selection to show it with; may be NULL */
  const void *details;   /* the kind's own */
};

TsObject *ts_object_new(TsArena *arena, TsObjectKind kind, const char *text);
void ts_object_add_operand(TsObject *object, TsOperand operand);
void ts_object_add_member(TsObject *object, const char *name, const TsValue *value);
void ts_object_add_fact(TsObject *object, const char *name, const char *text);
const TsValue *ts_object_member(const TsObject *object, const char *name);
const TsValue *ts_value_object(TsArena *arena, const TsObject *object);

/* @layout as a thread-value layout. Fails unless it has two modes and stays within the tile. */
const TsValue *ts_value_fragment(TsArena *arena, const TsLayout *layout, TsFragment fragment,
                                 GError **error);
