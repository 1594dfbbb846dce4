/* A launch's arguments: scalars, pointers, tensor maps, and structs of those. */
#include "kernel/launch-file.h"

#define MAP_ALIGNMENT 64
#define MAX_BYTE                                                                                   \
  (INT64_C(1) << 34) /* it may be past the end of a tensor that was cut to its shape */

const char *const ts_tma_type_names[TS_N_TMA_TYPES] = {
    "u8",  "u16",  "u32",     "s32",  "u64",      "s64", "f16",       "f32",
    "f64", "bf16", "f32_ftz", "tf32", "tf32_ftz", "u4",  "u4_padded", "u6_padded",
};

typedef struct {
  TsKernelLaunch *launch;
  TsLaunchFile *file;
  GArray *maps, *references;
  GError **error;
  int tensor; /* that is being filled; -1 for the parameters */
} Reader;

/* What a scalar, a pointer or a tensor map comes to. */
typedef struct {
  PtxTensorMap bytes;
  int size;
  const char *kind;
  bool is_reference;
} Value;

static bool set_word(Value *value, uint64_t word, int size, const char *kind) {
  *value = (Value){{{GUINT64_TO_LE(word)}}, size, kind};
  return true;
}

static bool set_pointer(Value *value, uint64_t address) {
  set_word(value, address, 8, _("a pointer"));
  return value->is_reference = true;
}

static void put_value(const Reader *reader, uint8_t *place, const Value *value) {
  const TsKernelLaunch *launch = reader->launch;
  const uint8_t *start =
      reader->tensor < 0 ? launch->parameters : launch->launch.buffers[reader->tensor].bytes;
  TsReference reference = {reader->tensor, (size_t)(place - start), (size_t)value->size};
  if (value->is_reference)
    g_array_append_val(reader->references, reference);
  memcpy(place, &value->bytes, reference.size);
}

static const TsGlobalBuffer *find_tensor(const Reader *reader, const char *name) {
  const TsLaunch *launch = &reader->launch->launch;
  g_autoptr(GString) names = g_string_new(NULL);
  for (int i = 0; i < launch->n_buffers; i++) {
    if (g_str_equal(launch->buffers[i].name, name))
      return &launch->buffers[i];
    g_string_append_printf(names, "%s%s", i ? ", " : "", launch->buffers[i].name);
  }
  return names->len ? ts_refuse(reader->error, _("no tensor is called '%.64s'; there are: %s"),
                                name, names->str)
                    : ts_refuse(reader->error, _("no tensor is called '%.64s'"), name);
}

/* Reads "tensor", "offset" and "byte". */
static const TsGlobalBuffer *read_address(const Reader *reader, TsTree *node, uint64_t *address) {
  const char *name = ts_launch_string(reader->file, node, "tensor", reader->error);
  const TsGlobalBuffer *tensor = name ? find_tensor(reader, name) : NULL;
  int64_t offset = 0, byte = 0;
  if (!tensor || !ts_launch_integer(reader->file, node, "byte", MAX_BYTE, &byte, reader->error) ||
      !ts_launch_integer(reader->file, node, "offset",
                         (int64_t)tensor->size * 8 / tensor->element_bits, &offset, reader->error))
    return NULL;
  if (offset * tensor->element_bits % 8)
    return ts_refuse(reader->error, _("element %" PRId64 " of %s does not start a byte"), offset,
                     name);
  *address = tensor->address + (uint64_t)(offset * tensor->element_bits / 8 + byte);
  return tensor;
}

/* The one that is named; or the tensor's own, or else the first of its width. */
static bool read_type(const Reader *reader, TsTree *node, const TsGlobalBuffer *tensor,
                      TsTmaType *type) {
  const TsKernelLaunch *launch = reader->launch;
  bool is_given = ts_launch_member(reader->file, node, "type");
  const char *name = is_given ? ts_launch_string(reader->file, node, "type", reader->error)
                              : launch->dtypes[tensor - launch->launch.buffers].name;
  if (is_given && !name)
    return false;
  for (*type = 0; *type < TS_N_TMA_TYPES; ++*type)
    if (g_strcmp0(name, ts_tma_type_names[*type]) == 0)
      return true;
  for (*type = 0; !is_given && *type < TS_N_TMA_TYPES; ++*type)
    if (ts_tma_type_bits(*type) == tensor->element_bits)
      return true;
  g_autoptr(GString) names = g_string_new(ts_tma_type_names[0]);
  for (int i = 1; i < TS_N_TMA_TYPES; i++)
    g_string_append_printf(names, ", %s", ts_tma_type_names[i]);
  return ts_refuse(reader->error, _("the tensor map needs a \"type\" among: %s"), names->str);
}

