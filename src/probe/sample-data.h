/* A sample as plain data, which the host and the kernels share. nvcc reads this, so it has no GLib.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TS_SAMPLE_MAX_EXTENT 256 /* of M, N and K */
#define TS_SAMPLE_MAX_STEPS 32   /* MMAs along K, each of 32 bytes */
#define TS_STEP_BYTES 32
#define TS_CHUNK 16 /* bytes that every swizzle keeps together */
#define TS_SAMPLE_UNSET (-1)
#define TS_SAMPLE_SENTINEL 0xff /* every byte of a dump that no operand reached */

typedef enum { TS_SAMPLE_SM80, TS_SAMPLE_SM90, TS_SAMPLE_SM100, TS_N_SAMPLE_ARCHS } TsSampleArch;

/* D is s32 for i8, which is signed, and f32 for the rest. */
typedef enum {
  TS_SAMPLE_F16,
  TS_SAMPLE_BF16,
  TS_SAMPLE_TF32,
  TS_SAMPLE_E4M3,
  TS_SAMPLE_I8,
  TS_N_SAMPLE_TYPES,
} TsSampleType;

typedef enum {
  TS_SAMPLE_SWIZZLE_NONE,
  TS_SAMPLE_SWIZZLE_32,
  TS_SAMPLE_SWIZZLE_64,
  TS_SAMPLE_SWIZZLE_128,
  TS_SAMPLE_SWIZZLE_128_32, /* 128 bytes in 32-byte atoms */
  TS_N_SAMPLE_SWIZZLES,
} TsSampleSwizzle;

typedef enum { TS_FROM_SHARED, TS_FROM_REGISTERS, TS_FROM_TMEM, TS_N_SOURCES } TsSampleSource;

typedef enum {
  TS_LOAD_32X32B,
  TS_LOAD_16X64B,
  TS_LOAD_16X128B,
  TS_LOAD_16X256B,
  TS_LOAD_16X32BX2,
  TS_N_LOADS,
} TsSampleLoad;

/* What the user chooses. Each is an integer or one of the enums above, or TS_SAMPLE_UNSET. */
typedef enum {
  TS_OPTION_ARCH,
  TS_OPTION_DTYPE,
  TS_OPTION_CTA_GROUP,
  TS_OPTION_M, /* of the whole pair */
  TS_OPTION_N,
  TS_OPTION_K,
  TS_OPTION_SOURCE_A,
  TS_OPTION_MAJOR_A, /* 0 is K, 1 is MN */
  TS_OPTION_MAJOR_B,
  TS_OPTION_SWIZZLE,
  TS_OPTION_LD,
  /* These change a descriptor and leave the data as it is. */
  TS_OPTION_LBO_A,
  TS_OPTION_SBO_A,
  TS_OPTION_READ_SWIZZLE_A,
  TS_OPTION_LBO_B,
  TS_OPTION_SBO_B,
  TS_OPTION_READ_SWIZZLE_B,
  TS_N_SAMPLE_OPTIONS,
} TsSampleOption;

typedef struct {
  int values[TS_N_SAMPLE_OPTIONS];
} TsSampleOptions;

/* A tile in one CTA's shared memory is whole swizzle atoms, laid along M or N first and then along
 * K. Where the operand ends inside an atom, the rest of the atom is zero. */
typedef struct {
  int rows;      /* in one CTA; the second CTA of a pair has the next ones */
  int padded[2]; /* rows and K, rounded up to whole atoms */
  int bytes;
  bool mn_major;
  TsSampleSwizzle swizzle;
  int atom_width, atom_lines; /* bytes along the major axis, and lines of them */
  TsSampleSource source; /* where the MMA takes it from. It passes through shared memory first */
  int held_words;        /* if not from there: registers of a thread, or columns of TMEM */
  int lbo, sbo;          /* in bytes: those that describe the tile */
  bool is_edited;
  int read_lbo, read_sbo; /* in the edited descriptor; the tile's own where there is no edit */
  TsSampleSwizzle read_swizzle;
  int offset; /* in bytes from A's tile; a multiple of 1024 */
} TsSampleTile;

typedef struct {
  TsSampleOptions options; /* with the defaults filled in. What does not apply stays unset */
  TsSampleArch arch;
  TsSampleType type;
  int m, n, k;
  int element_bytes, steps;
  int ctas, threads; /* threads in each CTA */
  int warps[2];      /* sm80: along M and along N, M first */
  TsSampleTile tiles[2];
  int shared_bytes; /* that a CTA asks for */

  /* sm100. Each warp loads its first 16 lanes (or all 32) from column 0 upward, in instructions of
   * this repeat; then its other 16 lanes, if D has any there. 16x32bx2's split is the repeat. */
  TsSampleLoad load;
  int load_repeat;
  int tmem_columns; /* of D */

  int registers; /* of D, in each thread */
} TsSample;

/* What a kernel leaves behind, raw. In each, the first CTA's part comes before the second's. */
typedef enum {
  TS_DUMP_SHARED_A, /* the tile's bytes */
  TS_DUMP_SHARED_B,
  /* [thread][register] as ldmatrix filled them: one MMA's, then along M or N, then along K.
   * Or [128 lanes][column] of tensor memory. Empty for an operand read from shared memory. */
  TS_DUMP_HELD_A,
  TS_DUMP_HELD_B,
  TS_DUMP_TMEM_D,      /* [128 lanes][column] */
  TS_DUMP_REGISTERS_D, /* [thread][register]: one instruction's, then along M, then along N */
  TS_N_DUMPS,
} TsDump;

/* What the kernel gave the tensor core. 0 where the instruction has no such operand. */
typedef struct {
  uint64_t shared[2][TS_SAMPLE_MAX_STEPS]; /* A's and B's descriptor at each step along K */
  uint32_t instruction;
} TsIssuedWords;
