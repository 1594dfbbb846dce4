#include "analysis/query.h"

#include "lang/names.h"
#include "layout/modes.h"
#include "layout/place.h"

#define LONGEST_QUERY 4096 /* splitting one takes quadratic time */

bool ts_field_applies(TsField field, const TsMapping *mapping) {
  switch (field) {
  case TS_FIELD_AXIS:
  case TS_FIELD_MODE:
  case TS_FIELD_OFFSET:
    return true;
  case TS_FIELD_BYTE:
    return mapping->target == TS_TARGET_OFFSET && !ts_numbers_fragments(mapping);
  case TS_FIELD_BANK:
  case TS_FIELD_CHUNK:
    return ts_has_banks(mapping);
  case TS_FIELD_THREAD:
    return ts_has_threads(mapping);
  case TS_FIELD_CTA:
    return (ts_is_held(mapping, TS_HELD_BY_CTA)) ||
           (ts_tmem_is_picture(mapping) && ts_tmem_ctas(mapping) > 1);
  case TS_FIELD_VALUE:
    return mapping->target == TS_TARGET_TILE;
  case TS_FIELD_REGISTER:
    return ts_is_held(mapping, TS_HELD_IN_REGISTERS);
  case TS_FIELD_WARP:
    return mapping->target == TS_TARGET_TMEM || ts_has_threads(mapping) ||
           ts_is_held(mapping, TS_HELD_BY_WARP);
  default:
    return mapping->target == TS_TARGET_TMEM;
  }
}

int64_t ts_field_read(TsField field, int axis, const TsMapping *mapping, int64_t element,
                      int64_t target) {
  switch (field) {
  case TS_FIELD_AXIS:
    if (mapping->target != TS_TARGET_TILE)
      return ts_matrix_coordinate(mapping, ts_matrix_index(mapping, element), axis);
    return axis ? target / mapping->tile[0].size : target % mapping->tile[0].size;
  case TS_FIELD_MODE:
    return ts_mapping_coordinate(mapping, element, axis);
  case TS_FIELD_OFFSET:
    return target;
  case TS_FIELD_BYTE:
    return target * mapping->dtype.bits >> 3;
  case TS_FIELD_BANK:
    return ts_bank(mapping, target);
  case TS_FIELD_CHUNK:
    return ts_chunk(mapping, target);
  case TS_FIELD_THREAD:
  case TS_FIELD_CTA:
    return mapping->target == TS_TARGET_TMEM ? ts_tmem_cta(mapping, target)
                                             : ts_thread(mapping, element);
  case TS_FIELD_WARP:
    if (ts_is_held(mapping, TS_HELD_BY_WARP))
      return ts_thread(mapping, element);
    return mapping->target == TS_TARGET_TMEM ? ts_tmem_lane(mapping, target) / TS_WARP
                                             : ts_thread(mapping, element) / ts_warp_size(mapping);
  case TS_FIELD_VALUE:
    return ts_thread_value(mapping, element);
  case TS_FIELD_REGISTER:
    return ts_register(mapping, element);
  case TS_FIELD_TMEM_LANE:
    return ts_tmem_lane(mapping, target);
  case TS_FIELD_TMEM_COLUMN:
    return ts_tmem_column(mapping, target);
  }
  g_assert_not_reached();
}

static void add_exact(TsQuery *query, TsField field, int axis, int64_t value) {
  g_assert(query->count < TS_MAX_CONDITIONS);
  query->conditions[query->count++] = (TsCondition){field, axis, value, value};
}

static bool holds(const TsCondition *condition, const TsMapping *mapping, int64_t element,
                  int64_t target) {
  int64_t value = ts_field_read(condition->field, condition->axis, mapping, element, target);
  if (value >= condition->low && value <= condition->high)
    return true;
  /* A wide element lies in several bytes and banks. */
  if (condition->field == TS_FIELD_BYTE)
    return value < condition->low &&
           ((target + 1) * mapping->dtype.bits - 1) >> 3 >= condition->low;
  if (condition->field != TS_FIELD_BANK)
    return false;
  int64_t last_bit = ts_bit_address(mapping, target + 1) - 1;
  for (int64_t word = ts_bit_address(mapping, target) >> 5; word <= last_bit >> 5; word++)
    if ((word & (TS_BANKS - 1)) >= condition->low && (word & (TS_BANKS - 1)) <= condition->high)
      return true;
  return false;
}

