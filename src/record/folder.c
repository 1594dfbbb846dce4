/* A recording's folder: launch.json, the PTX, and each tensor before the launch and after it. */
#include "kernel/launch-file.h"
#include "probe/driver.h"
#include "record/recorder.h"

#include <glib/gstdio.h>
#include <math.h>

static const char *file_of(const TsRecorder *recorder, const TsRecordedTensor *tensor,
                           bool is_after) {
  return ts_join(recorder->arena, tensor->name, is_after ? "-after" : "", ".bin", NULL);
}

static const char *path_of(const TsRecorder *recorder, const char *name) {
  return ts_arena_adopt(recorder->arena, g_build_filename(recorder->request->folder, name, NULL));
}

/* The folder was empty, but the program or another recording may have written to it since. */
static bool save(const TsRecorder *recorder, const char *name, const void *data, size_t size,
                 GError **error) {
  const char *path = path_of(recorder, name);
  if (!g_hash_table_contains(recorder->saved, path) && g_file_test(path, G_FILE_TEST_EXISTS))
    return ts_refuse(error, _("something else has written '%s': record into another folder"), path);
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  if (!ts_file_save(path, bytes, error))
    return false;
  g_hash_table_add(recorder->saved, (gpointer)path);
  return true;
}

static void set_sizes(TsTree *object, const char *key, const int sizes[3]) {
  ts_tree_set(object, key, ts_tree_new_integers((int64_t[]){sizes[0], sizes[1], sizes[2]}, 3));
}

static void describe_map(TsTree *view, const TsEncoding *map) {
  enum { SHAPE, STRIDES, BOX, STEPS, N_LISTS };
  static const char *const keys[] = {"shape", "strides", "box", "element_strides"};
  int64_t lists[N_LISTS][TS_MAX_TENSOR_DIMENSIONS];
  int rank = (int)map->rank;
  bool has_steps = false;
  for (int axis = 0, i = rank - 1; axis < rank; axis++, i--) {
    lists[SHAPE][i] = (int64_t)map->extents[axis];
    lists[STRIDES][i] =
        axis ? (int64_t)map->strides[axis - 1] * 8 / ts_tma_type_bits(map->type) : 1;
    lists[BOX][i] = map->box[axis];
    lists[STEPS][i] = map->element_strides[axis];
    has_steps |= lists[STEPS][i] != 1;
  }
  ts_tree_set_string(view, "type", ts_tma_type_names[map->type]);
  for (int list = 0; list < STEPS + has_steps; list++)
    ts_tree_set(view, keys[list], ts_tree_new_integers(lists[list], rank));
  if (map->swizzle)
    ts_tree_set_integer(view, "swizzle", 16 << MIN(map->swizzle, PTX_SWIZZLE_128));
  if (map->swizzle == PTX_SWIZZLE_128_32)
    ts_tree_set_integer(view, "swizzle_atom", 32);
  if (map->fill)
    ts_tree_set_string(view, "fill", "nan");
}

/* NULL for the end of an allocation that nothing else points into. */
static TsTree *describe_pointer(const TsRecorder *recorder, const TsPointer *pointer) {
  if (!pointer->address) {
    TsTree *view = ts_tree_new(TS_TREE_OBJECT);
    ts_tree_set(view, "tensor", ts_tree_new(TS_TREE_NULL));
    describe_map(view, pointer->map);
    return view;
  }
  const TsRecordedTensor *tensor =
      ts_recorder_find_tensor(recorder, MIN(pointer->address, pointer->range[1] - 1));
  if (!tensor || tensor->address < pointer->range[0])
    return NULL;
  if (!pointer->map && pointer->address == tensor->address)
    return ts_tree_new_string(tensor->name);
  TsTree *view = ts_tree_new(TS_TREE_OBJECT);
  ts_tree_set_string(view, "tensor", tensor->name);
  if (pointer->address != tensor->address)
    ts_tree_set_integer(view, "byte", (int64_t)(pointer->address - tensor->address));
  if (pointer->map)
    describe_map(view, pointer->map);
  return view;
}

static size_t size_of(const TsPointer *pointer) { return pointer->map ? TS_MAP_BYTES : 8; }

