/* The values of PTX's arithmetic: against a Hopper GPU, and by the ISA for what it lacks. */
#include "numbers.h"
#include "ptx/arithmetic/atomic.h"
#include "snippet.h"

#include <math.h>

#define INPUTS 8192
#define SOURCES "abcf"

/* The inputs are those of tools/record-arithmetic.py. */
static uint64_t edge(TsNumber type, int index) {
  uint64_t sign = UINT64_C(1) << (ts_numbers[type].bits - 1), unit = UINT64_C(1)
                                                                     << fraction_bits(type);
  uint64_t one = sign / 2 - unit, infinity = sign - unit;
  uint64_t integers[] = {0, 1, 2, 7, 8, 16, 24, 31, 32, 33, 64, 255, sign - 1, sign, -2, -1};
  uint64_t floats[] = {
      0,        1,        unit, one - unit, one - 1, one,          one + 1,  infinity - 1,
      infinity, sign - 9, 0,    unit - 1,   one,     infinity - 1, infinity, infinity + 1};
  return ts_is_float(type) ? floats[index] + (index >= 10 ? sign : 0) : integers[index];
}

static uint64_t draw(TsNumber type, uint64_t seed) {
  static const int limits[] = {-150, -149, -127, -126, -25, -24, -15, -14, 7,
                               8,    15,   16,   31,   32,  63,  64,  127, 128};
  uint64_t choice = mix(seed + (UINT64_C(1) << 32));
  int64_t pick = (int64_t)(choice >> 8);
  if (!ts_is_float(type))
    return choice % 5 < 2 ? pick % 72 - choice % 5 * 36 : draw_digits(seed, ts_numbers[type].bits);
  int64_t top = (int64_t)ones(exponent_bits(type)), bias = top / 2;
  int64_t near = bias + pick % 7 - 3, far = bias + pick % 61 - 30;
  int64_t exponents[] = {
      near,       near,           near,          far, far, bias + limits[pick % 18],
      pick & top, (pick + 2) & 3, top - pick % 3};
  uint64_t head = choice >> 63 << exponent_bits(type) | CLAMP(exponents[choice % 256 % 9], 0, top);
  return head << fraction_bits(type) | draw_digits(seed, fraction_bits(type));
}

static const uint64_t *column(TsPackedType type, int source, int n_sources) {
  static uint64_t *columns[TS_N_NUMBERS][3][4][5];
  uint64_t **values = &columns[type.number][type.count][source][n_sources];
  if (*values)
    return *values;
  *values = g_new0(uint64_t, INPUTS);
  int bits = ts_numbers[type.number].bits;
  for (int row = 0; row < INPUTS; row++)
    for (int half = 0; half < type.count; half++) {
      bool is_edge = row < 1 << 4 * MIN(n_sources, 3) && source < 3 && bits > 1;
      uint64_t value = is_edge ? edge(type.number, ((row >> 4 * source) + 5 * half) % 16)
                               : draw(type.number, 8 * row + 2 * source + half);
      (*values)[row] |= (value & ones(bits)) << bits * half;
    }
  return *values;
}

typedef uint64_t Results[INPUTS][2];

/* Every other warp runs in two halves, which must leave each other alone. */
static void run_form(Snippet *snippet, Results results) {
  const TsOperand *sources[4], *d = snippet_register(snippet, 'd'),
                               *e = snippet_register(snippet, 'e');
  int count = 0;
  for (int i = 0; i < 4; i++) {
    sources[i] = snippet_register(snippet, SOURCES[i]);
    count += snippet->types[SOURCES[i] - 'a'].count > 0;
  }
  for (int first = 0; first < INPUTS; first += PTX_WARP) {
    for (int i = 0; i < 4; i++) {
      const uint64_t *values = column(snippet->types[SOURCES[i] - 'a'], i, count);
      for (int lane = 0; sources[i] && lane < PTX_WARP; lane++)
        ts_write_lane(&snippet->warp, sources[i], lane, values[first + lane]);
    }
    uint32_t lanes = first & PTX_WARP ? (uint32_t)mix(first) : UINT32_MAX;
    snippet_run(snippet, lanes);
    if (~lanes)
      snippet_run(snippet, ~lanes);
    for (int lane = 0; lane < PTX_WARP; lane++) {
      results[first + lane][0] = ts_read_lane(&snippet->warp, d, lane);
      results[first + lane][1] = e ? ts_read_lane(&snippet->warp, e, lane) : 0;
    }
  }
}

