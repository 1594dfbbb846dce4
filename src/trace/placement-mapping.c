/* A placement as the kind of mapping that the catalog gives for the same station. */
#include "layout/place.h"
#include "trace/placement.h"

typedef struct {
  TsMapping mapping;
  const TsPlacement *placement;
  int cta;
  const bool *differs; /* set in a rival */
} Table;

/* A thread's values and the tensor core's reads map slots to elements; memories the other way. */
static bool maps_slots(const Table *table) { return table->mapping.target == TS_TARGET_TILE; }

/* A slot, as the mapping numbers it. */
static int64_t number_of(const Table *table, TsHome home) {
  const TsStation *station = table->placement->station;
  int cta = table->cta == TS_WHOLE ? home.cta : 0;
  if (station->kind == TS_STATION_READ)
    return (int64_t)cta * station->slots + home.slot;
  if (station->kind == TS_STATION_TMEM)
    return (cta * TS_TMEM_LANES + home.slot % TS_TMEM_LANES) *
               ts_tmem_lane_stride(station->dtype.bits) +
           home.slot / TS_TMEM_LANES;
  if (station->kind == TS_STATION_REGISTERS)
    return cta * station->threads + home.slot % station->threads +
           home.slot / station->threads * table->mapping.axes[0].size;
  return home.slot;
}

static TsHome home_of(const Table *table, int64_t number) {
  const TsStation *station = table->placement->station;
  int64_t cta = 0, slot = number;
  if (station->kind == TS_STATION_READ) {
    cta = number / station->slots;
    slot = number % station->slots;
  } else if (station->kind == TS_STATION_TMEM) {
    int64_t stride = ts_tmem_lane_stride(station->dtype.bits);
    cta = number / stride / TS_TMEM_LANES;
    slot = number / stride % TS_TMEM_LANES + number % stride * TS_TMEM_LANES;
  } else if (station->kind == TS_STATION_REGISTERS) {
    int64_t threads = table->mapping.axes[0].size;
    cta = number % threads / station->threads;
    slot = number % station->threads + number / threads * station->threads;
  }
  return (TsHome){-1, table->cta == TS_WHOLE ? (int)cta : table->cta, (int)slot};
}

/* Sets @element to the element of the operand that is involved, or to -1. */
static int64_t target_of(const Table *table, int64_t index, int *element) {
  const TsPlacement *placement = table->placement;
  if (maps_slots(table)) {
    TsHome home = home_of(table, index);
    *element = ts_placement_tenant(placement, home.cta, home.slot);
    return *element;
  }
  int count = ts_station_elements(placement->station), copy = (int)(index / count);
  *element = (int)(index % count);
  return copy < ts_placement_count_homes(placement, *element)
             ? number_of(table, ts_placement_home(placement, *element, copy))
             : -1;
}

static void read_table(const TsMapping *mapping, int64_t first, int64_t step, int count,
                       int64_t *targets) {
  const Table *table = (const Table *)mapping;
  for (int i = 0; i < count; i++) {
    int element;
    int64_t target = target_of(table, first + i * step, &element);
    targets[i] =
        target < 0 || (table->differs && table->differs[element]) ? mapping->high + 1 : target;
  }
}

/* The owners of @target are items[0..count) of one list. */
static int64_t owner_at(const Table *table, int64_t target, int nth, int *count) {
  const TsPlacement *placement = table->placement;
  if (maps_slots(table)) {
    int64_t found = -1;
    *count = 0;
    for (int i = 0; i < ts_placement_count_homes(placement, (int)target); i++) {
      TsHome home = ts_placement_home(placement, (int)target, i);
      if ((table->cta == TS_WHOLE || home.cta == table->cta) && (*count)++ == nth)
        found = number_of(table, home);
    }
    return found;
  }
  TsHome home = home_of(table, target);
  const int *first =
      &placement->tenants.first[home.cta * placement->slots + MIN(home.slot, placement->slots - 1)];
  *count = home.slot < placement->slots ? first[1] - first[0] : 0;
  if (nth >= *count)
    return -1;
  int element = placement->tenants.items[first[0] + nth], copy = 0;
  while (table->mapping.rank > 2 &&
         number_of(table, ts_placement_home(placement, element, copy)) != target)
    copy++;
  return element + (int64_t)copy * ts_station_elements(placement->station);
}

static TsOwners locate(const TsMapping *mapping, int64_t target) {
  int count;
  int64_t lowest = owner_at((const Table *)mapping, target, 0, &count);
  return (TsOwners){lowest, count};
}

static int64_t nth_owner(const TsMapping *mapping, int64_t lowest, int64_t n) {
  int count;
  int64_t target = ts_mapping_at(mapping, lowest);
  int64_t owner =
      target > mapping->high ? -1 : owner_at((const Table *)mapping, target, (int)n, &count);
  return owner < 0 ? lowest : owner;
}

static void derive(const TsMapping *mapping G_GNUC_UNUSED, int64_t element G_GNUC_UNUSED,
                   TsArena *arena G_GNUC_UNUSED, TsDerivation *derivation G_GNUC_UNUSED) {}

static const TsMappingOps table_ops = {read_table, locate, nth_owner, derive};

