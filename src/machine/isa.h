/* The PTX ISA's sizes and operands, as plain data. nvcc reads this, so it has no GLib. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PTX_WARP 32
#define PTX_WARPGROUP 128
#define PTX_MAX_N 256         /* of an MMA */
#define PTX_MAX_REGISTERS 128 /* that one wgmma or tcgen05.ld fills in each thread */
#define TS_STEP_BYTES 32      /* along K, of one MMA. Some on sm_107 take twice as many */
#define TS_CHUNK 16           /* bytes that every swizzle keeps together */

/* Of an MMA's A and B. D is s32 for i8, which is signed, and f32 for the rest. */
typedef enum { PTX_F16, PTX_BF16, PTX_TF32, PTX_E4M3, PTX_I8, PTX_N_TYPES } PtxType;

/* Numbered as CUtensorMapSwizzle is. */
typedef enum {
  PTX_SWIZZLE_NONE,
  PTX_SWIZZLE_32,
  PTX_SWIZZLE_64,
  PTX_SWIZZLE_128,
  PTX_SWIZZLE_128_32, /* 128 bytes in 32-byte atoms */
  PTX_N_SWIZZLES,
} PtxSwizzle;

/* Of tcgen05.ld and tcgen05.st. */
typedef enum {
  PTX_LOAD_32X32B,
  PTX_LOAD_16X64B,
  PTX_LOAD_16X128B,
  PTX_LOAD_16X256B,
  PTX_LOAD_16X32BX2,
  PTX_N_LOAD_SHAPES,
} PtxLoadShape;

typedef struct __attribute__((aligned(16))) {
  uint32_t words[4];
} PtxChunk;

/* Opaque, like CUtensorMap. */
typedef struct __attribute__((aligned(128))) {
  uint64_t bits[16];
} PtxTensorMap;

typedef struct {
  PtxType type;
  bool transpose_a, transpose_b;
  bool is_a_in_registers;
  bool accumulate;
  uint32_t a_registers[4];
  uint64_t a, b; /* descriptors */
} PtxWgmma;

typedef enum {
  PTX_KIND_F16,
  PTX_KIND_TF32,
  PTX_KIND_F8F6F4,
  PTX_KIND_I8,
  PTX_KIND_MXF8F6F4, /* the first with block scaling */
  PTX_KIND_MXF4,
  PTX_KIND_MXF4NVF4,
} PtxKind;

/* What an MMA does with the buffer that can keep an operand for the next. */
typedef enum { PTX_DISCARD, PTX_FILL, PTX_USE, PTX_LAST_USE } PtxCollector;

typedef struct {
  PtxKind kind;
  bool is_a_in_tmem;
  bool accumulate;
  uint32_t d, a_tmem, instruction;
  uint64_t a, b;      /* descriptors */
  uint32_t scales[2]; /* in tensor memory */
  int scale_block;    /* elements along K that share one */
  int d_shift;        /* scale-input-d */
  PtxCollector collectors[2];
} PtxTcgen05Mma;
