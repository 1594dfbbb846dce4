#include "import/document.h"

#include "import/descriptor-paste.h"
#include "import/paste.h"
#include "lang/source.h"
#include "layout/composed.h"

#define MAX_TITLE 240
#define ASSUMED_BITS 32
#define ASSUMED_SWIZZLED_BITS 16

TsDocument *ts_document_ref(TsDocument *document) {
  ts_arena_ref(document->arena);
  return document;
}

void ts_document_unref(TsDocument *document) { ts_arena_unref(document->arena); }

static TsDType own_dtype(const TsValue *value) {
  if (value->kind == TS_TENSOR)
    return (TsDType){value->pointer.bits, NULL};
  if (value->kind == TS_COMPOSED)
    return (TsDType){value->flag_bits, NULL};
  if (value->kind == TS_RULE)
    return value->mapping->dtype;
  if (value->kind == TS_LAYOUT && value->fragment)
    return value->fragment->dtype;
  return (TsDType){value->holds_bytes ? 8 : 0, NULL};
}

/* The outermost swizzle of @value, unless a pointer or a flag says what it counts; or NULL. */
static const TsSwizzle *bare_swizzle(const TsValue *value) {
  value = value->kind == TS_COMPOSED && !value->flag_bits ? value->outer : value;
  return value->kind == TS_SWIZZLE ? &value->swizzle : NULL;
}

const TsLayout *ts_one_period(TsArena *arena, TsSwizzle swizzle) {
  int64_t row = INT64_C(1) << (swizzle.base + ABS(swizzle.shift));
  return ts_layout_pair(arena, ts_layout_leaf(arena, ts_swizzle_period(swizzle) / row, row),
                        ts_layout_leaf(arena, row, 1));
}

static const TsValue *read_in_bytes(TsAlgebra *algebra, const TsValue *value, int bits) {
  TsSwizzle swizzle = *bare_swizzle(value), in_elements = swizzle;
  if (!bits)
    return ts_fail_hint(algebra->error, TS_ERROR_INVALID, TS_HINT_DTYPE,
                        _("a swizzle of bytes needs an element type"));
  if (value->kind == TS_SWIZZLE)
    return ts_swizzle_recast(&in_elements, 8, bits, algebra->error)
               ? ts_compose_flagged(algebra, swizzle, bits,
                                    ts_one_period(algebra->arena, in_elements))
               : NULL;
  if (!ts_value_is_swizzled(value))
    return ts_refuse(algebra->error, _("a swizzle of bytes needs a plain layout under it"));
  TsPointer pointer = {TS_MEMORY_SHARED, bits, true,
                       ts_floor_mod(ts_mul(value->offset, bits) / 8, ts_swizzle_period(swizzle))};
  if (ts_mul(pointer.address, 8) != ts_mul(value->offset, bits))
    return ts_refuse(algebra->error,
                     _("under a swizzle of bytes, the offset must be whole bytes within the "
                       "swizzle's period"));
  return ts_make_swizzled_tensor(algebra, swizzle, pointer, value->layout);
}

/* Some printers drop the flag that makes a swizzle count bytes, so a hardware swizzle without one
 * could mean either. The answer is written into the value, which then prints without the doubt. */
static const TsValue *settle_unit(TsAlgebra *algebra, const TsValue *value,
                                  const TsOptions *options) {
  int bits = options->dtype.bits;
  const TsSwizzle *swizzle = bare_swizzle(value);
  if (swizzle && options->unit == TS_UNIT_BYTES)
    return read_in_bytes(algebra, value, bits);
  if (!swizzle || !ts_swizzle_is_hardware(*swizzle) || bits == 0 || bits == 8)
    return value;
  if (value->kind == TS_SWIZZLE)
    value = ts_value_composed(algebra->arena, value, 0, 0, ts_one_period(algebra->arena, *swizzle));
  if (options->unit == TS_UNIT_ELEMENTS)
    return ts_make_tensor(algebra, (TsPointer){.space = TS_MEMORY_SHARED, .bits = bits}, value);
  return ts_fail_hint(
      algebra->error, TS_ERROR_AMBIGUOUS_UNIT, TS_HINT_UNIT,
      _("with %d-bit elements Sw<%d,%d,%d> is ambiguous: hardware applies it to bytes, but CuTe "
        "without a pointer flag applies it to elements"),
      bits, TS_SWIZZLE_ARGS(*swizzle));
}