/* Those of @argument, or of memory, that lie in @size bytes from @start; or NULL. */
static TsTree *describe_fields(const TsRecorder *recorder, int argument, uint64_t start,
                               uint64_t size) {
  TsTree *fields = NULL;
  TS_EACH (TsPointer, pointer, recorder->pointers) {
    bool is_inside = pointer->argument == argument && pointer->place >= start &&
                     pointer->place - start + size_of(pointer) <= size;
    TsTree *value = is_inside ? describe_pointer(recorder, pointer) : NULL;
    if (!value)
      continue;
    char key[TS_DECIMAL_SIZE];
    *ts_put_decimal(key, (int64_t)(pointer->place - start)) = '\0';
    fields = fields ? fields : ts_tree_new(TS_TREE_OBJECT);
    ts_tree_set(fields, key, value);
  }
  return fields;
}

static TsTree *describe_scalar(const TsRecorder *recorder, const TsArgument *argument) {
  uint64_t word = 0;
  memcpy(&word, argument->bytes, (size_t)argument->size);
  int bits = 8 * argument->size;
  int64_t integer = (int64_t)(word << (64 - bits)) >> (64 - bits);
  float single;
  double real;
  memcpy(&single, &word, sizeof single);
  memcpy(&real, &word, sizeof real);
  real = bits == 32 ? single : real;
  TsTree *scalar = ts_tree_new(TS_TREE_OBJECT);
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (!g_strcmp0(argument->dtype, bits == 32 ? "f32" : "f64") && bits >= 32 && !isnan(real)) {
    ts_tree_set_string(scalar, "dtype", argument->dtype);
    ts_tree_set_string(scalar, "value",
                       g_ascii_formatd(text, sizeof text, bits == 32 ? "%.9g" : "%.17g", real));
  } else {
    ts_tree_set_string(scalar, "dtype", ts_format(recorder->arena, "s%d", bits));
    ts_tree_set_integer(scalar, "value", integer);
  }
  return scalar;
}

static TsTree *describe_argument(const TsRecorder *recorder, int index) {
  const TsArgument *argument = &g_array_index(recorder->arguments, TsArgument, index);
  g_autoptr(TsTree) fields = describe_fields(recorder, index, 0, (uint64_t)argument->size);
  TS_EACH (TsPointer, pointer, recorder->pointers)
    if (fields && pointer->argument == index && size_of(pointer) == (size_t)argument->size)
      return ts_tree_copy(ts_tree_item(fields, 0));
  if (ts_is_power_of_two(argument->size) && argument->size <= 8)
    return describe_scalar(recorder, argument);
  g_autoptr(GString) hex = g_string_new(NULL);
  for (int i = 0; i < argument->size; i++)
    g_string_append_printf(hex, "%02x", argument->bytes[i]);
  TsTree *whole = ts_tree_new(TS_TREE_OBJECT);
  if (fields)
    ts_tree_set(whole, "at", g_steal_pointer(&fields));
  ts_tree_set_string(whole, "bytes", hex->str);
  return whole;
}

/* With one axis, nothing is claimed of its rows, and no layout fault is found in it. */
static void describe_shape(const TsRecorder *recorder, TsTree *one,
                           const TsRecordedTensor *tensor) {
  TsDType dtype = tensor->dtype.bits ? tensor->dtype : (TsDType){8, "u8"};
  int64_t elements = (int64_t)tensor->size * 8 / dtype.bits;
  ts_tree_set_string(one, "dtype",
                     dtype.name ? dtype.name : ts_format(recorder->arena, "b%d", dtype.bits));
  ts_tree_set(one, "shape",
              ts_tree_new_integers(tensor->rank ? tensor->shape : &elements, MAX(tensor->rank, 1)));
  if (!tensor->rank)
    ts_tree_set_string(one, "unknown", tensor->dtype.bits ? "shape" : "dtype");
}

/* In the order of the arguments that lead to them. */
static TsTree *describe_tensors(const TsRecorder *recorder) {
  TsTree *all = ts_tree_new(TS_TREE_OBJECT);
  g_autoptr(GPtrArray) tensors = ts_record_list_tensors(recorder->record);
  for (guint i = 0; i < tensors->len; i++) {
    const TsRecordedTensor *tensor = tensors->pdata[i];
    TsTree *one = ts_tree_set(all, tensor->name, ts_tree_new(TS_TREE_OBJECT));
    describe_shape(recorder, one, tensor);
    ts_tree_set_string(one, "file", file_of(recorder, tensor, false));
    if (recorder->record->has_outputs && tensor->is_compared)
      ts_tree_set_string(one, "after", file_of(recorder, tensor, tensor->is_written));
    ts_tree_set_integer(one, "address", (int64_t)tensor->address);
    TsTree *fields = describe_fields(recorder, -1, tensor->address, tensor->readable);
    if (fields)
      ts_tree_set(one, "at", fields);
  }
  return all;
}

