/* For writing the language's functions: what the builtins share with each other and with the DSL.
 */
#pragma once

#include "catalog/tiled.h"
#include "lang/builtins/builtins.h"
#include "lang/source.h"
#include "layout/composed.h"
#include "layout/coordinates.h"
#include "layout/modes.h"
#include "layout/tiling.h"

/* Evaluates a text of the program's own, such as "tile_to_shape($0, append($1, 2), (1,0,2))". It
 * holds integers, tuples, symbols such as Major::K, $N for values[N], and calls of builtins and of
 * the catalog's entries, whose template arguments go in the brackets too. A NULL value is passed
 * on. */
const TsValue *ts_recipe(TsCall *call, const char *text, const TsValue *const *values);

#define TS_RECIPE(call, text, ...) ts_recipe(call, text, (const TsValue *[]){__VA_ARGS__})

static inline const TsValue *ts_call_integer(TsCall *call, int64_t integer) {
  return ts_value_integer(call->arena, integer);
}

static inline const TsValue *ts_call_symbol(TsCall *call, const char *symbol) {
  return ts_value_symbol(call->arena, symbol);
}

/* The function's first name, as a symbol. */
const TsValue *ts_call_own_name(TsCall *call);

/* The call as an expression, under the function's first name. */
const char *ts_call_text(TsCall *call);

/* The argument whose index is the variant. */
const TsValue *ts_call_argument(TsCall *call);

/* The place of the symbol @value in @choices, between commas. Otherwise fails and returns -1. */
int ts_call_choice(TsCall *call, const TsValue *value, const char *choices);

/* The Python string @value as a symbol, without its quotes. NULL with an error if it is none. */
const TsValue *ts_call_unquote(TsCall *call, const TsValue *value);

/* Reads the sizes of the first @count modes of a shape or a tiler. */
bool ts_call_sizes(TsCall *call, const TsValue *shape, int count, int64_t *sizes);

/* Both fail, and return NULL: for arguments that the real function takes, and that it refuses. */
void *ts_call_unsupported(TsCall *call);
void *ts_call_refuse(TsCall *call, const TsValue *argument);

/* In construct.c: plain layouts as the modes of one. */
const TsValue *ts_join_layouts(TsCall *call, const TsValue *const *layouts, int count);

/* In atoms.c */

/* The MMA or copy that @value is, or is one thread of. NULL if it is neither. */
const TsObject *ts_whole_of(const TsValue *value);

/* How many threads a tiled MMA or a tiled copy takes; 0 for any other value. */
int64_t ts_count_threads(const TsValue *value);

/* The call's variant is the operand. */
const TsValue *ts_partition(TsCall *call);
const TsValue *ts_partition_shape(TsCall *call);

/* In registers.c: the DSL's tma_partition, which gives the shared tensor first. */
const TsValue *ts_tma_partition(TsCall *call);

/* In tma.c */

typedef struct {
  const char *operation; /* CuTe's name */
  const TsValue *tensor, *shared;
  const TsValue *tile; /* from ts_tma_tile(); a NULL is passed on */
  int64_t ctas;
  TsDType internal; /* 0 bits: the tensor's type */
  bool is_dsl;
  bool unpacks;          /* 4-bit elements are padded, whatever @shared says */
  const TsValue *shares; /* of a tiled copy: from a CTA to its share of a box; NULL for an atom */
  int assumed_bits;      /* of an element, if the tensor does not say; may be 0 */
} TsTmaCall;

/* One CTA's tile of @tensor. With an @operand (else -1), @tiler is (M, N, K). @mma may be NULL. */
const TsValue *ts_tma_tile(TsCall *call, const TsValue *tensor, const TsValue *tiler,
                           const TsValue *mma, int operand);

/* The atom or the tiled copy; for a tensor with no element type, the number of elements that it
 * copies. Also gives the strides of its coordinates, and those for extents known at run time. */
const TsValue *ts_make_tma(TsCall *call, const TsTmaCall *tma, const TsValue **steps,
                           const TsValue **dynamic_steps);

/* The tensor of coordinates with those strides. */
const TsValue *ts_tma_tensor(TsCall *call, const TsValue *shape, const TsValue *steps);

/* In builders.c: the choices that CUTLASS's collective builders and the DSL's helpers both make. */

#define TS_MAJORS "Major::K,Major::MN"

/* In bits: a row of the widest swizzle, and of an atom with none. */
#define TS_WIDEST_ROW 1024
#define TS_CORE_ROW 128

/* The widest swizzle whose rows, of at most @limit bits, divide @bits: "K_SW128", "MN_INTER". */
const char *ts_widest_atom(TsArena *arena, bool mn_major, int64_t bits, int64_t limit);

/* The wgmma with these @types of A, B and C, and @majors of A and B. */
const TsValue *ts_select_wgmma(TsCall *call, const TsValue *const types[3], int64_t n,
                               bool has_register_a, const TsValue *const majors[2]);

/* The tcgen05.mma without scales for the type of A. @form holds the three types, M, N and the two
 * majors. */
const TsValue *ts_select_umma(TsCall *call, const TsValue *const form[7], bool pair,
                              bool a_in_tmem);

/* The tcgen05.ld for a warp's @lanes and @columns of an accumulator that is stored in @stored_bits.
 * With @turns_bytes, 32 lanes of M-major bytes are loaded for stmatrix too. */
const TsValue *ts_select_tmem_load(TsCall *call, int64_t lanes, int64_t columns, int bits,
                                   int stored_bits, bool m_major, bool turns_bytes);

/* If the call's first argument is a Sm1xxBlockwiseScaleConfig, then its layout for the operand that
 * is the variant. */
bool ts_is_blockwise_config(const TsValue *value);
const TsValue *ts_blockwise_scales(TsCall *call);

/* The scales of a @tile's A (TS_M) or B (TS_N) in shared memory, as the DSL and Rubin's kernels
 * have them. */
const TsValue *ts_stage_of_scales(TsCall *call, const TsMmaAtom *mma, const int64_t tile[3],
                                  const TsValue *vector, int axis);
