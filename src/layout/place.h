/* What a mapping's numbers mean in hardware: banks, tensor-memory cells, threads and registers. */
#pragma once

#include "layout/mapping.h"

/* The functions below need this to have passed. */
bool ts_check_addresses(const TsMapping *mapping, GError **error);

/* Where target 0 lies in its memory, in elements. */
static inline int64_t ts_mapping_origin(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_OFFSET ? mapping->offset.origin
         : mapping->target == TS_TARGET_TMEM ? mapping->tmem.origin
                                             : 0;
}

/* For offsets: bits from the start of the bank line that holds offset 0. */
static inline int64_t ts_bit_address(const TsMapping *mapping, int64_t offset) {
  return (offset + mapping->offset.origin) * mapping->dtype.bits;
}

/* Shifts and masks, which unlike / and % are right for negative offsets too. */
static inline int ts_bank(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 5 & (TS_BANKS - 1));
}

/* Which 16 bytes of a 128-byte line. */
static inline int ts_chunk(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 7 & 7);
}

/* The next part is for mappings to tensor memory. These two take any mapping. */
static inline bool ts_tmem_is_picture(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TMEM && mapping->tmem.fragment.is_picture;
}

static inline int ts_tmem_ctas(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TMEM && mapping->tmem.fragment.is_pair ? 2 : 1;
}

/* Offsets in one 32-bit cell. */
static inline int64_t ts_tmem_cell_size(const TsMapping *mapping) {
  return (32 << mapping->tmem.counts_halves) / mapping->dtype.bits;
}

/* The first bit of @offset within its cell. */
static inline int ts_tmem_bit(const TsMapping *mapping, int64_t offset) {
  int64_t position = (offset + mapping->tmem.origin) * mapping->dtype.bits;
  return (int)(position >> mapping->tmem.counts_halves & 31);
}

/* lane << 16 | column */
static inline int64_t ts_tmem_address(const TsMapping *mapping, int64_t offset) {
  return ts_floor_div(offset + mapping->tmem.origin, ts_tmem_cell_size(mapping));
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

bool ts_tmem_check_bits(int bits, GError **error);

/* Refuses a mapping that reaches outside tensor memory. */
bool ts_tmem_check_fit(const TsMapping *mapping, GError **error);

/* The columns of the SM that it is drawn in: Rubin's if it is known to be there, or needs them. */
static inline int ts_tmem_capacity(const TsMapping *mapping) {
  return mapping->tmem.fragment.is_rubin || mapping->tmem.columns > TS_TMEM_COLUMNS
             ? TS_RUBIN_TMEM_COLUMNS
             : TS_TMEM_COLUMNS;
}

/* What tcgen05.alloc must take for @columns: a power of 2, or past 512 a multiple of 32. */
static inline int64_t ts_tmem_allocation(int64_t columns) {
  int64_t allocated = 32;
  while (allocated < columns)
    allocated += allocated < TS_TMEM_COLUMNS ? allocated : 32;
  return allocated;
}

/* The rest is about threads. To ts_thread(), any mapping's first axis counts them. */
static inline bool ts_is_held(const TsMapping *mapping, TsHolder holder) {
  return mapping->target == TS_TARGET_TILE && mapping->fragment.holder == holder;
}

static inline bool ts_has_threads(const TsMapping *mapping) {
  return ts_is_held(mapping, TS_HELD_IN_REGISTERS) || ts_is_held(mapping, TS_HELD_BY_ADDRESS);
}

/* Whether it tells the user anything to name the elements that reach a target. */
static inline bool ts_has_owners_to_show(const TsMapping *mapping) {
  return !mapping->is_of_blocks && !ts_is_held(mapping, TS_HELD_IN_COMMON);
}

/* From an index along the first axis to a thread. NULL for the identity. */
static inline const TsLayout *ts_thread_ids(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TILE ? mapping->fragment.thread_ids : NULL;
}

/* A CTA or a warp, if those are the holders. */
static inline int64_t ts_thread(const TsMapping *mapping, int64_t element) {
  int64_t index = element % mapping->axes[0].size;
  return ts_thread_ids(mapping) ? ts_layout_at(ts_thread_ids(mapping), index) : index;
}

static inline const char *ts_holder_prefix(const TsMapping *mapping) {
  return ts_is_held(mapping, TS_HELD_BY_CTA)    ? "CTA"
         : ts_is_held(mapping, TS_HELD_BY_WARP) ? "W"
                                                : "T";
}

/* The cells are a warp's instructions, and the targets number their accumulator fragments. */
static inline bool ts_numbers_fragments(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_OFFSET && mapping->is_of_blocks;
}

static inline bool ts_has_banks(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_OFFSET && !mapping->is_of_blocks && !mapping->offset.row_bits;
}

static inline int ts_warp_size(const TsMapping *mapping) {
  return mapping->target == TS_TARGET_TILE && mapping->fragment.warp_size
             ? mapping->fragment.warp_size
             : TS_WARP;
}

/* Only Intel's are narrower than a warp. */
static inline bool ts_has_sub_groups(const TsMapping *mapping) {
  return ts_warp_size(mapping) < TS_WARP;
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