/* Returns the rank, or 0. With another type, the tensor's rows keep their bytes. */
static int read_shape(const Reader *reader, TsTree *node, const TsGlobalBuffer *tensor, int bits,
                      int64_t *shape) {
  if (ts_launch_member(reader->file, node, "shape"))
    return ts_launch_integers(reader->file, node, "shape", 1, TS_MAX_TENSOR_DIMENSIONS, shape,
                              reader->error);
  int64_t row_bits = tensor->shape[tensor->rank - 1] * tensor->element_bits;
  if (tensor->rank > TS_MAX_TENSOR_DIMENSIONS || row_bits % bits) {
    ts_refuse(reader->error, _("the tensor map cannot have the shape of %s: give it a \"shape\""),
              tensor->name);
    return 0;
  }
  memcpy(shape, tensor->shape, sizeof *shape * (size_t)tensor->rank);
  shape[tensor->rank - 1] = row_bits / bits;
  return tensor->rank;
}

/* A number for each axis. A missing member that is not @required leaves @values alone. */
static bool read_axes(const Reader *reader, TsTree *node, const char *key, bool required, int rank,
                      int64_t *values) {
  if (!required && !ts_launch_member(reader->file, node, key))
    return true;
  int count = ts_launch_integers(reader->file, node, key, 0, TS_MAX_TENSOR_DIMENSIONS, values,
                                 reader->error);
  return count && (count == rank ||
                   ts_refuse(reader->error, _("\"%s\" has %d axes, but the tensor map has %d"), key,
                             count, rank));
}

static bool read_geometry(const Reader *reader, TsTree *node, const TsGlobalBuffer *tensor,
                          TsTensorMap *map) {
  int64_t shape[TS_MAX_TENSOR_DIMENSIONS], strides[TS_MAX_TENSOR_DIMENSIONS] = {0};
  int64_t box[TS_MAX_TENSOR_DIMENSIONS] = {0}, steps[TS_MAX_TENSOR_DIMENSIONS] = {1, 1, 1, 1, 1};
  int bits = ts_tma_type_bits(map->type), rank = read_shape(reader, node, tensor, bits, shape);
  for (int i = rank - 1; i >= 0; i--)
    strides[i] = i == rank - 1 ? 1 : ts_mul(strides[i + 1], shape[i + 1]);
  if (!rank || !read_axes(reader, node, "box", true, rank, box) ||
      !read_axes(reader, node, "element_strides", false, rank, steps) ||
      !read_axes(reader, node, "strides", false, rank, strides))
    return false;
  if (strides[rank - 1] != 1)
    return ts_refuse(reader->error, _("a tensor map's last stride must be 1"));
  map->dimensions = rank;
  for (int axis = 0, i = rank - 1; axis < rank; axis++, i--) {
    int64_t stride_bits = ts_mul(strides[i], bits);
    map->extents[axis] = (uint64_t)shape[i];
    map->box[axis] = (uint32_t)MIN(box[i], UINT32_MAX);
    map->element_strides[axis] = (uint32_t)MIN(steps[i], UINT32_MAX);
    if (axis > 0) /* part of a byte is refused as any odd stride is */
      map->strides[axis - 1] = stride_bits % 8 ? 1 : (uint64_t)stride_bits / 8;
  }
  return true;
}

static bool read_swizzle(const Reader *reader, TsTree *node, PtxSwizzle *swizzle) {
  int64_t bytes = 0, atom = 16;
  if (!ts_launch_integer(reader->file, node, "swizzle", 128, &bytes, NULL) ||
      (bytes && bytes != 32 && bytes != 64 && bytes != 128))
    return ts_refuse(reader->error, bytes == 96 ? _("the 96-byte swizzle is not modelled")
                                                : _("\"swizzle\" takes 0, 32, 64 or 128"));
  if (!ts_launch_integer(reader->file, node, "swizzle_atom", 32, &atom, NULL) ||
      (atom != 16 && (atom != 32 || bytes != 128)))
    return ts_refuse(reader->error, _("\"swizzle_atom\" takes 16, or 32 with a swizzle of 128"));
  *swizzle = atom == 32 ? PTX_SWIZZLE_128_32 : bytes ? ts_log2(bytes) - 4 : PTX_SWIZZLE_NONE;
  return true;
}

