/* A launch: all that a GPU is told about running a kernel, except its code and its parameters. */
#pragma once

#include "base/base.h"
#include "machine/isa.h"

/* Hopper's and Blackwell's limits. */
#define TS_MAX_CTA_THREADS 1024
#define TS_MAX_CLUSTER_CTAS 16 /* more than 8 is not portable */
#define TS_MAX_SHARED_BYTES (227 << 10)
#define TS_MAX_TENSOR_DIMENSIONS 5 /* of a tensor map */
#define TS_MAX_COLUMNS 512         /* of tensor memory */

#define TS_RUBIN_SHARED_BYTES (327 << 10)
#define TS_RUBIN_COLUMNS 576

#define TS_MAX_TENSOR_RANK 8
#define TS_MAX_BUFFERS 128
#define TS_MAX_TENSOR_ELEMENTS (1 << 29) /* of all of a launch's tensors together */

/* An allocation in global memory. */
typedef struct {
  uint64_t address; /* as the kernel sees it */
  uint8_t *bytes;
  size_t size;

  /* If it is a row-major tensor, whose elements are then followed. */
  const char *name;
  int element_bits, rank;
  int64_t shape[TS_MAX_TENSOR_RANK];
  bool is_column_major; /* a matrix of whole bytes may be, as a sample's operand */
} TsGlobalBuffer;

/* An address for a launch's buffer @index, so far from the others that an overrun reaches none. */
static inline uint64_t ts_buffer_address(int index) {
  return UINT64_C(0x700000000000) + ((uint64_t)index << 36);
}

/* Numbered as CUtensorMapDataType is. */
typedef enum {
  TS_TMA_U8,
  TS_TMA_U16,
  TS_TMA_U32,
  TS_TMA_S32,
  TS_TMA_U64,
  TS_TMA_S64,
  TS_TMA_F16, /* the first floating-point type */
  TS_TMA_F32,
  TS_TMA_F64,
  TS_TMA_BF16,
  TS_TMA_F32_FTZ,
  TS_TMA_TF32,
  TS_TMA_TF32_FTZ,
  TS_TMA_U4,        /* 16U4_ALIGN8B: dense */
  TS_TMA_U4_PADDED, /* 16U4_ALIGN16B: in shared memory, each 16 elements take 16 bytes */
  TS_TMA_U6_PADDED, /* 16U6_ALIGN16B: likewise */
  TS_N_TMA_TYPES,
} TsTmaType;

/* An element's width in global memory. */
int ts_tma_type_bits(TsTmaType type);

/* The same in shared memory, with its share of any padding. */
static inline int ts_tma_shared_bits(TsTmaType type) {
  return type >= TS_TMA_U4_PADDED ? 8 : ts_tma_type_bits(type);
}

/* The arguments of cuTensorMapEncodeTiled(), with no interleaving. Axis 0 is the contiguous one. */
typedef struct {
  TsTmaType type;
  int dimensions;
  uint64_t address;
  uint64_t extents[TS_MAX_TENSOR_DIMENSIONS];     /* in elements */
  uint64_t strides[TS_MAX_TENSOR_DIMENSIONS - 1]; /* in bytes, from axis 1 */
  uint32_t box[TS_MAX_TENSOR_DIMENSIONS];
  uint32_t element_strides[TS_MAX_TENSOR_DIMENSIONS]; /* 1 to copy every element of the box */
  PtxSwizzle swizzle;
  bool fills_with_nan; /* outside the tensor; otherwise with zeros */
} TsTensorMap;

typedef struct {
  int grid[3], block[3], cluster[3]; /* x, y, z. The grid counts CTAs */
  int shared_bytes;                  /* static and dynamic together */
  const TsGlobalBuffer *buffers;
  int n_buffers;
  const TsTensorMap *maps;
  int n_maps;
  /* A word that the kernel stores to mean "no value", or 0. Accumulating onto it is a fault. */
  uint32_t sentinel;
  bool is_rubin; /* the code is for sm_107 */
} TsLaunch;

static inline int ts_launch_tmem_columns(const TsLaunch *launch) {
  return launch->is_rubin ? TS_RUBIN_COLUMNS : TS_MAX_COLUMNS;
}

static inline int64_t ts_dim3_size(const int dim3[3]) {
  return ts_mul(ts_mul(dim3[0], dim3[1]), dim3[2]);
}

/* Refuses what the driver would refuse, in the launch's sizes or in one of its tensor maps. */
bool ts_launch_check(const TsLaunch *launch, GError **error);

/* The index of the buffer called @name, or -1 with @error. */
int ts_launch_find_tensor(const TsLaunch *launch, const char *name, GError **error);

/* The buffer of an element such as "A:3,5", whose row-major @index it sets. */
const TsGlobalBuffer *ts_launch_find_element(const TsLaunch *launch, const char *text,
                                             int64_t *index, GError **error);

/* Where CTA @rank of a cluster is in a checked launch's grid. Both count along x first. */
void ts_launch_locate_cta(const TsLaunch *launch, int64_t cluster, int rank, int position[3]);

/* Writes what a kernel's parameters hold in place of a CUtensorMap, whose format is not public. */
void ts_tensor_map_encode(PtxTensorMap *handle, const TsTensorMap *map);

/* Any bytes give a map, though seldom a valid one. */
TsTensorMap ts_tensor_map_decode(const PtxTensorMap *handle);

/* The rule of cuTensorMapEncodeTiled() that @map breaks, or NULL. */
const char *ts_tensor_map_find_flaw(const TsTensorMap *map);
