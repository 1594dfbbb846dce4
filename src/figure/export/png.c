/* PNG, painted and compressed in strips on every core. A strip stays in cache, so the whole bitmap
 * never exists; each is flushed to a byte boundary, so their deflate streams simply join.
 * A figure is first painted with a palette, and again in RGB if it has too many colours. */
#include "base/job.h"
#include "figure/export/export.h"
#include "figure/paint/indexed.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#define STRIP_PIXELS (1 << 18)
#define MAX_THREADS 8
#define MOST_PIXELS_AT_ONCE (1 << 24) /* over all threads, at ten bytes each */
#define PRELOADED_SIZE 200
#define COLOR_RGB 2
#define COLOR_INDEXED 3
#define FILTER_NONE 0
#define FILTER_UP 2
#define DOTS_PER_METRE 3780

typedef struct {
  uint8_t *data;
  uint32_t size, raw_size, adler;
} Strip;

typedef struct {
  const TsFigure *figure;
  double scale;
  int width, height, strip_height, n_strips;
  Strip *strips;
  TsColorTable *table; /* NULL for RGB */
  int next;            /* atomic: the first turn that no thread has taken */
  int overflows;       /* atomic: the palette is full */
} Job;

typedef struct {
  uint32_t *pixels;
  uint8_t *raw, *packed;
  uint32_t packed_capacity;
  struct isal_zstream stream;
  uint8_t history[ISAL_DEF_LVL1_DEFAULT];
} Worker;

/* With the byte that names its filter. */
static size_t row_size(const Job *job) { return 1 + (size_t)job->width * (job->table ? 1 : 3); }

/* Most rows repeat the one above, and as differences they are all zeros. */
static void paint_rgb(const Job *job, TsRaster *raster, uint8_t *out) {
  ts_figure_paint(job->figure, &raster->canvas);
  const uint32_t *pixels = raster->pixels;
  size_t width = (size_t)job->width;
  for (int y = 0; y < raster->height; y++, pixels += width, out += 3 * width) {
    bool repeats = y > 0 && memcmp(pixels, pixels - width, width * sizeof *pixels) == 0;
    *out++ = repeats ? FILTER_UP : FILTER_NONE;
    if (repeats)
      memset(out, 0, 3 * width);
    for (size_t x = 0; !repeats && x < width; x++) {
      uint32_t rgb = GUINT32_TO_BE(pixels[x] << 8);
      memcpy(out + 3 * x, &rgb, sizeof rgb); /* the fourth byte is overwritten, or spare */
    }
  }
}

static void subtract(uint8_t *restrict row, const uint8_t *restrict above, size_t size) {
  for (size_t x = 0; x < size; x++)
    row[x] -= above[x];
}

/* False if the palette overflows. */
static bool paint_indexed(const Job *job, const TsRaster *raster, int turn, uint8_t *out) {
  size_t stride = row_size(job);
  TsIndexed indexed = {.indices = out + 1, stride, job->table, turn};
  ts_indexed_init(&indexed, raster, job->figure->theme->background);
  ts_figure_paint(job->figure, &indexed.raster.canvas);
  ts_color_table_end_strip(job->table, turn);
  for (uint8_t *row = out + (size_t)(raster->height - 1) * stride; row > out; row -= stride) {
    subtract(row + 1, row + 1 - stride, stride - 1);
    *row = FILTER_UP;
  }
  *out = FILTER_NONE;
  return !indexed.overflows;
}

/* ISA-L 2.30 leaves the wide registers in use, which makes blending four times as slow. */
static void release_wide_registers(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx"))
    __asm__ volatile("vzeroupper");
#endif
}

