/* Whether an MMA's operands are what was stored, judged by their origins: each row must be one row
 * of its tensor, and all must go through K alike. It trusts the shapes of the launch, so it leaves
 * alone tensors of one axis, and values that arithmetic has changed. */
#include "machine/tensor-core.h"

#include <math.h>

typedef TsOrigin Row[TS_MAX_MMA_K];

typedef enum { SOUND, MIXES_ROWS, K_DIFFERS } Flaw;

/* How an operand goes through K, as its first row with a tensor shows it. */
typedef struct {
  const TsTensor *tensor;
  const TsOrigin *row;
  int index;                /* of that row */
  int axis;                 /* -1 if K runs along none, or several */
  uint32_t stride, extent;  /* of that axis */
  bool is_whole, is_judged; /* all of the row is of the tensor; and unchanged */
  int32_t at[TS_MAX_MMA_K]; /* along the axis; -1 for no element */
} Path;

typedef struct {
  Flaw flaw;
  int rows[2], ks[2]; /* of two elements that show it */
  Path path;
} Verdict;

static inline bool is_element_of(const TsTensor *tensor, TsOrigin origin) {
  return (origin & ~TS_COMPUTED) - tensor->first < (uint32_t)tensor->size;
}

static inline bool is_judged(const TsTensor *tensor, TsOrigin origin) {
  return origin - tensor->first < (uint32_t)tensor->size && tensor->rank > 1;
}

static void set_axis(Path *path, int axis) {
  path->axis = axis;
  path->extent = (uint32_t)path->tensor->shape[axis];
  path->stride = 1;
  while (++axis < path->tensor->rank)
    path->stride *= (uint32_t)path->tensor->shape[axis];
}

static inline uint32_t place_along(const Path *path, TsOrigin origin) {
  return (uint32_t)ts_origin_index(path->tensor, origin) / path->stride % path->extent;
}

/* Nearly every row steps along one axis, an element at a time. */
static bool follow_straight(Path *path, int depth) {
  const TsOrigin *row = path->row;
  TsOrigin step = row[1] - row[0], differences = 0;
  for (int k = 1; k < depth; k++)
    differences |= (row[k] - row[k - 1]) ^ step;
  if (differences || !is_element_of(path->tensor, row[0]) || path->tensor->rank == 1)
    return false;
  for (int axis = path->tensor->rank; axis--;) {
    set_axis(path, axis);
    uint32_t first = path->stride == step ? place_along(path, row[0]) : path->extent;
    if (first + depth > path->extent)
      continue;
    for (int k = 0; k < depth; k++)
      path->at[k] = (int32_t)first + k;
    path->is_judged = is_judged(path->tensor, row[0]);
    return true;
  }
  path->axis = -1;
  return false;
}

/* @row has an element of @tensor at @first. */
static void follow(Verdict *verdict, const TsTensor *tensor, const TsOrigin *row, int index,
                   int first, int depth) {
  Path *path = &verdict->path;
  int64_t at[TS_MAX_MMA_K][TS_MAX_TENSOR_RANK];
  unsigned moving = 0;
  *path = (Path){tensor, row, index, -1, .is_whole = true, .is_judged = true};
  if (follow_straight(path, depth))
    return;
  for (int k = 0; k < depth; k++) {
    bool is_element = is_element_of(tensor, row[k]);
    path->is_whole &= is_element;
    path->is_judged &= !is_element || is_judged(tensor, row[k]);
    if (!is_element)
      continue;
    ts_origin_coordinates(tensor, row[k], at[k]);
    for (int axis = 0; axis < tensor->rank; axis++)
      moving |= (at[k][axis] != at[first][axis]) << axis;
    /* With more axes, K may well run over several, as in a convolution. */
    if (moving == 3 && tensor->rank == 2 && path->is_judged && !verdict->flaw)
      *verdict = (Verdict){MIXES_ROWS, {index, index}, {first, k}, *path};
  }
  if (!ts_is_power_of_two(moving) || tensor->rank == 1)
    return;
  set_axis(path, ts_log2(moving));
  for (int k = 0; k < depth; k++)
    path->at[k] = is_element_of(tensor, row[k]) ? (int32_t)at[k][path->axis] : -1;
}

/* Compares a row, element by element, with the first of its tensor. */
static void judge_row(Verdict *verdict, const TsOrigin *row, int index, int depth) {
  const Path *path = &verdict->path;
  for (int k = 0, first = -1; k < depth && !verdict->flaw; k++) {
    if (!is_judged(path->tensor, row[k]) || !is_judged(path->tensor, path->row[k]))
      continue;
    first = first < 0 ? k : first;
    if (path->axis >= 0 && place_along(path, row[k]) != (uint32_t)path->at[k])
      *verdict = (Verdict){K_DIFFERS, {path->index, index}, {k, k}, *path};
    else if (row[k] - row[first] != path->row[k] - path->row[first])
      *verdict = (Verdict){MIXES_ROWS, {index, index}, {first, k}, *path};
  }
}

