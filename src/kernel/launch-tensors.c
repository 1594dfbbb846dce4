/* A launch's tensors, and the numbers in them. */
#include "base/job.h"
#include "kernel/measure.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define MAX_NAME 64
#define SMALL 3 /* every floating-point type but ue8m0 holds the integers up to here */

/* The type as a floating-point one, or -1. */
static int float_type(TsDType dtype) {
  for (TsNumber type = TS_F16; dtype.name && type < TS_N_NUMBERS; type++)
    if (g_str_equal(ts_numbers[type].name, dtype.name))
      return (int)type;
  return -1;
}

static bool is_signed(TsDType dtype) { return dtype.name && dtype.name[0] == 's'; }
static uint64_t mask_of(TsDType dtype) { return UINT64_MAX >> (64 - dtype.bits); }

static bool refuse_value(const char *value, TsDType dtype, GError **error) {
  g_autofree char *width = g_strdup_printf("b%d", dtype.bits);
  return ts_refuse(error, _("%.64s is not a value of %s"), value, dtype.name ? dtype.name : width);
}

/* A bare width takes both signs. */
static bool read_integer(const char *text, TsDType dtype, uint64_t *bits) {
  bool is_negative = *text == '-', is_hex = g_str_has_prefix(text + is_negative, "0x");
  uint64_t half = mask_of(dtype) / 2, size = 0;
  uint64_t most = is_negative ? (dtype.name && !is_signed(dtype) ? 0 : half + 1)
                              : (is_signed(dtype) ? half : mask_of(dtype));
  bool fits = g_ascii_string_to_unsigned(text + is_negative + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0,
                                         most, &size, NULL);
  *bits = (is_negative ? -size : size) & mask_of(dtype);
  return fits;
}

/* It may be rounded, but must stay in the type's range. */
static bool read_float(const char *text, TsNumber type, uint64_t *bits) {
  char *end;
  double value = g_ascii_strtod(text, &end);
  if (end == text || *end)
    return false;
  *bits = ts_number_round(type, value, TS_RN, isfinite(value));
  double held = ts_number_value(type, *bits);
  if (!isfinite(value))
    return isnan(value) ? isnan(held) : held == value;
  double largest = ts_number_value(type, ts_number_round(type, INFINITY, TS_RN, true));
  /* The margin lets the largest number be written with few digits. */
  return fabs(value) / 1.000001 <= largest && (value >= 0 || signbit(held)) &&
         (value != 0 || held == 0);
}

bool ts_launch_number(TsTree *node, TsDType dtype, uint64_t *bits, GError **error) {
  char spelled[G_ASCII_DTOSTR_BUF_SIZE];
  const char *text = spelled;
  if (ts_tree_is(node, TS_TREE_REAL) && !isfinite(node->real))
    return ts_refuse(error, _("the number is too large"));
  if (ts_tree_is(node, TS_TREE_INTEGER))
    *ts_put_decimal(spelled, node->integer) = '\0';
  else if (ts_tree_is(node, TS_TREE_REAL))
    g_ascii_dtostr(spelled, sizeof spelled, node->real);
  else if (ts_tree_is(node, TS_TREE_STRING))
    text = node->string;
  else
    return ts_refuse(error, _("a number is needed"));
  if (dtype.bits > 64)
    return ts_refuse(error, _("a number can have up to 64 bits, not %d"), dtype.bits);
  int type = float_type(dtype);
  return (type < 0 ? read_integer(text, dtype, bits) : read_float(text, type, bits)) ||
         refuse_value(text, dtype, error);
}

/* Into zeroed bytes. Narrow elements are packed with no gaps, from the low bit up. */
static void put_element(const TsGlobalBuffer *tensor, int64_t index, uint64_t bits) {
  int64_t first = index * tensor->element_bits;
  uint8_t *byte = tensor->bytes + first / 8;
  *byte |= (uint8_t)(bits << first % 8);
  for (int done = 8 - (int)(first % 8); done < tensor->element_bits; done += 8)
    *++byte = (uint8_t)(bits >> done);
}

/* SplitMix64. The format fixes it, and the two uses of it below. */
static uint64_t next_random(uint64_t *state) {
  uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
  return z ^ z >> 31;
}

typedef struct {
  int64_t seed;
  bool is_whole;
  double least, most;
} Random;