/* Strips take their turns from the middle one on, and round to the top. */
static bool encode_strip(const Job *job, Worker *worker, int turn) {
  int index = (turn + job->n_strips / 2) % job->n_strips;
  int top = index * job->strip_height, rows = MIN(job->strip_height, job->height - top);
  TsRaster raster;
  ts_raster_init(&raster, worker->pixels, job->width, rows, top, job->scale,
                 job->table ? 0 : job->figure->theme->background);
  if (!job->table)
    paint_rgb(job, &raster, worker->raw);
  else if (!paint_indexed(job, &raster, turn, worker->raw))
    return false;
  uint32_t raw_size = (uint32_t)(row_size(job) * (size_t)rows);

  struct isal_zstream *stream = &worker->stream;
  isal_deflate_stateless_init(stream);
  stream->level = 1;
  stream->level_buf = worker->history;
  stream->level_buf_size = sizeof worker->history;
  stream->end_of_stream = index == job->n_strips - 1;
  stream->flush = stream->end_of_stream ? NO_FLUSH : FULL_FLUSH;
  stream->next_in = worker->raw;
  stream->avail_in = raw_size;
  stream->next_out = worker->packed;
  stream->avail_out = worker->packed_capacity;
  if (isal_deflate_stateless(stream) != COMP_OK)
    g_error("deflate overran a buffer sized for its worst case");
  job->strips[index] = (Strip){g_memdup2(worker->packed, stream->total_out), stream->total_out,
                               raw_size, isal_adler32(1, worker->raw, raw_size)};
  release_wide_registers();
  return true;
}

/* Only the thread that has the job attached can fail here. */
static bool encode_strips(Job *job, GError **error) {
  size_t pixels = (size_t)job->width * (size_t)job->strip_height,
         raw_capacity = row_size(job) * (size_t)job->strip_height + 1 + TS_INDEXED_SPARE;
  g_autofree Worker *worker = g_new0(Worker, 1); /* ISA-L reads a field that it never sets */
  worker->packed_capacity = (uint32_t)compressBound(raw_capacity);
  worker->pixels = g_new(uint32_t, pixels);
  worker->raw = g_malloc(raw_capacity);
  worker->packed = g_malloc(worker->packed_capacity);
  bool going = true;
  for (int turn; going && (turn = g_atomic_int_add(&job->next, 1)) < job->n_strips;) {
    if (!encode_strip(job, worker, turn)) {
      g_atomic_int_set(&job->overflows, true);
      g_atomic_int_set(&job->next, job->n_strips);
    }
    going = ts_job_tick(turn, job->n_strips, error);
  }
  if (!going)
    g_atomic_int_set(&job->next, job->n_strips);
  g_free(worker->pixels);
  g_free(worker->raw);
  g_free(worker->packed);
  return going;
}

static gpointer help(gpointer job) {
  encode_strips(job, NULL);
  return NULL;
}

static void append_u32(GByteArray *out, uint32_t value) {
  value = GUINT32_TO_BE(value);
  g_byte_array_append(out, (const guint8 *)&value, sizeof value);
}

#define APPEND_LITERAL(out, bytes)                                                                 \
  g_byte_array_append(out, (const guint8 *)(bytes), sizeof(bytes) - 1)

static guint begin_chunk(GByteArray *out, const char *type) {
  append_u32(out, 0);
  g_byte_array_append(out, (const guint8 *)type, 4);
  return out->len;
}

static void end_chunk(GByteArray *out, guint start) {
  uint32_t length = GUINT32_TO_BE(out->len - start);
  memcpy(out->data + start - 8, &length, sizeof length);
  append_u32(out, crc32_gzip_refl(0, out->data + start - 4, out->len - start + 4));
}

static void append_text(GByteArray *out, const char *keyword, const char *text) {
  guint start = begin_chunk(out, "iTXt");
  g_byte_array_append(out, (const guint8 *)keyword, (guint)strlen(keyword));
  APPEND_LITERAL(out, "\0\0\0\0\0"); /* not compressed; no language */
  g_byte_array_append(out, (const guint8 *)text, (guint)strlen(text));
  end_chunk(out, start);
}

