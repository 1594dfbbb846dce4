/* Gathers the writes to one CTA's memories into stages. Batches overlap in time and nothing says
 * that one is over, so a fill stays open until something overwrites it. Only the first fill of each
 * stage is kept, so memory does not grow with the run. */
#include "kernel/watch.h"

#define SPACE_BYTES (TS_TMEM_LANES * TS_TMEM_LANE_BYTES) /* and shared memory is smaller */
#define BLANK UINT16_MAX /* owns a byte with no element, whose origin is then its batch's tag */
#define MOST_FILLS 1024
#define MOST_ELEMENTS (1 << 22)
#define WIDEST 16 /* bytes of an element */

typedef struct {
  uint64_t turn, batch; /* see find_turn(); and that of its first write */
  const TsTensor *tensor;
  const TsPtxVariable *variable;
  TsStorage storage;
  int owner; /* its mark on its bytes */
  int site, low, high, bytes;
  int left, right; /* in tensor memory, the bytes of a lane that it may have */
  bool is_computed;
} Open;

typedef struct {
  TsOrigin origins[SPACE_BYTES];
  uint16_t owners[SPACE_BYTES];
  int blank_low, blank_high;
} Shadow;

typedef struct {
  TsFill fill;
  int low, bytes;
} Kept;

/* How many of one warp's batches have had one tensor, and the last of them. */
typedef struct {
  int64_t key;
  uint64_t count, batch;
} Turn;

struct TsStages {
  const TsPtxKernel *kernel;
  const TsTensors *tensors;
  Shadow *shadows[2]; /* of shared and tensor memory */
  GPtrArray *open;    /* by owner, from 1; NULL where one is free */
  Open *last;
  Open refused; /* the last for which there was no room, until a fill closes */
  GHashTable *turns;
  Turn *last_turn;
  GPtrArray *kept;
  int n_elements;
};

static void free_kept(gpointer data) {
  TsFill *fill = data;
  g_free(fill->addresses);
  g_free(fill->origins);
  g_free(fill->blanks);
  g_free(fill);
}

TsStages *ts_stages_new(const TsPtxKernel *kernel, const TsTensors *tensors) {
  TsStages *self = g_new(TsStages, 1);
  *self = (TsStages){kernel, tensors, .open = g_ptr_array_new_with_free_func(g_free),
                     .turns = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                     .kept = g_ptr_array_new_with_free_func(free_kept)};
  g_ptr_array_add(self->open, NULL);
  return self;
}

void ts_stages_free(TsStages *self) {
  g_free(self->shadows[0]);
  g_free(self->shadows[1]);
  g_ptr_array_unref(self->open);
  g_ptr_array_unref(self->kept);
  g_hash_table_unref(self->turns);
  g_free(self);
}