bool ts_query_matches(const TsQuery *query, const TsMapping *mapping, int64_t element,
                      int64_t target) {
  for (int i = 0; i < query->count; i++)
    if (!holds(&query->conditions[i], mapping, element, target))
      return false;
  return true;
}

/* Addresses are often known in hex. */
static bool parse_number(const char *text, int64_t least, gint64 *number) {
  bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
  return g_ascii_string_to_signed(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, least, TS_HUGE, number,
                                  NULL);
}

/* "5", "0..7", or "_" for all. */
static bool parse_range(TsQuery *query, TsField field, int axis, const char *text, GError **error) {
  if (g_str_equal(text, "_") || g_str_equal(text, ":") || g_str_equal(text, "*"))
    return true;
  g_auto(GStrv) ends = g_strsplit(text, "..", 2);
  gint64 low, high;
  if (!ends[0] || !parse_number(ends[0], -TS_HUGE, &low) ||
      !parse_number(ends[ends[1] != NULL], low, &high))
    return ts_fail(error, TS_ERROR_SYNTAX,
                   _("expected a number, a range such as 0..7, or _, not '%s'"), text);
  if (query->count == TS_MAX_CONDITIONS)
    return ts_fail(error, TS_ERROR_LIMIT, _("a selection is limited to %d conditions"),
                   TS_MAX_CONDITIONS);
  query->conditions[query->count++] = (TsCondition){field, axis, low, high};
  return true;
}

/* What the parts of a full coordinate count. */
static TsField full_field(const TsMapping *mapping) {
  return mapping->matrix ? TS_FIELD_MODE : TS_FIELD_AXIS;
}

static const TsAxis *axes_of(TsField field, const TsMapping *mapping) {
  return field == TS_FIELD_MODE ? mapping->axes : ts_mapping_place_axes(mapping);
}

static bool is_column(const char *name) {
  return g_str_equal(name, "column") || g_str_equal(name, "col");
}

/* The axis that is called @name, as a formula's or an MMA's are, or that holds rows or columns. */
static int find_axis(const TsMapping *mapping, const char *name, bool first_across) {
  const TsAxis *axes = ts_mapping_place_axes(mapping);
  /* A thread has a lane too. */
  for (int a = 0;
       a < ts_matrix_rank(mapping) && !(g_str_equal(name, "lane") && ts_has_threads(mapping)); a++)
    if (g_strcmp0(name, axes[a].name) == 0 ||
        (is_column(name) && axes[a].name && is_column(axes[a].name)))
      return a;
  return is_column(name) || g_str_equal(name, "row") ? is_column(name) ^ first_across : -1;
}

static bool parse_field(TsQuery *query, const char *name, const char *range,
                        const TsMapping *mapping, GError **error) {
  static const char *const names[] = {"row",       "column",      "offset", "byte",  "bank",
                                      "chunk",     "thread",      "warp",   "value", "register",
                                      "tmem_lane", "tmem_column", "cta",    NULL};
  TsField field = TS_FIELD_AXIS;
  for (int i = 2; names[i]; i++)
    field = g_str_equal(name, names[i]) ? (TsField)(i - 1) : field;
  int axis = field == TS_FIELD_AXIS ? find_axis(mapping, name, query->first_across) : 0;
  if (axis >= 0 &&
      (!ts_field_applies(field, mapping) || (field == TS_FIELD_AXIS && axis >= mapping->rank)))
    return ts_refuse(error, _("the elements of this layout have no %s"), name);
  if (axis >= 0)
    return parse_range(query, field, axis, range, error);
  const char *nearest = ts_nearest_of(name, names);
  g_autofree char *all = g_strjoinv(", ", (char **)names);
  return ts_refuse(error, _("cannot select by '%s'; expected %s"), name, nearest ? nearest : all);
}

