/* The pointers and tensor maps in a launch's arguments, and in the memory that they lead to. A
 * pointer is an aligned word that the driver knows as an address. A map is 128 bytes that
 * cuTensorMapEncodeTiled() once gave. */
#include "kernel/launch-file.h"
#include "record/recorder.h"

#define MAP_ALIGNMENT 64
#define MOST_POINTERS (1 << 16)
#define LEAST_ADDRESS (UINT64_C(1) << 32)
#define NEAR_SHIFT 40

static bool read_shape(TsRecordedTensor *tensor, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, ":", 2);
  bool has_type = parts[0] && parts[1];
  tensor->source = TS_SHAPE_GIVEN;
  return parts[0] && (!has_type || ts_dtype_parse(g_strstrip(parts[0]), &tensor->dtype)) &&
         (tensor->rank = ts_read_integers(parts[has_type], 1, TS_MAX_TENSOR_RANK, tensor->shape));
}

bool ts_recorder_read_wishes(TsRecorder *recorder, GError **error) {
  char **lists[] = {recorder->request->names, recorder->request->tensors};
  for (int is_tensor = 0; is_tensor < 2; is_tensor++)
    for (char **text = lists[is_tensor]; text && *text; text++) {
      char *name = ts_join(recorder->arena, *text, NULL), *value = strchr(name, '=');
      if (value)
        *value++ = '\0';
      TsWish wish = {g_strstrip(name), value && !is_tensor ? g_strstrip(value) : NULL};
      if (is_tensor && (!value || !read_shape(&wish.tensor, value)))
        return ts_refuse(error,
                         _("--tensor takes NAME=TYPE:SHAPE, such as arg2=f16:128x256, not "
                           "'%s'"),
                         *text);
      if (!is_tensor && (!value || !ts_launch_is_name(wish.new_name)))
        return ts_refuse(error, _("--name takes OLD=NEW, such as arg2=C, not '%s'"), *text);
      g_array_append_val(recorder->wishes, wish);
    }
  return true;
}

bool ts_recorder_locate(TsRecorder *recorder, uint64_t word, uint64_t range[2]) {
  for (uint64_t back = 0; word >= LEAST_ADDRESS && !(word >> 57) && back < 2; back++)
    if (ts_process_ask_into(recorder->process, TS_ASK_RANGE, word - back, NULL, range,
                            2 * sizeof *range, NULL))
      return true;
  return false;
}

bool ts_recorder_is_near(const TsRecorder *recorder, uint64_t word) {
  uint64_t known = word;
  TS_EACH (TsPointer, pointer, recorder->pointers)
    if (pointer->address) {
      known = pointer->address;
      break;
    }
  return word >= LEAST_ADDRESS && (word >> NEAR_SHIFT) - (known >> NEAR_SHIFT) + 1 <= 2;
}

/* The names come first in the list, so a --tensor may use either. */
static bool grant_wishes(TsRecorder *recorder, TsPointer *pointer, GError **error) {
  TsRecordedTensor *claimed = &pointer->claimed;
  const char *first_name = pointer->name;
  TS_EACH (TsWish, wish, recorder->wishes) {
    if (!g_str_equal(wish->name, first_name) &&
        (wish->new_name || !g_str_equal(wish->name, pointer->name)))
      continue;
    wish->is_used = true;
    if (wish->new_name) {
      pointer->name = wish->new_name;
      continue;
    }
    TsDType dtype = wish->tensor.dtype.bits ? wish->tensor.dtype : claimed->dtype;
    if (!dtype.bits)
      return ts_refuse(error, _("the type of %s is unknown: give it, as in --tensor %s=f16:SHAPE"),
                       wish->name, wish->name);
    *claimed = wish->tensor;
    claimed->dtype = dtype;
    int64_t bits = dtype.bits;
    for (int axis = 0; axis < claimed->rank; axis++)
      bits = ts_mul(bits, claimed->shape[axis]);
    claimed->size = claimed->readable = (uint64_t)ts_ceil_div(bits, 8);
    if (claimed->size > pointer->range[1] - pointer->address)
      return ts_refuse(error,
                       _("--tensor makes %s larger than the %" PRIu64 " bytes that its "
                         "allocation has from there"),
                       wish->name, pointer->range[1] - pointer->address);
  }
  return true;
}

