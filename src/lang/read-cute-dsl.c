/* The CuTe DSL's types. The language reads them; this finds those in a log that have a pointer or
 * quotes around their layout. */
#include "lang/reader.h"
#include "lang/words.h"

/* One past the > that closes the first <, or the end of the line. */
static const char *skip_type(const char *p) {
  for (int depth = 0; !ts_is_line_end(*p); p++) {
    depth += (*p == '<') - (*p == '>');
    if (*p == '>' && depth == 0)
      return p + 1;
  }
  return p;
}

static bool starts_type(const char *p) {
  static const char *const openings[] = {"!cute.layout<",
                                         "!cute.composed_layout<",
                                         "!cute.memref<",
                                         "!cute.coord_tensor<",
                                         "!cute.counting_tensor<",
                                         "!cute_nvgpu.smem_desc_view<",
                                         "Tensor<0x"};
  for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
    if (strncmp(p, openings[i], strlen(openings[i])) == 0)
      return true;
  return false;
}

static void find(const char *text, GArray *ranges) {
  for (const char *p = text; (p = strpbrk(p, "!T"));) {
    const char *end = starts_type(p) ? skip_type(p) : NULL;
    if (end)
      g_array_append_val(ranges, ((TsRange){(int)(p - text), (int)(end - text)}));
    p = end ? end : p + 1;
  }
}

const TsReader ts_reader_cute_dsl = {"CuTe DSL", find, ts_paste_evaluate};
