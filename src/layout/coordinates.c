/* From coordinate strides to a mapping. */
#include "layout/coordinates-private.h"
#include "layout/modes.h"

/* The nesting of the result, as far as the origin and the strides show it. */
typedef struct Place Place;
struct Place {
  bool is_number;
  int count, coordinate;
  int64_t origin;
  Place *items[TS_MAX_COORDINATES];
};

static Place *item_of(TsArena *arena, Place *place, int index) {
  if (!place || place->is_number || index >= TS_MAX_COORDINATES)
    return NULL;
  while (place->count <= index)
    place->items[place->count++] = ts_new(arena, Place, 1);
  return place->items[index];
}

/* A 0 stands for a tuple of zeros too. */
static bool add_origin(TsArena *arena, Place *place, const TsValue *origin) {
  if (place && origin->kind == TS_INTEGER) {
    place->origin = origin->integer;
    place->is_number = origin->integer != 0;
  }
  for (int i = 0; origin->kind == TS_TUPLE && i < origin->count; i++)
    if (!add_origin(arena, item_of(arena, place, i), origin->items[i]))
      return false;
  return place != NULL;
}

static Place *find_place(TsArena *arena, Place *place, TsBasis basis, bool reversed) {
  for (int i = 0; i < basis.depth; i++)
    place = item_of(arena, place, basis.path[reversed ? basis.depth - 1 - i : i]);
  return place && place->count == 0 ? place : NULL;
}

static bool add_strides(TsArena *arena, Place *root, const TsValue *stride, bool reversed) {
  for (int i = 0; stride->kind == TS_TUPLE && i < stride->count; i++)
    if (!add_strides(arena, root, stride->items[i], reversed))
      return false;
  Place *place = stride->kind == TS_BASIS ? find_place(arena, root, stride->basis, reversed) : NULL;
  if (place)
    place->is_number = true;
  return place || stride->kind != TS_BASIS;
}

static Place *arrange(TsArena *arena, const TsValue *origin, const TsValue *stride, bool reversed) {
  Place *root = ts_new(arena, Place, 1);
  return (!origin || add_origin(arena, root, origin)) && add_strides(arena, root, stride, reversed)
             ? root
             : NULL;
}

/* Numbers the coordinates in order, and returns their nesting. NULL if there are too many. */
static const TsValue *number_places(TsArena *arena, TsCoordinates *self, Place *place,
                                    TsBasis unit) {
  if (place->count == 0) {
    if (self->box.count == TS_MAX_COORDINATES)
      return NULL;
    place->coordinate = self->box.count++;
    self->origin[place->coordinate] = place->origin;
    self->units[place->coordinate] = unit;
    return ts_value_integer(arena, place->coordinate);
  }
  if (unit.depth++ == TS_MAX_BASIS_DEPTH)
    return NULL;
  const TsValue *items[TS_MAX_COORDINATES];
  for (int i = 0; i < place->count; i++) {
    unit.path[unit.depth - 1] = (uint8_t)i;
    if (!(items[i] = number_places(arena, self, place->items[i], unit)))
      return NULL;
  }
  return ts_value_tuple(arena, items, place->count);
}

/* Lists the leaves. Returns @stride with its paths in the usual order. */
static const TsValue *list_steps(TsAlgebra *algebra, TsCoordinates *self, Place *root,
                                 const TsValue *shape, const TsValue *stride, bool reversed) {
  TsArena *arena = algebra->arena;
  bool is_zero = stride->kind == TS_INTEGER && stride->integer == 0;
  if (shape->kind == TS_INTEGER && is_zero) {
    self->steps[self->n_steps++] = (TsCoordinateStep){shape->integer, 0, 1, 0};
    return stride;
  }
  if (shape->kind == TS_INTEGER && stride->kind == TS_BASIS) {
    TsBasis basis = stride->basis;
    int coordinate = find_place(arena, root, basis, reversed)->coordinate;
    self->steps[self->n_steps++] =
        (TsCoordinateStep){shape->integer, basis.numerator, basis.denominator, coordinate};
    memcpy(basis.path, self->units[coordinate].path, sizeof basis.path);
    return ts_value_new(arena, (TsValue){.kind = TS_BASIS, .basis = basis});
  }
  if (shape->kind != TS_TUPLE || stride->kind != TS_TUPLE || shape->count != stride->count)
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   _("shape %s and stride %s do not match: among coordinate strides, each extent "
                     "has a stride such as 1@0, or 0"),
                   ts_value_excerpt(arena, shape), ts_value_excerpt(arena, stride));
  const TsValue **items = ts_new(arena, const TsValue *, shape->count);
  for (int i = 0; i < shape->count; i++)
    if (!(items[i] = list_steps(algebra, self, root, shape->items[i], stride->items[i], reversed)))
      return NULL;
  return ts_value_tuple(arena, items, shape->count);
}