static bool check_map(const TsPointer *pointer, GError **error) {
  const TsEncoding *map = pointer->map;
  const char *kind = map->is_im2col                   ? "im2col"
                     : map->interleave                ? "CU_TENSOR_MAP_INTERLEAVE"
                     : map->swizzle >= PTX_N_SWIZZLES ? "CU_TENSOR_MAP_SWIZZLE_128B_ATOM"
                     : map->type >= TS_N_TMA_TYPES    ? "CU_TENSOR_MAP_DATA_TYPE"
                                                      : NULL;
  return !kind ||
         ts_fail(error, TS_ERROR_UNSUPPORTED,
                 _("%s is a tensor map of a kind that is not modelled (%s)"), pointer->name, kind);
}

/* CUTLASS's grouped GEMMs point a map at their array of pointers, and replace its address later. */
static bool is_placeholder(TsRecorder *recorder, const TsPointer *pointer) {
  uint64_t word, range[2];
  return pointer->address + sizeof word <= pointer->range[1] &&
         ts_process_read(recorder->process, pointer->address, (uint8_t *)&word, sizeof word,
                         NULL) &&
         ts_recorder_locate(recorder, word, range);
}

static bool add(TsRecorder *recorder, TsPointer pointer, const char *dtype, GError **error) {
  if (dtype)
    ts_dtype_parse(dtype, &pointer.claimed.dtype);
  if (pointer.map) {
    pointer.map = ts_arena_copy(recorder->arena, pointer.map, sizeof *pointer.map);
    if (pointer.address && !is_placeholder(recorder, &pointer))
      ts_pointer_claim_map(&pointer);
  }
  if (!grant_wishes(recorder, &pointer, error))
    return false;
  return g_array_append_val(recorder->pointers, pointer)->len <= MOST_POINTERS ||
         ts_fail(error, TS_ERROR_LIMIT, _("its tensors hold more than %d pointers"), MOST_POINTERS);
}

/* An argument, or a tensor. */
typedef struct {
  const char *name, *dtype;
  int argument;
  uint64_t place;
  uint8_t *bytes;
  size_t size;
  GHashTable *known; /* the places of the pointers that were found in memory */
} Holder;

static const char *name_field(TsRecorder *recorder, const Holder *holder, size_t at, size_t size) {
  return holder->argument >= 0 && size == holder->size
             ? holder->name
             : ts_format(recorder->arena, "%.40s.%zu", holder->name, at);
}

static bool scan(TsRecorder *recorder, const Holder *holder, GError **error) {
  bool is_argument = holder->argument >= 0;
  for (size_t at = -holder->place % 8, size; at + 8 <= holder->size; at += size) {
    TsPointer found = {.argument = holder->argument, .place = holder->place + at};
    uint8_t *bytes = holder->bytes + at;
    memcpy(&found.address, bytes, sizeof found.address);
    bool has_room = found.place % MAP_ALIGNMENT == 0 && at + TS_MAP_BYTES <= holder->size;
    if (has_room && g_hash_table_size(recorder->process->maps))
      found.map = ts_process_find_map(recorder->process, bytes);
    size = found.map ? TS_MAP_BYTES : sizeof found.address;
    if (!is_argument && ((!found.map && !ts_recorder_is_near(recorder, found.address)) ||
                         !g_hash_table_add(holder->known, GSIZE_TO_POINTER(found.place))))
      continue;
    found.name = name_field(recorder, holder, at, size);
    if (found.map && !check_map(&found, error))
      return false;
    if (is_argument && !found.map && has_room &&
        ts_process_has_similar_map(recorder->process, bytes))
      return ts_fail(error, TS_ERROR_UNSUPPORTED,
                     _("%s is a tensor map that the program changed after encoding it, in a way "
                       "that is not known"),
                     name_field(recorder, holder, at, TS_MAP_BYTES));
    found.address = found.map ? found.map->address : found.address;
    /* A kernel may copy a map of a null tensor, and give the copy an address. */
    bool is_null = found.map && !found.address;
    if (!is_null && (!ts_recorder_locate(recorder, found.address, found.range) ||
                     (found.map && found.address == found.range[1])))
      continue;
    if (!add(recorder, found, size == holder->size ? holder->dtype : NULL, error))
      return false;
  }
  return true;
}