static GBytes *assemble(const Job *job) {
  guint size = 0;
  for (int i = 0; i < job->n_strips; i++)
    size += job->strips[i].size;
  GByteArray *out = g_byte_array_sized_new(size + size / 8);
  APPEND_LITERAL(out, "\x89PNG\r\n\x1a\n");
  guint start = begin_chunk(out, "IHDR");
  append_u32(out, (uint32_t)job->width);
  append_u32(out, (uint32_t)job->height);
  g_byte_array_append(out, (guint8[]){8, job->table ? COLOR_INDEXED : COLOR_RGB, 0, 0, 0}, 5);
  end_chunk(out, start);
  if (job->table) {
    const TsColor *colors = ts_color_table_get_colors(job->table);
    start = begin_chunk(out, "PLTE");
    for (int i = 0; i < TS_NO_INDEX; i++)
      g_byte_array_append(out, (guint8[]){colors[i] >> 16, colors[i] >> 8, colors[i]}, 3);
    end_chunk(out, start);
  }

  start = begin_chunk(out, "pHYs");
  for (int axis = 0; axis < 2; axis++)
    append_u32(out, (uint32_t)(DOTS_PER_METRE * job->scale));
  APPEND_LITERAL(out, "\x01");
  end_chunk(out, start);
  append_text(out, "Title", job->figure->title);
  append_text(out, "Description", job->figure->expression);
  append_text(out, "Software", "Tilescope " TS_VERSION);

  uLong adler = 1;
  for (int i = 0; i < job->n_strips; i++) {
    start = begin_chunk(out, "IDAT");
    if (i == 0)
      APPEND_LITERAL(out, "\x78\x01"); /* zlib's header */
    g_byte_array_append(out, job->strips[i].data, job->strips[i].size);
    adler = adler32_combine(adler, job->strips[i].adler, job->strips[i].raw_size);
    if (i == job->n_strips - 1)
      append_u32(out, (uint32_t)adler);
    end_chunk(out, start);
  }
  end_chunk(out, begin_chunk(out, "IEND"));
  return g_byte_array_free_to_bytes(out);
}

/* Has Pango draw the text near @y at the figure's left, by painting it on no pixels. */
static void load_text(const Job *job, double y) {
  TsRaster raster;
  ts_raster_init(&raster, NULL, 0, 0, 0, job->scale, 0);
  raster.canvas.clip = ts_box(0, y, PRELOADED_SIZE, PRELOADED_SIZE);
  ts_figure_paint(job->figure, &raster.canvas);
}

/* NULL if the job is cancelled, or its palette overflows. */
static GBytes *encode(Job *job, GError **error) {
  job->strips = g_new0(Strip, job->n_strips);
  job->next = job->overflows = 0;
  GThread *helpers[MAX_THREADS];
  int wanted = MIN(MIN((int)g_get_num_processors(), MAX_THREADS), job->n_strips), n_helpers = 0;
  wanted = MIN(wanted, MOST_PIXELS_AT_ONCE / (job->width * job->strip_height));
  /* Fonts load one at a time. With the labels' first, helpers can paint while the title's load. */
  load_text(job, job->figure->size[TS_Y] / 2);
  /* Under a limit on processes or memory, fewer threads do the same work. */
  while (n_helpers < wanted - 1 && (helpers[n_helpers] = g_thread_try_new("png", help, job, NULL)))
    n_helpers++;
  load_text(job, 0);
  bool finished = encode_strips(job, error);
  for (int i = 0; i < n_helpers; i++)
    g_thread_join(helpers[i]);

  job->overflows &= finished;
  GBytes *bytes = finished && !job->overflows ? assemble(job) : NULL;
  for (int i = 0; i < job->n_strips; i++)
    g_free(job->strips[i].data);
  g_free(job->strips);
  return bytes;
}

GBytes *ts_export_png(const TsFigure *figure, double scale, GError **error) {
  Job job = {figure, scale, .width = (int)ceil(figure->size[TS_X] * scale),
             .height = (int)ceil(figure->size[TS_Y] * scale)};
  job.strip_height = CLAMP(STRIP_PIXELS / job.width, 16, job.height);
  job.n_strips = (int)ts_ceil_div(job.height, job.strip_height);
  job.table = ts_color_table_new(job.n_strips);
  GBytes *bytes = encode(&job, error);
  g_clear_pointer(&job.table, ts_color_table_free);
  return job.overflows ? encode(&job, error) : bytes;
}
