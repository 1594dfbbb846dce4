#include "layout/flat.h"

static void append(TsFlat *flat, int64_t extent, int64_t stride) {
  g_assert(flat->count < TS_MAX_FLAT);
  const TsMode *last = flat->count ? &flat->modes[flat->count - 1] : NULL;
  flat->modes[flat->count++] =
      (TsMode){extent, stride, last ? ts_mul(last->weight, last->extent) : 1};
}

void ts_flat_push(TsFlat *flat, int64_t extent, int64_t stride) {
  TsMode *last = flat->count ? &flat->modes[flat->count - 1] : NULL;
  if (last && ts_mul(last->extent, last->stride) == stride && !ts_overflowed(stride))
    last->extent = ts_mul(last->extent, extent);
  else if (extent != 1)
    append(flat, extent, stride);
}

static void gather(TsFlat *flat, const TsLayout *layout, void (*add)(TsFlat *, int64_t, int64_t)) {
  if (layout->size == 1)
    return;
  if (layout->is_leaf)
    add(flat, layout->size, layout->stride);
  else
    for (int i = 0; i < layout->rank; i++)
      gather(flat, layout->modes[i], add);
}

void ts_flat_leaves(TsFlat *flat, const TsLayout *layout) {
  flat->count = 0;
  gather(flat, layout, append);
}

void ts_flat_coalesce(TsFlat *flat, const TsLayout *layout) {
  flat->count = 0;
  gather(flat, layout, ts_flat_push);
}

void ts_flat_sort(TsFlat *flat) {
  for (int i = 0; i < flat->count; i++)
    for (int j = i + 1; j < flat->count; j++)
      if (flat->modes[j].stride < flat->modes[i].stride) {
        TsMode smaller = flat->modes[j];
        flat->modes[j] = flat->modes[i];
        flat->modes[i] = smaller;
      }
}

const TsLayout *ts_flat_to_layout(TsArena *arena, const TsFlat *flat) {
  if (flat->count <= 0)
    return ts_layout_leaf(arena, 1, 0);
  const TsLayout *leaves[TS_MAX_FLAT];
  for (int i = 0; i < flat->count; i++)
    leaves[i] = ts_layout_leaf(arena, flat->modes[i].extent, flat->modes[i].stride);
  return flat->count == 1 ? leaves[0] : ts_layout_nest(arena, leaves, flat->count);
}

/* An odometer: @step is split into digits once, so the walk itself needs no division. */
void ts_flat_read(const TsFlat *flat, int64_t first, int64_t step, int count, int64_t *offsets) {
  int64_t digits[TS_MAX_FLAT], steps[TS_MAX_FLAT], offset = 0;
  int lowest = flat->count, highest = -1;
  for (int m = 0; m < flat->count; m++) {
    const TsMode *mode = &flat->modes[m];
    digits[m] = first / mode->weight % mode->extent;
    steps[m] = step / mode->weight % mode->extent;
    offset += digits[m] * mode->stride;
    if (steps[m]) {
      lowest = MIN(lowest, m);
      highest = m;
    }
  }
  /* A step of one in one mode, as along any axis, is a plain sum until that mode wraps. */
  const TsMode *inner =
      highest >= 0 && lowest == highest && steps[lowest] == 1 ? &flat->modes[lowest] : NULL;
  for (int i = 0; i < count; i++) {
    if (inner) {
      int64_t run = MIN(count - 1 - i, inner->extent - 1 - digits[lowest]), stride = inner->stride;
      digits[lowest] += run;
      for (; run > 0; run--, offset += stride)
        offsets[i++] = offset;
    }
    offsets[i] = offset;
    bool carry = false;
    for (int m = lowest; m < flat->count && (m <= highest || carry); m++) {
      const TsMode *mode = &flat->modes[m];
      int64_t move = steps[m] + carry;
      carry = move >= mode->extent - digits[m];
      move -= carry ? mode->extent : 0;
      digits[m] += move;
      offset += move * mode->stride;
    }
  }
}

bool ts_flat_inverse_init(TsFlatInverse *inverse, const TsFlat *flat) {
  *inverse = (TsFlatInverse){.copies = 1};
  for (int m = 0; m < flat->count; m++) {
    TsMode mode = flat->modes[m];
    if (mode.stride < 0) {
      inverse->low += (mode.extent - 1) * mode.stride;
      inverse->index_at_low += (mode.extent - 1) * mode.weight;
      mode = (TsMode){mode.extent, -mode.stride, -mode.weight};
    }
    TsFlat *group = mode.stride ? &inverse->moving : &inverse->still;
    group->modes[group->count++] = mode;
    inverse->copies *= mode.stride ? 1 : mode.extent;
  }
  ts_flat_sort(&inverse->moving);
  int64_t reach = 0;
  for (int m = 0; m < inverse->moving.count; m++) {
    const TsMode *mode = &inverse->moving.modes[m];
    if (mode->stride <= reach)
      return false;
    reach += (mode->extent - 1) * mode->stride;
  }
  return true;
}

int64_t ts_flat_inverse_at(const TsFlatInverse *inverse, int64_t offset) {
  int64_t rest = ts_add(offset, -inverse->low), index = inverse->index_at_low;
  if (rest < 0)
    return -1;
  for (int m = inverse->moving.count - 1; m >= 0; m--) {
    const TsMode *mode = &inverse->moving.modes[m];
    int64_t digit =
        ts_is_power_of_two(mode->stride) ? rest >> ts_log2(mode->stride) : rest / mode->stride;
    if (digit >= mode->extent)
      return -1;
    rest -= digit * mode->stride;
    index += digit * mode->weight;
  }
  return rest ? -1 : index;
}

int64_t ts_flat_inverse_copy(const TsFlatInverse *inverse, int64_t n) {
  int64_t index = 0;
  for (int m = 0; m < inverse->still.count; m++) {
    index += n % inverse->still.modes[m].extent * inverse->still.modes[m].weight;
    n /= inverse->still.modes[m].extent;
  }
  return index;
}
