/* PTX's types of number, and their values. */
#pragma once

#include "base/base.h"

typedef enum {
  TS_PRED,
  TS_B8,
  TS_B16,
  TS_B32,
  TS_B64,
  TS_B128,
  TS_U4,
  TS_U8,
  TS_U16,
  TS_U32,
  TS_U64,
  TS_S4,
  TS_S8,
  TS_S16,
  TS_S32,
  TS_S64,
  TS_F16, /* the first floating-point type */
  TS_BF16,
  TS_TF32,
  TS_F32,
  TS_F64,
  TS_E4M3,
  TS_E5M2,
  TS_E2M3,
  TS_E3M2,
  TS_E2M1,
  TS_UE8M0,
  TS_UE4M3,
  TS_UE5M3,
  TS_N_NUMBERS,
} TsNumber;

typedef struct {
  const char *name; /* PTX's, with no dot */
  int bits;
} TsNumberInfo;

extern const TsNumberInfo ts_numbers[TS_N_NUMBERS];

static inline bool ts_is_float(TsNumber type) { return type >= TS_F16; }
static inline bool ts_is_signed(TsNumber type) { return type >= TS_S4 && type <= TS_S64; }

/* PTX's .rn, .rz, .rm, .rp and .rna. */
typedef enum { TS_RN, TS_RZ, TS_RM, TS_RP, TS_RNA } TsRounding;

/* The value of the low bits of @bits. Only a 64-bit integer can lose anything. */
double ts_number_value(TsNumber type, uint64_t bits);

/* The bits of @value in a floating-point @type. With @satfinite, an overflow gives the largest
 * finite number. */
uint64_t ts_number_round(TsNumber type, double value, TsRounding rounding, bool satfinite);

/* On a function whose loops vectorise: it is built again for AVX2 and FMA, and the loader chooses.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define TS_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TS_VECTORIZED
#endif

typedef union {
  uint32_t bits;
  float value;
} TsSingle;

typedef union {
  double value;
  uint64_t bits;
} TsDouble;

static inline float ts_f32_value(uint32_t bits) { return (TsSingle){.bits = bits}.value; }
static inline uint32_t ts_f32_bits(float value) { return (TsSingle){.value = value}.bits; }
