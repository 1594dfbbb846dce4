/* A mapping sends each element of a space with named axes to a target: an offset, a place in a
 * tile, or a cell of tensor memory. Elements are numbered with the first axis fastest. Views,
 * comparisons and exports know layouts only in this form. */
#pragma once

#include "layout/value.h"

#define TS_MAX_LEVELS 12
#define TS_BANKS 32
#define TS_BANK_BITS 32
#define TS_CHUNK_BITS 128
#define TS_LINE_BITS 1024
#define TS_TMEM_LANES 128
#define TS_TMEM_COLUMNS 512
#define TS_RUBIN_TMEM_COLUMNS 576
#define TS_WARP 32

/* How many targets a caller reads at once, on its stack. */
#define TS_SPAN 1024

typedef struct {
  const char *name;
  int64_t size;
  const TsLayout *nesting; /* NULL if the axis is flat */
  int n_levels;
  int64_t levels[TS_MAX_LEVELS]; /* ascending periods of the structure along the axis */
} TsAxis;

/* Ignores a @period that does not divide the axis into several parts. */
void ts_axis_add_level(TsAxis *axis, int64_t period);

typedef enum {
  TS_TARGET_OFFSET,
  TS_TARGET_TILE, /* the axes are thread and value; a target is a column-major index in the tile */
  TS_TARGET_TMEM,
  TS_TARGET_COORDINATE, /* a target is the column-major index of a coordinate in a box */
} TsTarget;

typedef struct {
  int64_t origin;         /* where offset 0 lies, in elements from the start of a bank line */
  int64_t base_address;   /* the byte address of offset 0, if it was given */
  int64_t capacity;       /* what CUTLASS would allocate, if it is a CUTLASS 2 class; else 0 */
  TsSwizzle swizzle;      /* in elements, if it is a CuTe layout under one */
  const char *bad_stride; /* why that class's default stride cannot hold the extent; may be NULL */
  int row_bits; /* not 0: it lies in a processor's tile register, which has such rows and no banks
                 */
} TsOffsetTarget;

typedef struct {
  int64_t origin;          /* where offset 0 lies, in elements from lane 0, column 0 */
  int64_t columns;         /* how many reach from column 0 to the last one used */
  bool counts_halves;      /* see TsPointer */
  TsTmemFragment fragment; /* zeroed if only the strides are known */
} TsTmemTarget;

/* The smallest box that holds every coordinate, and that starts at 0 or below. */
typedef struct {
  int count;
  const TsValue *nesting; /* a tuple of the coordinates' numbers */
  int64_t corner[TS_MAX_COORDINATES], weights[TS_MAX_COORDINATES];
  int64_t least[TS_MAX_COORDINATES], most[TS_MAX_COORDINATES]; /* that are reached */
} TsCoordinateBox;

void ts_box_split(const TsCoordinateBox *box, int64_t target, int64_t *coordinates);
const TsValue *ts_box_nest(TsArena *arena, const TsCoordinateBox *box, const int64_t *coordinates);

/* Whether only the first two coordinates vary. */
bool ts_box_is_flat(const TsCoordinateBox *box);

/* Whether equal targets can be different coordinates. Either may be NULL: see ts_mapping_box(). */
bool ts_boxes_differ(const TsCoordinateBox *a, const TsCoordinateBox *b);

/* "((1,2),3)" */
void ts_box_print(const TsCoordinateBox *box, int64_t target, GString *out);

typedef struct {
  int64_t element; /* the lowest */
  int64_t count;   /* 0: nothing is there */
} TsOwners;

typedef struct {
  const char *name;
  int64_t value, mask; /* the mask has the bits that take part */
} TsXorTerm;

/* How one element's target comes about. */
typedef struct {
  int n_steps;
  struct {
    const char *title, *text;
  } steps[6];
  TsXorTerm terms[2]; /* one XOR, to be shown bit by bit, if a mask is set */
  const char *result_name;
} TsDerivation;

void ts_derivation_add(TsDerivation *derivation, const char *title, const char *text);

typedef struct {
  void (*read)(const TsMapping *, int64_t first, int64_t step, int count, int64_t *targets);
  /* Used only if the mapping has a closed inverse. */
  TsOwners (*locate)(const TsMapping *, int64_t target);
  int64_t (*nth_owner)(const TsMapping *, int64_t lowest, int64_t n); /* if a count exceeds 1 */
  void (*derive)(const TsMapping *, int64_t element, TsArena *, TsDerivation *);
} TsMappingOps;

typedef struct TsOwnerTable TsOwnerTable;

struct TsMapping {
  const TsMappingOps *ops;
  int rank;
  TsAxis *axes;
  int64_t size;
  int64_t low, high; /* every target lies between these */

