#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in Linux */
#define BLOCK (1 << 16)

char *ts_file_beside_program(const char *path) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : "/usr/bin/tilescope");
  return g_canonicalize_filename(path, folder);
}

char *ts_file_name(const char *path) {
  return g_str_equal(path, "-") ? g_strdup(_("standard input")) : g_filename_display_name(path);
}

/* With no copy, and no spare room past the limit, since a log is large. NULL if it is too large. */
static GBytes *read_all(FILE *file) {
  struct stat status;
  size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0, length = 0;
  g_autofree char *text = NULL;
  for (size_t room = MAX(size + 1, BLOCK); MAX(size, length) <= TS_MAX_LOG;
       room = MIN(2 * room, TS_MAX_LOG + 1)) {
    text = g_realloc(text, room);
    /* Huge pages would keep a pipe's buffer from growing in place. */
    length += fread(length ? text + length : ts_use_huge_pages(text, room), 1, room - length, file);
    if (length < room) {
      text[length] = '\0';
      return g_bytes_new_take(g_steal_pointer(&text), length);
    }
  }
  return NULL;
}

GBytes *ts_file_load(const char *path, GError **error) {
  FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rbe");
  g_autoptr(GBytes) bytes = file ? read_all(file) : NULL;
  int problem = !file || ferror(file) ? errno : 0;
  if (file && file != stdin)
    (void)fclose(file);
  g_autofree char *name = ts_file_name(path);
  if (problem)
    return ts_refuse(error, _("cannot read %s: %s"), name, g_strerror(problem));
  if (!bytes)
    return ts_fail(error, TS_ERROR_LIMIT, _("%s is past the limit of 256 MiB"), name);
  return ts_text_decode(bytes, name, error);
}

bool ts_fail_to_write(const char *path, const char *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  return ts_refuse(error, _("cannot write '%s': %s"), name, cause);
}

bool ts_file_is_read_only(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0 && (!(status.st_mode & 0222) || g_access(path, W_OK) != 0);
}

/* Closes @file, which is -1 if it could not be opened. */
static bool fill(int file, const char *name, GBytes *contents, bool syncs, GError **error) {
  if (file < 0)
    return ts_fail_to_write(name, g_strerror(errno), error);
  size_t left;
  const char *data = g_bytes_get_data(contents, &left);
  for (ssize_t count; left > 0 && (count = write(file, data, left)) >= 0; left -= (size_t)count)
    data += count;
  int cause = left == 0 && (!syncs || fsync(file) == 0) ? 0 : errno;
  cause = close(file) != 0 && !cause ? errno : cause;
  return !cause || ts_fail_to_write(name, g_strerror(cause), error);
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static char *follow_links(const char *path) {
  char *target = g_strdup(path), *link;
  for (int i = 0; i < MOST_LINKS && (link = g_file_read_link(target, NULL)); i++) {
    g_autofree char *folder = g_path_get_dirname(target);
    g_free(target);
    target = g_build_filename(g_path_is_absolute(link) ? "" : folder, link, NULL);
    g_free(link);
  }
  return target;
}

char *ts_file_identity(const char *path) {
  GStatBuf status;
  bool exists = g_stat(path, &status) == 0;
  g_autofree char *target = follow_links(path), *folder = g_path_get_dirname(target);
  g_autofree char *name = g_path_get_basename(target);
  if (g_str_equal(path, "-") || (exists ? !S_ISREG(status.st_mode) : g_stat(folder, &status) != 0))
    return NULL;
  return g_strdup_printf("%ju %ju %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                         exists ? "" : name);
}

/* A file that replaces another gets no more than its permissions, and reaches the disk first. */
bool ts_draft_write(TsDraft *draft, const char *path, GBytes *contents, GError **error) {
  GStatBuf old;
  bool exists = g_stat(path, &old) == 0;
  if (!exists && errno != ENOENT)
    return ts_fail_to_write(path, g_strerror(errno), error);
  if (exists && !S_ISREG(old.st_mode))
    return ts_fail_to_write(path, _("it is not a regular file"), error);
  if (ts_file_is_read_only(path))
    return ts_fail_to_write(path, _("it is read-only"), error);
  *draft = (TsDraft){g_strdup(path), follow_links(path)};
  g_autofree char *name = g_strconcat(draft->target, ".XXXXXX", NULL);
  int file = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, exists ? (int)(old.st_mode & 0777) : 0666);
  draft->path = file < 0 ? NULL : g_steal_pointer(&name);
  return fill(file, path, contents, exists, error);
}

bool ts_draft_commit(TsDraft *draft, GError **error) {
  if (g_rename(draft->path, draft->target) != 0)
    return ts_fail_to_write(draft->name, g_strerror(errno), error);
  g_clear_pointer(&draft->path, g_free);
  return true;
}

void ts_draft_clear(TsDraft *draft) {
  if (draft->path)
    g_unlink(draft->path);
  g_free(draft->path);
  g_free(draft->target);
  g_free(draft->name);
}

bool ts_file_save(const char *path, GBytes *contents, GError **error) {
  GStatBuf old;
  if (g_str_equal(path, "-"))
    return fill(dup(STDOUT_FILENO), _("standard output"), contents, false, error);
  if (g_stat(path, &old) == 0 && !S_ISREG(old.st_mode))
    return fill(open(path, O_WRONLY | O_CLOEXEC), path, contents, false, error);
  g_auto(TsDraft) draft = {0};
  return ts_draft_write(&draft, path, contents, error) && ts_draft_commit(&draft, error);
}
