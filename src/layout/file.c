#include "layout/file.h"

#include <glib/gstdio.h>

bool ts_file_save(const char *path, GBytes *contents, GError **error) {
  /* The new file takes the place of a link's target, and never that of a link or a device. */
  g_autofree char *target = realpath(path, NULL);
  GStatBuf old;
  bool exists = g_stat(path, &old) == 0, is_special = exists && !S_ISREG(old.st_mode);
  g_autoptr(GError) failure = NULL;
  if (g_file_set_contents_full(target ? target : path, g_bytes_get_data(contents, NULL),
                               (gssize)g_bytes_get_size(contents),
                               is_special ? G_FILE_SET_CONTENTS_NONE
                                          : G_FILE_SET_CONTENTS_CONSISTENT |
                                                G_FILE_SET_CONTENTS_ONLY_EXISTING,
                               exists ? (int)(old.st_mode & 0777) : 0666, &failure))
    return true;
  /* GLib's message names its temporary file, and ends with the cause. */
  const char *cause = g_strrstr(failure->message, ": ");
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, failure->domain, failure->code, _("cannot write '%s': %s"), name,
              cause ? cause + 2 : failure->message);
  return false;
}