static inline bool is_parallel(const TsOrigin *row, const TsOrigin *other, int depth) {
  TsOrigin differences = 0, distance = row[0] - other[0];
  for (int k = 0; k < depth; k++)
    differences |= (row[k] - other[k]) ^ distance;
  return !differences;
}

/* @named may be NULL. */
static void judge(Verdict *verdict, const TsTensors *tensors, const Factor *factor, Row *origins,
                  FactorRow *named) {
  Path *path = &verdict->path;
  verdict->flaw = SOUND;
  path->tensor = NULL;
  for (int i = 0; i < factor->rows; i++) {
    const TsOrigin *row = origins[i];
    FactorRow name = {0};
    int first = 0;
    bool is_plain = path->tensor && path->is_whole && is_element_of(path->tensor, row[0]) &&
                    is_parallel(row, path->row, factor->depth);
    if (!is_plain) {
      const TsTensor *tensor = NULL;
      for (int k = factor->depth; k--;) {
        const TsTensor *found = ts_tensors_find(tensors, row[k]);
        name.unwritten = ts_is_unwritten(row[k]) ? row[k] : name.unwritten;
        tensor = found ? found : tensor;
        first = found ? k : first;
      }
      if (tensor && tensor != path->tensor)
        follow(verdict, tensor, row, i, first, factor->depth);
      else if (tensor)
        judge_row(verdict, row, i, factor->depth);
    }
    if (path->tensor && path->axis >= 0 && is_element_of(path->tensor, row[first])) {
      uint32_t index = (uint32_t)ts_origin_index(path->tensor, row[first]);
      uint32_t outer = index / path->stride, beyond = outer / path->extent;
      name = (FactorRow){path->tensor, path->axis,
                         beyond * path->stride + (index - outer * path->stride), name.unwritten};
      if (is_plain && outer - beyond * path->extent != (uint32_t)path->at[0])
        judge_row(verdict, row, i, factor->depth);
    }
    if (named)
      named[i] = name;
  }
}

/* Whether its rows are overlapping windows of one shape, as in a convolution. They are then no rows
 * of the tensor, and no mistake. */
static bool slides(const Factor *factor, const Path *path) {
  bool overlaps = false;
  for (int i = 0; i < factor->rows; i++) {
    const TsOrigin *row = factor->origins[i];
    for (int k = 0, first = -1; k < factor->depth; k++) {
      if (!row[k] || !path->row[k])
        continue;
      first = first < 0 ? k : first;
      if (row[k] - row[first] != path->row[k] - path->row[first])
        return false;
      for (int other = 0; other < factor->depth && !overlaps; other++)
        overlaps = other != k && row[k] == path->row[other] && row[k] != path->row[k];
    }
  }
  return overlaps;
}

static bool rows_differ(const Factor *factor, int a, int b) {
  for (int k = 0; k < factor->depth; k++)
    if (factor->origins[a][k] != factor->origins[b][k] ||
        islessgreater(factor->at[k][a], factor->at[k][b]))
      return true;
  return false;
}

/* Whether two different rows come from one row of the tensor, as those of packed or shuffled
 * weights do. Their results would have one name. */
static bool has_namesakes(const Factor *factor) {
  const FactorRow *named = factor->named;
  int64_t highest = -1;
  for (int i = 0; i < factor->rows; i++) {
    if (!named[i].tensor)
      continue;
    for (int j = i; named[i].index <= highest && j--;)
      if (named[j].tensor == named[i].tensor && named[j].index == named[i].index) {
        if (rows_differ(factor, i, j))
          return true;
        break;
      }
    highest = MAX(highest, named[i].index);
  }
  return false;
}

static void forget_names(Factor *factor) {
  for (int row = 0; row < factor->rows; row++)
    factor->named[row].tensor = NULL;
}

/* Whether the factor would be sound, and all elements, if it were read as @tile and @swizzle. */
static bool would_mend(const TsAgent *agent, const Factor *factor, TsOperandTile tile,
                       PtxSwizzle swizzle) {
  const TsTensors *tensors = agent->machine->observer->tensors;
  g_autofree Row *origins = g_new(Row, factor->rows);
  if (!ts_factor_try(agent, factor, &tile, swizzle, origins))
    return false;
  Verdict verdict = {0};
  FactorRow named[PTX_MAX_N];
  judge(&verdict, tensors, factor, origins, named);
  for (int i = 0; i < factor->rows; i++)
    if (!named[i].tensor || named[i].tensor != named[0].tensor || named[i].unwritten ||
        named[i].index != named[0].index + i)
      return false;
  return !verdict.flaw && verdict.path.is_whole;
}