static bool apply_dtype(TsDocument *document, TsAlgebra *algebra, const TsOptions *options) {
  const TsValue *value = document->value;
  document->dtype = own_dtype(value);
  document->type_is_fixed = document->dtype.bits != 0 || value->kind == TS_OBJECT;
  document->unit_is_open = bare_swizzle(value) && ts_swizzle_is_hardware(*bare_swizzle(value));
  const TsValue *argument = document->entry ? document->request.args[0] : NULL;
  if (argument && argument->kind == TS_DTYPE && argument->dtype.bits == document->dtype.bits)
    document->dtype = argument->dtype;

  TsDType given = options->dtype;
  if (options->dtype_is_default && document->type_is_fixed)
    return true;
  if (given.bits && document->dtype.bits && given.bits != document->dtype.bits)
    return ts_refuse(algebra->error,
                     _("the layout is for %d-bit elements, but the element type has %d bits"),
                     document->dtype.bits, given.bits);
  if (given.bits && !document->dtype.name)
    document->dtype = given;
  if (value->kind == TS_RULE && given.bits)
    document->value = ts_rule_with_dtype(document->arena, value, document->dtype, algebra->error);
  else
    document->value = settle_unit(algebra, value, options);
  return document->value != NULL;
}

static const char *fragment_text(TsArena *arena, const char *layout, const TsFragment *fragment,
                                 TsDType dtype) {
  g_autofree char *type = dtype.bits ? ts_dtype_to_cpp(dtype) : NULL;
  return ts_format(arena, "thread_value(%s, (%" PRId64 ",%" PRId64 ")%s%s%s)", layout,
                   fragment->extents[0], fragment->extents[1], type ? ", " : "", type ? type : "",
                   fragment->warp_size > 1 && fragment->warp_size != TS_WARP
                       ? ts_format(arena, ", %d", fragment->warp_size)
                       : "");
}

static const char *standalone_text(const TsDocument *document) {
  TsArena *arena = document->arena;
  const TsValue *value = document->value;
  const char *text = ts_value_text(arena, value);
  if (value->kind == TS_LAYOUT && value->fragment)
    return fragment_text(arena, text, value->fragment, document->dtype);
  if (value->layout && document->dtype.bits && (value->holds_bytes || !own_dtype(value).bits))
    return ts_format(arena, "ptr[%db](unset) o %s", document->dtype.bits, text);
  return text;
}

static const char *spelled_whole(const TsDocument *document, const char *text, TsRange range) {
  GString *whole = g_string_new_len(text + range.start, range.end - range.start);
  for (const TsShortSpelling *word = document->short_spellings; word; word = word->earlier) {
    int at = word->range.start - range.start;
    if (at >= 0 && word->range.end <= range.end)
      g_string_insert(g_string_erase(whole, at, word->range.end - word->range.start), at,
                      word->whole);
  }
  return ts_arena_adopt(document->arena, g_string_free(whole, FALSE));
}

/* A short text stands as it was given. A long one, or one that needs more, is known by its value.
 */
static void entitle(TsDocument *document, const TsTextResult *result) {
  TsRange range = result->survey.range;
  const TsValue *value = document->value;
  bool is_short = result->stands_alone && range.end - range.start <= MAX_TITLE;
  document->is_literal = !is_short || result->is_literal;
  const char *text = is_short ? spelled_whole(document, result->survey.text, range)
                     : value->kind == TS_OBJECT && value->object->title
                         ? value->object->title
                         : ts_value_excerpt(document->arena, value);
  document->title = ts_one_line(document->arena, text, (TsRange){0, (int)strlen(text)}, MAX_TITLE);
}

static TsDocument *make_document(TsArena *arena, TsTextResult *result, const char *source,
                                 const TsOptions *options, GError **error) {
  TsEvaluator *evaluator = &result->evaluator;
  TsDocument *document = ts_new(arena, TsDocument, 1);
  const TsValue *bare = ts_value_unwrap(result->value);
  *document = (TsDocument){
      .arena = arena,
      .value = ts_value_is_drawable(bare) && bare->kind != TS_LAYOUT ? bare : result->value,
      .entry = evaluator->entry,
      .request = evaluator->request,
      .source = source,
      .options = *options,
      .survey = result->survey,
      .short_spellings = evaluator->short_spellings,
      .extent_is_default = evaluator->extent_is_default,
      .stride_is_default = evaluator->stride_is_default};
  document->options.pick_name = ts_arena_adopt(arena, g_strdup(options->pick_name));
  document->options.settings = ts_arena_adopt(arena, g_strdup(options->settings));
  if (!apply_dtype(document, &(TsAlgebra){.arena = arena, .error = error}, options))
    return NULL;
  document->expression = standalone_text(document);
  entitle(document, result);
  return ts_document_ref(document);
}

