/* Exported files, as other programs read them, and exports that go wrong. */
#include "document/slide.h"
#include "figure/export/export.h"
#include "figure/paint/glyphs.h"
#include "figure/paint/raster.h"
#include "pdf.h"

#include <cairo.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#define SMALL "(4,8):(8,1)"

static TsScene *scene_of(const char *text, const TsTheme *theme) {
  TsSlide slide = {{{(char *)text, ""}}, {{.views = TS_VIEW_LOGICAL}}};
  TsScene *scene = ts_slide_draw(&slide, theme, NULL);
  ck_assert_ptr_nonnull(scene);
  return scene;
}

/* The grey theme has labels in three inks. */
START_TEST(a_pdf_has_each_label_and_colour_in_its_cell) {
  enum { ROWS = 96, COLUMNS = 64, CELL = 40 };
  const TsTheme *theme = _i ? &ts_theme_grey : &ts_theme_light;
  g_autoptr(TsScene) scene = scene_of("Sw<3,2,4> o 0 o (96,64):(64,1)", theme);
  g_autoptr(TsFigure) page = ts_figure_new((const TsScene *[]){scene}, 1, (TsFigureOptions){CELL});
  g_autofree char *pdf = scratch_path("cells.pdf"), *stem = scratch_path("cells"),
                  *png = scratch_path("cells.png");
  ck_assert(ts_export_file(page, pdf, 1, NULL));

  g_autofree char *listing = run_tool("pdftotext", "-bbox", pdf, "-");
  g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
  g_autofree double(*middles)[2] = g_malloc0_n((size_t)ROWS * COLUMNS, sizeof *middles);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) parts = g_strsplit(*line, "\"", -1);
    if (!strstr(*line, "<word") || !g_ascii_isdigit(parts[8][1]))
      continue;
    uint64_t offset = g_ascii_strtoull(parts[8] + 1, NULL, 10);
    for (int a = 0; a < 2 && offset < (uint64_t)ROWS * COLUMNS; a++)
      middles[offset][a] =
          (g_ascii_strtod(parts[1 + 2 * a], NULL) + g_ascii_strtod(parts[5 + 2 * a], NULL)) / 2 /
          TS_POINTS_PER_PIXEL;
  }

  g_free(run_tool("pdftoppm", "-r", "96", "-png", "-singlefile", pdf, stem));
  cairo_surface_t *image = cairo_image_surface_create_from_png(png);
  const uint32_t *pixels = (const void *)cairo_image_surface_get_data(image);
  /* Row 8 is the first that is not swizzled and has no number of a ruler. */
  const double *origin = middles[(size_t)8 * COLUMNS];
  for (int plain = 8 * COLUMNS; plain < ROWS * COLUMNS; plain++) {
    int row = plain / COLUMNS, column = plain % COLUMNS, offset = plain ^ (row % 8) << 2;
    double x = origin[TS_X] + column * CELL, y = origin[TS_Y] + (row - 8) * CELL;
    if (hypot(middles[offset][TS_X] - x, middles[offset][TS_Y] - y) > 0.5)
      ck_abort_msg("%d is not at (%d,%d)", offset, row, column);
    uint32_t pixel = pixels[(int)(y - 14) * cairo_image_surface_get_width(image) + (int)(x - 17)];
    if ((pixel | 0xff000000) != theme->palettes[TS_PALETTE_BANK][offset / 4 % 8])
      ck_abort_msg("(%d,%d) is %x", row, column, pixel);
  }
  cairo_surface_destroy(image);
}

/* U+FFFF, U+2028 and U+0085. */
START_TEST(odd_characters_lose_no_text) {
  const char *title = "one\xef\xbf\xbftwo\xe2\x80\xa8three\xc2\x85"
                      "four\x01  (\\";
  g_autofree char *pdf = scratch_path("odd.pdf"), *svg = scratch_path("odd.svg");
  assert_ran(cli("render", SMALL, "--title", title, "-o", pdf));
  assert_ran(cli("render", SMALL, "--title", title, "-o", svg));
  g_auto(GStrv) pages = pages_of(pdf);
  assert_contains(pages[0], "three four");
  g_autofree char *info = run_tool("pdfinfo", pdf), *markup = read_file(svg);
  assert_contains(info, "one\ufffdtwo three four   (\\");
  assert_contains(markup, "xml:space=\"preserve\">one\ufffdtwo three four   (\\<");
  ck_assert_ptr_null(strstr(markup, "\xef\xbf\xbf"));
}

