/* Several pages as one PDF, or as numbered files. */
#include "figure/export.h"
#include "layout/file.h"
#include "layout/job.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Pages wait in memory, where a kill leaves nothing behind, until they take this much. */
#define MOST_BYTES_HELD (256 << 20)

/* A finished page: its bytes, and later a file beside the one that it is to replace. */
typedef struct {
  char *target;
  GBytes *bytes;
  char *path;
} Draft;

static void draft_clear(gpointer data) {
  Draft *draft = data;
  if (draft->path)
    g_unlink(draft->path);
  g_free(draft->path);
  g_free(draft->target);
  g_bytes_unref(draft->bytes);
}

void ts_leaf_clear(TsLeaf *leaf) {
  g_clear_pointer(&leaf->scene, ts_scene_free);
  g_clear_pointer(&leaf->heading, g_free);
  g_clear_pointer(&leaf->text, g_free);
}

bool ts_sequence_draw(const TsSequence *sequence, int index, TsLeaf *leaf, GError **error) {
  return ts_job_tick(index, sequence->count, error) &&
         sequence->draw(index, leaf, sequence->data, error);
}

char *ts_sequence_file_name(const char *path, int index, int count) {
  const char *extension = strrchr(path, '.');
  return g_strdup_printf("%.*s-%0*d%s", (int)(extension - path), path, count > 99 ? 3 : 2,
                         index + 1, extension);
}

static bool fail_to_write(const char *path, const char *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  return ts_fail(error, TS_ERROR_INVALID, _("cannot write '%s': %s"), name, cause);
}

static bool write_all(int file, GBytes *bytes) {
  size_t left;
  const char *data = g_bytes_get_data(bytes, &left);
  for (ssize_t count; left > 0; data += count, left -= (size_t)count)
    if ((count = write(file, data, left)) < 0)
      return false;
  return true;
}

/* A file that replaces another gets no more than its permissions, and reaches the disk first. */
static bool write_draft(Draft *draft, GError **error) {
  GStatBuf old;
  bool exists = g_stat(draft->target, &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return fail_to_write(draft->target, _("it is not a regular file"), error);
  g_autofree char *name = g_strconcat(draft->target, ".XXXXXX", NULL);
  int file = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, exists ? (int)(old.st_mode & 0777) : 0666);
  if (file < 0)
    return fail_to_write(draft->target, g_strerror(errno), error);
  draft->path = g_steal_pointer(&name);
  int cause = write_all(file, draft->bytes) && (!exists || fsync(file) == 0) ? 0 : errno;
  cause = close(file) != 0 && !cause ? errno : cause;
  g_clear_pointer(&draft->bytes, g_bytes_unref);
  return !cause || fail_to_write(draft->target, g_strerror(cause), error);
}

static bool write_drafts(GArray *drafts, GError **error) {
  for (guint i = 0; i < drafts->len; i++) {
    Draft *draft = &g_array_index(drafts, Draft, i);
    if (draft->bytes && !write_draft(draft, error))
      return false;
  }
  return true;
}

static void add_draft(GArray *drafts, const char *path, GBytes *bytes) {
  g_autofree char *linked = realpath(path, NULL);
  Draft draft = {g_strdup(linked ? linked : path), g_bytes_ref(bytes)};
  g_array_append_val(drafts, draft);
}

static bool export_images(const TsSequence *sequence, const char *path, TsFormat format,
                          GError **error) {
  g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
  g_array_set_clear_func(drafts, draft_clear);
  size_t total = 0;
  for (int i = 0; i < sequence->count; i++) {
    g_auto(TsLeaf) leaf = {0};
    if (!ts_sequence_draw(sequence, i, &leaf, error))
      return false;
    if (!leaf.scene)
      continue;
    TsPageOptions options = sequence->options;
    options.heading = leaf.heading;
    g_autoptr(TsPage) page = ts_page_new((const TsScene *[]){leaf.scene}, 1, options);
    g_autoptr(GBytes) bytes = ts_export(page, format, MAX(sequence->scale, 1), error);
    g_autofree char *name = ts_sequence_file_name(path, (int)drafts->len, sequence->count);
    if (!bytes)
      return false;
    add_draft(drafts, name, bytes);
    total += g_bytes_get_size(bytes);
    if (total > MOST_BYTES_HELD && !write_drafts(drafts, error))
      return false;
  }
  if (!ts_job_tick(1, 1, error) || !write_drafts(drafts, error))
    return false;
  for (guint i = 0; i < drafts->len; i++) {
    Draft *draft = &g_array_index(drafts, Draft, i);
    if (g_rename(draft->path, draft->target) != 0)
      return fail_to_write(draft->target, g_strerror(errno), error);
    g_clear_pointer(&draft->path, g_free);
  }
  return true;
}

bool ts_export_sequence(const TsSequence *sequence, const char *path, GError **error) {
  TsFormat format = TS_FORMAT_PDF;
  if (!ts_format_of(path, &format, error))
    return false;
  if (sequence->count < 1 || sequence->count > TS_MAX_PAGES)
    return ts_fail(error, TS_ERROR_LIMIT, _("a sequence has from 1 to %d pages, not %d"),
                   TS_MAX_PAGES, sequence->count);
  if (format != TS_FORMAT_PDF)
    return export_images(sequence, path, format, error);
  g_autoptr(GBytes) bytes = ts_export_handout(sequence, error);
  return bytes && ts_job_tick(1, 1, error) && ts_file_save(path, bytes, error);
}
