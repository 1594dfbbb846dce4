/* What each place holds at the plan's moment. */
#include "figure/machine/plan.h"

#define MOST_HELD 4 /* tensors that a warp's box shows */

static const char *name_of(const TsPlan *plan, int tensor) {
  return plan->timeline->tensors[tensor].name;
}

static TsBox above(const TsPlan *plan, TsBox box) {
  return (TsBox){{box.low[TS_X], box.low[TS_Y] - 1.3 * plan->em}, {box.high[TS_X], box.low[TS_Y]}};
}

static TsTextStyle centred(TsTextStyle style) {
  style.anchor = TS_ANCHOR_MIDDLE;
  return style;
}

/* "[0:128, 64:128]", or with @as_shape "128 × 64", which @counts only the rows and columns that it
 * has. */
static const char *word_block(const TsPlan *plan, const TsBlock *block, bool as_shape,
                              bool counts) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int a = 0; a < block->rank; a++)
    if (as_shape)
      g_string_append_printf(text, "%s%" PRId64, a ? " × " : "",
                             counts ? block->counts[a] : ts_block_extent(block, a));
    else
      g_string_append_printf(text, "%s%" PRId64 ":%" PRId64, a ? ", " : "", block->first[a],
                             block->last[a] + 1);
  return ts_format(plan->arena, as_shape ? "%s" : "[%s]", text->str);
}

/* Hairlines between @across by @down cells, if those are large enough to see. */
static void paint_grid(const TsPlan *plan, TsBox box, int across, int down, bool is_filled) {
  for (int axis = 0; axis < 2; axis++)
    for (int i = 1, count = axis == TS_X ? across : down;
         i < count && ts_box_size(box, axis) >= 4 * count; i++) {
      TsBox line = ts_box_share(box, axis, i, count, 0);
      line.high[axis] = line.low[axis] + 1;
      plan->canvas->fill(plan->canvas, line,
                         is_filled ? plan->theme->hairline : ts_shade(plan, 0.08));
    }
}

static void paint_empty(const TsPlan *plan, TsBox box) {
  plan->canvas->fill(plan->canvas, box, plan->theme->background);
}

static void paint_edge(const TsPlan *plan, TsBox box, TsStatus status) {
  bool is_live = status == TS_STATUS_FULL || status == TS_STATUS_READING;
  ts_canvas_outline(plan->canvas, box, status == TS_STATUS_READING ? 2 : 1,
                    status == TS_STATUS_READING ? plan->theme->ink
                    : is_live                   ? plan->theme->border
                                                : ts_shade(plan, 0.35));
}

/* A block that skips rows or columns is hatched, since it has only some of its box. */
static void paint_touched(const TsPlan *plan, int tensor, const TsStates *states) {
  for (const TsHeld *held = ts_plan_state(plan, states).held; held; held = held->next) {
    TsBox box =
        ts_block_box(plan->tensors[tensor], &plan->model->looks[tensor].window, &held->block);
    if (ts_box_is_empty(box))
      continue;
    ts_paint_block(plan, box, tensor, &held->block, false);
    bool skips = false;
    for (int a = 0; a < held->block.rank; a++)
      skips |= held->block.counts[a] < ts_block_extent(&held->block, a);
    if (skips)
      plan->canvas->hatch(plan->canvas, box, plan->theme->hatch);
  }
}

static void paint_tensor(const TsPlan *plan, int index) {
  const TsTimelineTensor *tensor = &plan->timeline->tensors[index];
  const TsBlock *window = &plan->model->looks[index].window;
  TsBox box = plan->tensors[index], line = above(plan, box);
  bool is_whole = true;
  for (int a = 0; a < window->rank; a++)
    is_whole &= ts_block_extent(window, a) == tensor->shape[a];
  TsTextStyle bold = ts_pen(plan, TS_PEN_BOLD);
  line.low[TS_X] +=
      ts_write(plan, line, bold, ts_shorten(plan, tensor->name, bold, ts_box_size(line, TS_X))) +
      0.4 * plan->em;
  const char *extent = word_block(plan, window, is_whole, false);
  ts_write(plan, line, ts_pen(plan, TS_PEN_MUTED),
           tensor->dtype ? ts_format(plan->arena, "%s · %s", extent, tensor->dtype) : NULL, extent,
           is_whole ? NULL : _("in part"));
  paint_empty(plan, box);
  if (tensor->read.count)
    ts_paint_block(plan, box, index, window, true);
  paint_touched(plan, index, tensor->stored.count ? &tensor->stored : &tensor->read);
  bool exists = tensor->read.count || ts_plan_state(plan, &tensor->stored).held;
  if (!exists && tensor->stored.count)
    ts_write(plan, box, centred(ts_pen(plan, TS_PEN_MUTED)), _("not stored yet"));
  paint_edge(plan, box, exists ? TS_STATUS_FULL : TS_STATUS_EMPTY);
}

