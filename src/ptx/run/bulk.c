/* cp.async.bulk and cp.reduce.async.bulk, with and without a tensor map; and the editing of maps.
 */
#include "ptx/run/executor.h"

typedef struct {
  Space to, from;
  int dimensions; /* 0 if it has no tensor map */
  bool has_four_rows, is_paired, reduces;
  Atomic atomic;
  const TsOperand *size, *mbarrier, *mask; /* each may be NULL */
  uint32_t ranks;                          /* that the mask can name */
} Bulk;

static void load_map(Warp *warp, int lane, Address address, PtxTensorMap *map) {
  ts_agent_set_silent(warp->agent, true);
  for (size_t done = 0; done < sizeof *map; done += TS_CHUNK) {
    Parcel parcel;
    ts_load(warp, lane, (Address){address.space, address.at + done}, TS_CHUNK, false, &parcel);
    memcpy((uint8_t *)map + done, parcel.bytes, TS_CHUNK);
  }
  ts_agent_set_silent(warp->agent, false);
}

static void store_map(Warp *warp, int lane, Address address, const PtxTensorMap *map) {
  static const TsOrigin none[TS_CHUNK]; /* so that an observer sees where it is published */
  ts_agent_set_silent(warp->agent, true);
  for (size_t done = 0; done < sizeof *map; done += TS_CHUNK)
    ts_store(
        warp, lane, (Address){address.space, address.at + done}, TS_CHUNK, false,
        (TsBytes){(const uint8_t *)map + done, address.space == TS_SPACE_GLOBAL ? none : NULL});
  ts_agent_set_silent(warp->agent, false);
}

static TsBox read_box(Warp *warp, int lane, const Bulk *it, const TsOperand *operand,
                      PtxTensorMap *map) {
  TsBox box = {map, it->dimensions, .has_four_rows = it->has_four_rows};
  load_map(warp, lane, ts_resolve(warp, operand, (Space){0}, lane), map);
  for (int i = 0; i < operand->count; i++)
    box.at[i] = (int32_t)ts_read_word(warp, &operand->items[i], lane);
  return box;
}

static TsPackedType type_of_map(const Warp *warp, const PtxTensorMap *map) {
  static const TsNumber numbers[] = {
      [TS_TMA_U32] = TS_U32, [TS_TMA_S32] = TS_S32, [TS_TMA_U64] = TS_U64, [TS_TMA_S64] = TS_S64,
      [TS_TMA_F16] = TS_F16, [TS_TMA_F32] = TS_F32, [TS_TMA_F64] = TS_F64, [TS_TMA_BF16] = TS_BF16,
  };
  TsTmaType type = ts_tensor_map_decode(map).type;
  if (type >= G_N_ELEMENTS(numbers) || !numbers[type])
    ts_agent_stop(warp->agent, TS_NOT_MODELLED,
                  _("a reduction of its tensor map's type is not modelled"));
  return (TsPackedType){numbers[type], 1};
}

static void copy_for_lane(Warp *warp, int lane, const Bulk *it, const TsOperand *operands) {
  TsAgent *agent = ts_lane_agent(warp, lane);
  uint32_t size = it->size ? ts_read_word(warp, it->size, lane) : 0;
  Atomic atomic = it->atomic;
  const TsReduction *reduction = it->reduces ? &(TsReduction){ts_reduce, &atomic} : NULL;
  PtxTensorMap map;
  if (!it->mbarrier) {
    uint32_t from = ts_resolve_shared(warp, &operands[1], it->from, lane);
    if (!it->dimensions) {
      ts_bulk_store(agent, ts_resolve_global(warp, &operands[0], lane), from, size, reduction);
      return;
    }
    TsBox box = read_box(warp, lane, it, &operands[0], &map);
    if (reduction)
      atomic.type = type_of_map(warp, &map);
    ts_tma_store(agent, &box, from, reduction);
    return;
  }
  Space of_mbarrier = {TS_SPACE_SHARED, it->to.reaches_cluster || it->is_paired};
  TsDestination to = {ts_resolve_shared(warp, &operands[0], it->to, lane),
                      ts_resolve_shared(warp, it->mbarrier, of_mbarrier, lane),
                      it->mask ? ts_read_word(warp, it->mask, lane) & it->ranks : 0, it->is_paired};
  if (it->mask && !to.multicast)
    return;
  if (it->dimensions) {
    TsBox box = read_box(warp, lane, it, &operands[1], &map);
    ts_tma_load(agent, &to, &box);
  } else if (it->from.space == TS_SPACE_GLOBAL) {
    ts_bulk_load(agent, &to, ts_resolve_global(warp, &operands[1], lane), size);
  } else {
    ts_bulk_send(agent, &to, ts_resolve_shared(warp, &operands[1], it->from, lane), size,
                 reduction);
  }
}

