#include "document/kernel-words.h"

#include "catalog/descriptor/descriptor.h"

#define LONGEST_NAME 48

const char *ts_words_join(TsWords p, const char *text, const char *between, const char *more) {
  return !text ? more : !more ? text : ts_join(p.arena, text, between, more, NULL);
}

const char *ts_words_site(TsWords p, int site) {
  const TsPtxInstruction *instruction = ts_report_site(p.report, site);
  return ts_words_join(p, ts_source_line_text(p.arena, instruction->source), ", ",
                       ts_format(p.arena, _("PTX line %d"), instruction->line));
}

const char *ts_words_op(TsWords p, int site, int n_sites) {
  const char *op = ts_report_op(p.report, site);
  return n_sites > 1 ? ts_format(p.arena, "%d × %s", n_sites, op) : op;
}

const char *ts_words_cost(TsWords p, TsSum sum, bool is_global) {
  const char *actual = ts_cost_text(p.arena, &(TsMemoryOp){.is_global = is_global}, sum.actual);
  if (sum.actual > sum.ideal)
    return ts_format(p.arena, _("%s against %" PRId64), actual, sum.ideal);
  return ts_format(p.arena, is_global ? _("%s, coalesced") : _("%s, no conflict"), actual);
}

const char *ts_words_caveat(TsWords p) {
  const char *caveat = p.report->shared.caveat;
  return caveat ? ts_format(p.arena, _("Its matrices of bytes are %s"), caveat) : NULL;
}

const char *ts_words_name(TsWords p, const char *name) {
  g_autofree char *whole = ts_ptx_plain_name(name);
  const char *colon = strrchr(whole, ':'), *plain = colon ? colon + 1 : whole;
  return ts_format(p.arena, strlen(plain) > LONGEST_NAME ? "%.*s…" : "%.*s", LONGEST_NAME, plain);
}

const char *ts_words_variable(TsWords p, const TsPtxVariable *variable) {
  return variable ? ts_words_name(p, variable->name) : _("shared memory");
}

const char *ts_words_outlook(TsWords p, const TsKernelFix *fix) {
  if (fix->outlook == TS_NO_LONGER_MERGED)
    return _("That is if ptxas no longer merges any of these accesses.");
  if (fix->unmerged)
    return ts_format(
        p.arena,
        _("That is if ptxas still merges these accesses; unmerged, they take %" PRId64 "."),
        fix->unmerged);
  return fix->outlook ? _("That is if ptxas still merges these accesses.") : NULL;
}

const char *ts_words_shape(TsWords p, const TsKernelTile *tile) {
  const char *text = NULL;
  for (int axis = 0; axis < tile->rank; axis++)
    text = ts_words_join(p, text, " × ", ts_format(p.arena, "%" PRId64, tile->shape[axis]));
  text = ts_words_join(p, text, TS_DOT,
                       tile->dtype.name ? tile->dtype.name
                                        : ts_format(p.arena, "b%d", tile->dtype.bits));
  if (tile->copies > 1)
    text = ts_words_join(p, text, TS_DOT, ts_format(p.arena, _("%d copies"), tile->copies));
  return text;
}

const char *ts_words_stages(TsWords p, const TsKernelTile *tile) {
  const char *starts = NULL;
  bool is_shared = tile->storage == TS_IN_SHARED;
  for (int i = 0; i < tile->n_stages; i++) {
    int start = tile->starts[i], lane = start / TS_TMEM_LANE_BYTES;
    const char *text = ts_format(p.arena, "%d",
                                 is_shared ? start - (tile->variable ? tile->variable->offset : 0)
                                           : start % TS_TMEM_LANE_BYTES / 4);
    if (!is_shared && lane)
      text = ts_format(p.arena, _("%s (lane %d)"), text, lane);
    if (p.is_long || tile->n_stages <= 4 || i < 2 || i == tile->n_stages - 1)
      starts = ts_words_join(p, starts, ", ", text);
    else if (i == 2)
      starts = ts_words_join(p, starts, ", ", "…");
  }
  const char *size =
      is_shared ? ts_format(p.arena, _("%d bytes at %s"), tile->bytes, starts)
                : ts_format(p.arena,
                            ngettext("%d column at %s", "%d columns at %s", (gulong)tile->columns),
                            tile->columns, starts);
  return tile->n_stages > 1 ? ts_format(p.arena, _("%d stages of %s"), tile->n_stages, size) : size;
}

const char *ts_words_threads(TsWords p, const TsKernelTile *tile) {
  const char *threads =
      tile->last_thread - tile->first_thread < tile->n_threads
          ? ts_format(p.arena, _("threads %d-%d"), tile->first_thread, tile->last_thread)
          : ts_format(p.arena, _("%d of threads %d-%d"), tile->n_threads, tile->first_thread,
                      tile->last_thread);
  return ts_format(
      p.arena,
      ngettext("%d value in each of %s", "%d values in each of %s", (gulong)tile->n_values),
      tile->n_values, threads);
}

const char *ts_words_operand(TsWords p, const TsSiteOperand *read) {
  const TsMmaOperand *operand = &read->operand;
  const TsOperandTile *tile = &operand->tile;
  const char *text = ts_words_join(p, ts_numbers[operand->type].name, TS_DOT, read->block.text),
             *place = _("registers");
  const TsPtxVariable *variable = ts_kernel_find_variable(p.report->launch->kernel, tile->start);
  if (operand->storage == TS_IN_TMEM)
    place = ts_format(p.arena, _("tensor memory, column %u"), operand->tmem_address & 0xffff);
  if (operand->storage == TS_IN_SHARED)
    place = ts_format(p.arena, _("byte %d · %s-major · %s · LBO %d · SBO %d"),
                      tile->start - (variable ? variable->offset : 0), tile->mn_major ? "MN" : "K",
                      ts_swizzle_modes[tile->swizzle].symbol, tile->lbo, tile->sbo);
  if (p.is_long && operand->storage == TS_IN_SHARED)
    place = ts_format(p.arena, "%s · 0x%016" PRIx64, place, operand->descriptor);
  return ts_words_join(p, text, TS_DOT, place);
}

bool ts_words_same_mma(TsWords p, const TsMmaSite *a, const TsMmaSite *b) {
  for (int i = 0; i < 2; i++)
    if (g_strcmp0(a->operands[i].block.tensor, b->operands[i].block.tensor) != 0)
      return false;
  return a->m == b->m && a->n == b->n &&
         ts_sites_are_alike(p.report->launch->kernel, a->site, b->site);
}
