/* The timeline: a row for each role, a box for each event, and an arrow for each barrier. A run
 * that is too long scrolls with the step, above a strip that stands for all of it. At rest, its
 * middle is left out. */
#include "figure/machine/plan.h"

/* In ems. */
#define HEADING 2.0
#define STRIP 1.5
#define NARROWEST 1.15 /* column at which all are shown */
#define SCROLLED 2.3   /* and the width of one otherwise */
#define WIDEST 9
#define VERB_WIDTH 3.2 /* of a box that says what is done */
#define BREAK 2        /* columns that stand for those left out */

static double names_width(double em, double width) {
  return round(CLAMP(0.15 * width, 8.4 * em, 13 * em));
}

static bool is_long(const TsModel *model, double em, double width) {
  return model->n_columns * NARROWEST * em > width - names_width(em, width);
}

double ts_chart_height(const TsModel *model, double em, double row, double width) {
  return round(HEADING * em) + floor(row * em) * model->n_rows +
         round(is_long(model, em, width) ? STRIP * em : 0);
}

void ts_chart_place(TsPlan *plan, TsBox box) {
  const TsModel *model = plan->model;
  TsChart *chart = &plan->chart;
  double em = plan->em, width = ts_box_size(box, TS_X);
  *chart = (TsChart){box, box, .head = model->n_columns, .tail = model->n_columns};
  chart->lanes.low[TS_X] += names_width(em, width);
  chart->lanes.low[TS_Y] += round(HEADING * em);
  double room = ts_box_size(chart->lanes, TS_X);
  chart->column = MIN(room / model->n_columns, WIDEST * em);
  if (is_long(model, em, width)) {
    chart->lanes.high[TS_Y] -= round(STRIP * em);
    chart->strip =
        (TsBox){{chart->lanes.low[TS_X], chart->lanes.high[TS_Y]}, {box.high[0], box.high[1]}};
    int shown = MAX((int)(room / (SCROLLED * em)), 2 * BREAK);
    chart->column = room / shown;
    if (plan->event) {
      int step = model->scene.step, now = model->columns[step - 1],
          before = model->columns[MAX(step - 2, 0)];
      chart->scroll = CLAMP(before + (now - before) * plan->time - round(0.65 * shown), 0,
                            model->n_columns - shown);
    } else {
      chart->head = (shown - BREAK) * 3 / 5;
      chart->tail = model->n_columns - (shown - BREAK - chart->head);
    }
  }
  chart->row = ts_box_size(chart->lanes, TS_Y) / MAX(plan->model->n_rows, 1);
}

static bool is_left_out(const TsPlan *plan, int event) {
  int column = plan->model->columns[event];
  return column >= plan->chart.head && column < plan->chart.tail;
}

/* In sight or not. */
static TsBox box_of(const TsPlan *plan, int event) {
  const TsChart *chart = &plan->chart;
  int column = plan->model->columns[event];
  column -= column >= chart->tail ? chart->tail - chart->head - BREAK : 0;
  double gap = round(CLAMP(0.18 * chart->column, 2, 1.2 * plan->em));
  double height = round(MIN(MAX(0.5 * chart->row, plan->small + 3), chart->row - 2));
  double x = chart->lanes.low[TS_X] + (column - chart->scroll) * chart->column + gap / 2;
  double y = chart->lanes.low[TS_Y] + (plan->model->row_of[event] + 0.5) * chart->row;
  return ts_box(round(x), round(y - height / 2), floor(chart->column - gap), height);
}

TsBox ts_chart_event_box(const TsPlan *plan, int event) {
  return is_left_out(plan, event) ? (TsBox){0}
                                  : ts_box_intersect(box_of(plan, event), plan->chart.lanes);
}

static double strip_x(const TsPlan *plan, double column) {
  return plan->chart.strip.low[TS_X] +
         ts_box_size(plan->chart.strip, TS_X) * column / plan->model->n_columns;
}

