/* The PTX that the kernels use, one function for each instruction. On a GPU each is inline assembly
 * (instructions-*.cuh); on the CPU it is the model's. Shared and tensor memory are reached only
 * through these, by 32-bit address, so that the model sees every access. */
#pragma once

#include "probe/kernels/kernels.h"

#ifdef __CUDACC__
#define PTX static __device__ __forceinline__
#define DEVICE PTX
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define CLUSTER_OF_2 __cluster_dims__(2, 1, 1)
#define KERNEL(name, attributes, body)                                                             \
  extern "C" __global__ void attributes __launch_bounds__(256, 1)                                  \
      name(const __grid_constant__ TsKernelParameters parameters) {                                \
    const TsKernelParameters *p = &parameters;                                                     \
    body;                                                                                          \
  }
#else
#define PTX
#define DEVICE static inline
#define UNROLL
#define NO_UNROLL
#define KERNEL(name, attributes, body)                                                             \
  void name(const TsKernelParameters *p) { body; }
#endif

/* Every N of a wgmma. */
/* clang-format off */
#define PTX_EACH_N(X) \
  X(8) X(16) X(24) X(32) X(40) X(48) X(56) X(64) X(72) X(80) X(88) X(96) X(104) X(112) X(120) \
  X(128) X(136) X(144) X(152) X(160) X(168) X(176) X(184) X(192) X(200) X(208) X(216) X(224) \
  X(232) X(240) X(248) X(256)
/* clang-format on */

#define PTX_MOST_LOADED 32        /* registers of one tcgen05.ld */
#define PTX_MOST_ACCUMULATORS 128 /* registers of one wgmma */
#define PTX_STORED 8              /* registers of one tcgen05.st */

typedef struct __attribute__((aligned(16))) {
  uint32_t words[4];
} PtxChunk;

typedef struct {
  TsSampleType type;
  bool transpose_a, transpose_b;
  bool is_a_in_registers;
  bool accumulate;
  uint32_t a_registers[4];
  uint64_t a, b;
} PtxWgmma;

typedef enum { PTX_KIND_F16, PTX_KIND_TF32, PTX_KIND_F8F6F4, PTX_KIND_I8 } PtxKind;

typedef struct {
  PtxKind kind;
  bool is_a_in_tmem;
  bool accumulate;
  uint32_t d, a_tmem, instruction;
  uint64_t a, b;
} PtxTcgen05Mma;

PTX int ptx_thread(void);
PTX int ptx_cta(void);
PTX uint32_t ptx_shared_base(void);
PTX uint64_t ptx_nanoseconds(void);
PTX void ptx_sync_warp(void);
PTX bool ptx_vote_all(bool mine); /* it reconverges the warp too */
PTX void ptx_sync_cta(void);
PTX PtxChunk ptx_ld_shared(uint32_t address);
PTX void ptx_st_shared(uint32_t address, PtxChunk chunk);

/* sm_80 and later. */
PTX void ptx_cp_async(uint32_t to, const void *from, int bytes); /* the rest of the 16 are zeros */
PTX void ptx_cp_async_commit(void);
PTX void ptx_cp_async_wait(void);
PTX void ptx_ldmatrix(int count, bool transpose, uint32_t *registers, uint32_t address);
PTX void ptx_mma(TsSampleType type, uint32_t *d, const uint32_t *a, const uint32_t *b);

/* sm_90 and later. */
PTX void ptx_sync_cluster(void);
PTX void ptx_fence_proxy_async(void);
PTX void ptx_mbarrier_init(uint32_t barrier, int count);
PTX void ptx_fence_mbarrier_init(void);
PTX void ptx_mbarrier_arrive_expect_tx(uint32_t barrier, int bytes);
PTX bool ptx_mbarrier_try_wait(uint32_t barrier, int parity);
PTX void ptx_tma_load(uint32_t to, const TsTensorMap *map, int x, int y, uint32_t barrier);

/* sm_90a. On a GPU @n must be a constant, and the three instructions of a group are one piece of
 * assembly: ptxas wants none of the branches that choose the opcode to lie between them. */
#ifdef __CUDACC__
PTX void ptx_wgmma_group(int n, uint32_t *d, const PtxWgmma *mma);
#else
void ptx_wgmma_fence(void);
void ptx_wgmma(int n, uint32_t *d, const PtxWgmma *mma);
void ptx_wgmma_commit(void);
#define ptx_wgmma_group(n, d, mma) (ptx_wgmma_fence(), ptx_wgmma(n, d, mma), ptx_wgmma_commit())
#endif
PTX void ptx_wgmma_wait(int n, uint32_t *d);

/* sm_100a, sm_103a and sm_110a. On a GPU @ctas, the cta_group, must be a constant. */
PTX void ptx_tcgen05_alloc(int ctas, uint32_t slot, int columns);
PTX void ptx_tcgen05_relinquish(int ctas);
PTX void ptx_tcgen05_dealloc(int ctas, uint32_t address, int columns);
PTX void ptx_tcgen05_fence_before_sync(void);
PTX void ptx_tcgen05_fence_after_sync(void);
PTX void ptx_tcgen05_st(uint32_t address, const uint32_t *registers); /* 32x32b.x8 */
PTX void ptx_tcgen05_wait_st(void);
/* 4, 8, 16 or 32 registers. 16x32bx2's split is @repeat. */
PTX void ptx_tcgen05_ld(TsSampleLoad shape, int repeat, uint32_t *registers, uint32_t address);
PTX void ptx_tcgen05_wait_ld(void);
PTX void ptx_tcgen05_mma(int ctas, const PtxTcgen05Mma *mma);
PTX void ptx_tcgen05_commit(int ctas, uint32_t barrier, uint16_t mask); /* a pair multicasts */

#ifdef __CUDACC__
#include "probe/kernels/instructions-common.cuh"
#include "probe/kernels/instructions-tcgen05.cuh"
#include "probe/kernels/instructions-wgmma.cuh"
#endif