static bool read_map(const Reader *reader, TsTree *node, Value *value) {
  TsTensorMap map = {0};
  bool is_null = ts_tree_is(ts_tree_member(node, "tensor"), TS_TREE_NULL);
  if (is_null && (!ts_tree_member(node, "type") || !ts_tree_member(node, "shape") ||
                  ts_tree_member(node, "offset") || ts_tree_member(node, "byte")))
    return ts_refuse(reader->error,
                     _("a map of no tensor needs a \"type\" and a \"shape\", and has no offset"));
  const TsGlobalBuffer *tensor = is_null ? NULL : read_address(reader, node, &map.address);
  if ((!tensor && !is_null) || !read_type(reader, node, tensor, &map.type) ||
      !read_geometry(reader, node, tensor, &map) || !read_swizzle(reader, node, &map.swizzle))
    return false;
  const char *fill = ts_launch_member(reader->file, node, "fill")
                         ? ts_launch_string(reader->file, node, "fill", NULL)
                         : "zero";
  map.fills_with_nan = g_strcmp0(fill, "nan") == 0;
  if (!map.fills_with_nan && g_strcmp0(fill, "zero") != 0)
    return ts_refuse(reader->error, _("a tensor map's \"fill\" takes \"zero\" or \"nan\""));
  ts_launch_visit(reader->file, node);
  const char *rule = ts_tensor_map_find_flaw(&map);
  if (rule)
    return ts_refuse(reader->error, _("the tensor map is not valid: %s"), rule);
  g_array_append_val(reader->maps, map);
  *value = (Value){.size = sizeof value->bytes, _("a tensor map"), true};
  ts_tensor_map_encode(&value->bytes, &map);
  return true;
}

static bool read_typed_scalar(const Reader *reader, TsTree *node, Value *value) {
  TsDType dtype;
  uint64_t bits;
  return ts_launch_check_keys(reader->file, node, "dtype, value", reader->error) &&
         ts_launch_dtype(reader->file, node, &dtype, reader->error) &&
         ts_launch_number(ts_launch_member(reader->file, node, "value"), dtype, &bits,
                          reader->error) &&
         set_word(value, bits, (dtype.bits + 7) / 8, _("that scalar"));
}

/* Anything that says its own size. */
static bool read_value(const Reader *reader, TsTree *node, Value *value) {
  if (ts_tree_is(ts_launch_visit(reader->file, node), TS_TREE_STRING)) {
    const TsGlobalBuffer *tensor = find_tensor(reader, node->string);
    return tensor && set_pointer(value, tensor->address);
  }
  if (!ts_tree_is(node, TS_TREE_OBJECT))
    return ts_refuse(reader->error, ts_tree_is_number(node)
                                        ? _("a number here needs a \"dtype\" and a \"value\"")
                                        : _("it must be a number, a tensor's name or an object"));
  if (ts_tree_member(node, "dtype") || ts_tree_member(node, "value"))
    return read_typed_scalar(reader, node, value);
  if (!ts_launch_check_keys(reader->file, node,
                            "tensor, offset, byte, box, swizzle, swizzle_atom, shape, strides, "
                            "element_strides, type, "
                            "fill",
                            reader->error))
    return false;
  if (ts_tree_count(node) > 1 + !!ts_tree_member(node, "offset") + !!ts_tree_member(node, "byte"))
    return read_map(reader, node, value);
  uint64_t address = 0;
  return read_address(reader, node, &address) && set_pointer(value, address);
}

typedef struct {
  uint64_t start, end;
  TsTree *node;
} Field;

static int compare_fields(const void *a, const void *b) {
  uint64_t first = ((const Field *)a)->start, second = ((const Field *)b)->start;
  return (first > second) - (first < second);
}