static void attach_survey(GError **error, TsArena *arena, const TsSurvey *survey) {
  TsErrorPrivate *details = error ? ts_error_details(*error) : NULL;
  if (details && !details->survey) {
    details->survey = ts_arena_copy(arena, survey, sizeof *survey);
    details->arena = ts_arena_ref(arena);
  }
}

TsDocument *ts_document_read(const char *text, size_t length, const TsOptions *options,
                             GError **error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  GError *problem = NULL;
  TsTextResult result;
  TsDocument *document = NULL;
  if (ts_read_text(&result, arena, text, length, options, &problem))
    document =
        make_document(arena, &result, ts_substring(arena, text, text + length), options, &problem);
  attach_survey(&problem, arena, &result.survey);
  if (problem)
    g_propagate_error(error, problem);
  return document;
}

static TsMapping *map_value(TsDocument *document, const TsValue *value, TsDType dtype,
                            GError **error) {
  TsArena *arena = document->arena;
  value = ts_value_unwrap(value);
  if (value->kind == TS_SWIZZLE)
    value = ts_value_composed(arena, value, 0, 0, ts_one_period(arena, value->swizzle));
  if (value->layout)
    return ts_mapping_from_value(arena, value, dtype, error);
  if (value->kind != TS_RULE)
    return ts_refuse(
        error,
        ts_value_is_int_tuple(value)
            ? _("%s is no layout: it has no stride. Write shape:stride, or make_layout(shape)")
            : _("%s is no layout"),
        ts_value_excerpt(arena, value));
  TsMapping *mapping = value->mapping;
  mapping->dtype_assumed = mapping->dtype.bits == 0;
  if (mapping->dtype_assumed)
    mapping->dtype.bits = mapping->permuted ? ASSUMED_SWIZZLED_BITS : ASSUMED_BITS;
  return mapping;
}

/* The contiguous axis goes across in both major modes, so that an atom's rows are rows. */
static void describe_tile(TsMapping *mapping, const TsBitWord *bit_word, TsArena *arena) {
  const char *assumed = bit_word->type_is_assumed    ? _("the type and MN are assumed")
                        : bit_word->rows_are_assumed ? _("MN is assumed")
                                                     : NULL;
  if (assumed)
    mapping->note = ts_join(arena, assumed, mapping->note ? " · " : "", mapping->note, NULL);
  mapping->axes[0].name = "MN";
  mapping->axes[1].name = "K";
  mapping->first_across = ts_mapping_vector_axis(mapping) == 0;
}

/* An instruction fixes its own types, so one that was given must be among them. */
static bool check_operand_types(const TsDocument *document, GError **error) {
  int bits = document->options.dtype_is_default ? 0 : document->options.dtype.bits;
  for (int i = 0; i < document->n_parts; i++)
    if (!bits || document->parts[i].mapping->dtype.bits == bits)
      return true;
  return ts_refuse(error,
                   _("%s fixes its own element types, and none has %d bits. For a copy, write "
                     "Copy_Atom<operation, type>"),
                   document->title, bits);
}

bool ts_document_map(TsDocument *document, GError **error) {
  const TsObject *object = document->value->kind == TS_OBJECT ? document->value->object : NULL;
  int count = object ? object->n_operands : 1;
  if (count == 0)
    return ts_refuse(error, _("%s is no layout"), object->text);
  if (!ts_check_pasted_descriptor(document->arena, document->survey.text,
                                  strlen(document->survey.text), true, error))
    return false;
  const TsBitWord *bit_word = object ? object->bit_word : NULL;
  for (int i = 0; i < count; i++) {
    TsObjectOperand operand =
        object ? object->operands[i] : (TsObjectOperand){.value = document->value};
    TsDType dtype = object ? own_dtype(operand.value) : document->dtype;
    document->parts[i] = (TsPart){operand.name, operand.caption,
                                  operand.role, map_value(document, operand.value, dtype, error),
                                  bit_word,     operand.level};
    if (!document->parts[i].mapping)
      return false;
    if (bit_word && bit_word->reach[0])
      describe_tile(document->parts[i].mapping, bit_word, document->arena);
  }
  TsMapping *first = document->parts->mapping;
  if (document->unit_is_open && first->dtype_assumed && first->note)
    first->note = ts_format(document->arena, _("%s; to read it on bytes, give the element type"),
                            first->note);
  if (document->entry && document->request.note)
    first->note = ts_join(document->arena, document->request.note, first->note ? " · " : "",
                          first->note, NULL);
  document->n_parts = count;
  return !object || check_operand_types(document, error);
}

