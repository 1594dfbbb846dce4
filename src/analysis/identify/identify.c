#include "analysis/identify/identify.h"

#include "analysis/compare/relation.h"

static const char *describe_tma(const TsIdentity *self, TsArena *arena) {
  if (!self->tma.mode)
    return _("no mode writes this");
  if (self->tma.is_padded)
    return ts_format(arena, "%s, 16U%d_ALIGN16B", self->tma.mode, self->tma.bits == 4 ? 4 : 6);
  return self->mapping->dtype_assumed
             ? ts_format(arena, _("%s, for %d-bit elements"), self->tma.mode, self->tma.bits)
             : self->tma.mode;
}

static const char *describe_aliasing(const TsIdentity *self, TsArena *arena) {
  const TsProperties *properties = &self->properties;
  const TsMapping *mapping = self->mapping;
  if (properties->most_owners == 1)
    return _("yes");
  g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
  ts_mapping_print_element(mapping, properties->aliases[0], first);
  ts_mapping_print_element(mapping, properties->aliases[1], second);
  return ts_format(arena,
                   properties->n_targets * properties->most_owners == mapping->size
                       ? _("no: %" PRId64 " elements share each place, first %s and %s")
                       : _("no: up to %" PRId64 " elements share a place, first %s and %s"),
                   properties->most_owners, first->str, second->str);
}

static const char *describe_gaps(const TsIdentity *self, TsArena *arena) {
  const TsProperties *properties = &self->properties;
  int64_t gaps = properties->span - properties->n_targets;
  const char *count = gaps ? ts_format(arena, "%" PRId64, gaps) : _("none");
  if (self->mapping->target == TS_TARGET_TILE)
    return ts_format(arena, _("%s in the %" PRId64 " × %" PRId64 " tile"), count,
                     self->mapping->tile[0].size, self->mapping->tile[1].size);
  if (self->mapping->target == TS_TARGET_TMEM)
    return ts_format(arena, _("%s in the lanes and columns that it spans"), count);
  return ts_format(arena, _("%s in offsets %" PRId64 " to %" PRId64), count, properties->low,
                   properties->high);
}

static const char *describe_vectors(const TsIdentity *self, TsArena *arena) {
  const TsMapping *mapping = self->mapping;
  GString *text = g_string_new(NULL);
  for (int a = 0; a < mapping->rank; a++) {
    TsVector vector = self->properties.vectors[a];
    int64_t bits = vector.length * mapping->dtype.bits >>
                   (mapping->target == TS_TARGET_TMEM && mapping->tmem.counts_halves);
    g_string_append_printf(text, "%s%s: %" PRId64, a ? "\n" : "", mapping->axes[a].name,
                           vector.length);
    if (vector.length > 1 && mapping->target == TS_TARGET_TILE)
      g_string_append_printf(text, _(" along %s"), mapping->tile[vector.direction].name);
    if (vector.length > 1 && !mapping->dtype_assumed && bits)
      g_string_append_printf(
          text, bits % 8 || bits == 8 ? _(" (%" PRId64 " bits)") : _(" (%" PRId64 " bytes)"),
          bits % 8 || bits == 8 ? bits : bits / 8);
  }
  return ts_arena_adopt(arena, g_string_free(text, FALSE));
}

static void print_base(const TsMapping *mapping, int64_t base, GString *out) {
  int64_t rows = mapping->target == TS_TARGET_TILE ? mapping->tile[0].size : 0;
  if (ts_is_power_of_two(rows))
    g_string_append_printf(out, " (%" PRId64 ",%" PRId64 ")", base % rows, base / rows);
  else
    g_string_append_printf(out, "%s %" PRId64, out->str[out->len - 1] == ':' ? "" : ",", base);
}

