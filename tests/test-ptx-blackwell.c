/* What came after Hopper, which no GPU has checked, against plain products and copies. The kernels
 * are in cases/blackwell. */
#include "launched.h"

#include <math.h>

static Launched launch_case(const char *name, const char *flags) {
  g_autofree char *path =
      g_build_filename(TS_SOURCE_DIR, "tests", "cases", "blackwell", name, NULL);
  return launch_with(path, flags);
}

/* A finite number, from the widths of its fields alone. */
static double decode(const char *type, uint32_t bits) {
  const char *name = g_str_equal(type, "f16") ? "e5m10" : g_str_equal(type, "f32") ? "e8m23" : type;
  const char *fields = strchr(name, 'e');
  int e = fields[1] - '0', m = (int)g_ascii_strtoll(fields + 3, NULL, 10);
  int exponent = (int)(bits >> m) & ((1 << e) - 1), bias = (1 << (e - 1)) - 1;
  double fraction = ldexp(bits & ((1U << m) - 1), -m);
  return (bits >> (e + m) ? -1 : 1) * ldexp(fraction + (exponent > 0), MAX(exponent, 1) - bias);
}

typedef struct {
  int64_t rows, columns;
  double *values;
} Matrix;

static void matrix_clear(Matrix *self) { g_free(self->values); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, matrix_clear)

/* It is empty if the launch has no such tensor. */
static Matrix read_matrix(const Launched *run, const char *name) {
  int index = find_tensor(run, name);
  if (index < 0)
    return (Matrix){0};
  const TsGlobalBuffer *buffer = &run->launch->launch.buffers[index];
  const void *bytes = g_str_equal(name, "C") ? (const void *)run->output : buffer->bytes;
  TsDType type = run->launch->dtypes[index];
  Matrix self = {buffer->shape[0], buffer->shape[1],
                 g_new0(double, buffer->shape[0] * buffer->shape[1])};
  for (int64_t i = 0; i < self.rows * self.columns; i++)
    self.values[i] = decode(type.name, bits_at(bytes, i * type.bits, type.bits));
  return self;
}

/* A or B, with its scale factors if it has any. */
static Matrix read_factor(const Launched *run, const char *name, const char *scales_name) {
  Matrix self = read_matrix(run, name);
  g_auto(Matrix) scales = read_matrix(run, scales_name);
  for (int64_t i = 0; scales.values && i < self.rows * self.columns; i++)
    self.values[i] *= scales.values[i * scales.columns / self.columns];
  return self;
}

#define SINGLE(a, b, c, bytes, types, way)                                                         \
  "--kernel single --grid 1 --block 128 --tensor A=" a " --tensor B=" b " --tensor C=" c           \
  ":128x32 --arg C --arg A --arg " #bytes " --arg " #types " --arg " #way
#define HALVES(c, types, way)                                                                      \
  "--arg A,box=128x64,swizzle=128 --arg B,box=32x64,swizzle=128 " SINGLE(                          \
      "f16:128x64:-3..3", "f16:32x64:-3..3", c, 20480, types, way)
#define NARROW(a, a_map, b, b_map, bytes, types)                                                   \
  "--arg A,box=128x128,swizzle=128,type=" a_map " --arg B,box=32x128,swizzle=128,type=" b_map      \
  " " SINGLE(a ":128x128:-6.0..6.0", b ":32x128:-6.0..6.0", "f32", bytes, types, 4)
#define WARP(a, b)                                                                                 \
  "--kernel " a "_" b " --grid 1 --block 32 --tensor A=" a ":16x32:-6.0..6.0 --tensor B=" b        \
  ":8x32:-6.0..6.0 --tensor C=f32:16x8 --arg A --arg B --arg C "
#define SCALES "--tensor SA=ue8m0:16x1:1..16 --tensor SB=ue8m0:8x1:1..16 --arg SA --arg SB"

