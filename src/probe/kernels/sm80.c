/* The sample for Ampere and later: cp.async, ldmatrix and mma.sync. */
#include "probe/kernels/staging.h"

DEVICE void copy_tile(const TsKernelParameters *p, Shared shared, int operand) {
  const TsSample *sample = &p->sample;
  const TsSampleTile *tile = &sample->tiles[operand];
  int e = sample->element_bytes, chunks_in_line = tile->padded[!tile->mn_major] * e / TS_CHUNK;
  int pitch = (tile->mn_major ? tile->rows : sample->k) * e;
  for (int i = ptx_thread(); i < tile->bytes / TS_CHUNK; i += sample->threads) {
    int line = i / chunks_in_line, byte = i % chunks_in_line * TS_CHUNK;
    int row = tile->mn_major ? byte / e : line, k_byte = tile->mn_major ? line * e : byte;
    bool is_padding = byte >= pitch;
    ptx_cp_async(tile_address(sample, shared, operand, row, k_byte),
                 p->operands[operand] + (is_padding ? 0 : line * pitch + byte),
                 is_padding ? 0 : TS_CHUNK);
  }
}

/* A warp's fragments of an operand. They can outnumber its registers, so they wait in the dump. */
typedef struct {
  uint32_t *words;
  int count; /* along M or N */
} Fragments;

/* The warps take turns along each axis, as in CuTe's make_tiled_mma. */
DEVICE Fragments load_fragments(const TsKernelParameters *p, Shared shared, int operand) {
  const TsSample *sample = &p->sample;
  const TsSampleTile *tile = &sample->tiles[operand];
  int height = operand ? 8 : 16, warps = sample->warps[operand];
  int turn = operand ? ptx_thread() / 32 / sample->warps[0] : ptx_thread() / 32 % warps;
  Fragments fragments = {my_dump(p, operand ? TS_DUMP_HELD_B : TS_DUMP_HELD_A, tile->held_words),
                         tile->rows / height / warps};
  uint32_t *next = fragments.words;
  for (int step = 0; step < sample->steps; step++)
    for (int i = 0; i < fragments.count; i++, next += height / 4)
      load_fragment(sample, shared, operand, (i * warps + turn) * height, step, next);
  return fragments;
}

DEVICE void run_sm80(const TsKernelParameters *p) {
  const TsSample *sample = &p->sample;
  Shared shared = place_in_shared(sample);
  fill_tiles(sample, shared);
  ptx_sync_cta();

  copy_tile(p, shared, 0);
  copy_tile(p, shared, 1);
  ptx_cp_async_commit();
  ptx_cp_async_wait();
  ptx_sync_cta();
  dump_tiles(p, shared);
  ptx_sync_warp();

  Fragments a = load_fragments(p, shared, 0), b = load_fragments(p, shared, 1);
  uint32_t *dump = my_dump(p, TS_DUMP_REGISTERS_D, sample->registers);
  for (int j = 0; j < b.count; j++)
    for (int i = 0; i < a.count; i++) {
      uint32_t d[4] = {0, 0, 0, 0};
      for (int step = 0; step < sample->steps; step++) {
        int a_word = (step * a.count + i) * 4, b_word = (step * b.count + j) * 2;
        ptx_mma(sample->type, d, a.words + a_word, b.words + b_word);
      }
      for (int r = 0; r < 4; r++)
        *dump++ = d[r];
    }
}

KERNEL(ts_kernel_sm80, , run_sm80(p))
