/* The words of Triton's notations, for the finder and the parsers alike: the encodings' spellings
 * in MLIR and in Gluon, and how to step over names, numbers and types. */
#include "import/triton/layout.h"

static const TsTritonEncoding encodings[] = {
    {" blocked ", "BlockedLayout", "sizePerThread threadsPerWarp warpsPerCTA order CGALayout",
     TS_TRITON_REGISTERS, ts_triton_blocked},
    {" slice ", "SliceLayout", "dim parent", TS_TRITON_REGISTERS, ts_triton_slice},
    {" linear generic_linear ", "DistributedLinearLayout", "register lane warp block shape",
     TS_TRITON_REGISTERS, ts_triton_linear},
    {" nvidia_mma mma ", "NVMMADistributedLayout",
     "version warpsPerCTA instrShape CGALayout * versionMinor", TS_TRITON_REGISTERS,
     ts_triton_nvidia_mma},
    {" dot_op ", "DotOperandLayout", "opIdx parent kWidth", TS_TRITON_REGISTERS,
     ts_triton_dot_operand},
    {" amd_mfma mfma ", "AMDMFMALayout",
     "version instrShape transposed warpsPerCTA elementBitWidth tilesPerWarp CGALayout * "
     "versionMinor",
     TS_TRITON_REGISTERS, ts_triton_mfma},
    {" amd_wmma ", "AMDWMMALayout",
     "version transposed warp register instrShape CGALayout rank * warpsPerCTA tilesPerWarp",
     TS_TRITON_REGISTERS, ts_triton_wmma,
     "version transposed warpsPerCTA instrShape tilesPerWarp CGALayout"},
    {" swizzled_shared shared ", "SwizzledSharedLayout",
     "vec perPhase maxPhase order CGALayout * hasLeadingOffset", TS_TRITON_SHARED,
     ts_triton_swizzled},
    {"", "MBarrierLayout", "CGALayout * vec perPhase maxPhase order", TS_TRITON_SHARED,
     ts_triton_barriers},
    {"", "MBarrierLayout.multicta", "numCTAs twoCTA", TS_TRITON_SHARED, ts_triton_barriers},
    {" amd_rotating_shared ", NULL, "vec perPhase maxPhase order CGALayout", TS_TRITON_SHARED,
     ts_triton_rotating},
    {" nvmma_shared ", "NVMMASharedLayout",
     "swizzlingByteWidth elementBitWidth rank transposed fp4Padded CGALayout", TS_TRITON_SHARED,
     ts_triton_nvmma},
    {"", "NVMMASharedLayout.get_default_for",
     "shape elementBitWidth transposed fp4Padded CGALayout", TS_TRITON_SHARED,
     ts_triton_default_nvmma},
    {" shared_linear ", "SharedLinearLayout", "offset block alignment", TS_TRITON_SHARED,
     ts_triton_shared_linear},
    {" padded_shared ", "PaddedSharedLayout", "padding offset CGALayout shape * order block",
     TS_TRITON_SHARED, ts_triton_padded},
    {"", "PaddedSharedLayout.with_identity_for", "padding shape order CGALayout", TS_TRITON_SHARED,
     ts_triton_padded},
    {" partitioned_shared ", "PartitionedSharedLayout",
     "numPartitions numGroups partitionDim partitionLayout", TS_TRITON_SHARED,
     ts_triton_partitioned},
    {" tensor_memory_encoding ", "TensorMemoryLayout",
     "block colStride CGALayout twoCTAs fp4Padded * blockM blockN unpacked CTASplitNum CTASplitM "
     "CTASplitN",
     TS_TRITON_TMEM, ts_triton_tmem, "block colStride CTASplitNum twoCTAs"},
    {" tensor_memory_scales_encoding ", "TensorMemoryScalesLayout",
     "CGALayout blockRepOrder * CTASplitNum CTASplitM CTASplitN", TS_TRITON_TMEM,
     ts_triton_tmem_scales, "CTASplitNum"},
    {"", "_TensorMemoryLinearLayout", "rows cols shape", TS_TRITON_TMEM, ts_triton_tmem_linear},
    {"", "AutoLayout", ""},
    {"", "CoalescedLayout", ""},
    {" cta_layout cga_layout ", NULL, "CTAsPerCGA CTASplitNum CTAOrder * block"},
};

/* Case and underscores do not count, so size_per_thread needs no row. */
static const char *const synonyms[][2] = {
    {"reg_bases", "register"},
    {"lane_bases", "lane"},
    {"warp_bases", "warp"},
    {"block_bases", "block"},
    {"offset_bases", "offset"},
    {"operand_index", "opIdx"},
    {"swizzle_byte_width", "swizzlingByteWidth"},
    {"interval_padding_pairs", "padding"},
    {"block_shape", "shape"},
    {"dtype", "elementBitWidth"},
    {"elem_type", "elementBitWidth"},
    {"elementType", "elementBitWidth"},
    {"isTransposed", "transposed"},
    {"isTranspose", "transposed"},
    {"versionMajor", "version"},
    {"CTALayout", "CGALayout"},
};

