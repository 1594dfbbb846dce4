#include "show/sequel.h"

#include "analysis/access.h"
#include "catalog/atom.h"
#include "layout/place.h"

static void add_choice(TsSequel *sequel, const char *label, const char *expression) {
  sequel->choices[sequel->count].label = label;
  sequel->choices[sequel->count++].expression = expression;
}

static void add_tmem_copy(TsSequel *sequel, TsArena *arena, const char *label, const char *atom,
                          const char *tensor) {
  const char *text = ts_format(arena, "make_tmem_copy(%s, %s)", atom, tensor);
  g_autoptr(TsDocument) trial = ts_document_read(text, strlen(text), &(TsOptions){0}, NULL);
  if (trial)
    add_choice(sequel, label, text);
}

static TsSequel descriptors_of(TsArena *arena, const TsDocument *document) {
  const TsMapping *mapping = document->parts->mapping;
  if (mapping->rank < 2 || ts_numbers_fragments(mapping))
    return (TsSequel){0};
  TsSequel sequel = {_("Descriptor and K steps")};
  /* The text of a formula cannot say how wide its elements are. */
  if (mapping->dtype_assumed)
    sequel.obstacle = _("Choose an element type first.");
  else if (document->value->kind == TS_RULE && !document->type_is_fixed && !mapping->capacity)
    sequel.obstacle = _("Open one of its names under Identify first.");
  if (sequel.obstacle)
    return sequel;
  /* The second mode is K, unless the first holds one MMA's MN and K. */
  TsRows rows = ts_rows_of(mapping, 0);
  const TsLayout *first = mapping->axes[0].nesting;
  bool is_k_major = rows.axis == 1 || (mapping->rank > 2 && first && first->rank == 2 &&
                                       rows.along.stride == first->modes[0]->size);
  const char *major = is_k_major ? "K" : "MN";
  add_choice(&sequel, "wgmma",
             ts_format(arena, "make_gmma_desc<Major::%s>(%s)", major, document->expression));
  add_choice(&sequel, "tcgen05",
             ts_format(arena, "make_umma_desc<Major::%s>(%s)", major, document->expression));
  return sequel;
}

static TsSequel loads_of(TsArena *arena, const TsDocument *document) {
  static const char *const shapes[] = {"32x32b", "16x64b", "16x128b", "16x256b"};
  TsSequel sequel = {_("Threads after tcgen05.ld")};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
    add_tmem_copy(&sequel, arena, shapes[i], ts_format(arena, "tcgen05.ld.%s.x1", shapes[i]),
                  document->expression);
  return sequel;
}

static TsSequel accumulators_of(TsArena *arena, const TsDocument *document) {
  TsSequel sequel = {_("Over an f32 accumulator")};
  for (int n = 32; n <= 256; n *= 2)
    add_tmem_copy(
        &sequel, arena, ts_format(arena, "128 × %d", n), document->expression,
        ts_format(arena, "SM100_MMA_F16BF16_SS<half_t,half_t,float,128,%d,Major::K,Major::K>", n));
  return sequel;
}

static TsSequel operands_of(TsArena *arena, const TsDocument *document) {
  TsSequel sequel = {_("One operand alone")};
  bool has_several = document->n_parts > 1 && !document->parts->annotation;
  for (int i = 0; has_several && i < document->n_parts; i++)
    add_choice(&sequel, document->parts[i].name,
               ts_format(arena, "%s.%s", document->expression, document->parts[i].name));
  return sequel;
}

static TsSequel main_sequel(TsArena *arena, const TsDocument *document) {
  const TsObject *object = document->value->kind == TS_OBJECT ? document->value->object : NULL;
  TsTarget target = document->parts->mapping->target;
  if (object ? ts_object_member(object, "TmemC") != NULL : target == TS_TARGET_TMEM)
    return loads_of(arena, document);
  if (!object)
    return target == TS_TARGET_OFFSET ? descriptors_of(arena, document) : (TsSequel){0};
  const TsCopy *copy = object->kind == TS_OBJECT_COPY ? object->details : NULL;
  return copy && !copy->tiled_tv && g_str_has_prefix(copy->instruction, "tcgen05.")
             ? accumulators_of(arena, document)
             : (TsSequel){0};
}

int ts_find_sequels(TsArena *arena, const TsDocument *document, TsSequel sequels[TS_MAX_SEQUELS]) {
  const TsSequel all[TS_MAX_SEQUELS] = {main_sequel(arena, document), operands_of(arena, document)};
  int count = 0;
  for (int i = 0; i < TS_MAX_SEQUELS; i++)
    if (all[i].count || all[i].obstacle)
      sequels[count++] = all[i];
  return count;
}