static bool place_field(const Reader *reader, Field *field, uint8_t *bytes, size_t size) {
  Value value = {0};
  if (!read_value(reader, field->node, &value))
    return false;
  ts_launch_visit(reader->file, field->node);
  field->end = field->start + (uint64_t)value.size;
  if (field->end > size)
    return ts_refuse(reader->error, _("%s takes %d bytes, and so ends past the %zu that there are"),
                     value.kind, value.size, size);
  if (value.size == sizeof value.bytes && field->start % MAP_ALIGNMENT)
    return ts_refuse(reader->error, _("a tensor map must start at a multiple of 64 bytes"));
  put_value(reader, bytes + field->start, &value);
  return true;
}

/* Writes what the member "at" of @node has, if there is one. */
static bool place_fields(const Reader *reader, TsTree *node, uint8_t *bytes, size_t size) {
  TsTree *at = ts_launch_member(reader->file, node, "at");
  if (at && !ts_tree_is(at, TS_TREE_OBJECT))
    return ts_refuse(reader->error, _("\"at\" takes an object, whose keys are offsets in bytes"));
  g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
  for (int i = 0; i < ts_tree_count(at); i++) {
    const char *key = ts_tree_key(at, i);
    Field field = {.node = ts_launch_member(reader->file, at, key)};
    if (!g_ascii_string_to_unsigned(key, 10, 0, INT64_MAX, &field.start, NULL))
      return ts_refuse(reader->error, _("\"at\" takes an object, whose keys are offsets in bytes"));
    if (field.start >= size && ts_launch_is_recorded_tensor(node))
      continue; /* its shape has left that out */
    if (!place_field(reader, &field, bytes, size))
      return ts_fail_in(reader->error, _("at byte %s: "), key);
    g_array_append_val(fields, field);
  }
  g_array_sort(fields, compare_fields);
  for (guint i = 1; i < fields->len; i++) {
    const Field *field = &g_array_index(fields, Field, i);
    ts_launch_visit(reader->file, field->node);
    if (field->start < field[-1].end)
      return ts_refuse(reader->error, _("the values at bytes %" PRIu64 " and %" PRIu64 " overlap"),
                       field[-1].start, field->start);
  }
  return true;
}

static bool read_struct(const Reader *reader, TsTree *node, uint8_t *bytes, size_t size) {
  if (!ts_launch_check_keys(reader->file, node, "bytes, at", reader->error))
    return false;
  if (ts_launch_member(reader->file, node, "bytes")) {
    const char *hex = ts_launch_string(reader->file, node, "bytes", reader->error);
    if (!hex)
      return false;
    size_t digits = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[digits] || digits % 2)
      return ts_refuse(reader->error, _("\"bytes\" takes two hex digits for each byte"));
    if (digits / 2 != size)
      return ts_refuse(reader->error, _("%s takes %d bytes, but the parameter has %d"),
                       _("that struct"), (int)(digits / 2), (int)size);
    for (size_t i = 0; i < size; i++)
      bytes[i] =
          (uint8_t)(g_ascii_xdigit_value(hex[2 * i]) << 4 | g_ascii_xdigit_value(hex[2 * i + 1]));
  }
  return place_fields(reader, node, bytes, size);
}

/* Compilers declare signed integers as .u32, and some declare floats as .b32. So an integer may
 * have either sign, and in an untyped parameter a number with a point is a float. */
static bool read_scalar(const Reader *reader, TsTree *node, const TsPtxVariable *parameter,
                        Value *value) {
  if (parameter->size < 1 || parameter->size > 8)
    return ts_refuse(reader->error, _("a number cannot fill a parameter of %d bytes"),
                     parameter->size);
  TsDType dtype = {8 * parameter->size};
  bool is_untyped = parameter->is_array || parameter->type <= TS_B128;
  if (!is_untyped && ts_is_float(parameter->type))
    dtype.name = ts_numbers[parameter->type].name;
  if (is_untyped && ts_tree_is(node, TS_TREE_REAL)) {
    if (dtype.bits != 32 && dtype.bits != 64)
      return ts_refuse(reader->error,
                       _("the PTX does not say which floating-point type this is: give its type"));
    dtype.name = dtype.bits == 32 ? "f32" : "f64";
  }
  uint64_t bits;
  if (ts_launch_number(node, dtype, &bits, dtype.name ? reader->error : NULL))
    return set_word(value, bits, parameter->size, NULL);
  g_autofree char *text = ts_tree_to_text(node, 0);
  return !dtype.name &&
         ts_refuse(reader->error,
                   _("the parameter is .%s, and takes an integer of %d bits, not %s"),
                   ts_numbers[parameter->type].name, dtype.bits, text);
}