static bool check_size(TsRecorder *recorder, GError **error) {
  const GArray *tensors = recorder->record->tensors;
  int64_t bytes = 0, elements = 0;
  g_autoptr(GString) list = g_string_new(NULL);
  if (tensors->len > TS_MAX_BUFFERS)
    return ts_fail(error, TS_ERROR_LIMIT, _("it reaches %u tensors, and a launch can have %d"),
                   tensors->len, TS_MAX_BUFFERS);
  TS_EACH (TsRecordedTensor, tensor, tensors) {
    bytes = ts_add(bytes, (int64_t)tensor->size);
    elements =
        ts_add(elements, (int64_t)tensor->size * 8 / (tensor->dtype.bits ? tensor->dtype.bits : 8));
    g_string_append_printf(list, "\n  %s  %s", tensor->name,
                           ts_recorded_tensor_text(recorder->arena, tensor));
  }
  const char *advice = _("A tensor of unknown shape runs on to the end of its allocation: --tensor "
                         "NAME=TYPE:SHAPE cuts it to size");
  if (elements > TS_MAX_TENSOR_ELEMENTS)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("its tensors are past the limit of 2^%d elements. %s%s"),
                   ts_log2(TS_MAX_TENSOR_ELEMENTS), advice, list->str);
  return bytes <= (int64_t)recorder->request->most_mib << 20 ||
         ts_fail(error, TS_ERROR_LIMIT,
                 _("its tensors take %" PRId64 " MiB, and --max-size is %d. %s%s"),
                 ts_ceil_div(bytes, 1 << 20), recorder->request->most_mib, advice, list->str);
}

/* Other types hold no addresses, and pairs of their elements could pass for one. */
static bool may_hold_addresses(const TsRecordedTensor *tensor) {
  const char *name = tensor->dtype.name;
  return tensor->source != TS_SHAPE_FROM_MAP &&
         (!name || (strchr("su", *name) && (tensor->dtype.bits == 8 || tensor->dtype.bits == 64)));
}

static bool read_tensors(TsRecorder *recorder, GHashTable *known, GError **error) {
  TS_EACH (TsRecordedTensor, tensor, recorder->record->tensors) {
    if (!(tensor->bytes = g_try_malloc0(tensor->size)))
      return ts_fail(error, TS_ERROR_LIMIT, _("there is no memory for %s"), tensor->name);
    Holder holder = {tensor->name,     NULL, -1, tensor->address, tensor->bytes,
                     tensor->readable, known};
    if (!ts_process_read(recorder->process, tensor->address, tensor->bytes, tensor->readable,
                         error) ||
        (may_hold_addresses(tensor) && !scan(recorder, &holder, error)))
      return false;
  }
  return true;
}

bool ts_recorder_take_tensors(TsRecorder *recorder, GError **error) {
  for (int i = 0; i < (int)recorder->arguments->len; i++) {
    const TsArgument *argument = &g_array_index(recorder->arguments, TsArgument, i);
    Holder holder = {argument->name,  argument->dtype,       i, 0,
                     argument->bytes, (size_t)argument->size};
    if (!scan(recorder, &holder, error))
      return false;
  }
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (guint count = 0; count < recorder->pointers->len;) {
    count = recorder->pointers->len;
    if (!ts_recorder_lay_out(recorder, error) || !check_size(recorder, error) ||
        !read_tensors(recorder, known, error))
      return false;
  }
  TS_EACH (TsWish, wish, recorder->wishes)
    if (!wish->is_used)
      ts_note(recorder, _("%s was not used: no pointer or tensor map is called %s."),
              wish->new_name ? "--name" : "--tensor", wish->name);
  return true;
}