void ts_paint_global(const TsPlan *plan) {
  for (int i = 0; i < plan->timeline->n_tensors; i++)
    if (!ts_box_is_empty(plan->tensors[i]))
      paint_tensor(plan, i);
}

static const char *word_status(TsStatus status, bool is_result) {
  static const char *const words[] = {N_("empty"), N_("filling"), N_("full"), N_("being read"),
                                      N_("free")};
  return status == TS_STATUS_FILLING && is_result ? _("summing") : _(words[status]);
}

/* Its range if every band's fits in @width, or else its number. */
static const char *word_band(const TsPlan *plan, const TsTensorLook *look, const TsBlock *block,
                             double width) {
  int64_t end = look->window.last[look->axis] + 1;
  if (ts_pen_width(ts_pen(plan, TS_PEN_SMALL),
                   ts_format(plan->arena, "%" PRId64 ":%" PRId64, end, end)) > width)
    return ts_format(plan->arena, "%" PRId64, ts_band_of(look, block));
  return ts_format(plan->arena, "%" PRId64 ":%" PRId64, block->first[look->axis],
                   block->last[look->axis] + 1);
}

static void paint_stage(const TsPlan *plan, int index, TsTimelineState state) {
  const TsTimelineBuffer *buffer = &plan->timeline->buffers[plan->timeline->stages[index].buffer];
  int tensor = state.held ? state.held->tensor : buffer->tensor;
  const TsTensorLook *look = &plan->model->looks[tensor];
  TsBox box = plan->stages[index];
  TsBlock block = ts_held_bounds(state.held, tensor, (TsBlock){0});
  TsColor fill = plan->theme->background;
  paint_empty(plan, box);
  bool is_awaited = ts_is_awaited(plan->timeline, &plan->timeline->stages[index].states, state);
  if (is_awaited) {
    plan->canvas->hatch(plan->canvas, box, plan->theme->hatch);
  } else if (block.rank && state.status != TS_STATUS_EMPTY) {
    ts_paint_block(plan, box, tensor, &block, state.status == TS_STATUS_DRAINED);
    fill = ts_block_color(plan, tensor, &block);
    fill = state.status == TS_STATUS_DRAINED ? ts_pale(plan, fill) : fill;
  }
  paint_edge(plan, box, state.status);

  bool is_tmem = buffer->storage == TS_IN_TMEM,
       is_held = block.rank && state.status != TS_STATUS_DRAINED && !is_awaited;
  const char *status = plan->event ? word_status(state.status, is_tmem && look->is_result) : NULL;
  TsTextStyle style =
      is_held || is_awaited ? ts_pen_on(plan, fill) : centred(ts_pen(plan, TS_PEN_MUTED));
  if (state.status == TS_STATUS_DRAINED) /* on any of its bands */
    style.color = ts_color_mix(plan->theme->muted, plan->theme->ink, 0.5);
  TsBox first = ts_box_grow(box, -2), second = {0};
  /* The words keep off the part that is magnified, and off the followed row. */
  TsBox source = index == plan->model->atom.stage ? ts_atom_source(plan) : (TsBox){0};
  const TsWayStop *stop = ts_model_stop(plan->model, TS_IN_TMEM);
  if (stop && stop->transfer->to.stage == index && stop->event <= plan->moment && is_held)
    source = ts_box_grow(ts_block_box(box, &block, &stop->block), 0.4 * plan->em);
  if (!ts_box_is_empty(source) &&
      fabs(ts_box_middle(source, TS_Y) - ts_box_middle(box, TS_Y)) < 2 * plan->em &&
      ts_box_size(box, TS_Y) > MAX(3 * plan->em, 3 * ts_box_size(source, TS_Y))) {
    bool is_high = ts_box_middle(source, TS_Y) < ts_box_middle(box, TS_Y);
    *(is_high ? &first.low[TS_Y] : &first.high[TS_Y]) =
        is_high ? source.high[TS_Y] : source.low[TS_Y];
  }
  double middle = ts_box_middle(first, TS_Y);
  if (status && (is_held || is_tmem) && ts_box_size(first, TS_Y) >= 2.6 * plan->em) {
    first.low[TS_Y] = middle - 1.2 * plan->em;
    second = first;
    first.high[TS_Y] = second.low[TS_Y] = middle;
    second.high[TS_Y] = second.low[TS_Y] + 1.2 * plan->em;
  }
  ts_write(plan, second, style, status);
  if (is_tmem)
    ts_write(plan, first, style,
             is_held && plan->timeline->n_ctas == 1
                 ? ts_join(plan->arena, name_of(plan, tensor),
                           word_block(plan, &block, false, false), NULL)
                 : NULL,
             name_of(plan, tensor));
  else if (!is_held)
    ts_write(plan, first, style, status);
  else if (look->pitch && ts_block_extent(&block, look->axis) <= look->pitch)
    ts_write(plan, first, style, word_band(plan, look, &block, ts_box_size(first, TS_X)));
  else
    ts_write(
        plan, first, style,
        word_block(plan, state.held->next ? &block : &state.held->block, true, !state.held->next));
}

