#include "layout/job.h"

#include <gio/gio.h>

static _Thread_local TsJob *current;

void ts_job_attach(TsJob *job) { current = job; }

bool ts_job_tick(int64_t done, int64_t total, GError **error) {
  if (!current)
    return true;
  g_atomic_int_set(&current->permille, (int)(1000.0 * (double)done / (double)MAX(total, 1)));
  if (!g_atomic_int_get(&current->cancelled))
    return true;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("cancelled"));
  return false;
}
