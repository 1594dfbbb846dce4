/* Gathering one step of an MMA's operand, as numbers and as origins. */
#include "machine/halves.h"
#include "machine/tensor-core.h"

void ts_unpack_row(const TsMachine *machine, TsBytes from, int bits, int count, uint8_t *bytes,
                   TsOrigin *origins) {
  for (int i = 0; i < count; i++) {
    int byte = i * bits / 8, shift = i * bits % 8;
    unsigned pair = from.bytes[byte] | (shift + bits > 8 ? from.bytes[byte + 1] << 8 : 0);
    bytes[i] = pair >> shift & ((1U << bits) - 1);
    if (!from.origins)
      continue;
    /* A byte's origin is its first element, unless the tensor's elements are whole bytes. */
    const TsTensor *tensor = ts_tensors_find(machine->observer->tensors, from.origins[byte]);
    bool is_packed = tensor && (!tensor->buffer || tensor->buffer->element_bits < 8);
    origins[i] = from.origins[byte] + (is_packed && shift);
  }
}

void ts_factor_begin(TsMachine *machine, Factor *factor, TsStorage storage, TsNumber type,
                     Packing packing, int rows, int chunks) {
  TensorCore *core = machine->core;
  int bits = ts_numbers[type].bits;
  factor->operand = (TsMmaOperand){storage, type, .origins = factor->origins[0]};
  factor->packing = bits < 8 ? packing : DENSE;
  factor->rows = rows;
  factor->depth = chunks * ts_chunk_elements(type, factor->packing);
  factor->n_ctas = 0;
  factor->overlaps = false;
  if (bits <= 8 && !core->has_small_values[type])
    for (int i = 0; i < 256; i++)
      core->small_values[type][i] = (float)ts_number_value(type, i & ((1 << bits) - 1));
  core->has_small_values[type] = true;
}

/* @width is the bytes of an element in @from. */
static inline void set_origins(TsOrigin *to, bool along_rows, const TsOrigin *from, size_t count,
                               size_t width) {
  for (size_t i = 0; from && along_rows && i < count; i++)
    to[i * TS_MAX_MMA_K] = from[i * width];
  for (size_t i = 0; from && !along_rows && i < count; i++)
    to[i] = from[i * width];
}

TS_VECTORIZED void ts_factor_set(const TsMachine *machine, Factor *factor, int row, int k,
                                 bool along_rows, TsBytes from) {
  union {
    uint8_t u8[2 * TS_CHUNK];
    uint16_t u16[8];
    uint32_t u32[4];
  } chunk;
  float values[2 * TS_CHUNK], *out = &factor->at[k][row];
  TsOrigin unpacked[2 * TS_CHUNK];
  TsNumber type = factor->operand.type;
  size_t stride = along_rows ? 1 : FACTOR_PITCH;
  memcpy(&chunk, from.bytes, TS_CHUNK);
#define SET(count, width, value)                                                                   \
  for (size_t i = 0; i < (count); i++)                                                             \
    values[i] = value;                                                                             \
  for (size_t i = 0; i < (count); i++)                                                             \
    out[i * stride] = values[i];                                                                   \
  set_origins(&factor->origins[row][k], along_rows, from.origins, count, width)
  if (type == TS_F16) {
    SET(8, 2, ts_f32_value(from_f16(chunk.u16[i])));
  } else if (type == TS_BF16) {
    SET(8, 2, ts_f32_value(from_bf16(chunk.u16[i])));
  } else if (type == TS_TF32) {
    SET(4, 4, ts_f32_value(chunk.u32[i] & 0xffffe000));
  } else {
    int bits = ts_numbers[type].bits, shift = factor->packing == IN_BYTES && bits == 4 ? 2 : 0;
    size_t count = ts_chunk_elements(type, factor->packing);
    if (bits < 8 && factor->packing != IN_BYTES) {
      ts_unpack_row(machine, from, bits, (int)count, chunk.u8, unpacked);
      from.origins = from.origins ? unpacked : NULL;
    }
    SET(count, 1, machine->core->small_values[type][chunk.u8[i] >> shift]);
  }
}