/* The stages are used in turn, and then the first again. */
static void paint_loop(const TsPlan *plan, TsBox ring) {
  TsColor color = ts_shade(plan, 0.45);
  double reach = round(0.4 * plan->em), middle = round(ts_box_middle(ring, TS_Y));
  double left = ring.low[TS_X] - 1.5 * reach, right = ring.high[TS_X] + reach - 1;
  ts_canvas_outline(plan->canvas,
                    ts_box_round((TsBox){{left, middle}, {right, ring.high[TS_Y] + reach}}), 1,
                    color);
  ts_paint_arrow(plan, (double[]){left + 1, middle + 0.5}, (double[]){ring.low[TS_X], middle + 0.5},
                 1, color, false);
}

static void paint_ring(const TsPlan *plan, const TsTimelineBuffer *buffer) {
  const TsBox *boxes = &plan->stages[buffer->first_stage];
  TsBox ring = *boxes, label = *boxes;
  ring.high[TS_X] = boxes[buffer->n_stages - 1].high[TS_X];
  if (buffer->n_stages > 1)
    paint_loop(plan, ring);
  TsTextStyle bold = ts_pen(plan, TS_PEN_BOLD);
  bold.anchor = TS_ANCHOR_END;
  label = ts_box_grow(label, 0.3 * plan->em);
  label.high[TS_X] = ring.low[TS_X] - 0.85 * plan->em;
  label.low[TS_X] = label.high[TS_X] - 4 * plan->em;
  ts_write(plan, label, bold, ts_shorten(plan, name_of(plan, buffer->tensor), bold, 4 * plan->em));
  for (int i = 0; i < buffer->n_stages; i++) {
    int index = buffer->first_stage + i;
    paint_stage(plan, index, ts_model_stage(plan->model, index, plan->moment));
    if (plan->numbers_stages && buffer->n_stages > 1)
      ts_write(plan, above(plan, boxes[i]), centred(ts_pen(plan, TS_PEN_MUTED)),
               ts_format(plan->arena, _("stage %d"), i), ts_format(plan->arena, "%d", i));
  }
}