static const struct {
  const char *file, *flags;
  double factor;
} products[] = {
    {"f16-sums.json", "", 1},
    {"mxfp8-sm100.json", "", 1},
    {"mxfp4-sm100.json", "", 1},
    {"nvfp4-sm100.json", "", 1},
    {"mixed-sm100.json", "", 1},
    {"fp8-sm107.json", "", 1},
    {"mxfp8-sm107.json", "", 1},
    {"ue5m3-sm107.json", "", 1},
    {"mxfp8-sm120.json", "", 1},
    {"mxfp4-sm120.json", "", 1},
    {"nvfp4-sm120.json", "", 1},
    {"sm100.ptx",
     "--kernel pairs --grid 4 --block 128 --tensor A=f16:256x64:random --tensor "
     "B=f16:128x64:random "
     "--tensor C=f32:256x128 --arg A,box=64x64,swizzle=128 --arg B,box=32x64,swizzle=128 --arg C",
     1},
    {"sm100.ptx", HALVES("f32", 0x10, 0), 1},
    {"sm100.ptx", HALVES("f16", 0, 0), 1},
    {"sm100.ptx", HALVES("f32", 0x10, 1), 1},    /* A is stored to tensor memory */
    {"sm100.ptx", HALVES("f32", 0x10, 2), 1},    /* A is copied there */
    {"sm100.ptx", HALVES("f32", 0x2010, 0), -1}, /* A is negated */
    {"sm100.ptx", HALVES("f32", 0x4010, 1), -1}, /* B is */
    {"sm100.ptx", HALVES("f32", 0x6010, 0), 1},
    {"sm100.ptx", HALVES("f32", 0x10, 3), 1.25}, /* scale-input-d */
    {"sm100.ptx", HALVES("f16", 0x2000, 3), -1.25},
    {"sm100.ptx", NARROW("e2m1", "u4_padded", "e3m2", "u6_padded", 11264, 0x1290), 1},
    {"sm100.ptx", NARROW("e2m3", "u6_padded", "e4m3", "u8", 16384, 0x190), 1},
    {"sm120.ptx", WARP("e2m1", "e3m2") "--arg 0 --arg 0", 1},
    {"sm120.ptx", WARP("e2m3", "e4m3") "--arg 0 --arg 0", 1},
    {"sm120.ptx", WARP("e5m2", "e2m1") "--arg 0 --arg 0", 1},
    {"sm120.ptx", WARP("e3m2", "e2m3") SCALES, 1},
    {"sm120.ptx", WARP("e4m3", "e2m1") SCALES, 1},
};

/* Every sum is exact in C's type. */
START_TEST(a_kernel_gives_the_product) {
  g_auto(Launched) run = launch_case(products[_i].file, products[_i].flags);
  g_auto(Matrix) a = read_factor(&run, "A", "SA"), b = read_factor(&run, "B", "SB");
  g_auto(Matrix) c = read_matrix(&run, "C");
  int64_t zeros = 0;
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t j = 0; j < b.rows; j++) {
      double sum = 0, found = c.values[i * c.columns + j];
      for (int64_t k = 0; k < a.columns; k++)
        sum += products[_i].factor * a.values[i * a.columns + k] * b.values[j * a.columns + k];
      if (found != sum)
        ck_abort_msg("C[%d, %d] is %g, not %g", (int)i, (int)j, found, sum);
      zeros += sum == 0;
    }
  ck_assert_int_lt(zeros, c.rows * c.columns / 8);
}

START_TEST(rows_are_gathered_and_scattered_through_maps_that_the_kernel_makes) {
  g_auto(Launched) run = launch_case("rows.json", "");
  g_auto(Matrix) a = read_matrix(&run, "A"), c = read_matrix(&run, "C");
  ck_assert(a.values && c.values);
  const int32_t *rows = input_of(&run, "I");
  int outside = 0;
  for (int i = 0; i < 32; i++) {
    bool is_inside = rows[i] >= 0 && rows[i] < a.rows;
    outside += !is_inside;
    for (int j = 0; j < 32; j++)
      ck_assert_double_eq(c.values[(31 - i) * 32 + j],
                          is_inside && 24 + j < a.columns ? a.values[rows[i] * 48 + 24 + j] : 0);
  }
  ck_assert_int_gt(outside, 0);
}

