#include "layout/base.h"

#include <locale.h>

static void ts_error_private_init(TsErrorPrivate *details) { *details = (TsErrorPrivate){0}; }

static void ts_error_private_copy(const TsErrorPrivate *from, TsErrorPrivate *to) {
  *to = (TsErrorPrivate){from->start, from->end, g_strdup(from->claimed), g_strdup(from->truth)};
}

static void ts_error_private_clear(TsErrorPrivate *details) {
  g_free(details->claimed);
  g_free(details->truth);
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

bool ts_check_work(int64_t elements, GError **error) {
  return elements <= TS_MAX_WORK ||
         ts_fail(error, TS_ERROR_LIMIT,
                 _("this needs all %" PRId64 " elements, past the limit of 2^26 (67108864)"),
                 elements);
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

void ts_init_locale(void) {
  (void)setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, TS_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}