/* Each row of this result has a colour that the rows above it lack. */
/* Snapping to pixels may move each glyph by half of one. */
START_TEST(a_wide_line_keeps_to_its_room) {
  const char *text = "→→→→ OQ@@ ⟹⟹";
  TsMask *mask = ts_text_mask(text, TS_FACE_BOLD, 100);
  ck_assert_double_le(mask->advance, ts_text_width(text, TS_FACE_BOLD, 100) + 40);
  g_atomic_rc_box_release(mask);
}

START_TEST(no_cell_of_an_svg_covers_its_hatching) {
  g_autofree char *svg = scratch_path("hatched.svg");
  assert_ran(cli("render", "composition(4:1, (4,2):(1,4))", "--step", "1", "-o", svg));
  g_autofree char *markup = read_file(svg);
  assert_contains(markup, "url(#hatch)");
  /* After the cells come lines, which are dark; cells are opaque and light. */
  ck_assert(
      !g_regex_match_simple("url\\(#hatch\\).*\\n<path fill=\"#[d-f].....\" d", markup, 0, 0));
}

START_TEST(an_svg_keeps_the_x_of_a_shape_from_its_digits) {
  g_autofree char *svg = scratch_path("shape.svg");
  assert_ran(cli("render", "tcgen05.ld.16x256b.x1", "-o", svg));
  g_autofree char *markup = read_file(svg);
  assert_contains(markup, "<title>tcgen05.ld.16x256b.x1<");
  assert_contains(markup, ".aligned.16<tspan>x</tspan>256b.x1.b32<");
}

START_TEST(a_machine_with_no_font_says_so) {
  g_autofree char *config = scratch_path("fonts.conf"), *png = scratch_path("bare.png"),
                  *pdf = scratch_path("bare.pdf"), *svg = scratch_path("bare.svg");
  ck_assert(g_file_set_contents(config, "<fontconfig/>", -1, NULL));
  g_setenv("FONTCONFIG_FILE", config, TRUE);
  assert_refused(cli("render", SMALL, "-o", png), "no font is installed");
  assert_refused(cli("learn", "banks", "-o", pdf), "no font is installed");
  assert_ran(cli("render", SMALL, "-o", svg));
}

START_TEST(a_pdf_too_thin_to_draw_is_refused) {
  g_autofree char *pdf = scratch_path("thin.pdf");
  assert_refused(cli("render", "(2,500000):(500000,1)", "--cell", "32", "-o", pdf),
                 "2^20 along a side");
}

/* The second page is much the larger. @dies may be NULL. */
static bool draw(int index, TsSequencePage *leaf, gpointer dies, GError **error G_GNUC_UNUSED) {
  if (dies && index == 2)
    ck_assert_int_eq(raise(SIGKILL), 0);
  leaf->scene = scene_of(index == 1 ? "(64,64):(64,1)" : SMALL, &ts_theme_light);
  return true;
}

static char *folder_with(const char *name, const char *file, char **old) {
  char *folder = scratch_path(name);
  *old = g_build_filename(folder, file, NULL);
  ck_assert(g_mkdir(folder, 0700) == 0);
  ck_assert(g_file_set_contents_full(*old, "old", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return folder;
}

static void assert_untouched(const char *folder, const char *old) {
  g_autofree char *kept = read_file(old);
  ck_assert_str_eq(kept, "old");
  ck_assert_msg(g_unlink(old) == 0 && g_rmdir(folder) == 0, "a file was left behind");
}

static const char *const names[][2] = {{"x.pdf", "x.pdf"}, {"x.svg", "x-01.svg"}};

START_TEST(a_full_disk_leaves_the_folder_as_it_was) {
  g_autofree char *old = NULL,
                  *folder = folder_with(_i ? "full-svg" : "full-pdf", names[_i][1], &old);
  g_autofree char *path = g_build_filename(folder, names[_i][0], NULL);
  struct rlimit usual;
  ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  ck_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max}) == 0);
  g_autoptr(GError) error = NULL;
  bool is_done = ts_export_sequence(&(TsSequence){NULL, 3, draw}, path, &error);
  ck_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0 && !is_done);
  assert_contains(error->message, _i ? "x-02.svg': File too large" : "x.pdf': File too large");
  assert_untouched(folder, old);
}

START_TEST(a_kill_while_drawing_leaves_the_folder_as_it_was) {
  g_autofree char *old = NULL,
                  *folder = folder_with(_i ? "kill-svg" : "kill-pdf", names[_i][1], &old);
  g_autofree char *path = g_build_filename(folder, names[_i][0], NULL);
  pid_t child = fork();
  if (child == 0)
    _exit(ts_export_sequence(&(TsSequence){NULL, 3, draw, path}, path, NULL));
  int status;
  ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
  assert_untouched(folder, old);
}