START_TEST(a_persistent_kernel_covers_each_tile_once) {
  g_auto(Launched) run = launch_case(
      "sm100.ptx", "--kernel persistent --grid 10,7,3 --block 64 --tensor C=s32:2x210 --arg C");
  uint32_t taken = 0;
  for (int64_t i = 0; i < 210; i++) {
    ck_assert_uint_eq(bits_at(run.output, 32 * i, 32), 1);
    taken += bits_at(run.output, 32 * (210 + i), 32);
  }
  /* Each thread of the host starts a cluster. */
  ck_assert(taken > 0 || g_get_num_processors() >= 105);
}

START_TEST(st_bulk_clears_its_bytes_and_no_others) {
  g_auto(Launched) run =
      launch_case("sm100.ptx", "--kernel clear --grid 1 --block 128 --tensor A=s32:128:1..999 "
                               "--tensor C=s32:128:-1 --arg A --arg C --arg 6 --arg 200");
  const uint32_t *a = input_of(&run, "A");
  for (int64_t i = 0; i < 128; i++)
    ck_assert_uint_eq(bits_at(run.output, 32 * i, 32), i >= 6 && i < 56 ? 0 : a[i]);
}

START_TEST(redux_orders_floats_as_the_isa_says) {
  static const float groups[8][4] = {
      {1, -5, 3, 2},   {-1, -2, -8, -4},       {0.0F, -0.0F, 0.0F, -0.0F},  {NAN, 2, -3, 1},
      {-7, 2, 4, NAN}, {NAN, -NAN, NAN, -NAN}, {-INFINITY, 6, INFINITY, 9}, {1e-40F, -2e-40F, 1, 1},
  };
  /* min and max, then both with .abs. */
  static const float expected[8][4] = {
      {-5, 3, 1, 5},
      {-8, -1, 1, 8},
      {-0.0F, 0.0F, 0.0F, 0.0F},
      {-3, 2, 1, 3},
      {-7, 4, 2, 7},
      {NAN, NAN, NAN, NAN},
      {-INFINITY, INFINITY, 6, INFINITY},
      {-2e-40F, 1, 1e-40F, 1},
  };
  g_autofree char *path = scratch_path("groups");
  ck_assert(g_file_set_contents(path, (const char *)groups, sizeof groups, NULL));
  g_autofree char *flags = g_strdup_printf("--kernel extremes --grid 1 --block 32 --tensor "
                                           "A=f32:32:%s --tensor C=f32:8x32 --arg A --arg C",
                                           path);
  g_auto(Launched) run = launch_case("sm100.ptx", flags);
  for (int64_t op = 0; op < 8; op++)
    for (int lane = 0; lane < 32; lane++) {
      const float *group = groups[lane / 4], *value = &expected[lane / 4][op % 4];
      bool is_nan = isnan(*value) || (op >= 4 && (isnan(group[0]) || isnan(group[3])));
      ck_assert_uint_eq(bits_at(run.output, 32 * (32 * op + lane), 32),
                        is_nan ? 0x7fffffff : bits_at(value, 0, 32));
    }
}

START_TEST(printf_prints_as_the_c_library_does) {
  g_auto(Launched) run = launch_case(
      "sm100.ptx", "--kernel print --grid 1 --block 2 --tensor C=s32:1 --arg -3 --arg 2.625");
  g_autoptr(GString) expected = g_string_new(NULL);
  for (unsigned thread = 0; thread < 2; thread++)
    g_string_append_printf(expected, "%d|%5u|%-4x|%lld|%c|%.2f|%+e|%6.3s|%hd|%*d|%3c|100%%\n", -3,
                           thread, 171, -3 * (1LL << 33), 'q', 2.625, 2.625, "tiles", (short)98304,
                           4, -3, 'r');
  ck_assert_str_eq(member(json_node_get_object(run.report), "printed"), expected->str);
}

static void add(TCase *tests) {
  add_table_test(tests, a_kernel_gives_the_product, products);
  tcase_add_test(tests, rows_are_gathered_and_scattered_through_maps_that_the_kernel_makes);
  tcase_add_test(tests, a_persistent_kernel_covers_each_tile_once);
  tcase_add_test(tests, st_bulk_clears_its_bytes_and_no_others);
  tcase_add_test(tests, redux_orders_floats_as_the_isa_says);
  tcase_add_test(tests, printf_prints_as_the_c_library_does);
}

int main(void) { return run_tests("ptx-blackwell", add); }
