/* What a mapping's numbers mean in hardware: banks, tensor-memory cells, threads and registers. */
#pragma once

#include "layout/mapping.h"

/* The functions below need this to have passed. */
bool ts_check_addresses(const TsMapping *mapping, GError **error);

/* Bits from the start of the bank line, or of tensor memory, that holds offset 0. */
static inline int64_t ts_bit_address(const TsMapping *mapping, int64_t offset) {
  return (offset + mapping->origin) * mapping->dtype.bits >> mapping->counts_halves;
}

/* Shifts and masks, which unlike / and % are right for negative offsets too. */
static inline int ts_bank(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 5 & (TS_BANKS - 1));
}

/* Which 16 bytes of a 128-byte line. */
static inline int ts_chunk(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 7 & 7);
}

/* The catalog says more about a tensor in tensor memory than its strides do, in a TsFragment on the
 * tensor's layout. The mapping keeps it:
 *   warp_size   TS_TMEM_LANES, which tells it from a thread-value layout's
 *   extents     the rows and columns of one MMA, without the copies that the layout may add
 *   axis_names  set for an operand's picture, whose modes are (rows, columns, copies)
 *   dtype       the type stored, or for sparsity metadata the type that it describes
 *   thread_ids  set for a pair: from a CTA to its first row
 * In a picture of a pair, the second CTA's lanes follow the first's, from 128. */
static inline bool ts_tmem_is_picture(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TMEM && mapping->fragment.axis_names[0];
}

static inline int ts_tmem_ctas(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TMEM && mapping->fragment.thread_ids ? 2 : 1;
}

/* Offsets in one 32-bit cell. */
static inline int64_t ts_tmem_cell_size(const TsMapping *mapping) {
  return (32 << mapping->counts_halves) / mapping->dtype.bits;
}

/* lane << 16 | column */
static inline int64_t ts_tmem_address(const TsMapping *mapping, int64_t offset) {
  return ts_floor_div(offset + mapping->origin, ts_tmem_cell_size(mapping));
}

static inline int64_t ts_tmem_cta(const TsMapping *mapping, int64_t offset) {
  return ts_tmem_ctas(mapping) > 1 && ts_tmem_address(mapping, offset) >> 16 >= TS_TMEM_LANES;
}

static inline int64_t ts_tmem_lane(const TsMapping *mapping, int64_t offset) {
  return (ts_tmem_address(mapping, offset) >> 16) - TS_TMEM_LANES * ts_tmem_cta(mapping, offset);
}

static inline int64_t ts_tmem_column(const TsMapping *mapping, int64_t offset) {
  return ts_tmem_address(mapping, offset) & 0xffff;
}

/* Elements from one lane of tensor memory to the next. */
static inline int64_t ts_tmem_lane_stride(int bits) { return (INT64_C(1) << 21) / bits; }

/* Whether @mode, the first of a tensor, holds both axes of one MMA: ((rows, columns), tiles...).
 * Rows alone can be nested too, but then every step goes to another lane. */
static inline bool ts_tmem_holds_mma(const TsLayout *mode, int bits) {
  return mode && mode->rank > 1 && ts_layout_at(mode->modes[1], 1) < ts_tmem_lane_stride(bits);
}

/* That mode, or NULL if the mapping has none. */
static inline const TsLayout *ts_tmem_mma_mode(const TsMapping *mapping) {
  const TsLayout *mode = mapping->axes[0].nesting;
  return mapping->target == TS_TARGET_TMEM && !ts_tmem_is_picture(mapping) && mapping->rank != 2 &&
                 ts_tmem_holds_mma(mode, mapping->dtype.bits)
             ? mode
             : NULL;
}

/* Refuses a mapping that reaches outside tensor memory. */
bool ts_tmem_check_fit(const TsMapping *mapping, GError **error);

/* The rest is for thread-value mappings. */
static inline bool ts_has_threads(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TILE && mapping->fragment.holder <= TS_HELD_BY_ADDRESS;
}

/* A CTA or a warp, if those are the holders. */
static inline int64_t ts_thread(const TsMapping *mapping, int64_t element) {
  int64_t index = element % mapping->axes[0].size;
  return mapping->fragment.thread_ids ? ts_layout_at(mapping->fragment.thread_ids, index) : index;
}

static inline const char *ts_holder_prefix(const TsMapping *mapping) {
  return mapping->fragment.holder == TS_HELD_BY_CTA    ? "CTA"
         : mapping->fragment.holder == TS_HELD_BY_WARP ? "W"
                                                       : "T";
}

/* The cells are a warp's instructions, and the targets number their accumulator fragments. */
static inline bool ts_numbers_fragments(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_OFFSET && mapping->fragment.holder == TS_HELD_IN_COMMON;
}

static inline int ts_warp_size(const TsMapping *mapping) {
  return mapping->fragment.warp_size ? mapping->fragment.warp_size : TS_WARP;
}

static inline int64_t ts_thread_value(const TsMapping *mapping, int64_t element) {
  return element / mapping->axes[0].size;
}

/* As PTX declares them: 32 bits, or 64 for wider elements. */
static inline int ts_register_bits(const TsMapping *mapping) {
  return mapping->dtype.bits > 32 ? 64 : 32;
}

static inline int64_t ts_register(const TsMapping *mapping, int64_t element) {
  return ts_thread_value(mapping, element) * mapping->dtype.bits / ts_register_bits(mapping);
}

static inline int ts_register_bit(const TsMapping *mapping, int64_t element) {
  return (int)(ts_thread_value(mapping, element) * mapping->dtype.bits % ts_register_bits(mapping));
}