static bool read_bounds(TsTree *node, TsDType dtype, Random *random, GError **error) {
  bool is_valid = ts_tree_is(node, TS_TREE_ARRAY) && ts_tree_count(node) == 2;
  for (int i = 0; is_valid && i < 2; i++) {
    TsTree *bound = ts_tree_item(node, i);
    is_valid = random->is_whole ? ts_tree_is(bound, TS_TREE_INTEGER) : ts_tree_is_number(bound);
    if (is_valid && !ts_launch_number(bound, dtype, &(uint64_t){0}, error))
      return false;
    *(i ? &random->most : &random->least) = is_valid ? bound->real : 0;
  }
  if (!is_valid || random->least > random->most || !isfinite(random->most - random->least) ||
      (random->is_whole && MAX(-random->least, random->most) > UINT32_MAX))
    return ts_refuse(error, random->is_whole
                                ? _("\"integers\" takes the least and the most, below 2^32")
                                : _("\"range\" takes the least number and the most"));
  return random->is_whole || float_type(dtype) >= 0 ||
         ts_refuse(error, _("\"range\" is for floating-point types: give \"integers\""));
}

static bool read_random(TsLaunchFile *file, TsTree *node, TsDType dtype, Random *random,
                        GError **error) {
  int type = float_type(dtype);
  if (dtype.bits > 64)
    return ts_refuse(error, _("a number can have up to 64 bits, not %d"), dtype.bits);
  uint64_t largest = mask_of(dtype) >> is_signed(dtype);
  random->is_whole = true;
  random->most = type == TS_UE8M0 ? 2 : (double)MIN(largest, SMALL);
  bool has_sign = is_signed(dtype) || (type >= 0 && type < TS_UE8M0);
  random->least = has_sign ? -random->most : type == TS_UE8M0;
  if (!ts_launch_check_keys(file, node, "seed, integers, range", error) ||
      !ts_launch_integer(file, node, "seed", INT64_MAX, &random->seed, error))
    return false;
  TsTree *range = ts_launch_member(file, node, "range");
  TsTree *integers = ts_launch_member(file, node, "integers");
  if (range && integers)
    return ts_refuse(error, _("\"%s\" and \"%s\" cannot go together"), "integers", "range");
  random->is_whole = !range;
  return !(range || integers) ||
         read_bounds(ts_launch_visit(file, range ? range : integers), dtype, random, error);
}

static bool fill_at_random(TsLaunchFile *file, TsTree *node, const TsGlobalBuffer *tensor,
                           TsDType dtype, int64_t elements, GError **error) {
  uint64_t state = 0; /* from the name, so that two tensors differ */
  for (const char *c = tensor->name; *c; c++)
    state = state * 31 + (uint8_t)*c;
  Random random = {-1};
  if (!read_random(file, node, dtype, &random, error))
    return false;
  state = random.seed < 0 ? state : (uint64_t)random.seed;
  int type = float_type(dtype);
  double span = random.most - random.least;
  for (int64_t i = 0; i < elements; i++) {
    uint64_t word = next_random(&state);
    /* fma() rounds once, whether or not the compiler would have fused the two. */
    double value = random.is_whole ? random.least + (double)(word % ((uint64_t)span + 1))
                                   : fma((double)(word >> 11) * 0x1p-53, span, random.least);
    put_element(tensor, i,
                type < 0 ? (uint64_t)(int64_t)value & mask_of(dtype)
                         : ts_number_round(type, value, TS_RN, true));
    if (i % (1 << 20) == 0 && !ts_job_tick(i, elements, error))
      return false;
  }
  return true;
}

bool ts_launch_load_tensor(TsLaunchFile *file, TsTree *node, const char *key,
                           const TsGlobalBuffer *tensor, GError **error) {
  if (file->trace)
    return ts_kernel_trace_load(file, tensor, error);
  g_autofree char *path = ts_launch_path(file, node, key, error);
  if (!path)
    return false;
  struct stat status = {0};
  FILE *stream = fopen(path, "rbe");
  bool is_open = stream && fstat(fileno(stream), &status) == 0;
  bool is_recorded = ts_launch_is_recorded_tensor(node);
  bool fits = is_open && (is_recorded ? (size_t)status.st_size >= tensor->size
                                      : (size_t)status.st_size == tensor->size);
  bool is_read = fits && fread(tensor->bytes, 1, tensor->size, stream) == tensor->size;
  int problem = errno;
  if (stream)
    (void)fclose(stream);
  if (is_open && !fits)
    return ts_refuse(
        error, _("%s has %" PRId64 " bytes, but the type and shape need %zu%s"), path,
        (int64_t)status.st_size, tensor->size,
        is_recorded ? _(". If it does reach into the next tensor, record again with that shape")
                    : "");
  return is_read || ts_refuse(error, _("cannot read %s: %s"), path, g_strerror(problem));
}

