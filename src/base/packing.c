#include "base/packing.h"

#include "base/memory.h"

#include <zlib.h>

#define SMALL (1 << 22) /* bytes, up to which a smaller file is worth the time */

char *ts_pack_bytes(const void *bytes, size_t size) {
  uLongf length = compressBound(size);
  g_autofree Bytef *packed = g_malloc(length);
  if (compress2(packed, &length, bytes, size,
                size < SMALL ? Z_DEFAULT_COMPRESSION : Z_BEST_SPEED) != Z_OK)
    ts_run_out_of_memory();
  return g_base64_encode(packed, length);
}

bool ts_unpack_bytes(const char *text, const char *key, void *bytes, size_t size, GError **error) {
  gsize length = 0;
  g_autofree guchar *packed = g_base64_decode(text, &length);
  uLongf unpacked = size;
  return (uncompress(bytes, &unpacked, packed, length) == Z_OK && unpacked == size) ||
         ts_refuse(error, _("it was altered or damaged: \"%s\" does not unpack to its %zu bytes"),
                   key, size);
}