/* A nested coordinate, "(1,(0,2))", is a tuple of the language. */
static bool parse_nested(TsQuery *query, const char *text, const TsMapping *mapping,
                         GError **error) {
  g_autofree char *bracketed = g_strdup_printf("(%s)", text);
  g_autoptr(TsDocument) tuple =
      ts_document_read(bracketed, strlen(bracketed), &(TsOptions){0}, NULL);
  const TsValue *coordinate = tuple ? ts_value_unwrap(tuple->value) : NULL;
  if (!coordinate || coordinate->kind != TS_TUPLE || coordinate->count != mapping->rank ||
      mapping->rank > TS_MAX_CONDITIONS - query->count)
    return ts_fail(error, TS_ERROR_SYNTAX, _("expected %d coordinates, not '%s'"), mapping->rank,
                   text);
  TsAlgebra algebra = {.arena = tuple->arena, .error = error};
  for (int a = 0; a < mapping->rank; a++) {
    const TsAxis *axis = &axes_of(full_field(mapping), mapping)[a];
    const TsLayout *mode =
        axis->nesting ? axis->nesting : ts_layout_leaf(tuple->arena, axis->size, 1);
    int64_t index;
    if (ts_value_has_wildcard(coordinate))
      return ts_fail(error, TS_ERROR_SYNTAX, _("a nested coordinate cannot hold _"));
    if (!ts_slice(&algebra, mode, coordinate->items[a], false, &index))
      return false;
    add_exact(query, full_field(mapping), a, index);
  }
  return true;
}

/* Of a fragment in tensor memory, a pair is a row of its first MMAs and a column, which goes on
 * through the MMAs along the third mode unless the first holds copies. */
static bool parse_tmem_pair(TsQuery *query, char *const *pair, const TsMapping *mapping,
                            GError **error) {
  const TsLayout *mma = ts_tmem_mma_mode(mapping);
  const int64_t *own = mapping->tmem.fragment.extents;
  int64_t columns = mma->size / mma->modes[0]->size;
  gint64 column = 0;
  bool goes_on = (!own[0] || own[0] * own[1] == mma->size) && mma->rank == 2 &&
                 parse_number(pair[1], 0, &column) && column / columns < mapping->axes[2].size;
  g_autoptr(GString) nested = g_string_new(NULL);
  if (goes_on)
    g_string_printf(nested, "(%s,%" PRId64 "),0,%" PRId64, pair[0], column % columns,
                    column / columns);
  else
    g_string_printf(nested, "(%s,%s),0,0", pair[0], pair[1]);
  for (int a = 3; a < mapping->rank; a++)
    g_string_append(nested, ",0");
  return parse_nested(query, nested->str, mapping, error);
}

/* The axis at which a coordinate of @count parts starts, or -1 if it leaves out too much. A matrix
 * may leave out its stages, an operand in tensor memory which copy, and anything an axis of one. */
static int first_axis(const TsMapping *mapping, int count) {
  const TsAxis *axes = ts_mapping_place_axes(mapping);
  int first = 0, end = ts_matrix_rank(mapping);
  if (count < 1 || count > mapping->rank)
    return -1;
  if (count == mapping->rank || (count == 2 && (mapping->matrix || ts_tmem_is_picture(mapping))))
    return 0;
  while (end > count && axes[end - 1].size == 1)
    end--;
  while (count == 1 && first + 1 < end && axes[first].size == 1)
    first++;
  return end - first == count ? first : -1;
}

static bool parse_coordinate(TsQuery *query, char *text, const TsMapping *mapping, GError **error) {
  if (*text && strchr(text + 1, '('))
    return parse_nested(query, text, mapping, error);
  if (text[0] == '(' && g_str_has_suffix(text, ")"))
    g_strstrip(g_strdelimit(text, "()", ' '));
  g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
  int count = (int)g_strv_length(ranges), first = first_axis(mapping, count);
  if (count == 2 && mapping->rank > 2 && ts_tmem_mma_mode(mapping))
    return parse_tmem_pair(query, ranges, mapping, error);
  if (first < 0)
    return ts_fail(error, TS_ERROR_SYNTAX, _("expected %d coordinates, not '%s'"), mapping->rank,
                   text);
  TsField field = count == mapping->rank ? full_field(mapping) : TS_FIELD_AXIS;
  for (int i = 0; i < count; i++)
    if (!parse_range(query, field, first + i, ranges[i], error))
      return false;
  return true;
}

bool ts_query_parse(TsQuery *query, const char *text, const TsMapping *mapping, GError **error) {
  return ts_query_parse_as_drawn(query, text, mapping, mapping->first_across, error);
}