static void run_atomic(const char *ptx, const char *registers, Results results) {
  g_auto(GStrv) opcode = g_strsplit(ptx, ".", -1), words = g_strsplit(registers, " ", -1);
  TsAtomicOp op = ts_take_one_of(&(TsDecoder){.count = 1, .modifiers = {opcode[2]}},
                                 "add min max inc dec and or xor exch cas", -1);
  TsPackedType type = type_named(words[0] + 2);
  int count = op == TS_ATOMIC_CAS ? 3 : 2;
  const uint64_t *a = column(type, 0, count), *b = column(type, 1, count),
                 *c = column(type, 2, count);
  for (int i = 0; i < INPUTS; i++) {
    results[i][0] = ts_atomic_combine(op, type, g_str_equal(opcode[1], "global"), a[i], b[i], c[i]);
    results[i][1] = 0;
  }
}

static void run_row(JsonObject *row, Results results) {
  const char *ptx = member(row, "ptx"), *registers = member(row, "registers");
  if (strstr(ptx, "[at]")) {
    run_atomic(ptx, registers, results);
  } else {
    g_autoptr(Snippet) snippet = snippet_new(ptx, registers);
    run_form(snippet, results);
  }
}

START_TEST(exact_forms_give_a_gpus_bits) {
  static Results results;
  g_autoptr(GPtrArray) rows = load_cases("arithmetic.jsonl");
  for (guint i = 0; i < rows->len; i++)
    if (member(rows->pdata[i], "digest")) {
      run_row(rows->pdata[i], results);
      ck_assert_msg(has_digest(results, sizeof results, member(rows->pdata[i], "digest")), "%s",
                    member(rows->pdata[i], "ptx"));
    }
}

/* The ISA's bound on a GPU's error, at the argument @a. */
static double allowed_error(const char *ptx, TsNumber type, double a, double result) {
  if (g_str_has_prefix(ptx, "sin") || g_str_has_prefix(ptx, "cos"))
    return fabs(a) <= 2 * G_PI ? exp2(-20.5) : fabs(a) <= 100 * G_PI ? exp2(-14.7) : INFINITY;
  if (g_str_has_prefix(ptx, "lg2"))
    return 0x1p-22 * MAX(fabs(result), 1);
  if (g_str_has_prefix(ptx, "tanh"))
    return type == TS_F32 ? 0x1p-11 * fabs(result) : type == TS_F16 ? exp2(-10.987) : 0x1p-8;
  if (type == TS_F64) /* it gives none: this is the last place that is kept */
    return fabs(result) * (strstr(ptx, "ftz") ? 0x1p-20 : 0x1p-52);
  if (type != TS_F32)
    return fabs(result) * (type == TS_F16 ? exp2(-9.9) : 0x1p-7);
  return fabs(result) *
         (g_str_has_prefix(ptx, "div") || g_str_has_prefix(ptx, "ex2") ? 0x1p-22 : exp2(-22.9));
}

static bool is_special(double value) { return !isfinite(value) || value == 0; }

static bool is_near(const char *ptx, TsNumber type, uint64_t a, uint64_t own, uint64_t recorded) {
  double argument = ts_number_value(type, a);
  double x = ts_number_value(type, own), y = ts_number_value(type, recorded);
  if (own == recorded || is_special(argument) || !isfinite(x) || !isfinite(y))
    return own == recorded;
  double last_place = fabs(x - ts_number_value(type, own ^ 1));
  return fabs(x - y) <= allowed_error(ptx, type, argument, x) + last_place;
}

