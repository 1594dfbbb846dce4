#include "trace/spawn.h"

#include "base/job.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBE "tilescope-probe"
#define POLL_MS 40
#define BLOCK (1 << 16)

typedef struct {
  GPid id;
  GPollFD pipes[2]; /* its output and its errors; -1 once they end */
  GString *read[2], *message;
  int64_t done, total;
  int status;
} Child;

static void take_line(Child *child, const char *line) {
  char *slash;
  int64_t done = g_ascii_strtoll(line, &slash, 10);
  if (slash > line && *slash == '/') {
    child->done = done;
    child->total = g_ascii_strtoll(slash + 1, NULL, 10);
  } else {
    g_string_append_printf(child->message, "%s%s", child->message->len ? "\n" : "",
                           g_str_has_prefix(line, PROBE ": ") ? line + strlen(PROBE ": ") : line);
  }
}

static void close_pipe(GPollFD *pipe) {
  if (pipe->fd >= 0)
    close(pipe->fd);
  pipe->fd = -1;
}

static void read_pipes(Child *child) {
  char block[BLOCK];
  for (int i = 0; i < 2; i++) {
    ssize_t count = child->pipes[i].revents ? read(child->pipes[i].fd, block, BLOCK) : 0;
    if (count > 0)
      g_string_append_len(child->read[i], block, count);
    else if (child->pipes[i].revents && (count == 0 || errno != EINTR))
      close_pipe(&child->pipes[i]);
  }
  GString *said = child->read[1];
  if (child->pipes[1].fd < 0 && said->len)
    g_string_append_c(said, '\n');
  for (char *end; (end = memchr(said->str, '\n', said->len));) {
    *end = '\0';
    take_line(child, said->str);
    g_string_erase(said, 0, end + 1 - said->str);
  }
}

static gpointer reap(gpointer id) {
  waitpid(GPOINTER_TO_INT(id), NULL, 0);
  return NULL;
}

/* A process that is stuck in the driver may outlive its kill, so only a thread waits for that. */
static bool watch(Child *child, double seconds, GError **error) {
  gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
  do {
    bool is_read = child->pipes[0].fd < 0 && child->pipes[1].fd < 0;
    if (is_read && waitpid(child->id, &child->status, WNOHANG))
      return true;
    if (g_poll(child->pipes, 2, is_read ? 1 : POLL_MS) > 0)
      read_pipes(child);
  } while (ts_job_tick(child->done, child->total, error) &&
           (g_get_monotonic_time() < deadline ||
            ts_fail(error, TS_ERROR_LIMIT,
                    _("the probe was stopped at its time limit of %g seconds"), seconds)));
  kill(child->id, SIGKILL);
  GThread *reaper = g_thread_try_new("reap", reap, GINT_TO_POINTER(child->id), NULL);
  if (reaper)
    g_thread_unref(reaper);
  close_pipe(&child->pipes[0]);
  close_pipe(&child->pipes[1]);
  return false;
}

GBytes *ts_spawn_watched(const char *const *argv, double seconds, GError **error) {
  g_autoptr(GString) output = g_string_new(NULL), errors = g_string_new(NULL),
                     message = g_string_new(NULL);
  Child child = {0, {{-1, G_IO_IN}, {-1, G_IO_IN}}, {output, errors}, message};
  if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &child.id, NULL, &child.pipes[0].fd, &child.pipes[1].fd, error) ||
      !watch(&child, seconds, error))
    return NULL;
  if (child.status == 0)
    return g_string_free_to_bytes(g_steal_pointer(&output));
  g_autofree char *name = g_filename_display_basename(argv[0]);
  if (WIFSIGNALED(child.status))
    return ts_refuse(error, _("%s crashed: %s"), name, g_strsignal(WTERMSIG(child.status)));
  g_autofree char *said = g_utf8_make_valid(message->str, -1);
  if (!*said)
    return ts_refuse(error, _("%s failed"), name);
  return ts_fail_hint(error, TS_ERROR_INVALID, TS_HINT_OPTIONS, "%s", said);
}

GBytes *ts_probe_spawn(const char *const *arguments, GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", error);
  if (!self)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(self);
  g_autofree char *path = g_build_filename(folder, PROBE, NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, path);
  g_strv_builder_addv(builder, (const char **)arguments);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  return ts_spawn_watched((const char *const *)argv, TS_PROBE_SECONDS, error);
}

char *ts_probe_ask(const char *const *arguments, GError **error) {
  g_autoptr(GBytes) output = ts_probe_spawn(arguments, error);
  if (!output)
    return NULL;
  /* Empty bytes may have no data at all. */
  gsize length;
  const char *text = g_bytes_get_data(output, &length);
  return g_utf8_make_valid(text ? text : "", (gssize)length);
}