bool ts_query_parse_as_drawn(TsQuery *query, const char *text, const TsMapping *mapping,
                             bool first_across, GError **error) {
  query->count = 0;
  query->first_across = first_across;
  if (strlen(text) > LONGEST_QUERY)
    return ts_fail(error, TS_ERROR_LIMIT, _("the selection is past the limit of %d bytes"),
                   LONGEST_QUERY);
  if (!g_utf8_validate(text, -1, NULL))
    return ts_fail(error, TS_ERROR_SYNTAX, _("the selection is not UTF-8"));
  g_autoptr(GRegex) inner_space = g_regex_new("\\s*([,=]|\\.\\.)\\s*", 0, 0, NULL);
  g_autofree char *tight = g_regex_replace(inner_space, text, -1, 0, "\\1", 0, NULL);
  g_auto(GStrv) terms = g_regex_split_simple("\\s+|,(?=[A-Za-z_]\\w*=)", g_strstrip(tight), 0, 0);
  if (!terms[0])
    return ts_fail(error, TS_ERROR_SYNTAX,
                   _("the selection is empty; expected a coordinate such as 3,5"));
  for (char **term = terms; *term; term++) {
    char *equals = strchr(*term, '=');
    if (equals)
      *equals = '\0';
    if (!(equals ? parse_field(query, *term, equals + 1, mapping, error)
                 : parse_coordinate(query, *term, mapping, error)))
      return false;
  }
  for (int i = 0; i < query->count; i++) {
    const TsCondition *condition = &query->conditions[i];
    const TsAxis *axis = &axes_of(condition->field, mapping)[condition->axis];
    bool is_coordinate = condition->field == TS_FIELD_AXIS || condition->field == TS_FIELD_MODE;
    if (is_coordinate && (condition->low < 0 || condition->high >= axis->size))
      return ts_refuse(
          error, _("%s %" PRId64 " is outside the tile, where it runs from 0 to %" PRId64),
          axis->name, condition->low < 0 ? condition->low : condition->high, axis->size - 1);
  }
  return true;
}

typedef struct {
  const TsQuery *query;
  const TsMapping *mapping;
  int64_t limit, count;
  GArray *found;
} Search;

static bool collect(int64_t first, int count, const int64_t *targets, void *data) {
  Search *search = data;
  for (int i = 0; i < count; i++) {
    int64_t element = first + i;
    /* Neighbouring threads that name the same memory are one answer. */
    if (ts_is_held(search->mapping, TS_HELD_IN_COMMON) && ts_thread(search->mapping, element) &&
        ts_mapping_at(search->mapping, element - 1) == targets[i])
      continue;
    if (ts_query_matches(search->query, search->mapping, element, targets[i]) &&
        search->count++ < search->limit)
      g_array_append_val(search->found, element);
  }
  return true;
}

/* The one element that @query names by its coordinates, or -1. */
static int64_t single_element(const TsQuery *query, const TsMapping *mapping) {
  int64_t element = 0;
  for (int a = 0; a < mapping->rank; a++) {
    const TsCondition *condition = &query->conditions[a];
    if (mapping->target == TS_TARGET_TILE || a >= query->count ||
        condition->field != full_field(mapping) || condition->axis != a ||
        condition->low != condition->high)
      return -1;
    element += condition->low * ts_mapping_axis_step(mapping, a);
  }
  return element;
}

bool ts_query_run(const TsQuery *query, TsMapping *mapping, TsArena *arena, int64_t limit,
                  GArray *found, int64_t *count, GError **error) {
  Search search = {query, mapping, limit, 0, found};
  const TsCondition *first = &query->conditions[0];
  int64_t element = single_element(query, mapping);
  if (element >= 0) {
    collect(element, 1, (int64_t[]){ts_mapping_at(mapping, element)}, &search);
  } else if (query->count == 1 && first->field == TS_FIELD_OFFSET && first->low == first->high &&
             mapping->has_closed_inverse) {
    TsOwners owners = ts_mapping_locate(mapping, first->low);
    int64_t *elements = ts_new(arena, int64_t, MIN(limit, owners.count));
    g_array_append_vals(found, elements,
                        (guint)ts_mapping_list_owners(mapping, owners, (int)limit, elements));
    search.count = owners.count;
  } else if (!ts_mapping_scan(mapping, collect, &search, error)) {
    return false;
  }
  *count = search.count;
  return true;
}