TsDocument *ts_document_open(const char *text, size_t length, const TsOptions *options,
                             GError **error) {
  g_autoptr(TsDocument) document = ts_document_read(text, length, options, error);
  if (!document || ts_document_map(document, error))
    return g_steal_pointer(&document);
  attach_survey(error, document->arena, &document->survey);
  return NULL;
}

TsDocument *ts_document_resized(const TsDocument *document, const int64_t extent[2]) {
  if (!document->extent_is_default || !document->entry->takes_stride)
    return NULL;
  TsOptions options = document->options;
  memcpy(options.extent, extent, sizeof options.extent);
  return ts_document_open(document->source, strlen(document->source), &options, NULL);
}

void ts_documents_match_extents(TsDocument *documents[2]) {
  for (int i = 1; i >= 0; i--) {
    const TsMapping *other = documents[!i]->parts[0].mapping;
    if (other->rank != 2)
      continue;
    /* A pitch-linear class has its contiguous axis first, wherever the other has it. */
    bool turns = documents[i]->parts[0].mapping->first_across &&
                 other->target == TS_TARGET_OFFSET && ts_mapping_vector_axis(other) == 1;
    TsDocument *resized = ts_document_resized(
        documents[i], (int64_t[]){other->axes[turns].size, other->axes[!turns].size});
    if (resized) {
      ts_document_unref(documents[i]);
      documents[i] = resized;
      return;
    }
  }
}

TsDocument *ts_document_retyped(const TsDocument *document, TsDType dtype, TsUnit unit,
                                GError **error) {
  TsOptions options = document->options;
  options.dtype = dtype;
  options.unit = unit;
  return ts_document_open(document->source, strlen(document->source), &options, error);
}

static TsDType type_in_memory(const TsDocument *document) {
  const TsMapping *mapping = document->parts->mapping;
  return mapping && mapping->target == TS_TARGET_OFFSET && !mapping->dtype_assumed ? mapping->dtype
                                                                                   : (TsDType){0};
}

int ts_documents_match_types(TsDocument *documents[2], const TsUnit units[2], GError **error) {
  for (int side = 0; side < 2; side++) {
    const TsDocument *own = documents[side];
    if (!own->unit_is_open && !(bare_swizzle(own->value) && units[side] == TS_UNIT_BYTES))
      continue;
    TsDocument *typed = ts_document_retyped(
        own, own->dtype.bits ? own->dtype : type_in_memory(documents[!side]), units[side], error);
    if (!typed)
      return side;
    ts_document_unref(documents[side]);
    documents[side] = typed;
  }
  return -1;
}

/* Whether there is only one, or a copy leaves each element with its thread. */
static bool parts_are_one(const TsDocument *document) {
  if (document->n_parts != 2 || document->parts->role != TS_ROLE_SOURCE)
    return document->n_parts == 1;
  const TsObjectOperand *sides = document->value->object->operands;
  g_autoptr(TsArena) arena = ts_arena_new();
  return g_str_equal(ts_value_text(arena, sides[0].value), ts_value_text(arena, sides[1].value));
}

const TsPart *ts_document_part(const TsDocument *document, const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (int i = 0; i < document->n_parts; i++) {
    const TsPart *part = &document->parts[i];
    if (name ? part->name && g_ascii_strcasecmp(part->name, name) == 0 : parts_are_one(document))
      return part;
    g_string_append_printf(names, "%s%s", i ? "|" : "", part->name ? part->name : "");
  }
  if (names->len == 0)
    return ts_refuse(error, _("%s is one layout and has no operands"), document->title);
  ts_refuse(error, _("%s has several layouts"), document->title);
  return ts_error_set_hint(error, TS_HINT_OPERAND, names->str);
}