void ts_factor_gather(const TsMachine *machine, Factor *factor, int first_row, int rows,
                      TsRegister *const *registers) {
  static const TsOrigin none[TS_CHUNK];
  int in_chunk = ts_chunk_elements(factor->operand.type, factor->packing), blocks = rows / 8;
  for (int r = 0; r < factor->depth / in_chunk * blocks; r++) {
    const TsRegister *from = registers[r];
    for (size_t row = 0; row < 8; row++) {
      const TsOrigin *origins = from->has_origins ? from->origins[4 * row] : none;
      ts_factor_set(
          machine, factor, first_row + r % blocks * 8 + (int)row, r / blocks * in_chunk, false,
          (TsBytes){(const uint8_t *)&from->bits[4 * row], machine->observer ? origins : NULL});
    }
  }
}

TsOperandTile ts_decode_descriptor(const TsAgent *agent, uint64_t descriptor, bool mn_major,
                                   bool needs_32_byte_atoms) {
  static const int swizzles[8] = {PTX_SWIZZLE_NONE, PTX_SWIZZLE_128_32,
                                  PTX_SWIZZLE_128,  -1,
                                  PTX_SWIZZLE_64,   -1,
                                  PTX_SWIZZLE_32,   -1};
  int code = (int)(descriptor >> 61), swizzle = swizzles[code];
  if (swizzle < 0 || (swizzle == PTX_SWIZZLE_128_32) != needs_32_byte_atoms)
    ts_agent_stop(agent, TS_FAULT_LAYOUT, _("swizzle code %d is not legal for this type and major"),
                  code);
  bool is_rubin = agent->machine->launch->is_rubin;
  if (is_rubin && descriptor >> 53 & 1)
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("a descriptor sets bit 53, which is for a compressed B and is not modelled"));
  /* Compilers set reserved bits, and a base offset where there is no swizzle for it to act on. */
  uint64_t unmodelled = agent->machine->is_strict ? UINT64_C(0x1fffc000c000c000)
                                                  : (uint64_t)(swizzle ? 0xf : 0x8) << 49;
  if (descriptor & unmodelled)
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("a descriptor has a base offset, an LBO mode or a reserved bit set"));
  uint64_t field = is_rubin ? 0x7fff : 0x3fff;
  return (TsOperandTile){(int)(descriptor & field) << 4, (int)(descriptor >> 16 & field) << 4,
                         (int)(descriptor >> 32 & 0x3fff) << 4, swizzle, mn_major};
}

/* Runs the statement after it for each chunk of one CTA's share, whose first element is at @row and
 * @k, and whose address is ts_described_address(tile, line, byte). */
#define EACH_CHUNK(factor, tile, in_chunk)                                                         \
  for (int share = (factor)->rows / (factor)->n_ctas, line = 0;                                    \
       line < ((tile)->mn_major ? (factor)->depth : share); line++)                                \
    for (int along = 0, byte = 0, row, k;                                                          \
         row = (tile)->mn_major ? along : line, k = (tile)->mn_major ? line : along,               \
             along < ((tile)->mn_major ? share : (factor)->depth);                                 \
         along += (in_chunk), byte += TS_CHUNK)

/* A stride of 0 repeats rows on purpose. */
static inline bool is_read_again(TensorCore *core, const TsOperandTile *tile, uint32_t offset) {
  bool is_again = core->last_read[offset / TS_CHUNK] == core->reading;
  core->last_read[offset / TS_CHUNK] = core->reading;
  return is_again && tile->sbo && (tile->lbo || (tile->swizzle && !tile->mn_major));
}