/* Moves a range of C's rows or columns from one level to the next, or to the one before. Where a
 * level has several of the next, the figure shows the first, and so a range goes there. */
static void cross_level(int64_t range[2], int axis, const TsPart *inner, bool inwards) {
  int64_t extent = ts_mapping_place_axes(inner->mapping)[axis].size * inner->level.block[axis];
  bool has_bands = axis == 0 && inner->level.band;
  int64_t band = has_bands ? inner->level.band : extent,
          stride = has_bands ? inner->level.stride : 0;
  if (inwards && range[1] - range[0] >= band) {
    range[0] = 0;
    range[1] = extent - 1;
    return;
  }
  for (int end = 0; end < 2; end++)
    range[end] = range[end] % band + (!has_bands ? 0
                                      : inwards  ? range[end] / stride * band
                                                 : range[end] / band * stride);
}

/* The levels are neighbours in their document's parts. */
static bool relate_levels(TsQuery *query, const TsPart *from, int64_t element, const TsPart *to) {
  int64_t target = ts_mapping_at(from->mapping, element);
  for (int a = 0; a < 2; a++) {
    int64_t cell = ts_field_read(TS_FIELD_AXIS, a, from->mapping, element, target);
    int64_t range[] = {cell * from->level.block[a], (cell + 1) * from->level.block[a] - 1};
    for (const TsPart *level = from; level != to; level += level < to ? 1 : -1)
      cross_level(range, a, level + (level < to), level < to);
    query->conditions[query->count++] = (TsCondition){
        TS_FIELD_AXIS, a, range[0] / to->level.block[a], range[1] / to->level.block[a]};
  }
  return true;
}

typedef struct {
  const TsQuery *query;
  const TsMapping *mapping;
  int64_t element;
} FirstMatch;

static bool seek(int64_t first, int count, const int64_t *targets, void *data) {
  FirstMatch *match = data;
  for (int i = 0; match->element < 0 && i < count; i++)
    if (targets[i] <= match->mapping->high &&
        ts_query_matches(match->query, match->mapping, first + i, targets[i]))
      match->element = first + i;
  return match->element < 0;
}

bool ts_query_find_first(const TsQuery *query, const TsMapping *mapping, int64_t *element,
                         GError **error) {
  FirstMatch match = {query, mapping, -1};
  /* No element before the lowest corner of the coordinates' ranges can match. */
  int64_t corner = 0;
  for (int a = 0; mapping->target != TS_TARGET_TILE && a < mapping->rank; a++) {
    int64_t low = 0;
    for (const TsCondition *each = query->conditions; each < query->conditions + query->count;
         each++)
      if (each->field == full_field(mapping) && each->axis == a)
        low = MAX(low, each->low);
    corner += low * ts_mapping_axis_step(mapping, a);
  }
  bool is_done = !seek(corner, 1, (int64_t[]){ts_mapping_at(mapping, corner)}, &match) ||
                 ts_mapping_scan(mapping, seek, &match, error);
  *element = match.element;
  return is_done;
}

bool ts_query_related(TsQuery *query, const TsPart *from, int64_t element, const TsPart *to) {
  /* What each part's two axes count. Parts are tied along the axes that count the same thing. */
  static const char *const axes[] = {
      [TS_ROLE_ALONE] = "", [TS_ROLE_A] = "MK",      [TS_ROLE_B] = "NK",
      [TS_ROLE_C] = "MN",   [TS_ROLE_SOURCE] = "XY", [TS_ROLE_DESTINATION] = "XY"};
  int64_t target = ts_mapping_at(from->mapping, element);
  query->count = 0;
  if (from->role == TS_ROLE_LEVEL || to->role == TS_ROLE_LEVEL)
    return from->role == to->role && relate_levels(query, from, element, to);
  for (int a = 0; axes[from->role][a]; a++) {
    const char *same = strchr(axes[to->role], axes[from->role][a]);
    /* Sparse A is drawn as stored, so its K is not B's. */
    if (same && ts_mapping_place_axes(from->mapping)[a].size ==
                    ts_mapping_place_axes(to->mapping)[same - axes[to->role]].size)
      add_exact(query, TS_FIELD_AXIS, (int)(same - axes[to->role]),
                ts_field_read(TS_FIELD_AXIS, a, from->mapping, element, target));
  }
  return query->count > 0;
}