START_TEST(approximate_forms_are_within_the_isas_bounds_of_a_gpu) {
  static Results results;
  g_autoptr(GPtrArray) rows = load_cases("arithmetic.jsonl");
  for (guint i = 0; i < rows->len; i++) {
    const char *ptx = member(rows->pdata[i], "ptx"), *text = member(rows->pdata[i], "values");
    if (!text)
      continue;
    run_row(rows->pdata[i], results);
    TsPackedType type = type_named(strrchr(member(rows->pdata[i], "registers"), ':') + 1);
    const uint64_t *a = column(type, 0, g_str_has_prefix(ptx, "div") ? 2 : 1);
    int bits = ts_numbers[type.number].bits;
    g_auto(GStrv) values = g_strsplit(text, " ", -1);
    for (int j = 0; values[j]; j++)
      for (int at = 0; at < bits * type.count; at += bits) {
        uint64_t recorded = g_ascii_strtoull(values[j], NULL, 16) >> at & ones(bits);
        if (!is_near(ptx, type.number, a[j] >> at, results[j][0] >> at & ones(bits), recorded))
          ck_abort_msg("%s of %" PRIx64 ": %" PRIx64 ", not %s", ptx, a[j], results[j][0],
                       values[j]);
      }
  }
}

#define HALVES_OF(op) "mov.b64 {p, q}, a; mov.b64 {r, s}, b; " op "; mov.b64 d, {p, q}"
#define PAIRS "d:b64 a:f32x2 b:f32x2 c:f32x2 p:f32 q:f32 r:f32 s:f32 t:f32 u:f32"
#define SINGLES "d:f32 a:f32 b:f32 c:f32 p:f32 q:f32 r:f32"

/* Forms that came after Hopper, and what the ISA says they are in terms of those that it has. */
static const struct {
  const char *ptx, *same_as, *registers;
} laws[] = {
    {"add.f32x2 d, a, b", HALVES_OF("add.f32 p, p, r; add.f32 q, q, s"), PAIRS},
    {"sub.rm.f32x2 d, a, b", HALVES_OF("sub.rm.f32 p, p, r; sub.rm.f32 q, q, s"), PAIRS},
    {"mul.ftz.f32x2 d, a, b", HALVES_OF("mul.ftz.f32 p, p, r; mul.ftz.f32 q, q, s"), PAIRS},
    {"fma.rn.f32x2 d, a, b, c",
     HALVES_OF("mov.b64 {t, u}, c; fma.rn.f32 p, p, r, t; fma.rn.f32 q, q, s, u"), PAIRS},
    {"fma.rp.ftz.f32x2 d, a, b, c",
     HALVES_OF("mov.b64 {t, u}, c; fma.rp.ftz.f32 p, p, r, t; fma.rp.ftz.f32 q, q, s, u"), PAIRS},
    {"add.f32.f16 d, a, b", "cvt.f32.f16 p, a; add.f32 d, p, b", "d:f32 a:f16 b:f32 p:f32"},
    {"sub.rz.sat.f32.bf16 d, a, b", "cvt.f32.bf16 p, a; sub.rz.sat.f32 d, p, b",
     "d:f32 a:bf16 b:f32 p:f32"},
    {"fma.rn.f32.bf16 d, a, b, c", "cvt.f32.bf16 p, a; cvt.f32.bf16 q, b; fma.rn.f32 d, p, q, c",
     "d:f32 a:bf16 b:bf16 c:f32 p:f32 q:f32"},
    {"max.f32 d, a, b, c", "max.f32 p, a, b; max.f32 d, p, c", SINGLES},
    {"min.ftz.NaN.f32 d, a, b, c", "min.ftz.NaN.f32 p, a, b; min.ftz.NaN.f32 d, p, c", SINGLES},
    {"max.abs.f32 d, a, b, c",
     "abs.f32 p, a; abs.f32 q, b; abs.f32 r, c; max.f32 p, p, q; max.f32 d, p, r", SINGLES},
    {"cvt.rs.bf16x2.f32 d, a, b, 0", "cvt.rz.bf16x2.f32 d, a, b", SINGLES},
    {"cvt.rn.satfinite.e4m3x2.bf16x2 d, a",
     "mov.b32 {r, s}, a; cvt.f32.bf16 p, r; cvt.f32.bf16 q, s; cvt.rn.satfinite.e4m3x2.f32 d, q, p",
     "d:b16 a:bf16x2 p:f32 q:f32 r:b16 s:b16"},
    /* A source may be the result. */
    {"mov.b64 d, a; mad.lo.s64 d, d, d, d", "mad.lo.s64 d, a, a, a", "d:s64 a:s64"},
    {"mov.b32 d, a; mov.b32 e, b; mov.v2.b32 {d, e}, {e, d}", "mov.b32 d, b; mov.b32 e, a",
     "d:b32 e:b32 a:b32 b:b32"},
};