static bool read_argument(const Reader *reader, TsTree *node, const TsPtxVariable *parameter,
                          uint8_t *bytes) {
  if (ts_tree_member(node, "bytes") || ts_tree_member(node, "at"))
    return read_struct(reader, node, bytes, (size_t)parameter->size);
  Value value = {0};
  if (!(ts_tree_is_number(ts_launch_visit(reader->file, node))
            ? read_scalar(reader, node, parameter, &value)
            : read_value(reader, node, &value)))
    return false;
  ts_launch_visit(reader->file, node);
  if (value.size != parameter->size)
    return ts_refuse(reader->error, _("%s takes %d bytes, but the parameter has %d"), value.kind,
                     value.size, parameter->size);
  put_value(reader, bytes, &value);
  return true;
}

char *ts_launch_list_parameters(const TsPtxKernel *kernel) {
  GString *text = g_string_new(NULL);
  for (int i = 0; i < kernel->n_parameters; i++) {
    const TsPtxVariable *parameter = &kernel->parameters[i];
    g_string_append_printf(text, "\n  %2d  ", i);
    if (parameter->size == sizeof(PtxTensorMap) && parameter->alignment >= MAP_ALIGNMENT)
      g_string_append(text, _("a tensor map"));
    else if (parameter->is_array)
      g_string_append_printf(text, _("a struct of %d bytes"), parameter->size);
    else if (parameter->is_pointer)
      g_string_append(text, _("a pointer"));
    else
      g_string_append_printf(text, ".%s", ts_numbers[parameter->type].name);
    /* Most compilers only number them. */
    if (!strstr(parameter->name, "_param_"))
      g_string_append_printf(text, "  %s", parameter->name);
  }
  return g_string_free(text, false);
}

static bool read_parameters(const Reader *reader) {
  const TsPtxKernel *kernel = reader->launch->kernel;
  TsTree *list = ts_launch_member(reader->file, reader->file->root, "arguments");
  if (list && !ts_tree_is(list, TS_TREE_ARRAY))
    return ts_refuse(reader->error, _("\"arguments\" takes a list"));
  int count = ts_tree_count(list);
  if (count != kernel->n_parameters) {
    g_autofree char *parameters = ts_launch_list_parameters(kernel);
    return ts_refuse(reader->error, _("the number of arguments is %d, but the kernel takes %d%s"),
                     count, kernel->n_parameters, parameters);
  }
  uint8_t *bytes = ts_new(reader->launch->arena, uint8_t, kernel->parameter_bytes);
  reader->launch->parameters = bytes;
  for (int i = 0; i < count; i++)
    if (!read_argument(reader, ts_tree_item(list, i), &kernel->parameters[i],
                       bytes + kernel->parameters[i].offset))
      return ts_fail_in(reader->error, _("argument %d: "), i);
  return true;
}

bool ts_launch_read_arguments(TsKernelLaunch *launch, GError **error) {
  g_autoptr(GArray) maps = g_array_new(false, false, sizeof(TsTensorMap));
  g_autoptr(GArray) references = g_array_new(false, false, sizeof(TsReference));
  Reader reader = {launch, launch->file, maps, references, error, -1};
  if (!read_parameters(&reader))
    return false;
  TsTree *tensors = ts_launch_member(reader.file, reader.file->root, "tensors");
  for (int i = 0; i < launch->launch.n_buffers; i++) {
    const TsGlobalBuffer *tensor = &launch->launch.buffers[i];
    reader.tensor = i;
    if (!place_fields(&reader, ts_launch_member(reader.file, tensors, tensor->name), tensor->bytes,
                      tensor->size))
      return ts_fail_in(error, _("tensor %s: "), tensor->name);
  }
  launch->n_references = (int)references->len;
  launch->references = ts_arena_adopt(launch->arena, g_array_steal(references, NULL));
  launch->launch.n_maps = (int)maps->len;
  if (maps->len)
    launch->launch.maps = ts_arena_adopt(launch->arena, g_array_steal(maps, NULL));
  return true;
}
