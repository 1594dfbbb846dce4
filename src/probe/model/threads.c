/* Running the threads, and the barriers between them. A thread runs until it has to wait. Those
 * that have just been woken go first, so one warp gets as far ahead of the others as it can. */
#include "probe/model/state.h"

#define STALL_NANOSECONDS UINT64_C(60000000000)
#define MOST_STALLS 64

_Thread_local Thread *ts_model_thread;

static void enqueue(Queue *queue, Thread *thread) {
  thread->next = NULL;
  *(queue->first ? &queue->last->next : &queue->first) = thread;
  queue->last = thread;
}

void ts_model_wake(Model *model, Queue *queue) {
  if (!queue->first)
    return;
  queue->last->next = model->ready.first;
  model->ready = (Queue){queue->first, model->ready.first ? model->ready.last : queue->last};
  *queue = (Queue){0};
}

/* To the next thread that can run, or else to the host. */
static void switch_away(Model *model, TsFiber *from, bool is_last) {
  Thread *next = model->ready.first;
  if (next)
    model->ready.first = next->next;
  ts_model_thread = next;
  ts_fiber_switch(from, next ? next->fiber : model->host, is_last);
}

void ts_model_sleep(Thread *thread, Queue *queue) {
  enqueue(queue, thread);
  switch_away(thread->model, thread->fiber, false);
}

static void blame(const Thread *thread, const char *reason) {
  thread->model->fault =
      g_strdup_printf(_("the model stopped at %s in thread %d of CTA %d: %s"), thread->instruction,
                      thread->index % thread->model->threads_in_cta, thread->cta->rank, reason);
}

void ts_model_stop(const Thread *thread, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  blame(thread, reason);
  g_free(reason);
  ts_fiber_switch(ts_model_thread->fiber, thread->model->host, true);
  g_assert_not_reached();
}

static void run_thread(void) {
  Thread *thread = ts_model_thread;
  thread->model->kernel(thread->model->parameters);
  thread->instruction = "exit";
  thread->has_exited = true;
  if (thread->pending)
    ts_model_stop(thread, _("registers are still in flight, with no wait for them"));
  switch_away(thread->model, thread->fiber, true);
}

static void start_threads(Model *model) {
  for (int i = 0; i < model->ctas * model->threads_in_cta; i++) {
    Thread *thread = &model->threads[i];
    if (!model->fibers[i])
      model->fibers[i] = ts_fiber_new(run_thread, i);
    ts_fiber_rewind(model->fibers[i]);
    memset(thread, 0, sizeof *thread);
    thread->model = model;
    thread->cta = &model->cta[i / model->threads_in_cta];
    thread->fiber = model->fibers[i];
    thread->index = i;
    thread->time = 1;
    enqueue(&model->ready, thread);
  }
}

/* When nothing can run, time passes, and the threads at an mbarrier find it incomplete. */
static void let_time_pass(Model *model) {
  model->nanoseconds += STALL_NANOSECONDS;
  for (int i = 0; i < model->barrier_count; i++)
    ts_model_wake(model, &model->barriers[i].waiting);
}

void ts_model_run(Model *model) {
  start_threads(model);
  for (int stalls = 0; model->ready.first && !model->fault && stalls < MOST_STALLS; stalls++) {
    switch_away(model, model->host, false);
    let_time_pass(model);
  }
  for (int i = 0; i < model->ctas * model->threads_in_cta && !model->fault; i++)
    if (!model->threads[i].has_exited)
      blame(&model->threads[i], _("it would hang, waiting for something that never comes"));
  for (int i = 0; i < model->ctas * model->threads_in_cta && !model->fault; i++)
    if (model->threads[i].cta->columns)
      blame(&model->threads[i], _("tensor memory is still allocated, with no tcgen05.dealloc"));
}

Thread *ts_model_begin_aligned(const char *instruction) {
  Thread *thread = ts_model_begin(instruction);
  if (thread->may_have_diverged)
    ts_model_stop(thread, _("the warp may have diverged, and has not reconverged"));
  return thread;
}

bool ts_model_meet(Thread *thread, Meeting *meeting, int count, void *operands) {
  /* An instruction is named in one place, so its name's address tells it. */
  if (meeting->arrived > 0 && meeting->instruction != thread->instruction)
    ts_model_stop(thread, _("it would hang, since threads that must join in are at %s"),
                  meeting->instruction);
  meeting->instruction = thread->instruction;
  thread->operands = operands;
  if (++meeting->arrived < count) {
    ts_model_sleep(thread, &meeting->waiting);
    return false;
  }
  meeting->arrived = 0;
  ts_model_wake(thread->model, &meeting->waiting);
  return true;
}

Thread *ts_model_meet_warp(Thread *thread, void *operands) {
  return ts_model_meet(thread, &thread->model->warps[thread->index / WARP], WARP, operands)
             ? thread - thread->index % WARP
             : NULL;
}

int ptx_thread(void) {
  const Thread *thread = ts_model_thread;
  return thread->index - thread->cta->rank * thread->model->threads_in_cta;
}

int ptx_cta(void) { return ts_model_thread->cta->rank; }

uint64_t ptx_nanoseconds(void) { return ts_model_thread->model->nanoseconds; }

/* The model takes no ordering of memory from it, which errs on the strict side. */
void ptx_sync_warp(void) {
  Thread *thread = ts_model_begin("bar.warp.sync");
  thread->may_have_diverged = false;
  ts_model_meet_warp(thread, NULL);
}

bool ptx_vote_all(bool mine) {
  Thread *thread = ts_model_begin("vote.sync");
  thread->may_have_diverged = false;
  Thread *warp = ts_model_meet_warp(thread, &mine);
  for (int lane = 0; warp && lane < WARP; lane++)
    mine &= *(bool *)warp[lane].operands;
  for (int lane = 0; warp && lane < WARP; lane++)
    *(bool *)warp[lane].operands = mine;
  return mine;
}

static void synchronise(Thread *thread, Meeting *meeting, int count) {
  thread->may_have_diverged = false;
  ts_model_tick(thread);
  if (!ts_model_meet(thread, meeting, count, NULL))
    return;
  Thread *threads = thread - thread->index % count;
  for (int i = 1; i < count; i++)
    ts_clock_join(&threads->known, &threads[i].known);
  for (int i = 1; i < count; i++)
    threads[i].known = threads->known;
}

void ptx_sync_cta(void) {
  Thread *thread = ts_model_begin("bar.sync");
  synchronise(thread, &thread->cta->meeting, thread->model->threads_in_cta);
}

void ptx_sync_cluster(void) {
  Thread *thread = ts_model_begin("barrier.cluster");
  Model *model = thread->model;
  synchronise(thread, &model->cluster, model->ctas * model->threads_in_cta);
}
