#include "layout/object.h"

TsBitField *ts_annotation_add_field(TsAnnotation *annotation, const char *name, int low, int bits,
                                    const char *meaning) {
  g_assert(annotation->n_fields < TS_MAX_BIT_FIELDS);
  annotation->fields[annotation->n_fields] = (TsBitField){name, low, bits, meaning, NULL};
  return &annotation->fields[annotation->n_fields++];
}

void ts_annotation_finish(TsAnnotation *annotation, TsArena *arena) {
  g_autoptr(GString) faults = g_string_new(NULL);
  uint64_t reserved = annotation->word;
  for (int i = 0; i < annotation->n_fields; i++) {
    const TsBitField *field = &annotation->fields[i];
    reserved ^= ts_bit_field_read(field, reserved) << field->low;
    if (field->fault)
      g_string_append_printf(faults, "%s%s: %s", faults->len ? "; " : "", field->name,
                             field->fault);
  }
  if (reserved) {
    g_string_append(faults, faults->len ? "; " : "");
    g_string_append_printf(faults, _("bit %d is reserved and must be 0"),
                           __builtin_ctzll(reserved));
  }
  annotation->fault = faults->len ? ts_format(arena, "%s", faults->str) : NULL;
}

const char *ts_annotation_hex(TsArena *arena, const TsAnnotation *annotation, uint64_t word) {
  return ts_format(arena, "0x%0*" PRIx64, annotation->bits / 4, word);
}

const char *ts_bit_field_range(TsArena *arena, const TsBitField *field) {
  return field->bits > 1 ? ts_format(arena, "%d-%d", field->low, field->low + field->bits - 1)
                         : ts_format(arena, "%d", field->low);
}