static void copy(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  ts_warp(state)->executor->progress++;
  TS_EACH_LANE (lane, lanes)
    copy_for_lane(ts_warp(state), (int)lane, step->details, step->operands);
}

static bool decode_operands(TsDecoder *decoder, Bulk *it, bool is_load) {
  const TsOperand *operands = decoder->step->operands, *next = &operands[2];
  g_autofree char *signature = g_strconcat(it->dimensions ? "aa" : "aav", is_load ? "a" : "",
                                           it->ranks ? "v" : "", "?v", NULL);
  if (!ts_expect(decoder, signature))
    return false;
  it->size = it->dimensions ? NULL : next++;
  it->mbarrier = is_load ? next++ : NULL;
  it->mask = it->ranks ? next : NULL;
  decoder->has_bad_operands = operands[is_load].count != (it->has_four_rows ? 5 : it->dimensions);
  return true;
}

TsStepFunc *ts_decode_bulk(TsDecoder *decoder) {
  if (ts_take(decoder, "prefetch"))
    return ts_decode_advice(decoder);
  Bulk *it = ts_new_details(decoder, Bulk);
  it->to = ts_take_space(decoder);
  it->from = ts_take_space(decoder);
  if (!it->to.space)
    return ts_decode_group(decoder, TS_BULK_GROUPS);
  bool is_load = it->to.space == TS_SPACE_SHARED;
  if (ts_take(decoder, "tensor")) {
    it->dimensions = 1 + ts_take_one_of(decoder, "1d 2d 3d 4d 5d", -1);
    it->has_four_rows =
        it->dimensions == 2 && ts_take(decoder, is_load ? "tile::gather4" : "tile::scatter4");
    it->is_paired = ts_take_one_of(decoder, "cta_group::1 cta_group::2", 0);
    ts_take(decoder, "tile");
    if (!it->dimensions || it->from.space == it->to.space)
      return NULL;
  }
  it->reduces = ts_take(decoder, "reduce");
  it->atomic.is_global = !is_load;
  if (it->reduces) {
    it->atomic.type = ts_take_type(decoder);
    if (!ts_take_atomic_op(decoder, &it->atomic) || it->from.space != TS_SPACE_SHARED ||
        (!it->dimensions && ts_numbers[it->atomic.type.number].bits < 16))
      return NULL;
  }
  ts_take_cache_hints(decoder);
  it->ranks = is_load ? ts_take_multicast(decoder) : 0;
  return ts_take(decoder, is_load ? "mbarrier::complete_tx::bytes" : "bulk_group") &&
                 decode_operands(decoder, it, is_load)
             ? copy
             : NULL;
}

typedef enum {
  BOX,
  EXTENT,
  STRIDE,
  ELEMENT_STRIDE, /* of one axis */
  ADDRESS,
  RANK,
  TYPE,
  INTERLEAVE,
  SWIZZLE,
  ATOMICITY,
  FILL,
} Field;

typedef struct {
  Space space;
  Field field;
  int axis;
  const TsOperand *value;
} Edit;

