#include "machine/launch.h"

#include "machine/addressing.h"

#define MAX_BOX_BYTES (228 << 10) /* not documented; driver 580 has this limit on an H100 */

int ts_tma_type_bits(TsTmaType type) {
  static const int bits[TS_N_TMA_TYPES] = {8,  16, 32, 32, 64, 64, 16, 32,
                                           64, 16, 32, 32, 32, 4,  4,  6};
  return bits[type];
}

const char *ts_tensor_map_find_flaw(const TsTensorMap *map) {
  if ((unsigned)map->type >= TS_N_TMA_TYPES || (unsigned)map->swizzle >= PTX_N_SWIZZLES)
    return _("its type or its swizzle is not modelled");
  if (map->dimensions < 1 || map->dimensions > TS_MAX_TENSOR_DIMENSIONS)
    return _("it must have 1 to 5 dimensions");
  int64_t box_bits = ts_tma_shared_bits(map->type), width = box_bits * map->box[0];
  for (int axis = 0; axis < map->dimensions; axis++) {
    if (map->extents[axis] < 1 || map->extents[axis] > UINT64_C(1) << 32)
      return _("each extent must be from 1 to 2^32");
    if (axis > 0 && (map->strides[axis - 1] % TS_CHUNK || map->strides[axis - 1] >> 40))
      return _("each stride must be a multiple of 16 bytes, below 2^40");
    if (map->box[axis] < 1 || map->box[axis] > 256)
      return _("each side of the box must be from 1 to 256");
    if (map->element_strides[axis] < 1 || map->element_strides[axis] > 8)
      return _("each element stride must be from 1 to 8");
    box_bits *= map->box[axis] / map->element_strides[axis];
  }
  if (map->address % TS_CHUNK || width % (8L * TS_CHUNK))
    return _("its address and the box's width must be multiples of 16 bytes");
  if (map->swizzle != PTX_SWIZZLE_NONE && width / 8 > ts_atom_width(map->swizzle))
    return _("the box is wider than its swizzle");
  if (map->type == TS_TMA_U4 && map->extents[0] % 2)
    return _("a row must have an even number of 4-bit elements");
  if (map->type >= TS_TMA_U4_PADDED && (map->box[0] != 128 || map->extents[0] % 128))
    return _("for a padded type, the box's width must be 128 and a row's a multiple of it");
  if (map->fills_with_nan && (map->type < TS_TMA_F16 || map->type >= TS_TMA_U4))
    return _("only a floating-point type can be filled with NaN");
  return box_bits / 8 > MAX_BOX_BYTES ? _("the box is larger than shared memory") : NULL;
}

static bool check_size(const char *name, const int size[3], const int limits[3], int64_t in_all,
                       GError **error) {
  for (int axis = 0; axis < 3; axis++)
    if (size[axis] < 1 || size[axis] > limits[axis])
      return ts_fail(error, TS_ERROR_LIMIT, _("the launch's %s.%c must be from 1 to %d, not %d"),
                     name, 'x' + axis, limits[axis], size[axis]);
  return ts_dim3_size(size) <= in_all ||
         ts_fail(error, TS_ERROR_LIMIT, _("the launch's %s of %d x %d x %d is larger than %d"),
                 name, size[0], size[1], size[2], (int)in_all);
}

bool ts_launch_check(const TsLaunch *launch, GError **error) {
  const int threads = TS_MAX_CTA_THREADS, ctas = TS_MAX_CLUSTER_CTAS;
  if (!check_size("grid", launch->grid, (int[]){INT32_MAX, 65535, 65535}, TS_HUGE, error) ||
      !check_size("block", launch->block, (int[]){threads, threads, 64}, threads, error) ||
      !check_size("cluster", launch->cluster, (int[]){ctas, ctas, ctas}, ctas, error))
    return false;
  for (int axis = 0; axis < 3; axis++)
    if (launch->grid[axis] % launch->cluster[axis])
      return ts_refuse(error, _("the grid is not a whole number of clusters"));
  int most = launch->is_rubin ? TS_RUBIN_SHARED_BYTES : TS_MAX_SHARED_BYTES;
  if (launch->shared_bytes < 0 || launch->shared_bytes > most)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("a CTA can have up to %d bytes of shared memory, not %d"), most,
                   launch->shared_bytes);
  for (int i = 0; i < launch->n_maps; i++) {
    const char *rule = ts_tensor_map_find_flaw(&launch->maps[i]);
    if (rule)
      return ts_refuse(error, _("tensor map %d is not valid: %s"), i, rule);
  }
  return true;
}