int ts_chart_pick(const TsPlan *plan, double x, double y) {
  const TsChart *chart = &plan->chart;
  bool is_strip = !ts_box_is_empty(chart->strip) && y >= chart->strip.low[TS_Y];
  if (x < chart->lanes.low[TS_X] || y < chart->lanes.low[TS_Y])
    return -1;
  int nearest = -1;
  double least = INFINITY;
  for (int i = 0; i < plan->timeline->n_events; i++) {
    TsBox box = is_strip ? ts_box(strip_x(plan, plan->model->columns[i]), y, 1, 1)
                         : ts_chart_event_box(plan, i);
    /* The column counts for more than the row. */
    double distance = fabs(ts_box_middle(box, TS_X) - x) > chart->column / 2 || is_strip
                          ? 1e4 + fabs(ts_box_middle(box, TS_X) - x)
                          : fabs(ts_box_middle(box, TS_Y) - y);
    if (!ts_box_is_empty(box) && distance <= least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

static void paint_heading(const TsPlan *plan) {
  TsBox line = plan->chart.whole;
  double em = plan->em;
  line.high[TS_Y] = plan->chart.lanes.low[TS_Y] - 0.2 * em;
  TsTextStyle muted = ts_pen(plan, TS_PEN_MUTED);
  line.low[TS_X] += ts_write(plan, line, ts_pen(plan, TS_PEN_HEADING), _("Timeline")) + 0.7 * em;
  line.low[TS_X] += ts_write(plan, line, muted,
                             plan->timeline->is_cut
                                 ? _("order, not cycles · simulated · only the start of the run")
                                 : _("order, not cycles · simulated")) +
                    em;
  /* The key, from the right, as far as it fits. */
  const char *const keys[] = {_("barrier: data is ready"), _("barrier: buffer is free"),
                              _("starts")};
  const char *const brief[] = {_("ready"), _("free"), _("starts")};
  double needed = 0;
  for (int i = 0; i < 3; i++)
    needed += ts_pen_width(muted, keys[i]) + 3.6 * em;
  const char *const *words = needed <= ts_box_size(line, TS_X) ? keys : brief;
  bool has[3] = {false};
  for (int i = 0; i < plan->timeline->n_signals; i++)
    has[plan->timeline->signals[i].frees] = true;
  for (int i = 0; i < plan->timeline->n_roles; i++)
    has[2] |= plan->timeline->roles[i].unit != TS_UNIT_WARPS;
  double y = floor(ts_box_middle(line, TS_Y)) + 0.5;
  for (int i = 3; i--;) {
    double left = line.high[TS_X] - ts_pen_width(muted, words[i]);
    if (!has[i] || left - 2.6 * em < line.low[TS_X])
      continue;
    ts_canvas_text(plan->canvas, left, y, muted, words[i]);
    const double from[] = {left - 2.6 * em, y}, to[] = {left - 0.4 * em, y};
    if (i == 2)
      ts_canvas_stroke(plan->canvas, from, to, 1, ts_shade(plan, 0.3));
    else
      ts_paint_arrow(plan, from, to, 1, i ? plan->theme->muted : plan->theme->ink, i);
    line.high[TS_X] = left - 3.6 * em;
  }
}

static void paint_rows(const TsPlan *plan) {
  static const char *const duties[TS_N_DUTIES] = {N_("Producer"), "MMA", N_("Compute"),
                                                  N_("Epilogue")};
  const TsChartRow *rows = plan->model->rows;
  int count = plan->model->n_rows;
  const TsChart *chart = &plan->chart;
  const TsTimeline *timeline = plan->timeline;
  double em = plan->em, indent = timeline->n_ctas > 1 ? 1.7 * em : 0.5 * em;
  for (int i = 0, first = 0; i < count; i++) {
    const TsTimelineRole *role = &timeline->roles[rows[i].role];
    TsBox row = ts_box_share(chart->lanes, TS_Y, i, count, 0), name = row;
    row.low[TS_X] = chart->whole.low[TS_X];
    name.high[TS_X] = name.low[TS_X] - 2;
    name.low[TS_X] = row.low[TS_X] + indent;
    row.low[TS_X] = timeline->n_ctas > 1 ? name.low[TS_X] - 0.3 * em : row.low[TS_X];
    plan->canvas->fill(plan->canvas,
                       (TsBox){{row.low[0], row.low[1]}, {row.high[0], row.high[1] - 1}},
                       ts_shade(plan, role->unit == TS_UNIT_WARPS ? 0.06 : 0.025));
    if (role->who && chart->row >= 2.4 * em) {
      TsBox second = name;
      second.low[TS_Y] = name.high[TS_Y] = ts_box_middle(row, TS_Y);
      second.high[TS_Y] = second.low[TS_Y] + 1.1 * em;
      name.low[TS_Y] = name.high[TS_Y] - 1.2 * em;
      TsTextStyle muted = ts_pen(plan, TS_PEN_MUTED);
      const char *warps = ts_word_warps(plan->arena, role->warps);
      ts_write(plan, second, muted, role->who,
               ts_shorten(plan, warps, muted, ts_box_size(second, TS_X)));
    }
    TsTextStyle style = ts_pen(plan, role->unit == TS_UNIT_WARPS ? TS_PEN_BOLD : TS_PEN_SMALL);
    ts_write(plan, name, style,
             ts_shorten(plan, role->unit == TS_UNIT_WARPS ? _(duties[rows[i].duty]) : role->name,
                        style, ts_box_size(name, TS_X)));
    if (timeline->n_ctas == 1 ||
        (i + 1 < count && timeline->roles[rows[i + 1].role].cta == role->cta))
      continue;
    TsBox side = {{chart->whole.low[TS_X], chart->lanes.low[TS_Y] + first * chart->row},
                  {row.low[TS_X], row.high[TS_Y]}};
    ts_write(plan, side,
             ((TsTextStyle){TS_FACE_TEXT, plan->small, plan->theme->muted, TS_ANCHOR_MIDDLE, true}),
             ts_format(plan->arena, "CTA %d", role->cta), ts_format(plan->arena, "%d", role->cta));
    if (i + 1 < count)
      plan->canvas->fill(plan->canvas,
                         (TsBox){{side.low[TS_X], row.high[TS_Y] - 1}, {row.high[0], row.high[1]}},
                         ts_shade(plan, 0.35));
    first = i + 1;
  }
}

/* Cuts the line to the lanes. False if its end is out of sight. */
static bool clip(const TsPlan *plan, double from[2], const double to[2]) {
  TsBox lanes = plan->chart.lanes;
  if (to[TS_X] < lanes.low[TS_X] + 1 || to[TS_X] > lanes.high[TS_X])
    return false;
  if (from[TS_X] < lanes.low[TS_X]) {
    from[TS_Y] +=
        (to[TS_Y] - from[TS_Y]) * (lanes.low[TS_X] - from[TS_X]) / (to[TS_X] - from[TS_X]);
    from[TS_X] = lanes.low[TS_X];
  }
  return true;
}

/* Along one row it goes over the boxes in between. With no @signal it is a plain line. */
static void paint_link(const TsPlan *plan, int source, int target, const TsSignal *signal) {
  const int *columns = plan->model->columns;
  if (is_left_out(plan, source) || is_left_out(plan, target) ||
      (columns[source] < plan->chart.head) != (columns[target] < plan->chart.head))
    return;
  TsBox a = box_of(plan, source), b = box_of(plan, target);
  bool is_now = &plan->timeline->events[target] == plan->event, is_down = a.low[TS_Y] < b.low[TS_Y];
  bool frees = signal && signal->frees;
  double inset = MIN(ts_box_size(a, TS_X) / 2, 0.5 * plan->em), width = is_now && signal ? 1.8 : 1;
  double from[] = {a.high[TS_X] - inset, is_down ? a.high[TS_Y] : a.low[TS_Y]};
  double to[] = {b.low[TS_X] + inset, is_down ? b.low[TS_Y] : b.high[TS_Y]};
  TsColor color = !signal  ? ts_shade(plan, 0.3)
                  : is_now ? plan->theme->accent
                  : frees  ? plan->theme->muted
                           : plan->theme->ink;
  if (a.low[TS_Y] == b.low[TS_Y]) {
    double reach = MAX((plan->chart.row - ts_box_size(a, TS_Y)) / 2 - 1, 3) * (frees ? 1 : -1);
    to[TS_Y] = from[TS_Y] = frees ? a.high[TS_Y] : a.low[TS_Y];
    double bend[] = {MAX(to[TS_X] - fabs(reach), (from[TS_X] + to[TS_X]) / 2), to[TS_Y] + reach};
    double rise[] = {MIN(from[TS_X] + fabs(reach), bend[TS_X]), bend[TS_Y]};
    if (clip(plan, from, rise))
      ts_canvas_stroke(plan->canvas, from, rise, width, color);
    if (clip(plan, rise, bend))
      ts_canvas_stroke(plan->canvas, rise, bend, width, color);
    memcpy(from, bend, sizeof from);
  }
  if (!clip(plan, from, to))
    return;
  if (signal)
    ts_paint_arrow(plan, from, to, width, color, frees);
  else
    ts_canvas_stroke(plan->canvas, from, to, width, color);
}

static void paint_links(const TsPlan *plan, int moment) {
  const TsTimeline *timeline = plan->timeline;
  for (int i = 0; i <= moment; i++)
    if (timeline->events[i].partner >= 0 && timeline->events[i].partner < i &&
        !ts_box_is_empty(ts_chart_event_box(plan, i)))
      paint_link(plan, timeline->events[i].partner, i, NULL);
  for (const TsSignal *s = timeline->signals;
       s < timeline->signals + timeline->n_signals && s->to <= moment; s++) {
    bool repeats = false;
    for (const TsSignal *other = s; other-- > timeline->signals && other->to == s->to;)
      repeats |= other->from == s->from && other->frees == s->frees;
    if (!repeats && !ts_box_is_empty(ts_chart_event_box(plan, s->to)))
      paint_link(plan, s->from, s->to, s);
  }
}

/* The one that gives the event its colour: a step along K, if it has one. */
static const TsTransfer *main_transfer(const TsPlan *plan, const TsTimelineEvent *event) {
  for (int i = 0; i < event->n_transfers; i++)
    if (plan->model->looks[event->transfers[i].tensor].pitch)
      return &event->transfers[i];
  return event->n_transfers ? event->transfers : NULL;
}

static const char *verb_of(const TsTimelineEvent *event, const TsTransfer *transfer) {
  static const char *const verbs[] = {
      [TS_EVENT_MOVE] = NC_("event", "load"),   [TS_EVENT_ISSUE] = NC_("event", "issue"),
      [TS_EVENT_COPY] = NC_("event", "copy"),   [TS_EVENT_MULTIPLY] = "MMA",
      [TS_EVENT_PRODUCT] = NC_("event", "sum"), [TS_EVENT_ALLOCATE] = NC_("event", "alloc"),
      [TS_EVENT_FREE] = NC_("event", "free"),   [TS_EVENT_STUCK] = NC_("event", "hang"),
      [TS_EVENT_FAULT] = NC_("event", "fault")};
  bool stores = event->kind == TS_EVENT_MOVE && transfer && transfer->to.storage != TS_IN_REGISTERS;
  return stores ? C_("event", "store") : g_dpgettext2(NULL, "event", verbs[event->kind]);
}

/* The first, and the last too if there is room. */
static const char *name_tensors(const TsPlan *plan, const TsTimelineEvent *event, double width) {
  int first = event->transfers->tensor, last = event->transfers[event->n_transfers - 1].tensor;
  const TsTimelineTensor *tensors = plan->timeline->tensors;
  bool is_mma = event->kind == TS_EVENT_MULTIPLY || event->kind == TS_EVENT_PRODUCT;
  return is_mma ? tensors[last].name
         : first == last || width < 2 * plan->em
             ? tensors[first].name
             : ts_join(plan->arena, tensors[first].name, ", ", tensors[last].name, NULL);
}

static void paint_event(const TsPlan *plan, int index, bool has_happened) {
  const TsTimelineEvent *event = &plan->timeline->events[index];
  TsBox box = ts_chart_event_box(plan, index);
  if (ts_box_is_empty(box))
    return;
  TsCanvas *canvas = plan->canvas;
  if (!has_happened) {
    canvas->fill(canvas, box, plan->theme->background);
    ts_canvas_outline(canvas, box, 1, ts_shade(plan, 0.2));
    return;
  }
  const TsTransfer *transfer = main_transfer(plan, event);
  bool is_wrong = event->fault || event->kind >= TS_EVENT_STUCK;
  TsColor fill = is_wrong   ? plan->theme->alert
                 : transfer ? ts_block_color(plan, transfer->tensor, &transfer->block)
                            : plan->theme->plain;
  /* Fetching operands shares a row with multiplying them. */
  if (!is_wrong && event->kind == TS_EVENT_MOVE && event->duty == TS_DUTY_MMA)
    fill = ts_color_mix(fill, plan->theme->background, 0.55);
  if (event == plan->event)
    canvas->fill(canvas, ts_box_grow(box, 2), plan->theme->accent);
  canvas->fill(canvas, box, fill);
  ts_canvas_outline(canvas, box, 1,
                    event == plan->event ? plan->theme->background : plan->theme->minor_rule);
  const TsTensorLook *look = transfer ? &plan->model->looks[transfer->tensor] : NULL;
  const char *brief = is_wrong ? "!"
                      : !look  ? NULL
                      : look->pitch && ts_block_extent(&transfer->block, look->axis) <= look->pitch
                          ? ts_format(plan->arena, "%" PRId64, ts_band_of(look, &transfer->block))
                          : name_tensors(plan, event, ts_box_size(box, TS_X));
  const char *verb = verb_of(event, transfer);
  bool is_narrow = ts_box_size(box, TS_X) < VERB_WIDTH * plan->em;
  ts_write(plan, box, ts_pen_on(plan, fill),
           event->kind == TS_EVENT_STUCK ? _("waits forever")
           : !brief                      ? event->op
           : is_narrow || event->kind == TS_EVENT_ISSUE || event->kind == TS_EVENT_PRODUCT
               ? NULL
               : ts_join(plan->arena, event->op, " ", brief, NULL),
           is_narrow && brief ? NULL : ts_join(plan->arena, verb, brief ? " " : NULL, brief, NULL),
           brief);
}

static void paint_strip(const TsPlan *plan) {
  const TsChart *chart = &plan->chart;
  TsCanvas *canvas = plan->canvas;
  TsBox track = chart->strip, label = chart->strip;
  label.low[TS_X] = chart->whole.low[TS_X] + 0.5 * plan->em;
  label.high[TS_X] = track.low[TS_X];
  ts_write(plan, label, ts_pen(plan, TS_PEN_MUTED),
           ts_format(plan->arena, _("all %d steps"), plan->timeline->n_events));
  track.low[TS_Y] = round(ts_box_middle(track, TS_Y)) - 1;
  track.high[TS_Y] = track.low[TS_Y] + 3;
  canvas->fill(canvas, track, ts_shade(plan, 0.16));
  double shown = ts_box_size(chart->lanes, TS_X) / chart->column;
  const double spans[][2] = {{chart->scroll, plan->event ? chart->scroll + shown : chart->head},
                             {chart->tail, plan->model->n_columns}};
  for (int i = 0; i < (plan->event ? 1 : 2); i++)
    canvas->fill(canvas,
                 (TsBox){{floor(strip_x(plan, spans[i][0])), track.low[TS_Y] - 2},
                         {ceil(strip_x(plan, spans[i][1])), track.high[TS_Y] + 2}},
                 plan->theme->muted);
  for (int i = 0; i <= ts_model_moment(plan->model); i++)
    if (plan->timeline->events[i].fault)
      canvas->fill(canvas,
                   ts_box(MIN(round(strip_x(plan, plan->model->columns[i])), track.high[TS_X] - 3),
                          track.low[TS_Y] - 4, 3, 11),
                   plan->theme->alert);
  if (plan->event)
    return;
  TsBox gap = chart->lanes;
  gap.low[TS_X] += chart->head * chart->column;
  gap.high[TS_X] = gap.low[TS_X] + BREAK * chart->column;
  for (int i = 0; i < plan->model->n_rows; i++)
    ts_write(plan, ts_box_share(gap, TS_Y, i, plan->model->n_rows, 0),
             ((TsTextStyle){TS_FACE_BOLD, plan->small, plan->theme->muted, TS_ANCHOR_MIDDLE}),
             "· · ·");
}

void ts_paint_chart(const TsPlan *plan) {
  int moment = ts_model_moment(plan->model);
  paint_heading(plan);
  paint_rows(plan);
  if (plan->event) {
    TsBox now = box_of(plan, moment), band = plan->chart.lanes;
    band.low[TS_X] = round(ts_box_middle(now, TS_X) - plan->chart.column / 2);
    band.high[TS_X] = round(ts_box_middle(now, TS_X) + plan->chart.column / 2);
    plan->canvas->fill(plan->canvas, ts_box_intersect(band, plan->chart.lanes),
                       ts_color_with_alpha(plan->theme->accent, 0x20));
  }
  for (int i = moment + 1; i < plan->timeline->n_events; i++)
    paint_event(plan, i, false);
  paint_links(plan, moment);
  for (int i = 0; i <= moment; i++)
    paint_event(plan, i, true);
  if (!ts_box_is_empty(plan->chart.strip))
    paint_strip(plan);
}
