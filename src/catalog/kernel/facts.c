/* What a kernel takes of shared and tensor memory, and what its name says and leaves out. */
#include "catalog/kernel/kernel.h"
#include "layout/mapping.h"

/* The most that one CTA can have. */
static int shared_kibibytes(const TsKernel *kernel) {
  return kernel->arch == 107 ? 327 : ts_kernel_is_sm120(kernel) ? 99 : 227;
}

/* The object's caption repeats the fact that was added last. */
static void add_to_caption(TsObject *object) {
  const TsFact *fact = &object->facts[object->n_facts - 1];
  object->caption =
      ts_format(object->arena, _("%s. %s: %s"), object->caption, fact->name, fact->text);
}

static const char *size_text(TsArena *arena, int64_t bytes) {
  return bytes % 256 || bytes < 1024 ? ts_format(arena, _("%" PRId64 " B"), bytes)
                                     : ts_format(arena, _("%.10g KiB"), (double)bytes / 1024);
}

static int dense_k(const TsKernel *kernel) { return kernel->shape[TS_K] >> kernel->sparse; }

static int shared_bits(const TsKernel *kernel, int operand) {
  int index = operand ^ kernel->swaps_operands;
  int bits = ts_type_bits(kernel->stored[index] ? kernel->stored[index] : kernel->types[index]);
  /* Under f8f6f4 and mxf8f6f4, every 16 elements take 16 bytes. */
  return kernel->kind && !kernel->kind->is_packed && bits < 8 ? 8 : bits;
}

/* In a row of A, for one stage. A nibble covers 2 of tf32, 8 of a packed 4-bit type, or else 4. */
static int64_t metadata_nibbles(const TsKernel *kernel) {
  int covered = dense_k(kernel) == 8 ? 2 : dense_k(kernel) == 64 ? 8 : 4;
  return kernel->sparse ? kernel->tile[TS_K] / covered : 0;
}

/* In a row of A or B, for one stage, in whole words. */
static int64_t scale_words(const TsKernel *kernel) {
  return kernel->scale ? ts_ceil_div(kernel->tile[TS_K], 4 * kernel->block << kernel->sparse) : 0;
}

static void add_shared_memory(TsObject *object, const TsKernel *kernel) {
  int64_t rows = ts_kernel_cta_rows(kernel), n = kernel->tile[TS_N], k = kernel->tile[TS_K];
  const int64_t parts[] = {(rows * k * shared_bits(kernel, 0) / 8) >> kernel->sparse,
                           n / kernel->cta_group * k * shared_bits(kernel, 1) / 8,
                           512 * scale_words(kernel) *
                               (ts_ceil_div(rows, 128) + ts_ceil_div(n, 128)),
                           rows * metadata_nibbles(kernel) / 2};
  const char *const names[] = {"A", "B", _("scales"), _("metadata")};
  g_autoptr(GString) sum = g_string_new(NULL);
  int64_t stage = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); stage += parts[i++])
    if (parts[i])
      g_string_append_printf(sum, "%s%s %s", i ? " + " : "", names[i],
                             size_text(object->arena, parts[i]));
  ts_format_fact(object, _("Stage"), _("%s per CTA: %s"), size_text(object->arena, stage),
                 sum->str);
  int64_t total = stage * MAX(kernel->stages, 1),
          capacity = INT64_C(1024) * shared_kibibytes(kernel);
  if (total > capacity)
    ts_format_fact(object, _("Shared memory"), _("%s, past the %d KiB that SM%d gives a CTA"),
                   size_text(object->arena, total), shared_kibibytes(kernel),
                   MAX(kernel->arch, 90));
  else if (kernel->stages)
    ts_format_fact(object, _("Shared memory"),
                   _("%s in %d stages, before padding and the epilogue"),
                   size_text(object->arena, total), kernel->stages);
  else
    ts_format_fact(object, _("Shared memory"),
                   _("at most %" PRId64 " stages fit in %d KiB, before barriers and the epilogue"),
                   capacity / MAX(stage, 1), shared_kibibytes(kernel));
  add_to_caption(object);
}