  /* Set if the axes are read as CuTe arranges an MMA's operand: ((rows, columns), tiles down, tiles
   * across, stages...). Then these, one fewer, are drawn and asked for: row, column, stages... */
  const TsAxis *matrix;

  TsTarget target; /* which member of the union is set */
  union {
    TsOffsetTarget offset;
    struct {
      TsAxis tile[2];
      TsFragment fragment;
    };
    TsTmemTarget tmem;
    const TsCoordinateBox *box;
  };

  TsDType dtype;
  bool dtype_assumed; /* nobody said; the width only serves to draw banks */
  bool permuted;      /* some address bits are XORed */
  const char *note;   /* says which unit a swizzle counts in; may be NULL */
  bool first_across;  /* by convention the first axis is drawn horizontally */
  bool is_of_blocks;  /* an element stands for a block of a kernel's tile, such as one MMA's */

  bool has_closed_inverse;
  const TsOwnerTable *owner_table;
};

/* NULL unless the targets are coordinates. */
static inline const TsCoordinateBox *ts_mapping_box(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_COORDINATE ? mapping->box : NULL;
}

/* 0 unless it is a CUTLASS 2 class. */
static inline int64_t ts_mapping_capacity(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_OFFSET ? mapping->offset.capacity : 0;
}

/* The targets of @count elements, @step apart from @first. */
static inline void ts_mapping_read(const TsMapping *mapping, int64_t first, int64_t step, int count,
                                   int64_t *targets) {
  mapping->ops->read(mapping, first, step, count, targets);
}

int64_t ts_mapping_at(const TsMapping *mapping, int64_t element);

/* Receives consecutive elements. Returns false to stop. */
typedef bool (*TsSpanFunc)(int64_t first, int count, const int64_t *targets, void *data);

/* Visits every element. Fails if there are over TS_MAX_WORK, or if the job is cancelled. */
bool ts_mapping_scan(const TsMapping *mapping, TsSpanFunc func, void *data, GError **error);

/* Sets low and high by visiting every element. */
bool ts_mapping_measure(TsMapping *mapping, GError **error);

/* Call once before the next four. Without a closed inverse it builds a table of bounded size. */
bool ts_mapping_prepare_inverse(TsMapping *mapping, TsArena *arena, GError **error);
TsOwners ts_mapping_locate(const TsMapping *mapping, int64_t target);

int64_t ts_mapping_count_targets(const TsMapping *mapping);
int64_t ts_mapping_most_owners(const TsMapping *mapping);

/* Stores the lowest @most of @owners, and returns how many it stored. */
int ts_mapping_list_owners(const TsMapping *mapping, TsOwners owners, int most, int64_t *elements);

int64_t ts_mapping_axis_step(const TsMapping *mapping, int axis);
int64_t ts_mapping_coordinate(const TsMapping *mapping, int64_t element, int axis);

/* "(3,10)", one number for each axis. */
void ts_mapping_print_element(const TsMapping *mapping, int64_t element, GString *out);

/* "8 × 64", the axes' sizes. */
const char *ts_mapping_size_text(TsArena *arena, const TsMapping *mapping);

/* The matrix's axes if there is one, or else the mapping's own. */
static inline const TsAxis *ts_matrix_axes(const TsMapping *mapping) {
  return mapping->matrix ? mapping->matrix : mapping->axes;
}

static inline int ts_matrix_rank(const TsMapping *mapping) {
  return mapping->rank - (mapping->matrix != NULL);
}

/* From an element to its index along those axes, the first fastest; and back. */
int64_t ts_matrix_index(const TsMapping *mapping, int64_t element);
int64_t ts_matrix_element(const TsMapping *mapping, int64_t index);
int64_t ts_matrix_coordinate(const TsMapping *mapping, int64_t index, int axis);

/* The axes along which people name an element: a fragment's tile, or else those. */
static inline const TsAxis *ts_mapping_place_axes(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TILE ? mapping->tile : ts_matrix_axes(mapping);
}

/* The first of the matrix's axes whose first step changes the offset by 1, or -1. */
int ts_mapping_vector_axis(const TsMapping *mapping);

/* If each 16 bytes along that axis end in padding, how many elements come before it; else 0. */
int64_t ts_padded_vector(const TsMapping *mapping);

/* Makes the targets of a mapping of rank 2 places in a tile. */
void ts_mapping_set_fragment(TsMapping *mapping, const TsFragment *fragment);

/* The width in which a layout of no type is drawn, under @swizzle. */
int ts_assumed_bits(TsSwizzle swizzle);

/* For a layout, composed layout or tensor. @dtype may be unknown. */
TsMapping *ts_mapping_from_value(TsArena *arena, const TsValue *value, TsDType dtype,
                                 GError **error);