void ts_paint_shared(const TsPlan *plan) {
  const TsTimeline *timeline = plan->timeline;
  ts_paint_atom_zoom(plan);
  for (int cta = 0; cta < timeline->n_ctas; cta++) {
    TsBox side = ts_box(plan->cards[TS_IN_SHARED].low[TS_X] + 0.5 * plan->em, 0, 1.2 * plan->em, 0);
    for (const TsTimelineBuffer *b = timeline->buffers; b < timeline->buffers + timeline->n_buffers;
         b++)
      if (b->storage == TS_IN_SHARED && b->cta == cta) {
        paint_ring(plan, b);
        TsBox ring = plan->stages[b->first_stage];
        side.low[TS_Y] = side.high[TS_Y] > 0 ? MIN(side.low[TS_Y], ring.low[TS_Y]) : ring.low[TS_Y];
        side.high[TS_Y] = MAX(side.high[TS_Y], ring.high[TS_Y]);
      }
    if (timeline->n_ctas == 1 || ts_box_is_empty(side))
      continue;
    TsTextStyle style = centred(ts_pen(plan, TS_PEN_MUTED));
    style.upward = true;
    side.low[TS_Y] -= 0.6 * plan->em;
    side.high[TS_Y] += 0.6 * plan->em;
    ts_write(plan, side, style, ts_format(plan->arena, "CTA %d", cta),
             ts_format(plan->arena, "%d", cta));
  }
  ts_paint_atom(plan);
}

static void paint_footnote(const TsPlan *plan, int place, TsBox over, const char *text,
                           const char *brief) {
  TsBox box = ts_box_grow(plan->cards[place], -2);
  box.low[TS_Y] = over.high[TS_Y];
  box.high[TS_Y] = MIN(box.high[TS_Y], box.low[TS_Y] + 1.7 * plan->em);
  ts_write(plan, box, centred(ts_pen(plan, TS_PEN_MUTED)), text, brief);
}

static const TsTransfer *find_operand(const TsTimelineEvent *event, TsMmaPart part, int cta) {
  const TsTransfer *found = NULL;
  for (const TsTransfer *t = event->transfers; t < event->transfers + event->n_transfers; t++)
    if (t->part == part && (!found || (part == TS_PART_D ? t->to : t->from).cta == cta))
      found = t;
  return found;
}

/* What the core is multiplying, or at rest what it did last. NULL while it is idle. */
static const TsTimelineEvent *find_work(const TsPlan *plan, int cta) {
  const TsStates *states = &plan->timeline->ctas[cta].tensor_core;
  const TsWayStop *stop = plan->event ? NULL : ts_model_stop(plan->model, TS_IN_CORE);
  if (stop)
    return &plan->timeline->events[stop->event];
  const TsTransfer *sum = plan->event && plan->event->kind == TS_EVENT_PRODUCT
                              ? find_operand(plan->event, TS_PART_D, cta)
                              : NULL;
  if (sum && sum->to.cta == cta)
    return plan->event;
  const TsTimelineState *state = ts_state_at(states, plan->moment);
  for (int i = states->count; !plan->event && i-- && state->status != TS_STATUS_READING;)
    state = &states->states[i];
  return state->status == TS_STATUS_READING && state->by >= 0 ? &plan->timeline->events[state->by]
                                                              : NULL;
}

void ts_paint_cores(const TsPlan *plan) {
  const TsTimelineEvent *named = plan->model->first_mma;
  for (int cta = 0; named && cta < plan->timeline->n_ctas; cta++) {
    const TsTimelineEvent *work = find_work(plan, cta);
    named = work ? work : named;
    for (TsMmaPart part = TS_PART_A; part <= TS_PART_D; part++) {
      const TsTransfer *operand = find_operand(named, part, cta);
      TsBox box = ts_plan_operand(plan, cta, part);
      if (!operand && part == TS_PART_SCALES)
        continue;
      TsTextStyle style = centred(ts_pen(plan, TS_PEN_MUTED));
      paint_empty(plan, box);
      if (work && operand) {
        TsColor fill = ts_block_color(plan, operand->tensor, &operand->block);
        plan->canvas->fill(plan->canvas, box, fill);
        style = ts_pen_on(plan, fill);
      }
      paint_grid(plan, box, part == TS_PART_B || part == TS_PART_D ? 3 : 1,
                 part == TS_PART_A || part == TS_PART_D ? 3 : 1, work && operand);
      paint_edge(plan, box, work && operand ? TS_STATUS_FULL : TS_STATUS_EMPTY);
      style.face = TS_FACE_BOLD;
      const char *name = operand ? name_of(plan, operand->tensor) : NULL;
      ts_write(plan, ts_box_grow(box, -1), style,
               name && part == TS_PART_D ? ts_join(plan->arena, name, " +=", NULL) : NULL, name);
    }
  }
  if (!named)
    return;
  TsBox line = plan->cores[plan->timeline->n_ctas - 1];
  paint_footnote(plan, TS_IN_CORE, line, named->op, NULL);
  line.high[TS_Y] += 0.4 * plan->em;
  const TsTimelineEvent *work = find_work(plan, 0);
  for (TsMmaPart part = TS_PART_A; work && part <= TS_PART_D; part++) {
    const TsTransfer *operand = part == TS_PART_SCALES ? NULL : find_operand(work, part, 0);
    line.high[TS_Y] += operand ? 1.3 * plan->em : 0;
    if (operand && line.high[TS_Y] + 1.7 * plan->em < plan->cards[TS_IN_CORE].high[TS_Y])
      paint_footnote(plan, TS_IN_CORE, line, operand->block.text, NULL);
  }
}