static bool fill(TsLaunchFile *file, TsTree *node, const TsGlobalBuffer *tensor, TsDType dtype,
                 int64_t elements, GError **error) {
  TsTree *path = ts_launch_member(file, node, "file");
  TsTree *random = ts_launch_member(file, node, "random");
  TsTree *constant = ts_launch_member(file, node, "fill");
  if (!!path + !!random + !!constant > 1)
    return ts_refuse(error, _("\"%s\" and \"%s\" cannot go together"), path ? "file" : "random",
                     constant ? "fill" : "random");
  if (path)
    return ts_launch_load_tensor(file, node, "file", tensor, error);
  if (random)
    return fill_at_random(file, random, tensor, dtype, elements, error);
  uint64_t bits = 0;
  if (constant && !ts_launch_number(constant, dtype, &bits, error))
    return false;
  for (int64_t i = 0; bits && i < elements; i++)
    put_element(tensor, i, bits);
  return true;
}

static int64_t count_elements(const TsGlobalBuffer *tensor) {
  int64_t elements = 1;
  for (int axis = 0; axis < tensor->rank; axis++)
    elements = ts_mul(elements, tensor->shape[axis]);
  return elements;
}

/* Takes its elements from @room. */
static bool read_type(TsLaunchFile *file, TsTree *node, TsGlobalBuffer *tensor, TsDType *dtype,
                      int64_t *room, GError **error) {
  if (!ts_launch_check_keys(
          file, node, "dtype, shape, file, random, fill, at, after, unknown, address", error) ||
      !ts_launch_dtype(file, node, dtype, error))
    return false;
  tensor->element_bits = dtype->bits;
  tensor->rank =
      ts_launch_integers(file, node, "shape", 1, TS_MAX_TENSOR_RANK, tensor->shape, error);
  if (!tensor->rank)
    return false;
  int64_t elements = count_elements(tensor);
  if (elements > *room)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("the tensors together are past the limit of 2^%d elements"),
                   ts_log2(TS_MAX_TENSOR_ELEMENTS));
  *room -= elements;
  tensor->size = (size_t)ts_ceil_div(elements * dtype->bits, 8);
  return true;
}

static bool read_contents(TsKernelLaunch *launch, TsTree *node, TsGlobalBuffer *tensor,
                          TsDType dtype, GError **error) {
  tensor->bytes = g_try_malloc0(tensor->size);
  if (!tensor->bytes)
    return ts_fail(error, TS_ERROR_LIMIT, _("there is no memory for its %zu bytes"), tensor->size);
  ts_arena_adopt(launch->arena, tensor->bytes);
  return fill(launch->file, node, tensor, dtype, count_elements(tensor), error);
}

bool ts_launch_is_name(const char *text) {
  size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.");
  return (g_ascii_isalpha(*text) || *text == '_') && !text[length] && length <= MAX_NAME;
}

bool ts_launch_read_tensors(TsKernelLaunch *launch, GError **error) {
  TsTree *all = ts_launch_member(launch->file, launch->file->root, "tensors");
  if (all && !ts_tree_is(all, TS_TREE_OBJECT))
    return ts_refuse(error, _("\"tensors\" takes an object, with a key for each tensor"));
  int count = ts_tree_count(all);
  if (count > TS_MAX_BUFFERS)
    return ts_fail(error, TS_ERROR_LIMIT, _("a launch can have up to %d tensors, not %d"),
                   TS_MAX_BUFFERS, count);
  TsGlobalBuffer *tensors = ts_new(launch->arena, TsGlobalBuffer, count);
  TsDType *dtypes = ts_new(launch->arena, TsDType, count);
  int64_t room = TS_MAX_TENSOR_ELEMENTS;
  for (int index = 0; index < count; index++) {
    const char *name = ts_tree_key(all, index);
    TsTree *node = ts_launch_member(launch->file, all, name);
    if (!ts_launch_is_name(name))
      return ts_refuse(error,
                       _("'%.64s' cannot name a tensor: start with a letter, and use up to %d "
                         "letters, digits, _ and ."),
                       name, MAX_NAME);
    tensors[index].address = ts_buffer_address(index);
    tensors[index].name = ts_join(launch->arena, name, NULL);
    if (!read_type(launch->file, node, &tensors[index], &dtypes[index], &room, error))
      return ts_fail_in(error, _("tensor %s: "), name);
  }
  /* Filling can take seconds, so it waits until all are known to be within the limit. */
  for (int index = 0; index < count; index++)
    if (!read_contents(launch, ts_launch_member(launch->file, all, tensors[index].name),
                       &tensors[index], dtypes[index], error))
      return ts_fail_in(error, _("tensor %s: "), tensors[index].name);
  launch->launch.buffers = tensors;
  launch->launch.n_buffers = count;
  launch->dtypes = dtypes;
  return ts_launch_place_recorded(launch, tensors, error);
}
