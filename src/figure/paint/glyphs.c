#include "figure/paint/glyphs.h"

#include "base/memory.h"

#include <fontconfig/fontconfig.h>
#include <pango/pangocairo.h>

#define MAX_KEPT_LINES 512
#define OVERHANG 0.15 /* ems, which the gap after a line absorbs */
/* Pango searches all installed fonts again for each size, so text is shaped at this one, and cairo
 * scales it. */
#define SHAPED_SIZE 12

/* Guards Pango. What has been drawn is found without it, since a font takes long to load. */
static GMutex lock;

PangoFontDescription *ts_font_description(TsFace face, double size) {
  PangoFontDescription *font = pango_font_description_new();
  pango_font_description_set_family_static(font,
                                           face == TS_FACE_CODE ? TS_CODE_FAMILY : TS_TEXT_FAMILY);
  pango_font_description_set_weight(font, face == TS_FACE_BOLD ? PANGO_WEIGHT_SEMIBOLD
                                                               : PANGO_WEIGHT_NORMAL);
  pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
  return font;
}

static void set_prose(PangoLayout *layout, PangoAttrList *attributes, const char *text,
                      double size) {
  g_autoptr(PangoFontDescription) code = ts_font_description(TS_FACE_CODE, size * TS_CODE_IN_PROSE);
  g_autoptr(GString) plain = g_string_new(NULL);
  g_auto(GStrv) runs = ts_prose_split(text);
  for (int i = 0; runs[i]; i++) {
    guint start = (guint)plain->len;
    g_string_append(plain, runs[i]);
    if (i % 2 == 0)
      continue;
    PangoAttribute *attribute = pango_attr_font_desc_new(code);
    attribute->start_index = start;
    attribute->end_index = (guint)plain->len;
    pango_attr_list_insert(attributes, attribute);
  }
  pango_layout_set_text(layout, plain->str, -1);
}

void ts_set_line(PangoLayout *layout, const char *text, TsFace face, double size) {
  g_autoptr(PangoFontDescription) font = ts_font_description(face, size);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  /* Inter would print the x of 32x32b as a multiplication sign. */
  pango_attr_list_insert(attributes, pango_attr_font_features_new("calt=0"));
  if (face == TS_FACE_PROSE)
    set_prose(layout, attributes, text, size);
  else
    pango_layout_set_text(layout, text, -1);
  pango_layout_set_font_description(layout, font);
  pango_layout_set_attributes(layout, attributes);
}

double ts_text_squeeze(const char *text, TsFace face, double size, double width) {
  double room = ts_text_width(text, face, size) + OVERHANG * size;
  return width > room ? room / width : 1;
}

static PangoLayout *shared_layout(void) {
  static PangoLayout *layout;
  if (!layout) {
    g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_ON);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    layout = pango_layout_new(context);
    g_object_unref(context);
  }
  return layout;
}

/* Puts each glyph on a whole pixel, of which there are @scale to a unit. Returns the moved @pen. */
static int snap_glyphs(PangoGlyphString *glyphs, double scale, int pen) {
  for (int i = 0; i < glyphs->num_glyphs; i++) {
    PangoGlyphGeometry *glyph = &glyphs->glyphs[i].geometry;
    int next = pen + (int)lround((glyph->width + 1) * scale); /* a tie rounds up, at any size */
    glyph->width = (int)(lround(next / scale) - lround(pen / scale));
    glyph->x_offset = (int)lround(round(glyph->x_offset * scale) / scale);
    glyph->y_offset = (int)lround(round(glyph->y_offset * scale) / scale);
    pen = next;
  }
  return pen;
}

static void clear_run(gpointer data) {
  PangoGlyphItem *run = data;
  pango_item_free(run->item);
  pango_glyph_string_free(run->glyphs);
}

/* The line's PangoGlyphItems, from left to right. Laying it out would also measure every glyph. */
static GArray *shape(const char *text, TsFace face) {
  PangoLayout *layout = shared_layout();
  PangoContext *context = pango_layout_get_context(layout);
  ts_set_line(layout, text, face, SHAPED_SIZE);
  pango_context_set_font_description(context, pango_layout_get_font_description(layout));
  text = pango_layout_get_text(layout);
  int length = (int)strlen(text);
  g_autoptr(GList) items =
      pango_itemize(context, text, 0, length, pango_layout_get_attributes(layout), NULL);
  g_autoptr(GList) ordered = pango_reorder_items(items);
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(PangoGlyphItem));
  g_array_set_clear_func(runs, clear_run);
  for (const GList *link = ordered; link; link = link->next) {
    PangoGlyphItem run = {link->data, pango_glyph_string_new()};
    pango_shape_item(run.item, text, length, NULL, run.glyphs, PANGO_SHAPE_NONE);
    g_array_append_val(runs, run);
  }
  return runs;
}

