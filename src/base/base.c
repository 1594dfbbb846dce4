#include "base/base.h"

#include "base/arena.h"
#include "base/memory.h"

#include <locale.h>
#include <signal.h>

static void ts_error_private_init(TsErrorPrivate *details) { *details = (TsErrorPrivate){0}; }

static void ts_error_private_copy(const TsErrorPrivate *from, TsErrorPrivate *to) {
  *to = *from;
  to->choices = g_strdup(from->choices);
  to->claimed = g_strdup(from->claimed);
  to->truth = g_strdup(from->truth);
  to->arena = from->arena ? ts_arena_ref(from->arena) : NULL;
}

static void ts_error_private_clear(TsErrorPrivate *details) {
  g_free(details->choices);
  g_free(details->claimed);
  g_free(details->truth);
  g_clear_pointer(&details->arena, ts_arena_unref);
}

G_DEFINE_EXTENDED_ERROR(TsError, ts_error)

TsErrorPrivate *ts_error_details(const GError *error) {
  return error && error->domain == TS_ERROR ? ts_error_get_private(error) : NULL;
}

void *ts_fail(GError **error, TsErrorCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(TS_ERROR, (int)code, format, arguments));
  va_end(arguments);
  return NULL;
}

void *ts_error_set_hint(GError **error, TsHint hint, const char *choices) {
  TsErrorPrivate *details = error ? ts_error_details(*error) : NULL;
  if (details) {
    details->hint = hint;
    g_free(details->choices);
    details->choices = g_strdup(choices);
  }
  return NULL;
}

TsHint ts_error_get_hint(const GError *error) {
  const TsErrorPrivate *details = ts_error_details(error);
  return details ? details->hint : TS_HINT_NONE;
}

void ts_error_take_message(GError *error, char *message) {
  g_free(error->message);
  error->message = message;
}

bool ts_check_work(int64_t elements, GError **error) {
  return elements <= TS_MAX_WORK ||
         ts_fail(error, TS_ERROR_LIMIT,
                 _("this needs all %" PRId64 " elements, past the limit of 2^26 (67108864)"),
                 elements);
}

int ts_read_integers(const char *text, int64_t least, int capacity, int64_t *values) {
  g_autofree char *bare = g_strdelimit(g_strdelimit(g_strdup(text), "()[]", ' '), "x", ',');
  g_auto(GStrv) parts = g_strsplit(bare, ",", -1);
  int count = (int)g_strv_length(parts);
  bool valid = count <= capacity && !g_str_has_prefix(text, "0x");
  for (int i = 0; valid && i < count; i++)
    valid =
        g_ascii_string_to_signed(g_strstrip(parts[i]), 10, least, TS_HUGE - 1, &values[i], NULL);
  return valid ? count : 0;
}

char *ts_put_decimal(char *out, int64_t number) {
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  if (number < 0)
    *out++ = '-';
  char *end = out + 1;
  for (uint64_t power = 10; power <= rest; power *= 10)
    end++;
  for (char *digit = end; digit > out; rest /= 10)
    *--digit = (char)('0' + rest % 10);
  return end;
}

void ts_init_program(void) {
  (void)setlocale(LC_ALL, "");
  const char *folder = g_getenv("TEXTDOMAINDIR");
  bindtextdomain(GETTEXT_PACKAGE, folder ? folder : TS_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  ts_watch_memory();
  /* GLib sets up its number parsers on first use, and fails one of two threads that race there. */
  g_ascii_strtoull("0", NULL, 10);
  (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails a write, as a full disk does */
}
