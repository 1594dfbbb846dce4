/* A C expression in the axes' names, as a person would write it: row*64 + (col ^ row%8*8). */
#include "analysis/identify/notation.h"

#include "layout/flat.h"

#define MOST_AXES 16
#define NO_SPLIT 62

/* name / divisor % extent, with a target for each of its bits if it feeds XORs. */
typedef struct {
  const char *text;
  int64_t extent;
  int64_t images[TS_MAX_BASES];
} Digit;

/* Some bits of a digit, and the bits of the result that they land on. */
typedef struct {
  const char *text;
  int64_t mask;
} Term;

typedef struct {
  TsArena *arena;
  const TsMapping *mapping;
  const char *names[MOST_AXES];
} Writer;

/* Code has its English names in every language. */
static const char *untranslate(const char *name) {
  static const char *const names[] = {"row", "column", "contiguous", "strided", "thread", "value"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_str_equal(name, _(names[i])))
      return names[i];
  return name;
}

static const char *identifier_for(const Writer *self, int axis) {
  const char *english = untranslate(self->mapping->axes[axis].name);
  char *name = ts_format(self->arena, "%s", english);
  g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
  bool is_taken = g_str_equal(name, "register") || !(g_ascii_isalpha(*name) || *name == '_') ||
                  !g_str_is_ascii(english);
  for (int a = 0; a < axis; a++)
    is_taken |= g_str_equal(name, self->names[a]);
  return is_taken ? ts_format(self->arena, "axis_%d", axis) : name;
}

/* @text / @divisor % @extent, for a number below @size. */
static const char *part_of(TsArena *arena, const char *text, int64_t size, int64_t divisor,
                           int64_t extent) {
  if (divisor > 1)
    text = ts_format(arena, "%s/%" PRId64, text, divisor);
  return divisor * extent < size ? ts_format(arena, "%s%%%" PRId64, text, extent) : text;
}

static const char *times(TsArena *arena, const char *text, int64_t factor) {
  return factor == 1 ? text : ts_format(arena, "%s*%" PRId64, text, factor);
}

/* @sum may be NULL, and so may @text, which then stands for 1. */
static const char *plus(TsArena *arena, const char *sum, const char *text, int64_t factor) {
  if (factor == 0)
    return sum;
  const char *term =
      text ? times(arena, text, ABS(factor)) : ts_format(arena, "%" PRId64, ABS(factor));
  if (factor > 0)
    return sum ? ts_join(arena, sum, " + ", term, NULL) : term;
  /* Not -row%8: C and Python disagree about the remainder of a negative number. */
  return ts_join(arena, sum ? sum : text ? "0" : "", sum || text ? " - " : "-", term, NULL);
}

static const char *or_zero(const char *sum) { return sum ? sum : "0"; }

static const char *grouped(TsArena *arena, const char *text) {
  return strchr(text, ' ') ? ts_join(arena, "(", text, ")", NULL) : text;
}

/* The leaves of the fit's layout, as digits with their strides. Returns their number. */
static int list_leaves(const Writer *self, const TsLayout *layout, Digit *digits,
                       int64_t *strides) {
  int count = 0;
  for (int a = 0; a < self->mapping->rank; a++) {
    TsFlat leaves;
    ts_flat_leaves(&leaves, layout->modes[a]);
    for (const TsMode *leaf = leaves.modes; leaf < leaves.modes + leaves.count; leaf++) {
      digits[count] = (Digit){
          part_of(self->arena, self->names[a], layout->modes[a]->size, leaf->weight, leaf->extent),
          leaf->extent};
      strides[count++] = leaf->stride;
    }
  }
  return count;
}

static int width_of(int64_t extent) { return extent > 1 ? ts_log2(extent - 1) + 1 : 0; }