void ts_launch_locate_cta(const TsLaunch *launch, int64_t cluster, int rank, int position[3]) {
  for (int axis = 0; axis < 3; axis++) {
    int ctas = launch->cluster[axis], clusters = launch->grid[axis] / ctas;
    position[axis] = (int)(cluster % clusters) * ctas + rank % ctas;
    cluster /= clusters;
    rank /= ctas;
  }
}

typedef struct {
  uint64_t address, extents[TS_MAX_TENSOR_DIMENSIONS], strides[TS_MAX_TENSOR_DIMENSIONS - 1];
  uint16_t box[TS_MAX_TENSOR_DIMENSIONS], element_strides[TS_MAX_TENSOR_DIMENSIONS];
  uint8_t type, dimensions, swizzle, fills_with_nan;
} Encoded;

G_STATIC_ASSERT(sizeof(Encoded) <= sizeof(PtxTensorMap));

void ts_tensor_map_encode(PtxTensorMap *handle, const TsTensorMap *map) {
  Encoded encoded = {map->address, .type = MIN(map->type, UINT8_MAX),
                     MIN((unsigned)map->dimensions, UINT8_MAX), MIN(map->swizzle, UINT8_MAX),
                     map->fills_with_nan};
  memcpy(encoded.extents, map->extents, sizeof map->extents);
  memcpy(encoded.strides, map->strides, sizeof map->strides);
  for (int axis = 0; axis < TS_MAX_TENSOR_DIMENSIONS; axis++) {
    encoded.box[axis] = MIN(map->box[axis], UINT16_MAX);
    encoded.element_strides[axis] = MIN(map->element_strides[axis], UINT16_MAX);
  }
  *handle = (PtxTensorMap){0};
  memcpy(handle, &encoded, sizeof encoded);
}

TsTensorMap ts_tensor_map_decode(const PtxTensorMap *handle) {
  Encoded encoded;
  memcpy(&encoded, handle, sizeof encoded);
  TsTensorMap map = {encoded.type, encoded.dimensions, encoded.address, .swizzle = encoded.swizzle,
                     .fills_with_nan = encoded.fills_with_nan};
  memcpy(map.extents, encoded.extents, sizeof map.extents);
  memcpy(map.strides, encoded.strides, sizeof map.strides);
  for (int axis = 0; axis < TS_MAX_TENSOR_DIMENSIONS; axis++) {
    map.box[axis] = encoded.box[axis];
    map.element_strides[axis] = encoded.element_strides[axis];
  }
  return map;
}

int ts_launch_find_tensor(const TsLaunch *launch, const char *name, GError **error) {
  g_autoptr(GString) all = g_string_new(NULL);
  for (int i = 0; i < launch->n_buffers; i++) {
    if (g_strcmp0(launch->buffers[i].name, name) == 0)
      return i;
    g_string_append_printf(all, "%s%s", i ? ", " : "", launch->buffers[i].name);
  }
  ts_refuse(error, _("there is no tensor '%s'; the launch has %s"), name,
            all->len ? all->str : _("none"));
  return -1;
}

const TsGlobalBuffer *ts_launch_find_element(const TsLaunch *launch, const char *text,
                                             int64_t *index, GError **error) {
  const char *colon = strrchr(text, ':');
  int64_t at[TS_MAX_TENSOR_RANK];
  int count = colon ? ts_read_integers(colon + 1, 0, TS_MAX_TENSOR_RANK, at) : 0;
  if (!count)
    return ts_refuse(error,
                     _("an element is a tensor's name and its coordinates, such as A:3,5, "
                       "not '%s'"),
                     text);
  g_autofree char *name = g_strndup(text, (size_t)(colon - text));
  int number = ts_launch_find_tensor(launch, name, error);
  if (number < 0)
    return NULL;
  const TsGlobalBuffer *tensor = &launch->buffers[number];
  if (count != tensor->rank)
    return ts_refuse(
        error, ngettext("%s has %d axis, not %d", "%s has %d axes, not %d", (gulong)tensor->rank),
        name, tensor->rank, count);
  *index = 0;
  for (int axis = 0; axis < count; axis++) {
    if (at[axis] >= tensor->shape[axis])
      return ts_refuse(error, _("%s has no element %s: axis %d ends at %" PRId64), name, colon + 1,
                       axis, tensor->shape[axis] - 1);
    *index = *index * tensor->shape[axis] + at[axis];
  }
  return tensor;
}
