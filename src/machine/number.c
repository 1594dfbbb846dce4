#include "machine/number.h"

#include <math.h>

const TsNumberInfo ts_numbers[TS_N_NUMBERS] = {
    [TS_PRED] = {"pred", 1},   [TS_B8] = {"b8", 8},       [TS_B16] = {"b16", 16},
    [TS_B32] = {"b32", 32},    [TS_B64] = {"b64", 64},    [TS_B128] = {"b128", 128},
    [TS_U4] = {"u4", 4},       [TS_U8] = {"u8", 8},       [TS_U16] = {"u16", 16},
    [TS_U32] = {"u32", 32},    [TS_U64] = {"u64", 64},    [TS_S4] = {"s4", 4},
    [TS_S8] = {"s8", 8},       [TS_S16] = {"s16", 16},    [TS_S32] = {"s32", 32},
    [TS_S64] = {"s64", 64},    [TS_F16] = {"f16", 16},    [TS_BF16] = {"bf16", 16},
    [TS_TF32] = {"tf32", 32},  [TS_F32] = {"f32", 32},    [TS_F64] = {"f64", 64},
    [TS_E4M3] = {"e4m3", 8},   [TS_E5M2] = {"e5m2", 8},   [TS_E2M3] = {"e2m3", 6},
    [TS_E3M2] = {"e3m2", 6},   [TS_E2M1] = {"e2m1", 4},   [TS_UE8M0] = {"ue8m0", 8},
    [TS_UE4M3] = {"ue4m3", 8}, [TS_UE5M3] = {"ue5m3", 8},
};

/* Codes leave out the sign and the padding. */
typedef struct {
  int exponent_bits, fraction_bits;
  uint32_t largest;  /* the code of the largest finite number */
  bool has_infinity; /* as the next code. Any others above are NaN */
  bool has_sign;
  int padding; /* low bits that are ignored */
} Format;

static const Format formats[TS_N_NUMBERS] = {
    [TS_F16] = {5, 10, 0x7bff, true, true},       [TS_BF16] = {8, 7, 0x7f7f, true, true},
    [TS_TF32] = {8, 10, 0x3fbff, true, true, 13}, [TS_F32] = {8, 23, 0x7f7fffff, true, true},
    [TS_E4M3] = {4, 3, 0x7e, false, true},        [TS_E5M2] = {5, 2, 0x7b, true, true},
    [TS_E2M3] = {2, 3, 0x1f, false, true},        [TS_E3M2] = {3, 2, 0x1f, false, true},
    [TS_E2M1] = {2, 1, 0x7, false, true},         [TS_UE8M0] = {8, 0, 0xfe, false, false},
    [TS_UE4M3] = {4, 3, 0x7e, false, false},      [TS_UE5M3] = {5, 3, 0xfe, false, false},
};

static double power_of_two(int exponent) {
  return (TsDouble){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}

static int bias(const Format *format) { return (1 << (format->exponent_bits - 1)) - 1; }

double ts_number_value(TsNumber type, uint64_t bits) {
  if (!ts_is_float(type)) {
    int spare = 64 - MIN(ts_numbers[type].bits, 64);
    return ts_is_signed(type) ? (double)((int64_t)(bits << spare) >> spare)
                              : (double)(bits << spare >> spare);
  }
  if (type == TS_F64)
    return (TsDouble){.bits = bits}.value;
  const Format *format = &formats[type];
  int width = format->exponent_bits + format->fraction_bits;
  bits >>= format->padding;
  uint32_t code = bits & ((1U << width) - 1);
  /* ue8m0 has no zero and no subnormals. */
  int exponent = MAX((int)(code >> format->fraction_bits), type != TS_UE8M0);
  uint32_t significand = code - ((uint32_t)(exponent - 1) << format->fraction_bits);
  double value = significand * power_of_two(exponent - bias(format) - format->fraction_bits);
  if (code > format->largest)
    value = format->has_infinity && code == format->largest + 1 ? INFINITY : NAN;
  return format->has_sign && bits >> width & 1 ? -value : value;
}

/* Drops the low @count bits of a magnitude. */
static uint64_t round_off(uint64_t magnitude, int count, TsRounding rounding, bool is_outward) {
  uint64_t half = UINT64_C(1) << (count - 1);
  uint64_t nudge = rounding == TS_RN    ? half - 1 + (magnitude >> count & 1)
                   : rounding == TS_RNA ? half
                   : is_outward         ? 2 * half - 1
                                        : 0;
  return (magnitude + nudge) >> count;
}

uint64_t ts_number_round(TsNumber type, double value, TsRounding rounding, bool satfinite) {
  uint64_t bits = (TsDouble){value}.bits;
  if (type == TS_F64)
    return bits - (satfinite && isinf(value));
  const Format *format = &formats[type];
  int width = format->exponent_bits + format->fraction_bits;
  uint64_t ones = (UINT64_C(1) << width) - 1;
  if (isnan(value))
    return ones << format->padding;

  bool is_negative = format->has_sign && signbit(value);
  bool is_outward = rounding == (is_negative ? TS_RM : TS_RP);
  int exponent = (int)(bits >> 52 & 0x7ff);
  uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent > 0) << 52;
  exponent += bias(format) - 1023;
  int kept = MAX(exponent, type != TS_UE8M0);
  int dropped = MIN(52 - format->fraction_bits + kept - exponent, 60);
  int64_t code = (int64_t)round_off(significand, dropped, rounding, is_outward) +
                 (kept - 1) * (INT64_C(1) << format->fraction_bits);
  if (code > format->largest) {
    bool overflows = isinf(value) || is_outward || rounding == TS_RN || rounding == TS_RNA;
    code = format->largest + (overflows && !satfinite && format->largest < ones);
  }
  return ((uint64_t)MAX(code, 0) | (uint64_t)is_negative << width) << format->padding;
}