static bool save_launch(const TsRecorder *recorder, GError **error) {
  const TsRecord *record = recorder->record;
  const TsLaunchFacts *facts = &recorder->facts;
  g_autoptr(TsTree) root = ts_tree_new(TS_TREE_OBJECT);
  ts_tree_set_string(root, "format", TS_LAUNCH_FORMAT);
  ts_tree_set_integer(root, "version", TS_LAUNCH_VERSION);
  TsTree *source = ts_tree_set(root, "recorded", ts_tree_new(TS_TREE_OBJECT));
  ts_tree_set_string(source, "device", record->device);
  char release[64];
  if (!ts_driver_read_release(release, sizeof release))
    g_snprintf(release, sizeof release, "CUDA %d.%d", facts->version / 1000,
               facts->version % 1000 / 10);
  ts_tree_set_string(source, "driver", release);
  ts_tree_set_integer(source, "capability", facts->major * 10 + facts->minor);
  ts_tree_set_string(root, "ptx", TS_RECORDED_PTX);
  ts_tree_set_string(root, "kernel", recorder->kernel);
  set_sizes(root, "grid", record->grid);
  set_sizes(root, "block", record->block);
  if (facts->cluster[0])
    set_sizes(root, "cluster", record->cluster);
  ts_tree_set_integer(root, "shared", record->shared);
  ts_tree_set(root, "tensors", describe_tensors(recorder));
  TsTree *arguments = ts_tree_set(root, "arguments", ts_tree_new(TS_TREE_ARRAY));
  for (guint i = 0; i < recorder->arguments->len; i++)
    ts_tree_add(arguments, describe_argument(recorder, (int)i));
  g_autofree char *text = ts_tree_to_text(root, 2);
  return save(recorder, "launch.json", text, strlen(text), error);
}

bool ts_recorder_write_inputs(TsRecorder *recorder, GError **error) {
  TS_EACH (TsRecordedTensor, tensor, recorder->record->tensors)
    if (!save(recorder, file_of(recorder, tensor, false), tensor->bytes, tensor->size, error))
      return false;
  return (!recorder->ptx || save(recorder, TS_RECORDED_PTX, g_bytes_get_data(recorder->ptx, NULL),
                                 g_bytes_get_size(recorder->ptx), error)) &&
         save_launch(recorder, error);
}

/* A replay has other addresses, and encodes a tensor map in its own way. */
static bool has_addresses(TsRecorder *recorder, const TsRecordedTensor *tensor,
                          const uint8_t *after) {
  g_autoptr(TsTree) fields = describe_fields(recorder, -1, tensor->address, tensor->readable);
  for (size_t at = -tensor->address % 8; !fields && at + 8 <= tensor->readable; at += 8) {
    uint64_t word;
    memcpy(&word, after + at, sizeof word);
    if (!ts_recorder_is_near(recorder, word) || !memcmp(&word, tensor->bytes + at, sizeof word))
      continue;
    const TsRecordedTensor *target = ts_recorder_find_tensor(recorder, word);
    if (target && word - target->address <= target->size)
      return true;
  }
  return fields;
}

bool ts_recorder_write_outputs(TsRecorder *recorder, GError **error) {
  TS_EACH (TsRecordedTensor, tensor, recorder->record->tensors) {
    g_autofree uint8_t *after = g_try_malloc0(tensor->size);
    if (!after)
      return ts_fail(error, TS_ERROR_LIMIT, _("there is no memory for %s"), tensor->name);
    if (!ts_process_read(recorder->process, tensor->address, after, tensor->readable, error))
      return false;
    tensor->is_written = memcmp(after, tensor->bytes, tensor->size) != 0;
    tensor->is_compared = !tensor->is_written || !has_addresses(recorder, tensor, after);
    if (!tensor->is_compared)
      ts_note(recorder, _("%s holds addresses, so a replay does not compare it."), tensor->name);
    else if (tensor->is_written &&
             !save(recorder, file_of(recorder, tensor, true), after, tensor->size, error))
      return false;
  }
  recorder->record->has_outputs = true;
  return recorder->record->has_outputs = save_launch(recorder, error);
}

void ts_recorder_remove_files(const TsRecorder *recorder) {
  g_autoptr(GList) paths = g_hash_table_get_keys(recorder->saved);
  for (const GList *path = paths; path; path = path->next)
    g_unlink(path->data);
}