/* The ink of @surface, on which the pen began at (@x, @y). */
static TsMask *crop(cairo_surface_t *surface, int x, int y, int advance) {
  const uint8_t *pixels = cairo_image_surface_get_data(surface);
  ptrdiff_t stride = cairo_image_surface_get_stride(surface);
  int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
  for (int row = 0; row < cairo_image_surface_get_height(surface); row++)
    for (int column = 0; column < stride; column++)
      if (pixels[row * stride + column] > TS_SHADE_STEP / 2) {
        left = MIN(left, column);
        top = MIN(top, row);
        right = MAX(right, column + 1);
        bottom = row + 1;
      }
  int width = MAX(right - left, 0), height = MAX(bottom - top, 0);
  TsMask *mask =
      g_atomic_rc_box_alloc0(sizeof(TsMask) + (size_t)width * (size_t)height + TS_MASK_SPARE);
  *mask = (TsMask){width ? left - x : 0, height ? top - y : 0, width, height, advance};
  uint8_t *out = mask->coverage;
  for (int row = top; row < bottom; row++)
    for (int column = left; column < right; column++)
      *out++ = (pixels[row * stride + column] + TS_SHADE_STEP / 2) / TS_SHADE_STEP * TS_SHADE_STEP;
  return mask;
}

static TsMask *draw_mask(const char *text, TsFace face, double size) {
  g_autoptr(GArray) runs = shape(text, face);
  double scale = MAX(size, 1) / SHAPED_SIZE;
  int width = 0, advance = 0, em = (int)ceil(size) + 1;
  for (guint i = 0; i < runs->len; i++)
    width += pango_glyph_string_get_width(g_array_index(runs, PangoGlyphItem, i).glyphs);
  double along = scale * ts_text_squeeze(text, face, SHAPED_SIZE, pango_units_to_double(width));
  for (guint i = 0; i < runs->len; i++)
    advance =
        snap_glyphs(g_array_index(runs, PangoGlyphItem, i).glyphs, along / PANGO_SCALE, advance);

  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, advance + em, 2 * em);
  int x = em / 2, y = em + em / 2;
  cairo_t *cr = cairo_create(surface);
  cairo_translate(cr, x, y);
  cairo_scale(cr, along, scale);
  for (guint i = 0; i < runs->len; i++) {
    const PangoGlyphItem *run = &g_array_index(runs, PangoGlyphItem, i);
    cairo_move_to(cr, 0, 0);
    pango_cairo_show_glyph_string(cr, run->item->analysis.font, run->glyphs);
    cairo_translate(cr, pango_units_to_double(pango_glyph_string_get_width(run->glyphs)), 0);
  }
  cairo_destroy(cr);
  cairo_surface_flush(surface);
  TsMask *mask = crop(surface, x, y, advance);
  cairo_surface_destroy(surface);
  return mask;
}

bool ts_has_font(void) {
  const FcFontSet *fonts = FcConfigGetFonts(NULL, FcSetSystem);
  return fonts && fonts->nfont > 0;
}

static gpointer read_settings(G_GNUC_UNUSED gpointer unused) {
  /* Short of memory, fontconfig finds no fonts, and saves that in the cache of every program. */
  if (!ts_check_spare_memory(NULL))
    ts_run_out_of_memory();
  FcConfig *config = FcConfigCreate();
  if (FcConfigParseAndLoad(config, NULL, FcFalse)) {
    FcStrList *caches = FcConfigGetCacheDirs(config);
    if (FcStrListNext(caches))
      FcConfigSetCurrent(config);
    FcStrListDone(caches);
  }
  FcConfigDestroy(config);
  return NULL;
}

void ts_read_font_settings(void) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, read_settings, NULL);
}

const TsMask *ts_glyph(char character, int size) {
  static TsMask *glyphs[TS_MAX_GLYPH_SIZE + 1][128];
  TsMask **row = glyphs[size], *glyph = g_atomic_pointer_get(&row[(int)character]);
  if (glyph)
    return glyph;
  /* All digits at once, so that no thread waits for one while another loads a title's font. */
  const char *wanted = g_ascii_isdigit(character) ? "0123456789" : (char[]){character, '\0'};
  g_mutex_lock(&lock);
  for (const char *c = wanted; *c; c++)
    if (!row[(int)*c])
      g_atomic_pointer_set(&row[(int)*c], draw_mask((char[]){*c, '\0'}, TS_FACE_LABEL, size));
  g_mutex_unlock(&lock);
  return row[(int)character];
}

TsMask *ts_text_mask(const char *text, TsFace face, double size) {
  static GHashTable *lines;
  G_LOCK_DEFINE_STATIC(lines);
  g_autofree char *key = g_strdup_printf("%d %g %s", face, size, text);
  G_LOCK(lines);
  if (!lines)
    lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_atomic_rc_box_release);
  TsMask *mask = g_hash_table_lookup(lines, key);
  if (!mask) {
    G_UNLOCK(lines);
    g_mutex_lock(&lock);
    mask = draw_mask(text, face, size);
    g_mutex_unlock(&lock);
    G_LOCK(lines);
    if (g_hash_table_size(lines) >= MAX_KEPT_LINES)
      g_hash_table_remove_all(lines);
    g_hash_table_insert(lines, g_steal_pointer(&key), mask);
  }
  g_atomic_rc_box_acquire(mask);
  G_UNLOCK(lines);
  return mask;
}
