#define _GNU_SOURCE /* NOLINT: for the program's name */
#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPARE 64 /* MiB: twice a font with all of Chinese */

int ts_memory_cap(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
             ? (int)MIN(limit.rlim_cur >> 20, G_MAXINT)
             : 0;
}

/* Needs no memory. */
static G_NORETURN void give_up(const char *format) {
  static GMutex first; /* other threads will fail too */
  g_mutex_lock(&first);
  (void)fprintf(stderr, "%s: ", program_invocation_short_name);
  (void)fprintf(stderr, format, ts_memory_cap());
  (void)fputc('\n', stderr);
  _exit(2);
}

static const char *lack(void) {
  return ts_memory_cap() ? _("there is not enough memory: ulimit -v allows %d MiB")
                         : _("there is not enough memory");
}

void ts_run_out_of_memory(void) { give_up(lack()); }

bool ts_check_spare_memory(GError **error) {
  g_autofree char *status = NULL;
  if (!ts_memory_cap() || !g_file_get_contents("/proc/self/status", &status, NULL, NULL))
    return true;
  const char *peak = strstr(status, "VmPeak:"); /* in KiB */
  return !peak || (strtoll(peak + strlen("VmPeak:"), NULL, 10) >> 10) + SPARE < ts_memory_cap() ||
         ts_fail(error, TS_ERROR_LIMIT, lack(), ts_memory_cap());
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          gpointer data) {
  bool lacks_thread = strstr(message, "creating thread"); /* Pango cannot do without its own */
  if (strstr(message, "failed to allocate") || (lacks_thread && ts_memory_cap()))
    ts_run_out_of_memory();
  if (lacks_thread)
    give_up(_("cannot start a thread: see ulimit -u"));
  g_log_default_handler(domain, level, message, data);
}

/* GLib aborts if it has no room for that message, and the font libraries follow a NULL. */
static void on_crash(int number) {
  if (errno == ENOMEM)
    ts_run_out_of_memory();
  (void)raise(number);
}

void ts_watch_memory(void) {
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
  if (!ts_memory_cap())
    return;
  struct sigaction once = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
  sigaction(SIGABRT, &once, NULL);
  sigaction(SIGSEGV, &once, NULL);
#ifdef M_ARENA_MAX
  (void)mallopt(M_ARENA_MAX, 1); /* or each thread reserves 64 MiB of the cap for itself */
#endif
}
