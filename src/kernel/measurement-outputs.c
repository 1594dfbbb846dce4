/* Each tensor after the GPU's run, against the same after the simulation. */
#include "kernel/measurement-check.h"

#include <math.h>

#define MASK_RATIO 16

typedef struct {
  const TsGlobalBuffer *buffer; /* as it was before the run */
  const uint8_t *measured, *simulated;
  TsNumber type; /* TS_PRED if it is only a width */
} Pair;

/* Its low 64 bits, with any further ones folded in. */
static uint64_t element_of(const uint8_t *bytes, int64_t index, int width) {
  uint64_t bits = 0;
  if (width % 8 == 0 && width <= 64) {
    memcpy(&bits, bytes + index * (width / 8), (size_t)width / 8);
    return bits;
  }
  for (int64_t bit = 0, at = index * width; bit < width; bit++, at++)
    if (bytes[at / 8] >> at % 8 & 1)
      bits ^= bit < 64 ? UINT64_C(1) << bit : ts_scatter((uint64_t)bit);
  return bits;
}

static double value_of(const Pair *pair, uint64_t bits) {
  return pair->type == TS_PRED ? (double)bits : ts_number_value(pair->type, bits);
}

typedef struct {
  double scale;       /* of the kernel's results, which a rounding error is measured against */
  double widest_gap;  /* between floats that are not neighbours */
  uint64_t imbalance; /* 0 if both have the same values, in any order */
  uint64_t first[2];
} Survey;

/* The largest finite magnitude that the GPU wrote. What it left alone does not count, since that
 * may be garbage. Nor does one value far above the rest that both runs have, such as a mask of
 * -1e30: beside that, any mistake would be small. */
static double find_scale(const Pair *pair, int64_t elements) {
  int width = pair->buffer->element_bits;
  double largest = 0, second = 0, differing = 0;
  for (int64_t i = 0; i < elements; i++) {
    uint64_t bits = element_of(pair->measured, i, width);
    bool differs = bits != element_of(pair->simulated, i, width);
    double size = fabs(value_of(pair, bits));
    if (!isfinite(size) || (!differs && bits == element_of(pair->buffer->bytes, i, width)))
      continue;
    differing = differs ? MAX(differing, size) : differing;
    second = size == largest ? second : MAX(second, MIN(size, largest));
    largest = MAX(largest, size);
  }
  return differing < largest && largest > MASK_RATIO * second ? second : largest;
}

static Survey survey(const Pair *pair, TsOutputCheck *result) {
  Survey seen = {find_scale(pair, result->elements)};
  const TsGlobalBuffer *buffer = pair->buffer;
  for (int64_t i = 0; i < result->elements; i++) {
    uint64_t a = element_of(pair->measured, i, buffer->element_bits);
    uint64_t b = element_of(pair->simulated, i, buffer->element_bits);
    if (a == b)
      continue;
    double x = value_of(pair, a), y = value_of(pair, b);
    double gap = isnan(x) && isnan(y) ? 0 : isnan(x - y) ? INFINITY : fabs(x - y);
    result->largest = MAX(result->largest, gap);
    /* In a type with no NaN, the code after the largest number is -0. */
    if (isinf(gap) || MAX(a, b) - MIN(a, b) > 1 || !signbit(x) != !signbit(y))
      seen.widest_gap = MAX(seen.widest_gap, gap);
    seen.imbalance += ts_scatter(a) - ts_scatter(b);
    if (result->n_differing++)
      continue;
    result->measured = x;
    result->simulated = y;
    seen.first[0] = a;
    seen.first[1] = b;
    for (int64_t axis = buffer->rank, rest = i; axis--; rest /= buffer->shape[axis])
      result->first[axis] = rest % buffer->shape[axis];
  }
  return seen;
}

