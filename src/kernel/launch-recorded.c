/* What a launch has when tilescope-probe took it from a program: the GPU's outputs, where each
 * tensor lay, and which shapes nobody knew. */
#include "kernel/launch-file.h"
#include "kernel/measurement.h"

#define KEPT_ALIGNMENT 1024 /* a kernel may look at its pointers' low bits */
#define LONGEST_NAME 128

bool ts_launch_is_recorded_tensor(const TsTree *tensor) {
  return ts_tree_member(tensor, "address");
}

void ts_launch_keep_recorded(TsTree *tensor, const TsTree *old) {
  static const char *const keys[] = {"file", "after", "address", "at"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (ts_tree_member(old, keys[i]))
      ts_tree_set(tensor, keys[i], ts_tree_copy(ts_tree_member(old, keys[i])));
}

void ts_launch_forget_outputs(TsTree *root) {
  if (ts_tree_member(root, "recorded"))
    ts_tree_set(root, "recorded", ts_tree_new(TS_TREE_NULL));
}

typedef struct {
  TsGlobalBuffer *buffer;
  int64_t address; /* on the GPU; or -1 */
  bool is_unshaped;
} Placed;

static int compare_places(const void *a, const void *b) {
  return ts_sign(((const Placed *)a)->address - ((const Placed *)b)->address);
}

/* Where a shape is unknown, so is the border between two neighbours, and a kernel may well reach
 * one from the other. They then stay neighbours. */
static void place(Placed *all, int count) {
  qsort(all, (size_t)count, sizeof *all, compare_places);
  for (Placed *it = all; it < all + count; it++) {
    const Placed *last = it > all && it[-1].address >= 0 ? it - 1 : NULL;
    if (last && (uint64_t)(it->address - last->address) == last->buffer->size &&
        (it->is_unshaped || last->is_unshaped))
      it->buffer->address = last->buffer->address + last->buffer->size;
    else if (it->address >= 0)
      it->buffer->address += (uint64_t)it->address % KEPT_ALIGNMENT;
  }
}

bool ts_launch_place_recorded(TsKernelLaunch *launch, TsGlobalBuffer *buffers, GError **error) {
  TsLaunchFile *file = launch->file;
  TsTree *tensors = ts_tree_member(file->root, "tensors");
  Placed all[TS_MAX_BUFFERS];
  for (int i = 0; i < launch->launch.n_buffers; i++) {
    TsTree *node = ts_tree_item(tensors, i);
    const char *name = buffers[i].name, *unknown = ts_tree_get_string(node, "unknown", NULL);
    all[i] = (Placed){&buffers[i], -1, ts_launch_member(file, node, "unknown")};
    if (all[i].is_unshaped && g_strcmp0(unknown, "shape") != 0 && g_strcmp0(unknown, "dtype") != 0)
      return ts_refuse(error, _("tensor %s: \"unknown\" takes \"shape\" or \"dtype\""), name);
    if (!ts_launch_integer(file, node, "address", INT64_MAX, &all[i].address, error))
      return ts_fail_in(error, _("tensor %s: "), name);
    if (all[i].is_unshaped && buffers[i].size > 1)
      launch->unshaped =
          launch->unshaped ? ts_join(launch->arena, launch->unshaped, ", ", name, NULL) : name;
  }
  place(all, launch->launch.n_buffers);
  return true;
}

/* A terminal must find nothing in it to obey. */
static const char *read_name(TsKernelLaunch *launch, TsTree *source, const char *key,
                             GError **error) {
  const char *text = ts_launch_string(launch->file, source, key, error);
  char *name = text ? g_utf8_make_valid(text, (gssize)MIN(strlen(text), LONGEST_NAME)) : NULL;
  for (char *c = name; c && *c; c++)
    *c = (char)(g_ascii_iscntrl(*c) ? ' ' : *c);
  return name ? ts_arena_adopt(launch->arena, name) : NULL;
}

static bool read_output(TsKernelLaunch *launch, TsTree *node, TsGlobalBuffer tensor,
                        const uint8_t **output, GError **error) {
  const char *after = ts_launch_string(launch->file, node, "after", error);
  if (!after || !g_strcmp0(after, ts_tree_get_string(node, "file", NULL)))
    return after;
  *output = tensor.bytes = ts_arena_adopt(launch->arena, g_malloc(tensor.size));
  return ts_launch_load_tensor(launch->file, node, "after", &tensor, error);
}

bool ts_launch_read_outputs(TsKernelLaunch *launch, GError **error) {
  TsLaunchFile *file = launch->file;
  TsTree *source = ts_launch_member(file, file->root, "recorded");
  TsTree *tensors = ts_tree_member(file->root, "tensors");
  if (!source || ts_tree_is(source, TS_TREE_NULL))
    return true;
  TsMeasurement *measurement = ts_new(launch->arena, TsMeasurement, 1);
  int64_t capability = 0;
  if (!ts_launch_check_keys(file, source, "device, driver, capability", error) ||
      !(measurement->device = read_name(launch, source, "device", error)) ||
      !(measurement->driver = read_name(launch, source, "driver", error)) ||
      !ts_launch_integer(file, source, "capability", G_MAXINT16, &capability, error))
    return ts_fail_in(error, "\"recorded\": ");
  measurement->capability = (int)capability;
  measurement->unlogged = _("a recording has only outputs; tilescope-probe run logs addresses too");
  measurement->outputs = ts_new(launch->arena, const uint8_t *, launch->launch.n_buffers);
  measurement->is_unknown = ts_new(launch->arena, bool, launch->launch.n_buffers);
  for (int i = 0; i < launch->launch.n_buffers; i++) {
    TsTree *node = ts_tree_item(tensors, i);
    measurement->is_unknown[i] = !ts_tree_member(node, "after");
    if (measurement->is_unknown[i])
      continue;
    if (!read_output(launch, node, launch->launch.buffers[i], &measurement->outputs[i], error))
      return ts_fail_in(error, _("tensor %s: "), launch->launch.buffers[i].name);
    launch->measurement = measurement;
  }
  return true;
}