START_TEST(later_forms_are_made_of_earlier_ones) {
  static Results own, expected;
  g_autoptr(Snippet) form = snippet_new(laws[_i].ptx, laws[_i].registers);
  g_autoptr(Snippet) parts = snippet_new(laws[_i].same_as, laws[_i].registers);
  run_form(form, own);
  run_form(parts, expected);
  ck_assert_msg(!memcmp(own, expected, sizeof own), "%s", laws[_i].ptx);
}

/* As the OCP's microscaling formats have them: runs of evenly spaced numbers, each twice as far
 * apart as the last. */
static const struct {
  const char *name, *registers;
  int count, first_run, shift;
  double least, most;
} small_types[] = {
    {"e2m1", "d:b8 e:f16x2 a:f32 b:f32", 8, 4, 4, 0.5, 6},
    {"e2m3", "d:b16 e:f16x2 a:f32 b:f32", 32, 16, 8, 0.125, 7.5},
    {"e3m2", "d:b16 e:f16x2 a:f32 b:f32", 32, 8, 8, 0.0625, 28},
};

START_TEST(small_types_round_to_the_nearest_and_widen_exactly) {
  int count = small_types[_i].count, run = small_types[_i].first_run;
  double sizes[32] = {0}, gap = small_types[_i].least;
  for (int code = 1; code < count; code++) {
    sizes[code] = sizes[code - 1] + gap;
    gap *= code >= run && code % (run / 2) == 0 ? 2 : 1;
  }
  ck_assert(sizes[count - 1] == small_types[_i].most);

  static Results results;
  g_autofree char *ptx =
      g_strdup_printf("cvt.rn.satfinite.%sx2.f32 d, a, b; cvt.rn.f16x2.%sx2 e, d",
                      small_types[_i].name, small_types[_i].name);
  g_autoptr(Snippet) snippet = snippet_new(ptx, small_types[_i].registers);
  run_form(snippet, results);
  for (int half = 0; half < 2; half++)
    for (int i = 0; i < INPUTS; i++) {
      double value = ts_f32_value(column(type_named("f32"), 1 - half, 2)[i]);
      int code = 0;
      for (double size = fabs(value); code < count - 1; code++) {
        double middle = (sizes[code] + sizes[code + 1]) / 2;
        if (size < middle || (size == middle && code % 2 == 0))
          break;
      }
      bool is_negative = !isnan(value) && signbit(value);
      int shift = small_types[_i].shift;
      if ((int)(results[i][0] >> shift * half & ones(shift)) != code + is_negative * count ||
          ts_number_value(TS_F16, results[i][1] >> 16 * half) !=
              (is_negative ? -1 : 1) * sizes[code])
        ck_abort_msg("%s of %a", ptx, value);
    }
}