/* Lines between the CTAs' rows, and between the 8 rows and 16 bytes that the hardware moves. */
static void set_operand_axes(TsAxis axes[2], const TsStation *station) {
  for (int a = 0; a < 2; a++) {
    axes[a] = (TsAxis){station->axis_names[a], station->extents[a]};
    bool is_contiguous = station->first_across == (a == 0);
    ts_axis_add_level(&axes[a], is_contiguous && station->kind <= TS_STATION_READ
                                    ? TS_CHUNK_BITS / station->dtype.bits
                                    : 8);
    ts_axis_add_level(&axes[a], is_contiguous && station->kind <= TS_STATION_READ
                                    ? TS_LINE_BITS / station->dtype.bits
                                    : TS_WARP);
  }
  ts_axis_add_level(&axes[0], ts_station_cta_rows(station));
}

static void map_to_memory(TsArena *arena, Table *table) {
  const TsPlacement *placement = table->placement;
  const TsStation *station = placement->station;
  TsMapping *mapping = &table->mapping;
  set_operand_axes(mapping->axes, station);
  mapping->high = placement->slots - 1;
  mapping->permuted = true;
  mapping->first_across = station->first_across;
  if (station->kind != TS_STATION_TMEM)
    return;
  *mapping =
      (TsMapping){&table_ops, 3, mapping->axes, .target = TS_TARGET_TMEM, .dtype = station->dtype};
  mapping->axes[2] = (TsAxis){_("copy"), MAX(placement->most_homes, 1)};
  mapping->rank = mapping->axes[2].size > 1 ? 3 : 2;
  mapping->fragment = (TsFragment){
      {station->extents[0], station->extents[1]},
      {station->axis_names[0], station->axis_names[1]},
      station->dtype,
      station->ctas > 1 ? ts_layout_leaf(arena, 2, ts_station_cta_rows(station)) : NULL,
      .warp_size = TS_TMEM_LANES};
  int64_t along = ts_ceil_div(placement->slots, TS_TMEM_LANES);
  mapping->tmem_columns = ts_ceil_div(along, ts_tmem_cell_size(mapping));
  mapping->high = number_of(table, (TsHome){0, station->ctas - 1, (int)along * TS_TMEM_LANES - 1});
}

static void map_to_tile(TsArena *arena, Table *table) {
  const TsStation *station = table->placement->station;
  TsMapping *mapping = &table->mapping;
  mapping->target = TS_TARGET_TILE;
  mapping->high = ts_station_elements(station) - 1;
  mapping->fragment = (TsFragment){{station->extents[0], station->extents[1]},
                                   {station->axis_names[0], station->axis_names[1]},
                                   station->dtype};
  set_operand_axes(mapping->tile, station);
  if (station->kind == TS_STATION_READ) {
    mapping->fragment.holder = TS_HELD_IN_COMMON;
    mapping->axes[0] = mapping->tile[1];
    mapping->axes[1] = mapping->tile[0];
    /* So that colouring by tile tells the 16-byte vectors apart. */
    mapping->tile[station->first_across].n_levels = 0;
    mapping->tile[!station->first_across].n_levels =
        MIN(mapping->tile[!station->first_across].n_levels, 1);
    return;
  }
  int ctas = table->cta == TS_WHOLE ? station->ctas : 1;
  mapping->axes[0] = (TsAxis){_("thread"), (int64_t)station->threads * ctas};
  mapping->axes[1] = (TsAxis){_("value"), table->placement->slots / station->threads};
  ts_axis_add_level(&mapping->axes[0], TS_WARP);
  if (ctas > 1)
    mapping->fragment.thread_ids = ts_layout_pair(arena, ts_layout_leaf(arena, station->threads, 1),
                                                  ts_layout_leaf(arena, ctas, 0));
}

TsMapping *ts_placement_mapping(TsArena *arena, const TsPlacement *placement, int cta) {
  const TsStation *station = placement->station;
  Table *table = ts_new(arena, Table, 1);
  *table =
      (Table){{&table_ops, 2, ts_new(arena, TsAxis, 3), .dtype = station->dtype}, placement, cta};
  TsMapping *mapping = &table->mapping;
  if (station->kind == TS_STATION_SHARED || station->kind == TS_STATION_TMEM)
    map_to_memory(arena, table);
  else
    map_to_tile(arena, table);
  mapping->has_closed_inverse = true;
  mapping->size =
      ts_mapping_axis_step(mapping, mapping->rank - 1) * mapping->axes[mapping->rank - 1].size;
  return mapping;
}

const TsPlacement *ts_placement_of(const TsMapping *mapping) {
  return ((const Table *)mapping)->placement;
}

TsHome ts_placement_home_at(const TsMapping *mapping, int64_t index) {
  const Table *table = (const Table *)mapping;
  int element;
  int64_t target = target_of(table, index, &element);
  if (target < 0)
    return (TsHome){.element = -1};
  TsHome home = home_of(table, maps_slots(table) ? index : target);
  home.element = element;
  return home;
}

const TsMapping *ts_placement_rival(TsArena *arena, const TsMapping *mapping, const bool *differs) {
  Table *rival = ts_arena_copy(arena, mapping, sizeof(Table));
  rival->differs = differs;
  return &rival->mapping;
}
