/* What a mapping's numbers mean in hardware: banks, tensor-memory cells, threads and registers. */
#pragma once

#include "layout/mapping.h"

/* The functions below need this to have passed. */
bool ts_check_addresses(const TsMapping *mapping, GError **error);

/* Bits from the start of the bank line, or of tensor memory, that holds offset 0. */
static inline int64_t ts_bit_address(const TsMapping *mapping, int64_t offset) {
  return (offset + mapping->origin) * mapping->dtype.bits;
}

/* Shifts and masks, which unlike / and % are right for negative offsets too. */
static inline int ts_bank(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 5 & (TS_BANKS - 1));
}

/* Which 16 bytes of a 128-byte line. */
static inline int ts_chunk(const TsMapping *mapping, int64_t offset) {
  return (int)(ts_bit_address(mapping, offset) >> 7 & 7);
}

static inline int64_t ts_tmem_lane(const TsMapping *mapping, int64_t offset) {
  return ts_bit_address(mapping, offset) >> 21;
}

static inline int64_t ts_tmem_column(const TsMapping *mapping, int64_t offset) {
  return ts_bit_address(mapping, offset) >> 5 & 0xffff;
}

/* Elements from one lane of tensor memory to the next. */
static inline int64_t ts_tmem_lane_stride(int bits) { return (INT64_C(1) << 21) / bits; }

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
