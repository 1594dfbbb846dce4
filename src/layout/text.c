#include "layout/text.h"

/* Without a mark, UTF-16 shows in the zero that goes with each of two ASCII characters. */
static bool is_utf16(const guint8 *data, size_t length, int low) {
  return (length >= 2 && data[low] == 0xff && data[!low] == 0xfe) ||
         (length >= 4 && data[low] && !data[!low] && data[2 + low] && !data[2 + !low]);
}

/* @low says which byte of each two is the low one. */
static GBytes *decode_utf16(const guint8 *data, size_t length, int low) {
  glong count = (glong)(length / 2), read = 0, written = 0;
  g_autofree gunichar2 *units = g_new0(gunichar2, count);
  for (glong i = 0; i < count; i++)
    units[i] = (gunichar2)(data[2 * i + low] | data[2 * i + !low] << 8);
  int mark = units[0] == 0xfeff;
  g_autofree char *text = g_utf16_to_utf8(units + mark, count - mark, &read, &written, NULL);
  return text && read == count - mark && length % 2 == 0
             ? g_bytes_new_take(g_steal_pointer(&text), (size_t)written)
             : NULL;
}

GBytes *ts_text_decode(GBytes *file, const char *name, GError **error) {
  size_t length;
  const guint8 *data = g_bytes_get_data(file, &length);
  if (length >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0)
    return g_bytes_new_from_bytes(file, 3, length - 3);
  int low = !is_utf16(data, length, 0);
  if (!is_utf16(data, length, low))
    return g_bytes_ref(file);
  GBytes *text = decode_utf16(data, length, low);
  return text ? text
              : ts_fail(error, TS_ERROR_INVALID, _("%s is damaged: it is not valid UTF-16"), name);
}

int ts_text_columns(const char *text) {
  int columns = 0;
  for (; *text; text = g_utf8_next_char(text)) {
    gunichar c = *text & 0x80 ? g_utf8_get_char(text) : 0;
    columns += !c ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
  }
  return columns;
}