static const char *swizzle_text(PtxSwizzle swizzle) {
  const char *const texts[PTX_N_SWIZZLES] = {_("no swizzle"), _("the 32-byte swizzle"),
                                             _("the 64-byte swizzle"), _("the 128-byte swizzle"),
                                             _("the 128-byte swizzle of 32-byte atoms")};
  return texts[swizzle];
}

/* A sentence that starts with a space, or NULL. */
static char *find_mend(const TsAgent *agent, const Factor *factor) {
  const TsOperandTile tile = factor->operand.tile;
  if (!factor->n_ctas)
    return NULL;
  for (PtxSwizzle swizzle = 0; swizzle < PTX_N_SWIZZLES; swizzle++) {
    TsOperandTile other = tile;
    other.swizzle = swizzle;
    if (swizzle != tile.swizzle && would_mend(agent, factor, other, swizzle))
      return g_strdup_printf(_(" The descriptor's swizzle field should say %s, not %s"),
                             swizzle_text(swizzle), swizzle_text(tile.swizzle));
  }
  for (PtxSwizzle swizzle = 0; swizzle < PTX_N_SWIZZLES; swizzle++)
    if (swizzle != tile.swizzle && would_mend(agent, factor, tile, swizzle))
      return g_strdup_printf(_(" The tile was stored with %s, but the descriptor's swizzle field "
                               "says %s: store it with that"),
                             swizzle_text(swizzle), swizzle_text(tile.swizzle));
  TsOperandTile other = {tile.start, tile.sbo, tile.lbo, tile.swizzle, tile.mn_major};
  if (would_mend(agent, factor, other, tile.swizzle))
    return g_strdup(_(" The descriptor's LBO and SBO should trade places"));
  for (int stride = TS_CHUNK; stride < SHARED_END; stride *= 2)
    for (int is_lbo = 0; is_lbo < 2; is_lbo++) {
      other = tile;
      *(is_lbo ? &other.lbo : &other.sbo) = stride;
      if (would_mend(agent, factor, other, tile.swizzle))
        return g_strdup_printf(_(" The descriptor's %s should be %d bytes, not %d"),
                               is_lbo ? "LBO" : "SBO", stride, is_lbo ? tile.lbo : tile.sbo);
    }
  other = tile;
  other.mn_major = !tile.mn_major;
  if (would_mend(agent, factor, other, tile.swizzle))
    return g_strdup_printf(_(" It should be read as %s-major"), other.mn_major ? "MN" : "K");
  return NULL;
}

static void report_flaw(const TsAgent *agent, const Factor *factor, const char *name,
                        const Verdict *verdict) {
  if (ts_agent_has_reported(agent, TS_FAULT_LAYOUT, NULL))
    return;
  g_autofree char *advice = find_mend(agent, factor);
  bool is_mended = advice;
  if (!is_mended)
    advice = g_strdup(factor->n_ctas
                          ? _(" No change to one field of the descriptor mends it. If it is meant, "
                              "give the tensor a single axis")
                          : _(" Check the order of its registers, any .trans, and that it is "
                              "loaded with the swizzle and the pitch that it was stored with"));
  if (factor->n_ctas) {
    SharedPlace start = {factor->ctas[0], ts_described_address(&factor->operand.tile, 0, 0)};
    ts_place_fault(
        agent, TS_IN_SHARED, start.cta, (TsRange){(int)start.offset, (int)start.offset + TS_CHUNK},
        (Side){factor->stamp}, (Side){ts_shared_last_write(start, TS_CHUNK, (Stamp){0}), true});
  }
  if (!verdict->flaw) {
    ts_agent_report(agent, TS_FAULT_LAYOUT, NULL,
                    _("its descriptor reads some bytes of operand %s twice.%s"), name, advice);
    return;
  }
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  for (int i = 0; i < 2; i++) {
    TsOrigin origin = factor->origins[verdict->rows[i]][verdict->ks[i]];
    g_ptr_array_add(
        texts, ts_origin_text(ts_tensors_find(agent->machine->observer->tensors, origin), origin));
  }
  const char *first = texts->pdata[0], *second = texts->pdata[1];
  const TsOrigin *row = factor->origins[verdict->rows[1]];
  if (!is_mended && verdict->flaw == K_DIFFERS &&
      is_parallel(row, factor->origins[verdict->rows[0]], factor->depth)) {
    g_ptr_array_add(texts, advice);
    advice = g_strconcat(
        advice, _(". If they are meant to be parts of one row, give the tensor another axis"),
        NULL);
  }
  if (verdict->flaw == MIXES_ROWS)
    ts_agent_report(
        agent, TS_FAULT_LAYOUT, NULL,
        _("row %d of its operand %s mixes rows: it has %s at k = %d, but %s at k = %d.%s"),
        verdict->rows[0], name, first, verdict->ks[0], second, verdict->ks[1], advice);
  else
    ts_agent_report(
        agent, TS_FAULT_LAYOUT, NULL,
        _("the rows of its operand %s differ in K: at k = %d, row %d has %s, but row %d "
          "has %s.%s"),
        name, verdict->ks[0], verdict->rows[0], first, verdict->rows[1], second, advice);
}

