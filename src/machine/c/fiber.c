/* setcontext enters a stack the first time. After that a switch is a long jump, since swapcontext
 * makes a system call, and a launch switches some hundred thousand times. */
#undef _FORTIFY_SOURCE  /* its longjmp refuses to change stacks */
#define _DEFAULT_SOURCE /* NOLINT: for MAP_ANONYMOUS */
#include "machine/c/fiber.h"

#include "base/memory.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined(__clang__) && !defined(__x86_64__)
typedef jmp_buf JumpBuffer;
#define MARK(buffer) _setjmp(buffer)
#define JUMP(buffer) _longjmp(buffer, 1)
#else
typedef void *JumpBuffer[5];
#define MARK(buffer) __builtin_setjmp(buffer)
#define JUMP(buffer) __builtin_longjmp(buffer, 1)
#endif

#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define IF_SANITIZED(call) call
#else
#define IF_SANITIZED(call) (void)0
#endif
#define UNSANITIZED __attribute__((no_sanitize_address))

#define STACK_BYTES (256 << 10)
#define GUARD_BYTES (64 << 10)
#define STAGGER 576 /* keeps the tops of the stacks out of each other's cache sets */

struct TsFiber {
  JumpBuffer resume, start;
  enum { UNBORN, REWOUND, SUSPENDED } state;
  void (*entry)(void);
  char *mapping;
  const void *stack;
  size_t stack_bytes;
  void *sanitizer_stack;
};

static _Thread_local TsFiber *leaving, *entering;

/* It also tells the bounds of the stack that was left, which is how we learn the host's. */
static G_GNUC_NO_INLINE void arrive(void) {
  IF_SANITIZED(__sanitizer_finish_switch_fiber(entering->sanitizer_stack, &leaving->stack,
                                               &leaving->stack_bytes));
}

static G_GNUC_NO_INLINE void run_entry(void) {
  arrive();
  entering->entry();
}

static UNSANITIZED void begin(void) {
  (void)MARK(entering->start);
  run_entry();
  g_assert_not_reached();
}

static G_GNUC_NO_INLINE UNSANITIZED void enter_new_stack(TsFiber *fiber) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = (void *)fiber->stack, .ss_size = fiber->stack_bytes};
  context.uc_link = NULL;
  makecontext(&context, begin, 0);
  setcontext(&context);
}

static G_GNUC_NO_INLINE UNSANITIZED void jump_to(TsFiber *fiber) {
  if (fiber->state == SUSPENDED)
    JUMP(fiber->resume);
  if (fiber->state == REWOUND)
    JUMP(fiber->start);
  enter_new_stack(fiber);
}

UNSANITIZED void ts_fiber_switch(TsFiber *from, TsFiber *to, G_GNUC_UNUSED bool is_last) {
  leaving = from;
  entering = to;
  from->state = SUSPENDED;
  IF_SANITIZED(__sanitizer_start_switch_fiber(is_last ? NULL : &from->sanitizer_stack, to->stack,
                                              to->stack_bytes));
  if (!MARK(from->resume))
    jump_to(to);
  arrive();
}

TsFiber *ts_fiber_new(void (*entry)(void), int index) {
  TsFiber *fiber = g_new0(TsFiber, 1);
  if (!entry)
    return fiber;
  fiber->entry = entry;
  fiber->mapping =
      mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (fiber->mapping == MAP_FAILED ||
      mprotect(fiber->mapping + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
    ts_run_out_of_memory();
  fiber->stack = fiber->mapping + GUARD_BYTES;
  fiber->stack_bytes = STACK_BYTES - index % 64 * STAGGER;
  return fiber;
}

void ts_fiber_rewind(TsFiber *fiber) {
  if (fiber->state == UNBORN)
    return;
  fiber->state = REWOUND;
  fiber->sanitizer_stack = NULL;
  IF_SANITIZED(__asan_unpoison_memory_region(fiber->stack, fiber->stack_bytes));
}

void ts_fiber_free(TsFiber *fiber) {
  if (fiber && fiber->mapping) {
    ts_fiber_rewind(fiber);
    munmap(fiber->mapping, GUARD_BYTES + STACK_BYTES);
  }
  g_free(fiber);
}