/* False if the value is not modelled. */
static bool set_field(TsTensorMap *map, Field field, int axis, uint64_t value) {
  uint32_t word = (uint32_t)value;
  switch (field) {
  case BOX:
    map->box[axis] = word;
    return true;
  case EXTENT:
    map->extents[axis] = word;
    return true;
  case STRIDE:
    if (axis < TS_MAX_TENSOR_DIMENSIONS - 1)
      map->strides[axis] = value;
    return true;
  case ELEMENT_STRIDE:
    map->element_strides[axis] = word;
    return true;
  case ADDRESS:
    map->address = value;
    return true;
  case RANK:
    map->dimensions = (int)(word % 256) + 1;
    return true;
  case TYPE: /* three of them are not in the driver's order */
    map->type = word == 8 ? TS_TMA_F32_FTZ : word - (word == 9 || word == 10);
    return true;
  case SWIZZLE:
    map->swizzle =
        word == PTX_SWIZZLE_128 && map->swizzle == PTX_SWIZZLE_128_32 ? map->swizzle : word;
    return word <= PTX_SWIZZLE_128;
  case ATOMICITY:
    if (word || map->swizzle == PTX_SWIZZLE_128_32)
      map->swizzle = PTX_SWIZZLE_128 + word;
    return word <= 1;
  case FILL:
    map->fills_with_nan = word;
    return true;
  default:
    return !word;
  }
}

static void replace(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Edit *it = step->details;
  TS_EACH_LANE (lane, lanes) {
    Address address = ts_resolve(warp, &step->operands[0], it->space, (int)lane);
    uint64_t value = ts_read_lane(state, it->value, (int)lane);
    PtxTensorMap handle;
    load_map(warp, (int)lane, address, &handle);
    TsTensorMap map = ts_tensor_map_decode(&handle);
    if (it->field == SWIZZLE && value == 4)
      ts_agent_stop(warp->agent, TS_NOT_MODELLED, _("the 96-byte swizzle is not modelled"));
    if (!set_field(&map, it->field, it->axis, value))
      ts_agent_stop(warp->agent, TS_NOT_MODELLED, _("the value %d of this field is not modelled"),
                    (int)value);
    ts_tensor_map_encode(&handle, &map);
    store_map(warp, (int)lane, address, &handle);
  }
}

static void publish(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  int lane = ts_first_lane(lanes);
  PtxTensorMap map;
  if (!ts_gather(warp, UINT32_MAX))
    return;
  load_map(warp, lane, ts_resolve(warp, &step->operands[1], (Space){TS_SPACE_SHARED}, lane), &map);
  store_map(warp, lane, ts_resolve(warp, &step->operands[0], (Space){TS_SPACE_GLOBAL}, lane), &map);
}

TsStepFunc *ts_decode_tensormap(TsDecoder *decoder) {
  if (ts_take(decoder, "cp_fenceproxy")) {
    ts_take_semantics(decoder);
    while (ts_take_one_of(decoder, "global shared::cta tensormap::generic sync aligned", -1) >= 0)
      continue;
    return ts_expect(decoder, "aai") ? publish : NULL;
  }
  int field = ts_take_one_of(decoder,
                             "box_dim global_dim global_stride element_stride global_address rank "
                             "elemtype interleave_layout swizzle_mode swizzle_atomicity fill_mode",
                             -1);
  const TsOperand *operands = decoder->step->operands;
  Space space = ts_take_space(decoder);
  bool has_axis = field < ADDRESS;
  ts_take_one_of(decoder, "b32 b64", 0);
  if (field < 0 || !ts_take(decoder, "replace") || !ts_take(decoder, "tile") ||
      !ts_take(decoder, "b1024") || !ts_expect(decoder, has_axis ? "aiv" : "av"))
    return NULL;
  uint64_t axis = has_axis ? operands[1].value : 0;
  *ts_new_details(decoder, Edit) = (Edit){space, field, (int)axis, &operands[1 + has_axis]};
  decoder->has_bad_operands = axis >= TS_MAX_TENSOR_DIMENSIONS;
  return replace;
}