static const char *spell(TsArena *arena, const char *format, double value) {
  return g_ascii_formatd(ts_new(arena, char, G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE,
                         format, value);
}

/* With enough digits to tell it from its neighbours. */
static const char *spell_element(TsArena *arena, const Pair *pair, uint64_t bits) {
  int width = pair->buffer->element_bits;
  double value = value_of(pair, bits);
  if (isnan(value))
    return ts_format(arena, "NaN (0x%" PRIx64 ")", bits);
  if (ts_is_float(pair->type))
    return spell(arena, width > 32 ? "%.17g" : width > 16 ? "%.9g" : "%.5g", value);
  return value < 0 ? ts_format(arena, "%" PRId64, (int64_t)(bits << (64 - width)) >> (64 - width))
                   : ts_format(arena, "%" PRIu64, bits);
}

static const char *describe(TsArena *arena, const Pair *pair, const TsOutputCheck *result,
                            const Survey *seen) {
  g_autoptr(GString) place = g_string_new(pair->buffer->name);
  for (int axis = 0; axis < pair->buffer->rank; axis++)
    g_string_append_printf(place, "%c%" PRId64, axis ? ',' : '(', result->first[axis]);
  g_string_append_c(place, ')');
  return ts_format(arena,
                   _("%" PRId64 " of %" PRId64
                     " elements of %s differ, by up to %s. The first, %s, is %s on "
                     "the GPU and %s simulated."),
                   result->n_differing, result->elements, pair->buffer->name,
                   spell(arena, result->largest >= 100 && result->largest < 1e15 ? "%.0f" : "%.3g",
                         result->largest),
                   place->str, spell_element(arena, pair, seen->first[0]),
                   spell_element(arena, pair, seen->first[1]));
}

static void judge(TsArena *arena, const Pair *pair, bool is_unsteady, const TsLeeway *leeway,
                  TsOutputCheck *result) {
  Survey seen = survey(pair, result);
  if (!result->n_differing) /* but for the spare bits of its last byte */
    return;
  const char *text = describe(arena, pair, result, &seen);
  int bits = MIN(leeway->bits, ts_bits_to_share(pair->type));
  bool is_close = ts_is_float(pair->type) && seen.widest_gap <= ldexp(seen.scale, -bits);
  if (is_unsteady)
    text = ts_format(arena, _("%s The GPU's own runs differ too."), text);
  result->match = TS_MATCH_ALLOWED;
  if (leeway->rounding && is_close && seen.widest_gap == 0) {
    text = ts_format(arena, _("%s Each is within a last place, and %s."), text, leeway->rounding);
  } else if (leeway->rounding && is_close) {
    text = ts_format(arena,
                     _("%s Each is within a last place, or 2^-%d of the largest element, and %s."),
                     text, (int)log2(seen.scale / seen.widest_gap), leeway->rounding);
  } else if (leeway->order && !seen.imbalance && !leeway->race) {
    result->match = TS_MATCH_UNCHECKED; /* a wrong layout in the model would look the same */
    text = ts_format(arena, _("%s They are the same values in another order, and %s."), text,
                     leeway->order);
  } else {
    result->match =
        leeway->order && is_unsteady && !leeway->race ? TS_MATCH_UNCHECKED : TS_MATCH_DIFFERENT;
    text = ts_add_suspects(arena, text, leeway);
  }
  result->text = text;
}

/* The first run gave the simulation's values, and the second others, which a trace does not keep.
 */
static void judge_second_run(TsArena *arena, const char *name, const TsLeeway *leeway,
                             TsOutputCheck *result) {
  bool may_vary = (leeway->rounding || leeway->order) && !leeway->race;
  result->match = may_vary ? TS_MATCH_UNCHECKED : TS_MATCH_DIFFERENT;
  result->text = ts_add_suspects(
      arena,
      ts_format(arena, _("%s is as simulated after one run on the GPU, but not after another."),
                name),
      leeway);
}

/* A tensor map's bytes are the driver's secret, so the GPU's stand in for the simulation's. */
static bool adopt_maps(const TsGlobalBuffer *simulated, const uint8_t *measured,
                       const GArray *maps) {
  bool has_any = false;
  for (guint i = 0; i < maps->len; i++) {
    uint64_t offset = g_array_index(maps, uint64_t, i) - simulated->address;
    if (offset < simulated->size) {
      memcpy(simulated->bytes + offset, measured + offset,
             MIN(sizeof(PtxTensorMap), simulated->size - offset));
      has_any = true;
    }
  }
  return has_any;
}

static TsNumber number_of(TsDType dtype) {
  for (TsNumber type = TS_U4; type < TS_N_NUMBERS; type++)
    if (!g_strcmp0(ts_numbers[type].name, dtype.name))
      return type;
  return TS_PRED;
}

void ts_compare_outputs(TsKernelCheck *check, const TsGlobalBuffer *simulated, const GArray *maps,
                        const TsLeeway *leeway) {
  const TsKernelLaunch *launch = check->launch;
  const TsMeasurement *measurement = launch->measurement;
  TsOutputCheck *results = ts_new(check->arena, TsOutputCheck, launch->launch.n_buffers);
  check->outputs = results;
  for (int i = 0; i < launch->launch.n_buffers; i++) {
    const TsGlobalBuffer *before = &launch->launch.buffers[i];
    const uint8_t *after = measurement->outputs[i] ? measurement->outputs[i] : before->bytes;
    Pair pair = {before, after, simulated[i].bytes, number_of(launch->dtypes[i])};
    bool is_unknown = measurement->is_unknown && measurement->is_unknown[i];
    bool is_unsteady = measurement->is_unsteady && measurement->is_unsteady[i];
    if (!is_unknown && !is_unsteady && !memcmp(after, before->bytes, before->size) &&
        !memcmp(after, pair.simulated, before->size))
      continue;
    TsOutputCheck *result = &results[check->n_outputs++];
    *result = (TsOutputCheck){i, .elements = 1};
    for (int axis = 0; axis < before->rank; axis++)
      result->elements *= before->shape[axis];
    result->text =
        ts_format(check->arena, _("%s is the same in every bit of its %" PRId64 " elements."),
                  before->name, result->elements);
    if (is_unknown || adopt_maps(&simulated[i], after, maps)) {
      result->match = TS_MATCH_UNCHECKED;
      result->text = ts_format(check->arena,
                               is_unknown ? _("What the GPU left in %s was not kept.")
                                          : _("The kernel writes tensor maps to %s, and their "
                                              "bytes are not modelled. The rest is the same."),
                               before->name);
    }
    if (!is_unknown && memcmp(after, pair.simulated, before->size) != 0)
      judge(check->arena, &pair, is_unsteady, leeway, result);
    else if (is_unsteady)
      judge_second_run(check->arena, before->name, leeway, result);
  }
}
