#include "analysis/banks/access.h"

#include "layout/place.h"

#define MATRIX_BITS 16

/* A copy's threads are those of the side that the instruction touches, and a store writes C. */
static const TsPart *choose_threads(const TsAccess *access, const char *operand, GError **error) {
  const TsDocument *document = access->document;
  if (operand || document->n_parts == 1)
    return ts_document_part(document, document->n_parts > 1 ? operand : NULL, error);
  for (const TsPart *part = document->parts; part < document->parts + document->n_parts; part++)
    if (access->op.stores ? part->role == TS_ROLE_DESTINATION || part->role == TS_ROLE_C
                          : part->role == TS_ROLE_SOURCE)
      return part;
  return ts_fail_hint(error, TS_ERROR_INVALID, TS_HINT_ACCESS_OPERAND,
                      _("%s has several operands: name the one that is loaded, with "
                        "::ALayout after an atom or .get_layoutA_TV() after a tiled MMA"),
                      document->title);
}

bool ts_access_init(TsAccess *access, const char *op, const char *threads, const char *operand,
                    const char *settings, GError **error) {
  *access = (TsAccess){0};
  if (!ts_memory_op_parse(&access->op, op, error))
    return false;
  g_autofree char *word = g_strstrip(g_strdup(threads ? threads : ""));
  access->goes_across = g_str_equal(word, "across");
  if (!*word || access->goes_across || g_str_equal(word, "along"))
    return true;
  access->document =
      ts_document_open(threads, strlen(threads), &(TsOptions){.settings = settings}, error);
  access->threads = access->document ? choose_threads(access, operand, error) : NULL;
  return access->threads != NULL;
}

void ts_access_clear(TsAccess *access) { g_clear_pointer(&access->document, ts_document_unref); }

/* What is stored has often been converted, so only a load's threads say what the tile holds. */
static TsDType implied_type(const TsAccess *accesses, int count, const TsAccess **source) {
  for (*source = accesses; *source < accesses + count; ++*source) {
    const TsPart *part = (*source)->threads;
    if (part && !part->mapping->dtype_assumed && part->mapping->dtype.name &&
        (!(*source)->op.stores || part->role == TS_ROLE_DESTINATION))
      return part->mapping->dtype;
  }
  for (*source = accesses; *source < accesses + count; ++*source)
    if ((*source)->op.matrices)
      return (TsDType){(*source)->op.shape ? 8 : MATRIX_BITS, NULL};
  return (TsDType){0};
}

bool ts_tile_init(TsTile *tile, TsDocument *document, const TsPart *part, const TsAccess *accesses,
                  int count, TsUnit unit, GError **error) {
  *tile = (TsTile){0};
  if (part->mapping->target != TS_TARGET_OFFSET || ts_numbers_fragments(part->mapping))
    return ts_refuse(error,
                     part->mapping->target == TS_TARGET_TMEM
                         ? _("%s lies in tensor memory, which has no banks")
                         : _("%s says which thread holds an element, not where it lies in memory. "
                             "Give it as the access to a tile in memory"),
                     document->title);
  if (!ts_has_banks(part->mapping))
    return ts_refuse(error, _("%s lies in tile registers, which have no banks"), document->title);
  if (!part->mapping->dtype_assumed) {
    *tile = (TsTile){ts_document_ref(document), part};
    return ts_check_addresses(part->mapping, error);
  }
  const TsAccess *source;
  TsDType dtype = implied_type(accesses, count, &source);
  if (!dtype.bits)
    return ts_fail_hint(error, TS_ERROR_INVALID, TS_HINT_DTYPE,
                        _("the addresses depend on the element type, and none was given"));
  tile->document = ts_document_retyped(document, dtype, unit, error);
  if (!tile->document)
    return ts_fail_in(error, _("the access implies the element type; "));
  TsArena *arena = tile->document->arena;
  tile->part = &tile->document->parts[part - document->parts];
  tile->type_note =
      dtype.name
          ? ts_format(arena, _("No element type was given; the access is for %s."), dtype.name)
          : ts_format(arena, _("No element type was given; %s implies %d bits."), source->op.name,
                      dtype.bits);
  return ts_check_addresses(tile->part->mapping, error);
}

void ts_tile_clear(TsTile *tile) { g_clear_pointer(&tile->document, ts_document_unref); }