/* Columns that are not allocated have the card's colour. */
static void paint_allocation(const TsPlan *plan, int cta) {
  const TsStates *states = &plan->timeline->ctas[cta].tmem;
  uint32_t allocated = states->count ? ts_state_at(states, plan->moment)->allocated : UINT32_MAX;
  for (int i = 0; !plan->event && i < states->count; i++)
    allocated |= states->states[i].allocated;
  TsBlock window = {
      .rank = 1, .first = {plan->model->tmem.first[1]}, .last = {plan->model->tmem.last[1]}};
  for (int64_t column = window.first[0]; column <= window.last[0]; column += 32)
    if (allocated >> column / 32 & 1)
      paint_empty(plan, ts_box_round(ts_block_box(
                            plan->tmems[cta], &window,
                            &(TsBlock){.rank = 1, .first = {column}, .last = {column + 31}})));
  if (!allocated)
    ts_write(plan, plan->tmems[cta], centred(ts_pen(plan, TS_PEN_MUTED)), _("not allocated"));
  paint_edge(plan, plan->tmems[cta], TS_STATUS_EMPTY);
}

/* A warp can reach only one quarter of the lanes. */
static void paint_lanes(const TsPlan *plan, TsBox box) {
  for (int quarter = 1; quarter < 4; quarter++)
    plan->canvas->fill(
        plan->canvas,
        ts_box(box.low[TS_X] - 3, ts_box_share(box, TS_Y, quarter, 4, 0).low[TS_Y], 3, 1),
        plan->theme->muted);
}

/* Where buffers share columns, the one that was written last is shown. */
static bool is_covered(const TsPlan *plan, int index) {
  const TsTimeline *timeline = plan->timeline;
  TsTimelineState own = ts_plan_state(plan, &timeline->stages[index].states);
  for (int i = 0; i < timeline->n_stages; i++) {
    if (i == index || !ts_box_meets(plan->stages[i], plan->stages[index]))
      continue;
    TsTimelineState other = ts_plan_state(plan, &timeline->stages[i].states);
    if (other.status != TS_STATUS_EMPTY &&
        (other.event > own.event || (other.event == own.event && i > index)))
      return true;
  }
  return false;
}

void ts_paint_tmem(const TsPlan *plan) {
  const TsTimeline *timeline = plan->timeline;
  for (int cta = 0; cta < timeline->n_ctas; cta++)
    paint_allocation(plan, cta);
  for (int i = 0; i < timeline->n_stages; i++) {
    TsTimelineState state = ts_plan_state(plan, &timeline->stages[i].states);
    if (timeline->buffers[timeline->stages[i].buffer].storage == TS_IN_TMEM &&
        state.status != TS_STATUS_EMPTY && !is_covered(plan, i))
      paint_stage(plan, i, state);
  }
  for (int cta = 0; cta < timeline->n_ctas; cta++)
    paint_lanes(plan, plan->tmems[cta]);
  paint_footnote(
      plan, TS_IN_TMEM, plan->tmems[0],
      ts_format(plan->arena, _("128 lanes × %d of %d columns"),
                (int)ts_block_extent(&plan->model->tmem, 1), timeline->tmem_columns),
      ts_format(plan->arena, _("%d columns"), (int)ts_block_extent(&plan->model->tmem, 1)));
}