const TsTritonEncoding *ts_triton_encoding_named(const char *name, size_t length) {
  for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++)
    if (ts_word_in(name, name + length, encodings[i].names))
      return &encodings[i];
  return NULL;
}

static const TsTritonEncoding *encoding_of_class(const char *name, size_t length) {
  for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
    const char *known = encodings[i].class_name;
    if (known && strlen(known) == length && strncmp(known, name, length) == 0)
      return &encodings[i];
  }
  return NULL;
}

static bool same_name(const char *a, const char *b) {
  for (;; a++, b++) {
    a += strspn(a, "_");
    b += strspn(b, "_");
    if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
      return *a == *b;
  }
}

const char *ts_triton_field_named(TsArena *arena, const char *known, const char *name,
                                  int position) {
  for (size_t i = 0; name && i < G_N_ELEMENTS(synonyms); i++)
    name = same_name(name, synonyms[i][0]) ? synonyms[i][1] : name;
  /* Until 3.6, these three stood where CGALayout stands, but for tensor memory. */
  bool has_ctas = strstr(known, "CGALayout") && !strstr(known, "CTASplitM");
  g_autofree char *all =
      g_strconcat(known, has_ctas ? " * CTAsPerCGA CTASplitNum CTAOrder" : "", NULL);
  g_auto(GStrv) fields = g_strsplit(all, " ", -1);
  for (int i = 0; fields[i] && (name || *fields[i] != '*'); i++)
    if (name ? same_name(name, fields[i]) : i == position)
      return ts_format(arena, "%s", fields[i]);
  return NULL;
}

#define MAX_DIGITS 10
#define MAX_POINTEE 64
#define MAX_GLUON_HEAD 256

const char *ts_triton_skip(const char *p, const char *word) {
  p = p ? ts_skip_spaces(p) : NULL;
  return p && strncmp(p, word, strlen(word)) == 0 ? p + strlen(word) : NULL;
}

const char *ts_triton_skip_name(const char *p) {
  if (!g_ascii_isalpha(*p) && *p != '_')
    return p;
  while (ts_is_word(*p) || (*p == '.' && (g_ascii_isalpha(p[1]) || p[1] == '_')))
    p++;
  return p;
}

const char *ts_triton_skip_number(const char *p, int64_t *number) {
  p = p ? ts_skip_spaces(p) : NULL;
  if (!p || !g_ascii_isdigit(*p))
    return NULL;
  *number = 0;
  for (int digits = 0; g_ascii_isdigit(*p); p++) {
    if (++digits > MAX_DIGITS)
      return NULL;
    *number = *number * 10 + (*p - '0');
  }
  return p;
}

static const char *skip_any(const char *p, const char *const *words) {
  for (; *words; words++)
    if (*p == **words && strncmp(p, *words, strlen(*words)) == 0)
      return p + strlen(*words);
  return NULL;
}

const char *ts_triton_skip_type_name(const char *p) {
  static const char *const names[] = {"tensor",
                                      "!ttg.memdesc",
                                      "!tt.memdesc",
                                      "!tt.tensordesc",
                                      "!ttng.tensordesc_im2col",
                                      "!triton_gpu.memdesc",
                                      "memdesc",
                                      NULL};
  p = ts_triton_skip(skip_any(p, names), "<");
  return p && g_ascii_isdigit(*ts_skip_spaces(p)) ? ts_skip_spaces(p) : NULL;
}

const char *ts_triton_skip_shaped(const char *p) {
  while (ts_is_word(*p) || ts_char_in(*p, "?!."))
    p++;
  const char *end = *p == '<' ? memchr(p, '>', strnlen(p, MAX_POINTEE)) : NULL;
  return end ? end + 1 : p;
}

const char *ts_triton_skip_dialect(const char *p) {
  static const char *const names[] = {"#ttg.", "#ttng.", "#triton_gpu.", "#triton_nvidia_gpu.",
                                      NULL};
  return skip_any(p, names);
}

/* "<[16, 16], fp16, BlockedLayout(" has no name, so the call after it must tell. */
const char *ts_triton_skip_gluon_type_name(const char *p) {
  static const char *const names[] = {"shared_memory_descriptor<", "tensor_memory_descriptor<",
                                      "tensor_descriptor<", "tensor_descriptor_im2col<", NULL};
  if (*p != '<' || (p[1] != '[' && p[1] != '('))
    return skip_any(p, names);
  for (const char *q = p + 2; q - p < MAX_GLUON_HEAD && *q && !strchr("<>\n", *q); q++) {
    if (*q == ' ' && ts_triton_called(q + 1))
      return p + 1;
    if (g_str_has_prefix(q, "pointer<"))
      q = ts_triton_skip_shaped(q) - 1;
  }
  return NULL;
}

const TsTritonEncoding *ts_triton_called(const char *p) {
  const char *end = ts_triton_skip_name(p);
  if (end == p || end[strspn(end, " ")] != '(')
    return NULL;
  for (; p; p = memchr(p, '.', (size_t)(end - p))) {
    p += *p == '.';
    const TsTritonEncoding *encoding = encoding_of_class(p, (size_t)(end - p));
    if (encoding)
      return encoding;
  }
  return NULL;
}