static TsOrigin tag_of(uint64_t batch) {
  return (TsOrigin)(batch * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

int ts_elements_in_byte(const TsTensor *tensor, const TsOrigin *origins, int count) {
  int bits = tensor->buffer ? tensor->buffer->element_bits : 8;
  if (bits >= 8 || 8 % bits != 0)
    return 1;
  for (int i = 0; i < count; i++)
    if (origins[i] % (TsOrigin)(8 / bits) != 0)
      return 1;
  return 8 / bits;
}

/* An element may have been converted, so its width is that of the shortest run of one origin. */
static int find_width(const Shadow *shadow, const Open *open) {
  int width = WIDEST;
  for (int at = open->low, end; at < open->high && width > 1; at = end) {
    end = at + 1;
    if (shadow->owners[at] != open->owner)
      continue;
    while (end < open->high && shadow->owners[end] == open->owner &&
           shadow->origins[end] == shadow->origins[at])
      end++;
    width = MIN(width, end - at);
  }
  return 1 << ts_log2(width);
}

static void unpack(TsFill *fill, int in_byte) {
  fill->bits /= in_byte;
  fill->count *= in_byte;
  fill->addresses = g_renew(int, fill->addresses, fill->count);
  fill->origins = g_renew(TsOrigin, fill->origins, fill->count);
  for (int i = fill->count; i--;) {
    fill->addresses[i] = fill->addresses[i / in_byte] + i % in_byte * fill->bits;
    fill->origins[i] = fill->origins[i / in_byte] + (TsOrigin)(i % in_byte);
  }
}

static TsFill read_fill(const Shadow *shadow, const Open *open) {
  int width = find_width(shadow, open);
  TsFill fill = {open->storage,
                 open->tensor,
                 open->site,
                 8 * width,
                 1,
                 open->is_computed,
                 .addresses = g_new(int, open->bytes / width),
                 .origins = g_new(TsOrigin, open->bytes / width)};
  for (int at = open->low; at < open->high && fill.count < open->bytes / width;) {
    bool is_own = shadow->owners[at] == open->owner;
    if (is_own) {
      fill.addresses[fill.count] = 8 * at;
      fill.origins[fill.count++] = shadow->origins[at];
    }
    at += is_own ? width : 1;
  }
  int in_byte = width == 1 ? ts_elements_in_byte(fill.tensor, fill.origins, fill.count) : 1;
  if (in_byte > 1)
    unpack(&fill, in_byte);
  for (int at = shadow->blank_low; at < shadow->blank_high; at++)
    if (shadow->owners[at] == BLANK && shadow->origins[at] == tag_of(open->batch)) {
      fill.blanks = fill.blanks ? fill.blanks : g_malloc0(SPACE_BYTES / 8);
      fill.blanks[at / 8] |= (uint8_t)(1 << at % 8);
    }
  return fill;
}

static Kept *find_kept(const TsStages *self, const Open *open) {
  for (guint i = 0; i < self->kept->len; i++) {
    Kept *kept = self->kept->pdata[i];
    if (kept->low == open->low && kept->bytes == open->bytes && kept->fill.site == open->site &&
        kept->fill.tensor == open->tensor && kept->fill.storage == open->storage)
      return kept;
  }
  return NULL;
}

static void disown(Shadow *shadow, uint16_t owner, int low, int high) {
  for (uint16_t *at = shadow->owners + low; at < shadow->owners + high; at++)
    *at = *at == owner ? 0 : *at;
}

static void close_fill(TsStages *self, Open *open) {
  Shadow *shadow = self->shadows[open->storage == TS_IN_TMEM];
  Kept *kept = find_kept(self, open);
  if (kept) {
    kept->fill.fills++;
  } else if (self->kept->len < MOST_FILLS && self->n_elements < MOST_ELEMENTS) {
    kept = g_memdup2(&(Kept){read_fill(shadow, open), open->low, open->bytes}, sizeof *kept);
    self->n_elements += kept->fill.count;
    g_ptr_array_add(self->kept, kept);
  }
  uint16_t owner = (uint16_t)open->owner;
  if (open->storage == TS_IN_TMEM)
    for (int lane = open->low - open->low % TS_TMEM_LANE_BYTES; lane < open->high;
         lane += TS_TMEM_LANE_BYTES)
      disown(shadow, owner, lane + open->left, lane + open->right);
  else
    disown(shadow, owner, open->low, open->high);
  self->last = NULL;
  self->refused.tensor = NULL;
  g_clear_pointer(&self->open->pdata[owner], g_free);
}

/* Warps that fill a stage together may have passed different numbers of barriers, as when one of
 * them also drives TMA. So what makes a stage is each warp's n-th batch with that tensor, by that
 * kind of instruction. */
static uint64_t find_turn(TsStages *self, const TsWrite *write, const TsTensor *tensor) {
  const TsPtxInstruction *instruction = &self->kernel->instructions[write->site];

  uint8_t kind = instruction->opcode[write->storage == TS_IN_TMEM ? strlen("tcgen05.") : 0];
  if (kind == 'm') /* an accumulator is one stage, even if its rows get their origins in turn */
    return write->address % TS_TMEM_LANE_BYTES << 8 | kind;
  int64_t key = (int64_t)write->agent << 32 | tensor->first | write->storage << 8 | kind;
  if (!self->last_turn || self->last_turn->key != key)
    self->last_turn = g_hash_table_lookup(self->turns, &key);
  if (!self->last_turn)
    g_hash_table_add(self->turns, self->last_turn = g_memdup2(&(Turn){key}, sizeof(Turn)));
  self->last_turn->count += self->last_turn->batch != write->batch;
  self->last_turn->batch = write->batch;
  return self->last_turn->count << 8 | kind;
}

static bool is_for(const Open *open, const Open *wanted) {
  return open && open->turn == wanted->turn && open->tensor == wanted->tensor &&
         open->variable == wanted->variable && open->storage == wanted->storage;
}

static Open *find_open(TsStages *self, Open wanted) {
  if (is_for(self->last, &wanted))
    return self->last;
  if (is_for(&self->refused, &wanted))
    return NULL;
  for (guint owner = 1; owner < self->open->len; owner++) {
    if (is_for(self->open->pdata[owner], &wanted))
      return self->last = self->open->pdata[owner];
    wanted.owner = self->open->pdata[owner] ? wanted.owner : (int)owner;
  }
  if (!wanted.owner && self->open->len > MOST_FILLS) {
    self->refused = wanted;
    return NULL;
  }
  if (!wanted.owner) {
    wanted.owner = (int)self->open->len;
    g_ptr_array_add(self->open, NULL);
  }
  return self->last = self->open->pdata[wanted.owner] = g_memdup2(&wanted, sizeof wanted);
}

/* Whether the bytes already hold these elements, as an accumulator's do at each MMA. */
static bool repeats(const Shadow *shadow, int at, const TsOrigin *origins, int size) {
  TsOrigin difference = 0;
  for (int i = 0; i < size; i++)
    difference |= (shadow->origins[at + i] ^ origins[i]) & ~TS_COMPUTED;
  return !difference && shadow->owners[at] && shadow->owners[at] != BLANK;
}

/* @size bytes from @at, all of @tensor or of none. */
static inline void note_run(TsStages *self, const TsWrite *write, bool is_bulk,
                            const TsTensor *tensor, int at, int size) {
  Shadow *shadow = self->shadows[write->storage == TS_IN_TMEM];
  const TsOrigin *origins = tensor ? write->origins + (at - (int)write->address) : NULL;
  uint16_t *owners = shadow->owners + at;
  uint64_t turn = tensor && !is_bulk ? find_turn(self, write, tensor) : write->batch;
  if (tensor && owners[0] && repeats(shadow, at, origins, size) &&
      (write->storage == TS_IN_TMEM || ((Open *)self->open->pdata[owners[0]])->turn == turn))
    return;
  uint16_t any = 0;
  for (int i = 0; i < size; i++)
    any |= owners[i];
  for (int i = 0; any && i < size; i++)
    if (owners[i] && owners[i] != BLANK)
      close_fill(self, self->open->pdata[owners[i]]);
  const TsPtxVariable *variable =
      write->storage == TS_IN_SHARED ? ts_kernel_find_variable(self->kernel, at) : NULL;
  Open *open =
      tensor ? find_open(self, (Open){turn, write->batch, tensor, variable, write->storage,
                                      .site = write->site, .low = at, .left = TS_TMEM_LANE_BYTES})
             : NULL;
  if (!open) {
    for (int i = 0; i < size; i++) {
      owners[i] = tensor ? 0 : BLANK;
      shadow->origins[at + i] = tag_of(write->batch);
    }
    shadow->blank_low = shadow->blank_high ? MIN(shadow->blank_low, at) : at;
    shadow->blank_high = MAX(shadow->blank_high, at + size);
    return;
  }
  uint16_t owner = (uint16_t)open->owner;
  for (int i = 0; i < size; i++) {
    owners[i] = owner;
    shadow->origins[at + i] = origins[i] & ~TS_COMPUTED;
  }
  open->site = MIN(open->site, write->site);
  open->low = MIN(open->low, at);
  open->high = MAX(open->high, at + size);
  open->left = MIN(open->left, at % TS_TMEM_LANE_BYTES);
  open->right = MAX(open->right, at % TS_TMEM_LANE_BYTES + size);
  open->bytes += size;
  open->is_computed |= *origins & TS_COMPUTED;
}

static bool is_all_of(const TsTensor *tensor, const TsOrigin *origins, int count) {
  TsOrigin first = tensor->first, size = (TsOrigin)tensor->size, outside = 0;
  for (int i = 0; i < count; i++)
    outside |= (origins[i] & ~TS_COMPUTED) - first >= size;
  return !outside;
}

void ts_stages_note(TsStages *self, const TsWrite *write, TsEngine engine) {
  Shadow **shadow = &self->shadows[write->storage == TS_IN_TMEM];
  *shadow = *shadow ? *shadow : g_new0(Shadow, 1);
  g_assert(write->address + (uint64_t)write->size <= (uint64_t)SPACE_BYTES);
  for (int first = 0, end; first < write->size; first = end) {
    TsOrigin origin = ts_bare(write->origins[first]);
    const TsTensor *tensor = origin ? ts_tensors_find(self->tensors, origin) : NULL;
    end = tensor && !first && is_all_of(tensor, write->origins, write->size) ? write->size
                                                                             : first + 1;
    while (end < write->size &&
           (tensor ? (write->origins[end] & ~TS_COMPUTED) - tensor->first < tensor->size
                   : !ts_bare(write->origins[end])))
      end++;
    note_run(self, write, engine == TS_BY_TMA || engine == TS_BY_BULK_COPY, tensor,
             (int)write->address + first, end - first);
  }
}

GPtrArray *ts_stages_finish(TsStages *self) {
  for (guint owner = 1; owner < self->open->len; owner++)
    if (self->open->pdata[owner])
      close_fill(self, self->open->pdata[owner]);
  return self->kept;
}