START_TEST(a_private_file_stays_private) {
  g_autofree char *old = NULL,
                  *folder = folder_with(_i ? "own-svg" : "own-pdf", names[_i][1], &old);
  g_autofree char *path = g_build_filename(folder, names[_i][0], NULL);
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 3, draw}, path, NULL));
  GStatBuf status;
  ck_assert(g_stat(old, &status) == 0 && status.st_size > 1000);
  ck_assert_int_eq(status.st_mode & 0777, 0600);
}

START_TEST(a_read_only_file_leaves_the_folder_as_it_was) {
  g_autofree char *old = NULL, *folder = folder_with("locked", "x-02.svg", &old);
  g_autofree char *path = g_build_filename(folder, "x.svg", NULL);
  g_autoptr(GError) error = NULL;
  ck_assert_int_eq(g_chmod(old, 0400), 0);
  ck_assert(!ts_export_sequence(&(TsSequence){NULL, 3, draw}, path, &error));
  assert_contains(error->message, "x-02.svg': it is read-only");
  assert_untouched(folder, old);
}

static void assert_shell_says(const char *folder, const char *script, const char *answer) {
  g_autofree char *out = output_of(folder, (const char *[]){"sh", "-ec", script, NULL});
  ck_assert_str_eq(g_strchomp(g_strdelimit(out, "\n", ' ')), answer);
}

static const char *const extensions[] = {"png", "svg", "tex", "tikz"};

START_TEST(only_untouched_files_of_an_earlier_export_are_removed) {
  g_autofree char *folder = scratch_path(extensions[_i]);
  g_autofree char *path = g_strdup_printf("%s/x.%s", folder, extensions[_i]);
  g_autofree char *single = ts_sequence_file_name(path, 19, 20);
  g_setenv("E", extensions[_i], TRUE);
  ck_assert_int_eq(g_mkdir(folder, 0700), 0);
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 100, draw}, path, NULL));
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 9, draw}, path, NULL));
  assert_ran(cli("render", SMALL, "-o", single));
  assert_shell_says(folder,
                    "sed -i s/Tilescope/tilescope/ x-03.$E; echo >> x-04.$E; chmod 444 x-05.$E; "
                    "mv x-06.$E y.$E; ln -s y.$E x-06.$E; cp x-07.$E x-10.$E; : > x-11.$E; "
                    "mkfifo x-12.$E; printf '?' | dd of=x-08.$E bs=1 seek=99 conv=notrunc 2>&1 | :",
                    "");
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 1, draw}, path, NULL));
  assert_shell_says(folder, "ls | cut -d. -f1",
                    "x-01 x-03 x-04 x-05 x-06 x-08 x-10 x-11 x-12 x-20 y");

  TsSequence careful = {NULL, 2, draw, .spares_others = true};
  ck_assert(ts_export_sequence(&careful, path, NULL));
  careful.count = 3;
  g_autoptr(GError) error = NULL;
  ck_assert(!ts_export_sequence(&careful, path, &error));
  assert_contains(error->message, "x-03.");
}

START_TEST(a_numbered_png_is_sound) {
  g_autofree char *path = scratch_path("sound.png"), *first = scratch_path("sound-01.png");
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 1, draw}, path, NULL));
  g_autoptr(GMappedFile) file = g_mapped_file_new(first, FALSE, NULL);
  const char *chunk = g_mapped_file_get_contents(file) + 8, *type = "";
  for (uint32_t length, sum; strncmp(type, "IEND", 4) != 0; chunk = type + 4 + length + 4) {
    memcpy(&length, chunk, 4);
    length = GUINT32_FROM_BE(length);
    type = chunk + 4;
    memcpy(&sum, type + 4 + length, 4);
    ck_assert_uint_eq(GUINT32_FROM_BE(sum), crc32(0, (const Bytef *)type, 4 + length));
  }
  ck_assert_ptr_eq(chunk, g_mapped_file_get_contents(file) + g_mapped_file_get_length(file));
}

#define PNG_COLOR_TYPE 25 /* its place in the file */
#define PNG_PALETTE_END 810
#define TALL "Sw<3,3,3> o 0 o (128,64):(64,1)"