void ts_factor_read(const TsAgent *agent, Factor *factor, Cta *const *ctas, int n_ctas,
                    uint64_t descriptor, bool mn_major, Stamp stamp) {
  const TsMachine *machine = agent->machine;
  TsNumber type = factor->operand.type;
  const TsOperandTile tile =
      ts_decode_descriptor(agent, descriptor, mn_major, mn_major && type == TS_TF32);
  int in_chunk = ts_chunk_elements(type, factor->packing);
  if (!mn_major && tile.swizzle &&
      factor->depth / in_chunk * TS_CHUNK > ts_atom_width(tile.swizzle))
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("a step of 64 bytes along K under the 32-byte swizzle is not modelled"));
  factor->operand.descriptor = descriptor;
  factor->operand.tile = tile;
  factor->n_ctas = n_ctas;
  factor->stamp = stamp;
  for (int i = 0; i < n_ctas; i++) {
    uint32_t base = (uint32_t)ctas[i]->rank << TS_RANK_SHIFT;
    factor->ctas[i] = ctas[i];
    machine->core->reading++;
    EACH_CHUNK (factor, &tile, in_chunk) {
      SharedPlace place =
          ts_shared_locate(agent, base + ts_described_address(&tile, line, byte), TS_CHUNK, 1);
      factor->overlaps |= is_read_again(machine->core, &tile, place.offset);
      ts_factor_set(machine, factor, i * share + row, k, mn_major,
                    ts_shared_read(agent, place, TS_CHUNK, stamp));
    }
  }
}

bool ts_factor_try(const TsAgent *agent, const Factor *factor, const TsOperandTile *tile,
                   PtxSwizzle swizzle, TsOrigin (*origins)[TS_MAX_MMA_K]) {
  const TsMachine *machine = agent->machine;
  g_autofree Factor *trial = g_new(Factor, 1);
  trial->operand = factor->operand;
  trial->packing = factor->packing;
  for (int i = 0; i < factor->n_ctas; i++) {
    const Cta *cta = factor->ctas[i];
    machine->core->reading++;
    EACH_CHUNK (factor, tile, ts_chunk_elements(factor->operand.type, factor->packing)) {
      int plain = ts_swizzle_address(tile->swizzle, ts_described_address(tile, line, byte));
      int offset = ts_swizzle_address(swizzle, plain);
      if (offset + TS_CHUNK > TS_SHARED_START + machine->launch->shared_bytes ||
          is_read_again(machine->core, tile, offset))
        return false;
      ts_factor_set(machine, trial, i * share + row, k, tile->mn_major,
                    (TsBytes){cta->shared + offset, cta->shared_origins + offset});
    }
  }
  memcpy(origins, trial->origins, factor->rows * sizeof *origins);
  return true;
}

void ts_factor_negate(Factor *factor) {
  for (int k = 0; k < factor->depth; k++)
    for (int row = 0; row < factor->rows; row++)
      factor->at[k][row] = -factor->at[k][row];
}

void ts_factor_scale(Factor *factor, int row, int index, int count, float scale, TsOrigin origin) {
  int block = factor->depth / count;
  for (int k = index * block; k < (index + 1) * block; k++)
    factor->at[k][row] *= scale;
  if (ts_is_unwritten(origin))
    factor->origins[row][(size_t)index * block] = origin;
}

void ts_factor_tell(const TsAgent *agent, const Factor *factor, TsAct act, TsMmaPart part) {
  const TsOperandTile *tile = &factor->operand.tile;
  for (int i = 0; i < factor->n_ctas; i++)
    EACH_CHUNK (factor, tile, ts_chunk_elements(factor->operand.type, factor->packing)) {
      const Cta *cta = factor->ctas[i];
      uint32_t address = ts_described_address(tile, line, byte);
      (void)row, (void)k;
      TELL_TOUCH(agent, act, TS_IN_SHARED, cta->rank, address, TS_CHUNK,
                 cta->shared_origins + address, part);
    }
}