/* Returns false if the box has too many places to number. */
static bool measure(TsCoordinates *self) {
  TsCoordinateBox *box = &self->box;
  memcpy(box->least, self->origin, sizeof box->least);
  memcpy(box->most, self->origin, sizeof box->most);
  for (const TsCoordinateStep *step = self->steps; step < self->steps + self->n_steps; step++) {
    int64_t reach = ts_mul(step->extent - 1, step->numerator);
    int64_t *end = reach < 0 ? &box->least[step->coordinate] : &box->most[step->coordinate];
    *end = ts_add(*end, ts_overflowed(reach) ? reach : reach / step->denominator);
  }
  int64_t size = 1;
  for (int c = 0; c < box->count; c++) {
    box->corner[c] = MIN(box->least[c], 0);
    box->weights[c] = size;
    size = ts_mul(size, ts_add(ts_add(box->most[c], -box->corner[c]), 1));
    if (ts_overflowed(size) || ts_overflowed(box->least[c]))
      return false;
    self->mapping.low += (box->least[c] - box->corner[c]) * box->weights[c];
  }
  self->mapping.high = size - 1;
  return true;
}

/* As in CuTe, each product with a ratio is cut to an integer on its own. */
static void read_span(const TsMapping *mapping, int64_t first, int64_t stride, int count,
                      int64_t *targets) {
  const TsCoordinates *self = (const TsCoordinates *)mapping;
  int64_t start = 0;
  for (int c = 0; c < self->box.count; c++)
    start += (self->origin[c] - self->box.corner[c]) * self->box.weights[c];
  for (int i = 0; i < count; i++) {
    int64_t rest = first + i * stride;
    targets[i] = start;
    for (const TsCoordinateStep *step = self->steps; rest && step < self->steps + self->n_steps;
         rest /= step++->extent)
      targets[i] += rest % step->extent * step->numerator / step->denominator *
                    self->box.weights[step->coordinate];
  }
}

static void derive(const TsMapping *mapping, int64_t element, TsArena *arena,
                   TsDerivation *derivation) {
  const TsCoordinates *self = (const TsCoordinates *)mapping;
  g_autoptr(GString) text = g_string_new(NULL);
  if (self->has_origin)
    g_string_append(text, ts_value_text(arena, ts_box_nest(arena, &self->box, self->origin)));
  int64_t rest = element;
  for (const TsCoordinateStep *step = self->steps; step < self->steps + self->n_steps;
       rest /= step++->extent) {
    TsValue stride = {.kind = TS_BASIS, .basis = self->units[step->coordinate]};
    stride.basis.numerator = step->numerator;
    stride.basis.denominator = step->denominator;
    if (step->numerator)
      g_string_append_printf(text, "%s%" PRId64 "×(%s)", text->len ? " + " : "",
                             rest % step->extent, ts_value_text(arena, &stride));
  }
  g_string_append(text, text->len ? " = " : "");
  ts_box_print(&self->box, ts_mapping_at(mapping, element), text);
  ts_derivation_add(derivation, _("Strides"), ts_format(arena, "%s", text->str));
}

static const TsMappingOps ops = {read_span, NULL, NULL, derive};