/* The first k at which A and B part, or -1. Their units may differ, where a tensor's type is not
 * the MMA's, and so may their starts, where one is part of a larger tensor. */
static int find_disagreement(const Path *a, const Path *b, int depth) {
  if (!a->tensor || !b->tensor || a->axis < 0 || b->axis < 0 || !a->is_whole || !b->is_whole ||
      !a->is_judged || !b->is_judged || a->at[0] == a->at[1] || b->at[0] == b->at[1])
    return -1;
  bool starts_alike = a->extent == b->extent && a->tensor != b->tensor;
  for (int k = 0; k < depth; k++)
    if (starts_alike ? a->at[k] != b->at[k]
                     : (int64_t)(a->at[k] - a->at[0]) * (b->at[1] - b->at[0]) !=
                           (int64_t)(b->at[k] - b->at[0]) * (a->at[1] - a->at[0]))
      return k;
  return -1;
}

void ts_check_factors(const TsAgent *agent, TsMma mma) {
  TensorCore *core = agent->machine->core;
  TsObserver *observer = agent->machine->observer;
  if (!observer)
    return;
  Factor *factors[] = {&core->a, &core->b};
  Verdict verdicts[2];
  core->has_unwritten = core->has_kept_name = false;
  core->renamed[0] = 0;
  for (int i = 0; i < 2; i++) {
    judge(&verdicts[i], observer->tensors, factors[i], factors[i]->origins, factors[i]->named);
    if (verdicts[i].flaw && !factors[i]->overlaps && slides(factors[i], &verdicts[i].path)) {
      verdicts[i] = (Verdict){0};
      forget_names(factors[i]);
    } else if (!verdicts[i].flaw && has_namesakes(factors[i])) {
      forget_names(factors[i]);
    }
    if (verdicts[i].flaw || factors[i]->overlaps)
      report_flaw(agent, factors[i], i ? "B" : "A", &verdicts[i]);
    for (int row = 0; row < factors[i]->rows; row++)
      core->has_unwritten |= factors[i]->named[row].unwritten;
  }
  const Path *a = &verdicts[0].path, *b = &verdicts[1].path;
  int k = find_disagreement(a, b, core->a.depth);
  if (k >= 0) {
    g_autofree char *of_a = ts_origin_text(a->tensor, a->row[k]);
    g_autofree char *of_b = ts_origin_text(b->tensor, b->row[k]);
    ts_agent_report(agent, TS_FAULT_LAYOUT, NULL,
                    _("its operands differ in K: at k = %d it multiplies %s, which is at %d along "
                      "K, by %s, which is at %d. Check the start address and the major of each. If "
                      "that is meant, give one tensor a single axis"),
                    k, of_a, a->at[k], of_b, b->at[k]);
  }
  if (!observer->multiplied)
    return;
  mma.site = agent->site;
  mma.cta = mma.ctas ? mma.cta : agent->cta->rank;
  mma.ctas = MAX(mma.ctas, 1);
  mma.warp = agent->thread / PTX_WARP;
  mma.m = core->a.rows;
  mma.n = core->b.rows;
  mma.k = core->a.depth;
  mma.a = core->a.operand;
  mma.b = core->b.operand;
  observer->multiplied(observer, &mma);
}

/* All of a step's rows may differ from the last one's, as in a convolution, but not just some. */
void ts_check_accumulator(const TsAgent *agent) {
  const TensorCore *core = agent->machine->core;
  if (!core->renamed[0] || !core->has_kept_name)
    return;
  const TsTensor *product = ts_tensors_find(agent->machine->observer->tensors, core->renamed[0]);
  g_autofree char *held = ts_origin_text(product, core->renamed[0]);
  g_autofree char *added = ts_origin_text(product, core->renamed[1]);
  if (product->factors[0]->rank == 2 && product->factors[1]->rank == 2)
    ts_agent_report(
        agent, TS_FAULT_LAYOUT, NULL,
        _("it adds part of %s to an accumulator which holds %s: its operands do not have "
          "the rows of the earlier steps. Check their strides"),
        added, held);
}