/* Worked out from the ISA. */
static const struct {
  const char *ptx, *registers;
  uint64_t expected;
} examples[] = {
    {"cvt.rz.ue8m0x2.f32 d, 3.0, 0.75", "d:b16", 0x807e},
    {"cvt.rp.ue8m0x2.f32 d, 3.0, 0.5", "d:b16", 0x817e},
    {"cvt.rp.ue8m0x2.f32 d, 0f7f7fffff, 0.0", "d:b16", 0xff00},
    {"cvt.rp.satfinite.ue8m0x2.f32 d, 0f7f7fffff, 0f7fc00000", "d:b16", 0xfeff},
    {"cvt.rp.ue8m0x2.f32 d, 0f00400000, 0f00400001", "d:b16", 0x0001},
    {"cvt.rz.satfinite.ue8m0x2.bf16x2 d, 0x7f804040", "d:b16", 0xfe80},
    {"cvt.rn.bf16x2.ue8m0x2 d, 0x007f", "d:b32", 0x00403f80},
    {"cvt.rn.bf16x2.ue8m0x2 d, 0xfffe", "d:b32", 0x7fff7f00},
    {"cvt.rn.satfinite.relu.e2m1x2.f32 d, 2.5, -3.0", "d:b8", 0x40},
    {"cvt.rn.satfinite.e2m1x2.f16x2 d, 0xc6003e00", "d:b8", 0xf3},
    {"cvt.rs.bf16x2.f32 d, 0f3f804000, 0fbf804000, 0xbfffc000", "d:b32", 0x3f80bf81},
    {"cvt.rn.satfinite.tf32.f32 d, 0f7f7fffff", "d:b32", 0x7f7fe000},
};

START_TEST(later_conversions_follow_the_isa) {
  g_autoptr(Snippet) snippet = snippet_new(examples[_i].ptx, examples[_i].registers);
  snippet_run(snippet, 1);
  ck_assert_uint_eq(ts_read_lane(&snippet->warp, snippet_register(snippet, 'd'), 0),
                    examples[_i].expected);
}

static const struct {
  const char *ptx, *cause;
} refusals[] = {
    {"add.s64 r, l, l", "operands"},
    {"add.s64 l, l, r", "operands"},
    {"add.s32 r, r", "operands"},
    {"add.s32 r, r, r, r", "operands"},
    {"add.s32 1, r, r", "operands"},
    {"add.s32 r, {r, r}, r", "operands"},
    {"add.f32x2 r, r, r", "operands"},
    {"mul.wide.u32 r, r, r", "operands"},
    {"selp.b32 r, r, r, r", "operands"},
    {"setp.eq.s32 r, r, r", "operands"},
    {"setp.eq.f16x2 p, r, r", "operands"},
    {"lop3.b32 r, r, r, r, r", "operands"},
    {"cvt.u64.u32 r, r", "operands"},
    {"cvt.u32.u64 r, r", "operands"},
    {"cvt.u32.u32 q, r", "operands"},
    {"cvt.rn.f16x2.f32 r, r", "operands"},
    {"mov.b64 l, {r, h}", "operands"},
    {"mov.b64 {r, r, r}, l", "operands"},
    {"mov.b128 q, 0", "operands"},
    {"mov.b128 l, q", "operands"},
    {"mov.v4.b64 {l, l}, {l, l}", "operands"},
    {"add.sat.u32 r, r, r", ".sat"},
    {"add.rz.f16 h, h, h", ".rz"},
    {"add.ftz.f64 l, l, l", ".ftz"},
    {"add.s32.s32 r, r, r", ".s32"},
    {"mul.wide.u64 q, l, l", "not modelled"},
    {"fma.f32 r, r, r, r", "not modelled"},
    {"cvt.f16.f32 h, r", "not modelled"},
    {"cvt.rs.f16x2.f32 r, r, r, r", "not modelled"},
    {"vadd.s32.s32.s32 r, r, r", "not modelled"},
};

START_TEST(a_malformed_instruction_is_refused) {
  g_autoptr(Snippet) snippet = snippet_new(refusals[_i].ptx, "p:pred h:b16 r:b32 l:b64 q:b128");
  ck_assert_msg(snippet->refusal, "%s", refusals[_i].ptx);
  assert_contains(snippet->refusal, refusals[_i].cause);
}

static void add(TCase *tests) {
  tcase_add_test(tests, exact_forms_give_a_gpus_bits);
  tcase_add_test(tests, approximate_forms_are_within_the_isas_bounds_of_a_gpu);
  add_table_test(tests, later_forms_are_made_of_earlier_ones, laws);
  add_table_test(tests, small_types_round_to_the_nearest_and_widen_exactly, small_types);
  add_table_test(tests, later_conversions_follow_the_isa, examples);
  add_table_test(tests, a_malformed_instruction_is_refused, refusals);
}

int main(void) { return run_tests("ptx-arithmetic", add); }