const TsValue *ts_coordinates_new(TsAlgebra *algebra, const TsValue *origin, const TsValue *shape,
                                  const TsValue *stride) {
  TsArena *arena = algebra->arena;
  const TsLayout *dense = ts_layout_check(ts_make_layout(algebra, shape, NULL), algebra->error);
  const TsMapping *axes = dense ? ts_mapping_from_value(arena, ts_value_layout(arena, dense),
                                                        (TsDType){0}, algebra->error)
                                : NULL;
  if (!axes)
    return NULL;
  /* CUTLASS 4.1.0 alone prints the outer index first. That shows only if the usual order clashes.
   */
  Place *root = arrange(arena, origin, stride, false);
  bool reversed = !root;
  if (reversed && !(root = arrange(arena, origin, stride, true)))
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   origin ? _("the strides %s do not fit the nesting of the origin")
                          : _("in the strides %s, one coordinate is both a number and a tuple"),
                   ts_value_excerpt(arena, stride));

  TsCoordinates *self = ts_new(arena, TsCoordinates, 1);
  self->mapping = (TsMapping){&ops, axes->rank, axes->axes, axes->size};
  self->mapping.target = TS_TARGET_COORDINATE;
  self->mapping.box = &self->box;
  self->mapping.note =
      reversed ? _("nested @ indices read outermost first, as CUTLASS 4.1.0 prints them") : NULL;
  self->shape = shape;
  self->has_origin = origin != NULL;
  self->steps = ts_new(arena, TsCoordinateStep, dense->nodes);
  if (!(self->box.nesting = number_places(arena, self, root, (TsBasis){1, 1})))
    return ts_fail(algebra->error, TS_ERROR_LIMIT,
                   _("a coordinate is limited to %d numbers, nested %d deep"), TS_MAX_COORDINATES,
                   TS_MAX_BASIS_DEPTH);
  if (!(self->stride = list_steps(algebra, self, root, shape, stride, reversed)))
    return NULL;
  if (!measure(self))
    return ts_fail(algebra->error, TS_ERROR_LIMIT,
                   _("overflow: the tile of these coordinates does not fit in 64 bits"));
  const char *text =
      ts_join(arena, ts_value_text(arena, shape), ":", ts_value_text(arena, self->stride), NULL);
  if (origin)
    text = ts_join(arena, "ArithTuple", ts_value_text(arena, origin), " o ", text, NULL);
  return ts_value_new(arena, (TsValue){.kind = TS_RULE, .mapping = &self->mapping, .text = text});
}

void ts_box_split(const TsCoordinateBox *box, int64_t target, int64_t *coordinates) {
  for (int c = box->count - 1; c >= 0; target %= box->weights[c--])
    coordinates[c] = target / box->weights[c] + box->corner[c];
}

bool ts_box_is_flat(const TsCoordinateBox *box) {
  for (int c = 2; c < box->count; c++)
    if (box->least[c] != box->most[c])
      return false;
  return true;
}

bool ts_boxes_differ(const TsCoordinateBox *a, const TsCoordinateBox *b) {
  if (!a || !b)
    return a != b;
  return memcmp(a->corner, b->corner, sizeof a->corner) != 0 ||
         memcmp(a->weights, b->weights, sizeof a->weights) != 0;
}

static const TsValue *fill(TsArena *arena, const TsValue *nesting, const int64_t *coordinates) {
  if (nesting->kind == TS_INTEGER)
    return ts_value_integer(arena, coordinates[nesting->integer]);
  const TsValue *items[TS_MAX_COORDINATES];
  for (int i = 0; i < nesting->count; i++)
    items[i] = fill(arena, nesting->items[i], coordinates);
  return ts_value_tuple(arena, items, nesting->count);
}

const TsValue *ts_box_nest(TsArena *arena, const TsCoordinateBox *box, const int64_t *coordinates) {
  return fill(arena, box->nesting, coordinates);
}

static void print(const TsValue *nesting, const int64_t *coordinates, GString *out) {
  if (nesting->kind == TS_INTEGER) {
    char digits[TS_DECIMAL_SIZE];
    g_string_append_len(out, digits,
                        ts_put_decimal(digits, coordinates[nesting->integer]) - digits);
    return;
  }
  for (int i = 0; i < nesting->count; i++)
    print(nesting->items[i], coordinates, g_string_append_c(out, i ? ',' : '('));
  g_string_append_c(out, ')');
}

void ts_box_print(const TsCoordinateBox *box, int64_t target, GString *out) {
  int64_t coordinates[TS_MAX_COORDINATES];
  ts_box_split(box, target, coordinates);
  print(box->nesting, coordinates, out);
}