/* Gathers the bits of @digit that move by the same shift into runs, within bits @low to @high. */
static void list_terms(TsArena *arena, const Digit *digit, int low, int high, GArray *terms) {
  int width = width_of(digit->extent);
  int64_t left[TS_MAX_BASES + 1] = {0};
  for (int bit = 0; bit < width; bit++)
    left[bit] = (digit->images[bit] & (int64_t)((UINT64_C(1) << high) - 1)) >> low;
  for (int bit = 0; bit < width; bit++)
    while (left[bit]) {
      int64_t first = left[bit] & -left[bit], mask = 0;
      int length = 0;
      for (int64_t next = first; left[bit + length] & next;
           next = next >> NO_SPLIT ? 0 : next * 2) {
        left[bit + length++] ^= next;
        mask |= next;
      }
      const char *part =
          part_of(arena, digit->text, digit->extent, INT64_C(1) << bit, INT64_C(1) << length);
      g_array_append_val(terms, ((Term){times(arena, part, first), mask}));
    }
}

static int highest_first(gconstpointer a, gconstpointer b) {
  int64_t left = ((const Term *)a)->mask, right = ((const Term *)b)->mask;
  return (left < right) - (left > right);
}

/* Terms that share no bit are added; the others are XORed. NULL if there are none. */
static const char *combine(TsArena *arena, GArray *terms) {
  const char *sum = NULL;
  g_array_sort(terms, highest_first);
  while (terms->len) {
    int64_t mask = g_array_index(terms, Term, 0).mask;
    for (guint round = 0; round < terms->len; round++)
      for (guint i = 0; i < terms->len; i++)
        mask |= g_array_index(terms, Term, i).mask & mask ? g_array_index(terms, Term, i).mask : 0;
    const char *group = "";
    for (guint i = terms->len; i-- > 0;) {
      const Term *term = &g_array_index(terms, Term, i);
      if (term->mask & mask) {
        group = ts_join(arena, term->text, *group ? " ^ " : "", group, NULL);
        g_array_remove_index(terms, i);
      }
    }
    sum = plus(arena, sum, sum || terms->len ? grouped(arena, group) : group, 1);
  }
  return sum;
}

/* Bits @low to @high of the XOR of the digits' images and @constant. */
static const char *write_bits(TsArena *arena, const Digit *digits, int count, int64_t constant,
                              int low, int high) {
  g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(Term));
  for (int i = 0; i < count; i++)
    list_terms(arena, &digits[i], low, high, terms);
  constant = (constant & (int64_t)((UINT64_C(1) << high) - 1)) >> low;
  if (constant)
    g_array_append_val(terms, ((Term){ts_format(arena, "%" PRId64, constant), constant}));
  return or_zero(combine(arena, terms));
}

static const char *pair(TsArena *arena, const char *row, const char *column) {
  return ts_join(arena, "(", row, ", ", column, ")", NULL);
}

static const char *write_sum(TsArena *arena, const Digit *digits, const int64_t *strides, int count,
                             int64_t offset) {
  const char *sum = plus(arena, NULL, NULL, offset);
  for (int i = 0; i < count; i++)
    sum = plus(arena, sum, digits[i].text, strides[i]);
  return or_zero(sum);
}

/* NULL if a step down the rows can carry into the columns. */
static const char *write_place(TsArena *arena, const Digit *digits, const int64_t *strides,
                               int count, int64_t rows) {
  int64_t down[TS_MAX_BASES], across[TS_MAX_BASES], last_row = 0;
  for (int i = 0; i < count; i++) {
    down[i] = strides[i] % rows;
    across[i] = strides[i] / rows;
    last_row = ts_add(last_row, strides[i] < 0 ? rows : ts_mul(down[i], digits[i].extent - 1));
  }
  return last_row < rows ? pair(arena, write_sum(arena, digits, down, count, 0),
                                write_sum(arena, digits, across, count, 0))
                         : NULL;
}

static int64_t swizzled(const TsFit *fit, int64_t offset) {
  for (int i = 0; i < fit->n_swizzles; i++)
    offset = ts_swizzle_apply(fit->swizzles[i], offset);
  return offset;
}

/* Fills in the images, if each digit has bits of the offset to itself. */
static bool are_bit_fields(const TsFit *fit, Digit *digits, const int64_t *strides, int count) {
  int64_t used = fit->offset;
  for (int i = 0; i < count; i++)
    for (int bit = 0; strides[i] && bit < width_of(digits[i].extent); bit++) {
      if (!ts_is_power_of_two(strides[i]) || used & strides[i] << bit)
        return false;
      used |= strides[i] << bit;
      digits[i].images[bit] = swizzled(fit, strides[i] << bit);
    }
  return fit->offset >= 0;
}