static const char *describe_bases(const TsIdentity *self, TsArena *arena) {
  const TsMapping *mapping = self->mapping;
  const TsProperties *properties = &self->properties;
  if (!properties->has_bases)
    return _("none");
  GString *text = g_string_new(NULL);
  for (int a = 0, bit = 0; a < mapping->rank; a++)
    for (int64_t step = 1; step < mapping->axes[a].size; step *= 2) {
      if (step == 1)
        g_string_append_printf(text, "%s%s:", text->len ? "\n" : "", mapping->axes[a].name);
      print_base(mapping, properties->bases[bit++], text);
    }
  if (properties->constant || !text->len) {
    g_string_append_printf(text, "%s%s:", text->len ? "\n" : "", _("constant"));
    print_base(mapping, properties->constant, text);
  }
  return ts_arena_adopt(arena, g_string_free(text, FALSE));
}

const char *ts_identity_unit_note(TsArena *arena, const TsIdentity *identity) {
  const TsMapping *mapping = identity->mapping;
  const TsFit *fit = &identity->fit;
  TsSwizzle on_bytes = fit->swizzles[0];
  if (fit->n_swizzles != 1)
    return fit->n_swizzles ? _("Both swizzles act on elements.") : NULL;
  if (mapping->target == TS_TARGET_OFFSET && mapping->dtype_assumed &&
      ts_swizzle_is_hardware(on_bytes))
    return _(
        "The swizzle is read as acting on elements. To read it on bytes, give the element type.");
  if (mapping->target != TS_TARGET_OFFSET || mapping->dtype_assumed || !mapping->dtype.bits ||
      !ts_swizzle_recast(&on_bytes, mapping->dtype.bits, 8, NULL))
    return _("The swizzle acts on elements.");
  return ts_format(arena, _("The swizzle acts on %d-bit elements: Sw<%d,%d,%d> on bytes."),
                   mapping->dtype.bits, TS_SWIZZLE_ARGS(on_bytes));
}

/* CuTe counts a copy atom's columns first, but Triton and a C pair start with the row. */
static bool spell(TsIdentity *self, TsArena *arena, GError **error) {
  TsIdentity drawn = {.mapping = ts_mapping_as_drawn(arena, self->mapping)};
  if (drawn.mapping &&
      (!ts_fit(&drawn.fit, arena, drawn.mapping, error) ||
       !ts_properties_find(&drawn.properties, arena, drawn.mapping, &drawn.fit, error)))
    return false;
  for (int i = 0; i < TS_N_NOTATIONS; i++) {
    const TsIdentity *from = drawn.mapping && (i == TS_AS_TRITON || i == TS_AS_C) ? &drawn : self;
    self->spellings[i] = ts_notations[i].spell(arena, from->mapping, &from->fit, &from->properties);
  }
  return true;
}

TsIdentity *ts_identify(TsArena *arena, const TsMapping *mapping, GError **error) {
  if (mapping->target == TS_TARGET_COORDINATE)
    return ts_refuse(error, _("it gives coordinates, and only offsets can be identified"));
  TsIdentity *self = ts_new(arena, TsIdentity, 1);
  self->mapping = mapping;
  g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(TsName));
  if (!ts_fit(&self->fit, arena, mapping, error) ||
      !ts_properties_find(&self->properties, arena, mapping, &self->fit, error) ||
      !ts_find_names(names, arena, mapping, &self->fit, error))
    return NULL;
  self->n_names = (int)names->len;
  self->names = ts_arena_adopt(arena, g_array_steal(names, NULL));
  self->tma = ts_tma_mode(mapping, &self->fit);
  if (!spell(self, arena, error))
    return NULL;

  if (mapping->target == TS_TARGET_OFFSET && (self->tma.mode || !mapping->dtype_assumed))
    self->facts[self->n_facts++] = (TsFact){"TMA", describe_tma(self, arena)};
  self->facts[self->n_facts++] = (TsFact){_("Injective"), describe_aliasing(self, arena)};
  self->facts[self->n_facts++] = (TsFact){_("Gaps"), describe_gaps(self, arena)};
  self->facts[self->n_facts++] = (TsFact){_("Vectors"), describe_vectors(self, arena)};
  self->facts[self->n_facts++] = (TsFact){_("XOR bases"), describe_bases(self, arena)};
  return self;
}