static const char *number_warps(const TsPlan *plan, int first, int last) {
  return first == last ? ts_format(plan->arena, "%d", first)
                       : ts_format(plan->arena, "%d–%d", first, last);
}

static void paint_warps(const TsPlan *plan, int role, int first, int last) {
  TsTimelineState state = ts_plan_state(plan, &plan->timeline->roles[role].registers);
  TsBox box = ts_plan_warp(plan, role, first);
  box.high[TS_X] = ts_plan_warp(plan, role, last).high[TS_X];
  const TsHeld *shown[MOST_HELD];
  int count = 0;
  for (const TsHeld *held = state.status == TS_STATUS_EMPTY ? NULL : state.held;
       held && count < MOST_HELD; held = held->next) {
    int at = 0;
    while (at < count && shown[at]->tensor < held->tensor)
      at++;
    if (at < count && shown[at]->tensor == held->tensor)
      continue;
    for (int i = count++; i > at; i--)
      shown[i] = shown[i - 1];
    shown[at] = held;
  }
  paint_empty(plan, box);
  TsBox body = box, foot = box;
  if (ts_box_size(box, TS_Y) >= 2.3 * plan->em)
    foot.low[TS_Y] = body.high[TS_Y] = box.high[TS_Y] - round(1.3 * plan->em);
  if (foot.low[TS_Y] > box.low[TS_Y] || !count) {
    ts_write(plan, foot, centred(ts_pen(plan, TS_PEN_MUTED)),
             first == last ? ts_format(plan->arena, _("warp %d"), first) : NULL,
             number_warps(plan, first, last));
  }
  for (int i = 0; i < count; i++) {
    TsBox part = ts_box_share(body, ts_box_size(body, TS_X) > ts_box_size(body, TS_Y) ? TS_X : TS_Y,
                              i, count, 1);
    TsColor fill = ts_block_color(plan, shown[i]->tensor, &shown[i]->block);
    fill = state.status == TS_STATUS_DRAINED ? ts_pale(plan, fill) : fill;
    plan->canvas->fill(plan->canvas, part, fill);
    ts_write(plan, part, ts_pen_on(plan, fill), name_of(plan, shown[i]->tensor));
  }
  paint_edge(plan, box,
             count && state.status != TS_STATUS_DRAINED ? TS_STATUS_FULL : TS_STATUS_EMPTY);
}

/* Warps share a box, in twos, fours and so on, where one is too narrow for its number. */
static int count_sharing(const TsPlan *plan, int role) {
  int last = ts_log2(plan->timeline->roles[role].warps), count = 1;
  double width = ts_box_size(ts_plan_warp(plan, role, last), TS_X) - 1;
  while (count <= last && count * width < ts_pen_width(ts_pen(plan, TS_PEN_MUTED),
                                                       number_warps(plan, last - count + 1, last)))
    count *= 2;
  return count;
}

void ts_paint_registers(const TsPlan *plan) {
  for (int i = 0; i < plan->timeline->n_roles; i++) {
    const TsTimelineRole *role = &plan->timeline->roles[i];
    if (ts_box_is_empty(plan->roles[i]))
      continue;
    for (int first = 0, most = count_sharing(plan, i); first < 32;) {
      int count = MIN(__builtin_ctzll(~(uint64_t)(role->warps >> first)), most);
      if (count)
        paint_warps(plan, i, first, first + count - 1);
      first += MAX(count, 1);
    }
    TsBox line = above(plan, plan->roles[i]);
    line.low[TS_Y] = MAX(line.low[TS_Y], plan->cards[TS_IN_REGISTERS].low[TS_Y] + 1.8 * plan->em);
    const char *cta =
        plan->timeline->n_ctas > 1 ? ts_format(plan->arena, "CTA %d", role->cta) : NULL;
    ts_write(plan, line, ts_pen(plan, TS_PEN_MUTED),
             cta ? ts_format(plan->arena, "%s · %s", cta, role->name) : role->name, cta);
  }
}