static void add_tensor_memory(TsObject *object, const TsKernel *kernel) {
  int64_t n = kernel->tile[TS_N], accumulator = ts_kernel_folds_n(kernel) ? n / 2 : n;
  int64_t scales =
      scale_words(kernel) * (ts_kernel_cta_rows(kernel) / 32 + ts_ceil_div(accumulator, 32));
  int64_t metadata = (int64_t)kernel->sparse * kernel->tile[TS_K] / kernel->shape[TS_K] *
                     (kernel->kind->is_wide        ? 1
                      : kernel->shape[TS_K] == 192 ? 6
                                                   : 2);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, _("%" PRId64 " of %d columns for each accumulator"),
                  accumulator << kernel->reuses_b,
                  kernel->arch == 107 ? TS_RUBIN_TMEM_COLUMNS : TS_TMEM_COLUMNS);
  if (scales)
    g_string_append_printf(text, _(", at least %" PRId64 " for a stage's scales"), scales);
  if (metadata)
    g_string_append_printf(
        text, _(", %" PRId64 " for a stage's metadata%s"), metadata,
        ts_kernel_cta_rows(kernel) == 64 || kernel->shape[TS_K] == 192 ? _(" (unconfirmed)") : "");
  ts_format_fact(object, _("Tensor memory"), "%s", text->str);
  add_to_caption(object);
  ts_object_add_fact(
      object, _("Threads"),
      _("None holds C. Warp w can read only lanes "
        "32q to 32q + 31, where q is w mod 4. Append .Accumulator to see every cell"));
  if (kernel->cta_group == 2 && ts_kernel_cta_rows(kernel) == 64 && kernel->sparse)
    ts_object_add_fact(object, _("Unconfirmed"),
                       _("CuTe has no accumulator layout for a sparse pair with M = 128"));
}

static void add_threads(TsObject *object, const TsKernel *kernel) {
  const int *warps = kernel->warps;
  bool is_wgmma = kernel->opcode == TS_WGMMA;
  int64_t threads = (int64_t)warps[TS_M] * warps[TS_N] * (is_wgmma ? 4 : 1) * TS_WARP;
  if (!is_wgmma)
    ts_format_fact(object, _("Warps"), "%d × %d × %d%s", warps[TS_M], warps[TS_N], warps[TS_K],
                   kernel->is_pingpong ? _("; four more work on the next tile") : "");
  else
    ts_format_fact(object, _("Warpgroups"), _("%d on a tile, numbered without the producer%s"),
                   warps[TS_M], kernel->is_pingpong ? _("; a second works on the next tile") : "");
  ts_format_fact(
      object, _("Registers"), _("%" PRId64 " of each thread hold C"),
      ts_ceil_div((int64_t)kernel->tile[TS_M] * kernel->tile[TS_N] * ts_type_bits(kernel->types[2]),
                  32 * threads));
  if (kernel->opcode == TS_WMMA)
    ts_object_add_fact(
        object, _("Threads"),
        _("Not drawn: WMMA's fragment order is unspecified, and may differ between GPUs"));
  else if (is_wgmma)
    ts_object_add_fact(object, _("Threads"),
                       _("The fragment repeats every 8 columns, and in each warp"));
  else if (kernel->shape[TS_M] == 8 && g_str_equal(kernel->types[0], "f16"))
    ts_object_add_fact(
        object, _("Threads"),
        _("An mma is four 8 × 8 products, one for each quadpair. CUTLASS interleaves the rows "
          "and columns of four of them in a 32 × 32 block"));
}

static void add_cluster(TsObject *object, const TsKernel *kernel) {
  int m = kernel->cluster[TS_M], n = kernel->cluster[TS_N], level = ts_kernel_cluster_level(kernel);
  if (m)
    ts_format_fact(object, _("Cluster"),
                   _("%d × %d CTAs; a tile of A goes to %d, one of B to %d%s"), m, n, n,
                   m / kernel->cta_group, m * n > 8 ? _("; more than 8 is not portable") : "");
  else
    ts_object_add_fact(object, _("Cluster"), _("chosen at launch; the smallest is drawn"));
  ts_format_fact(object, _("Level"), _("instruction %s%s; cluster %s"),
                 kernel->level == TS_NO_LEVEL ? _("none")
                                              : ts_format(object->arena, "%d", kernel->level),
                 kernel->level != TS_NO_LEVEL && kernel->pruning
                     ? ts_format(object->arena, _("; pruning %d"), kernel->pruning)
                     : "",
                 level == TS_NO_LEVEL ? _("none") : ts_format(object->arena, "%d", level));
}