static const char *write_fit(const Writer *self, const TsFit *fit, int64_t rows) {
  TsArena *arena = self->arena;
  Digit digits[TS_MAX_BASES];
  int64_t strides[TS_MAX_BASES];
  int count = list_leaves(self, fit->layout, digits, strides);
  const char *text = write_sum(arena, digits, strides, count, fit->offset);
  if (ts_fit_is_plain(fit)) {
    const char *place =
        rows && !fit->offset ? write_place(arena, digits, strides, count, rows) : NULL;
    return place ? place : text;
  }

  int split = fit->pitch ? ts_log2(fit->width) : NO_SPLIT + 1;
  const char *row;
  if (are_bit_fields(fit, digits, strides, count)) {
    text = write_bits(arena, digits, count, swizzled(fit, fit->offset), 0, split);
    row = write_bits(arena, digits, count, swizzled(fit, fit->offset), split, NO_SPLIT + 1);
  } else {
    for (int i = 0; i < fit->n_swizzles; i++) {
      TsSwizzle swizzle = fit->swizzles[i];
      text = ts_format(arena, "(%s) ^ (((%s) & %" PRId64 ") %s %d)", text, text,
                       ts_swizzle_source(swizzle), swizzle.shift < 0 ? "<<" : ">>",
                       ABS(swizzle.shift));
    }
    row = ts_format(arena, "(%s)/%" PRId64, text, fit->width);
    text = fit->pitch ? ts_format(arena, "(%s)%%%" PRId64, text, fit->width) : text;
  }
  if (fit->pitch)
    text = plus(arena, times(arena, grouped(arena, row), fit->pitch), grouped(arena, text), 1);
  return fit->start ? plus(arena, grouped(arena, text), NULL, fit->start) : text;
}

static const char *write_bases(const Writer *self, const TsProperties *properties, int64_t rows) {
  Digit digits[MOST_AXES];
  int rank = self->mapping->rank;
  for (int a = 0, next = 0; a < rank; a++) {
    digits[a] = (Digit){self->names[a], self->mapping->axes[a].size};
    for (int bit = 0; bit < ts_log2(digits[a].extent); bit++)
      digits[a].images[bit] = properties->bases[next++];
  }
  int split = ts_is_power_of_two(rows) ? ts_log2(rows) : NO_SPLIT + 1;
  const char *low = write_bits(self->arena, digits, rank, properties->constant, 0, split);
  return split > NO_SPLIT ? low
                          : pair(self->arena, low,
                                 write_bits(self->arena, digits, rank, properties->constant, split,
                                            NO_SPLIT + 1));
}

TsSpelling ts_spell_c(TsArena *arena, const TsMapping *mapping, const TsFit *fit,
                      const TsProperties *properties) {
  if (!fit->layout && !properties->has_bases)
    return (TsSpelling){.obstacle = _("it has neither a CuTe layout nor XOR bases")};
  if (mapping->rank > MOST_AXES)
    return (TsSpelling){.obstacle = _("a formula has at most 16 axes")};
  Writer self = {arena, mapping};
  g_autoptr(GString) axes = g_string_new(NULL);
  for (int a = 0; a < mapping->rank; a++) {
    self.names[a] = identifier_for(&self, a);
    g_string_append_printf(axes, "%s%s:%" PRId64, a ? ", " : "", self.names[a],
                           mapping->axes[a].size);
  }
  /* A tile's height is read back from the rows that are reached, so all must be. */
  bool has_height = mapping->target == TS_TARGET_TILE && properties->reaches_last_row;
  int64_t rows = has_height ? mapping->tile[0].size : 0;
  const char *body = properties->has_bases && (!ts_fit_is_plain(fit) || ts_is_power_of_two(rows))
                         ? write_bases(&self, properties, rows)
                         : write_fit(&self, fit, rows);
  return (TsSpelling){ts_join(arena, "(", axes->str, ") -> ", body, NULL)};
}
