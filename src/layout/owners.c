/* From a target back to its elements. */
#include "layout/mapping.h"

typedef struct {
  int64_t target;
  uint32_t last, count;
} Slot;

/* An open-addressed hash table. With a slot for every possible target it is a plain array. */
struct TsOwnerTable {
  Slot *slots;
  uint32_t *next; /* links the owners of each target in an ascending ring */
  uint64_t mask;
  int64_t low;
  bool is_array;
  int64_t n_targets, most_owners;
};

static Slot *find_slot(const TsOwnerTable *table, int64_t target) {
  uint64_t place = (uint64_t)(target - table->low);
  if (!table->is_array)
    place = place * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  for (;; place++) {
    Slot *slot = &table->slots[place & table->mask];
    if (slot->count == 0 || slot->target == target)
      return slot;
  }
}

static bool record(int64_t first, int count, const int64_t *targets, void *data) {
  TsOwnerTable *table = data;
  for (int i = 0; i < count; i++) {
    Slot *slot = find_slot(table, targets[i]);
    uint32_t element = (uint32_t)(first + i), last = slot->count ? slot->last : element;
    table->next[element] = table->next[last];
    table->next[last] = element;
    *slot = (Slot){targets[i], element, slot->count + 1};
    table->n_targets += slot->count == 1;
    table->most_owners = MAX(table->most_owners, slot->count);
  }
  return true;
}

bool ts_mapping_prepare_inverse(TsMapping *mapping, TsArena *arena, GError **error) {
  if (mapping->has_closed_inverse || mapping->owner_table)
    return true;
  if (!ts_check_work(mapping->size, error)) {
    g_prefix_error(error, _("this mapping has no closed inverse, so "));
    return false;
  }
  int64_t range = mapping->high - mapping->low + 1;
  int64_t slots = INT64_C(1) << ts_log2(2 * MIN(range, mapping->size * 3 / 2 + 1) - 1);
  TsOwnerTable *table = ts_new(arena, TsOwnerTable, 1);
  *table = (TsOwnerTable){ts_new(arena, Slot, slots), ts_new(arena, uint32_t, mapping->size),
                          (uint64_t)slots - 1, mapping->low, .is_array = slots >= range};
  if (!ts_mapping_scan(mapping, record, table, error))
    return false;
  mapping->owner_table = table;
  return true;
}

TsOwners ts_mapping_locate(const TsMapping *mapping, int64_t target) {
  if (target < mapping->low || target > mapping->high)
    return (TsOwners){-1, 0};
  if (mapping->has_closed_inverse)
    return mapping->ops->locate(mapping, target);
  const Slot *slot = find_slot(mapping->owner_table, target);
  return slot->count ? (TsOwners){mapping->owner_table->next[slot->last], slot->count}
                     : (TsOwners){-1, 0};
}

int ts_mapping_list_owners(const TsMapping *mapping, TsOwners owners, int room, int64_t *elements) {
  int count = (int)MIN(room, owners.count);
  for (int i = 0; i < count; i++)
    elements[i] = i == 0 ? owners.element
                  : mapping->has_closed_inverse
                      ? mapping->ops->nth_owner(mapping, owners.element, i)
                      : mapping->owner_table->next[elements[i - 1]];
  return count;
}

int64_t ts_mapping_most_owners(const TsMapping *mapping) {
  return mapping->has_closed_inverse ? ts_mapping_locate(mapping, ts_mapping_at(mapping, 0)).count
                                     : mapping->owner_table->most_owners;
}

int64_t ts_mapping_count_targets(const TsMapping *mapping) {
  if (!mapping->has_closed_inverse)
    return mapping->owner_table->n_targets;
  int64_t owners = ts_mapping_most_owners(mapping);
  return owners ? mapping->size / owners : 0;
}