static void add_inputs(TsObject *object, const TsKernel *kernel) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; kernel->layouts && i < 2; i++)
    g_string_append_printf(text, _("%s%c is %s, %c-major"), i ? "; " : "", 'A' + i,
                           kernel->stored[i], kernel->layouts[i] == ("tn")[i] ? 'K' : 'M' + i);
  if (kernel->swaps_operands)
    g_string_append(text, _(". CUTLASS swaps them, so M here is the problem's N"));
  if (kernel->splits_floats)
    g_string_append(text, _(". Each product is three of tf32"));
  if (text->len)
    ts_format_fact(object, _("Inputs"), "%s", text->str);
  if (kernel->scale)
    ts_format_fact(object, _("Scales"), _("one %s for each %d of K"), kernel->scale,
                   kernel->block << kernel->sparse);
}

static void add_unsaid(TsObject *object, const TsKernel *kernel) {
  static const char *const assumed[] = {
      [TS_WGMMA] = N_("the schedule (the builder's choice is drawn)"),
      [TS_TCGEN05] = N_("the CTA group (the builder's choice is drawn)")};
  int n = kernel->shape[TS_N];
  g_autoptr(GStrvBuilder) list = g_strv_builder_new();
  if (kernel->is_from_2_0)
    g_strv_builder_add(list, _("K, the stages and the warps (taken from CUTLASS 2.0's generator)"));
  if (kernel->warps_are_assumed)
    g_strv_builder_add(list, ts_kernel_is_async(kernel)
                                 ? _(assumed[kernel->opcode])
                                 : _("the warps (the generator's usual ones are drawn; append "
                                     "(warps=(M,N,K)) for others)"));
  if (!ts_kernel_is_async(kernel) && !ts_kernel_is_sm120(kernel))
    g_strv_builder_add(list, _("C's layout (if it is column-major, CUTLASS swaps A and B, and M "
                               "here is the problem's N)"));
  if (kernel->opcode == TS_WGMMA && !ts_is_power_of_two(n) && n % 96)
    g_strv_builder_add(list, _("whether CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED is set, which this "
                               "N needs"));
  if (!kernel->stages)
    g_strv_builder_add(list, _("the stages (the builder takes as many as fit)"));
  if (kernel->opcode == TS_TCGEN05)
    g_strv_builder_add(list, _("how many accumulators are in flight"));
  if (ts_is_run_time_type(kernel->types[0]))
    g_strv_builder_add(list, _("the inputs' formats, which are chosen at run time"));
  g_auto(GStrv) items = g_strv_builder_end(list);
  if (*items)
    ts_object_add_fact(object, _("Not in the name"),
                       ts_arena_adopt(object->arena, g_strjoinv("; ", items)));
}

void ts_kernel_add_facts(TsObject *object, const TsKernel *kernel) {
  TsArena *arena = object->arena;
  const int *tile = kernel->tile;
  ts_format_fact(object, _("Kernel"), "SM%d · %s %s · %s%s", kernel->arch,
                 ts_kernel_column(arena, kernel, TS_COLUMN_INSTRUCTION),
                 ts_kernel_column(arena, kernel, TS_COLUMN_SHAPE),
                 ts_kernel_column(arena, kernel, TS_COLUMN_TYPES),
                 kernel->opcode == TS_WMMA ? _(" · fragment order unspecified") : "");
  object->caption = object->facts[0].text;
  ts_object_add_fact(object, _("Instruction"), ts_kernel_instruction(arena, kernel));
  add_inputs(object, kernel);
  ts_format_fact(object, _("Tile"), _("%d × %d × %d for %s, in %d steps of K"), tile[TS_M],
                 tile[TS_N], tile[TS_K], kernel->cta_group == 2 ? _("a pair of CTAs") : _("a CTA"),
                 tile[TS_K] / kernel->shape[TS_K]);
  if (kernel->reuses_b)
    ts_object_add_fact(object, _("Reuse of B"),
                       _("each step has two MMAs, for the halves of a CTA's rows; the second takes "
                         "the B that the first kept"));
  if (kernel->arch == 107 && !ts_kernel_is_packed(kernel) &&
      kernel->shape[TS_K] >> kernel->sparse == 64 &&
      MIN(ts_type_bits(kernel->types[0]), ts_type_bits(kernel->types[1])) < 8)
    ts_object_add_fact(object, _("Unconfirmed"),
                       _("how elements of 4 or 6 bits are packed in shared memory"));
  if (ts_kernel_is_async(kernel))
    add_cluster(object, kernel);
  add_shared_memory(object, kernel);
  (kernel->opcode == TS_TCGEN05 ? add_tensor_memory : add_threads)(object, kernel);
  add_unsaid(object, kernel);
}