/* Labels, hatching, arrows, text on its side, new colours in late strips, and too many colours. */
static const struct {
  const char *text;
  TsStyle style;
  double cell, scale;
  int color_type; /* 3 is indexed, 2 is RGB, and 0 either */
} images[] = {
    {TALL, {&ts_theme_light, TS_VIEW_LOGICAL}, 32, 1, 3},
    {TALL, {&ts_theme_dark, TS_VIEW_BOTH}, 13, 1.3},
    {TALL, {&ts_theme_grey, TS_VIEW_LOGICAL, TS_COLOR_BANK}, 32, 1, 2},
    {"(64,40):(48,1)", {&ts_theme_dark, TS_VIEW_MEMORY, TS_COLOR_NONE}, 32, 2, 3},
    {"((32,8),16):((16,512),1)", {&ts_theme_light, TS_VIEW_LOGICAL, TS_COLOR_TILE}, 32, 1, 3},
    {"(256,16):(16,1)", {&ts_theme_light, TS_VIEW_LOGICAL}, 32, 1, 2},
    {"(64,8):(1,64)", {&ts_theme_light, TS_VIEW_LOGICAL, TS_COLOR_NONE, 8}, 12, 1, 3},
    {"Sw<2,1,3>", {&ts_theme_light, TS_VIEW_LOGICAL, TS_COLOR_NONE}, 0, 8},
    {"tcgen05.mma", {&ts_theme_dark, TS_VIEW_LOGICAL}, 0, 1},
};

/* libpng reads back what the window's canvas paints in one piece, whatever the threads' timing. */
START_TEST(a_palette_loses_no_pixel) {
  TsSlide slide = {{{(char *)images[_i].text, ""}}, {images[_i].style}};
  g_autoptr(TsScene) scene = ts_slide_draw(&slide, images[_i].style.theme, NULL);
  g_autoptr(TsFigure) page =
      ts_figure_new((const TsScene *[]){scene}, 1, (TsFigureOptions){images[_i].cell});
  g_autofree char *path = scratch_path("palette.png");
  ck_assert(ts_export_file(page, path, images[_i].scale, NULL));
  g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapped);
  g_autoptr(GBytes) again = ts_export(page, TS_FORMAT_PNG, images[_i].scale, NULL);
  /* Only the palettes are compared, since ISA-L does not always compress the same data alike. */
  if (g_mapped_file_get_contents(mapped)[PNG_COLOR_TYPE] == 3)
    ck_assert_mem_eq(g_bytes_get_data(file, NULL), g_bytes_get_data(again, NULL), PNG_PALETTE_END);
  if (images[_i].color_type)
    ck_assert_int_eq(g_mapped_file_get_contents(mapped)[PNG_COLOR_TYPE], images[_i].color_type);
  if (_i == 0) /* a tenth of what tensor-layouts 0.3.2 writes */
    ck_assert_uint_lt(g_bytes_get_size(file), 753000);

  cairo_surface_t *image = cairo_image_surface_create_from_png(path);
  ck_assert_int_eq(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
  int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
  size_t bytes = sizeof(uint32_t) * (size_t)width * (size_t)height;
  g_autofree uint32_t *pixels = g_malloc(bytes);
  TsRaster raster;
  ts_raster_init(&raster, pixels, width, height, 0, images[_i].scale, page->theme->background);
  ts_figure_paint(page, &raster.canvas);
  ck_assert(memcmp(cairo_image_surface_get_data(image), pixels, bytes) == 0);
  cairo_surface_destroy(image);
}

static void add(TCase *tests) {
  tcase_add_loop_test(tests, a_pdf_has_each_label_and_colour_in_its_cell, 0, 2);
  tcase_add_test(tests, odd_characters_lose_no_text);
  tcase_add_test(tests, a_wide_line_keeps_to_its_room);
  tcase_add_test(tests, no_cell_of_an_svg_covers_its_hatching);
  tcase_add_test(tests, an_svg_keeps_the_x_of_a_shape_from_its_digits);
  tcase_add_test(tests, a_machine_with_no_font_says_so);
  tcase_add_test(tests, a_pdf_too_thin_to_draw_is_refused);
  add_table_test(tests, a_full_disk_leaves_the_folder_as_it_was, names);
  add_table_test(tests, a_kill_while_drawing_leaves_the_folder_as_it_was, names);
  add_table_test(tests, a_private_file_stays_private, names);
  tcase_add_test(tests, a_read_only_file_leaves_the_folder_as_it_was);
  add_table_test(tests, only_untouched_files_of_an_earlier_export_are_removed, extensions);
  tcase_add_test(tests, a_numbered_png_is_sound);
  add_table_test(tests, a_palette_loses_no_pixel, images);
}

int main(void) { return run_tests("export", add); }
