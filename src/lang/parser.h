/* Tokens to a syntax tree. docs/language.md has the grammar. */
#pragma once

#include "lang/arithmetic.h"

typedef enum {
  TS_NODE_LITERAL,
  TS_NODE_NAME,        /* name<children>(children), both optional */
  TS_NODE_MEMBER,      /* subject.name or subject::name, with the same */
  TS_NODE_INSTRUCTION, /* name is a PTX spelling */
  TS_NODE_APPLY,       /* subject(children) */
  TS_NODE_TUPLE,
  TS_NODE_OPERATOR,         /* one or two children */
  TS_NODE_CHOICE,           /* condition ? a : b */
  TS_NODE_LAYOUT,           /* shape : stride */
  TS_NODE_CHAIN,            /* a o b o c */
  TS_NODE_SWIZZLED_POINTER, /* subject is the swizzle, value the pointer */
  TS_NODE_POINTER_TYPE,     /* subject* */
  TS_NODE_FORMULA,          /* see below */
  TS_NODE_BINDING,          /* name = subject: a statement or a keyword argument */
  TS_NODE_PROGRAM,
} TsNodeKind;

typedef struct TsNode TsNode;
struct TsNode {
  TsNodeKind kind;
  int start, end;
  int height, weight; /* the weight counts a shared node at each of its uses */
  const char *name;
  int name_start, name_end;
  bool is_qualified; /* it had a namespace, so it is no variable */
  int token;         /* an operator, or the bracket that opens a tuple */
  TsDialect dialect; /* of a formula */
  bool is_pasted;    /* the formula is a function from C or Python */
  const TsValue *value;
  TsNode *subject;
  TsNode **children;
  int count;
  int n_template; /* how many of the children stood in <> */
};

/* The child of a formula is its result. Its subject is a tuple of layouts: first the parameters, of
 * which there are n_template, then any local names. Each is name:extent, with _ for an open extent,
 * or else has the token '=' and a value in place of the extent. A macro's token is #define. */

/* The program's children are its statements. All but the last are bindings. */
const TsNode *ts_parse(TsArena *arena, const char *text, GError **error);

/* The T of static_cast<T>(x), or of T(x) if that is one of C's numbers. NULL for any other node. */
const char *ts_cast_target(const TsNode *node);
