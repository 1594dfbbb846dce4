/* What colour says about an element. */
#pragma once

#include "figure/scene/theme.h"
#include "layout/mapping.h"

#define TS_MAX_COLORS 96

typedef enum {
  TS_COLOR_AUTO,
  TS_COLOR_CHUNK,
  TS_COLOR_VECTOR,
  TS_COLOR_BANK,
  TS_COLOR_OFFSET,
  TS_COLOR_ROW,
  TS_COLOR_COLUMN,
  TS_COLOR_TILE,
  TS_COLOR_THREAD,
  TS_COLOR_WARP,
  TS_COLOR_REGISTER,
  TS_COLOR_CTA,
  TS_COLOR_NONE,
  TS_N_COLOR_MODES,
} TsColorMode;

/* For --color, and translated for people. */
const char *ts_color_mode_name(TsColorMode mode);
const char *ts_color_mode_title(TsColorMode mode);
bool ts_color_mode_applies(TsColorMode mode, const TsMapping *mapping);

/* The mode that shows the most in these views. */
TsColorMode ts_color_mode_default(const TsMapping *mapping, bool shows_tile, bool shows_memory);

typedef struct {
  TsColor fill, ink;
} TsPaint;

typedef enum {
  TS_STRENGTH_FULL,
  TS_STRENGTH_DIMMED, /* beyond what a descriptor's first MMA reads */
  TS_STRENGTH_FADED,  /* behind a highlight */
  TS_N_STRENGTHS,
} TsStrength;

#define TS_UNTINTED TS_MAX_COLORS /* the colour of a cell that takes no part */

typedef struct {
  int color;
  bool is_padding, is_break;
} TsTint;

/* Colours and marks that depend on more than the mapping, such as the tiles of a divide. */
typedef struct TsTinter {
  TsTint (*tint)(const struct TsTinter *tinter, int64_t element, int64_t target);
  const char *title;
  int64_t count; /* of the things that it tells apart */
  bool is_ramp, repeats, hides_numbers, has_padding;
  const char *break_meaning; /* NULL if no cell is a break */
  const char *const *names;  /* may be NULL. For the legend, of each colour; NULL if it is unused */
} TsTinter;

typedef struct {
  TsColorMode mode;
  const TsMapping *mapping;
  const char *title;  /* for the legend */
  int count;          /* of colours in use */
  bool repeats;       /* there are more things than colours */
  bool hides_numbers; /* since colour n is not that of thing n */
  int64_t low, high;  /* the ends of a ramp */
  int vector_axis;
  int64_t vector_bits; /* of the elements in one: 128, less any padding */
  int64_t tile[2];
  const TsTinter *tinter; /* may be NULL */
  bool is_tinted;         /* the tinter gives the colours too, not just the marks */
  TsPaint paints[TS_N_STRENGTHS][TS_MAX_COLORS + 1];
} TsColoring;

void ts_coloring_init(TsColoring *coloring, TsColorMode mode, const TsMapping *mapping,
                      const TsTheme *theme);
void ts_coloring_set_tinter(TsColoring *coloring, const TsTinter *tinter, bool gives_colors,
                            const TsTheme *theme);
void ts_coloring_set_fill(TsColoring *coloring, int index, TsColor fill, const TsTheme *theme);
/* False for the colour of a thread that takes no part, as in Volta's quad pairs. */
bool ts_coloring_uses(const TsColoring *coloring, int index);
int ts_coloring_index(const TsColoring *coloring, int64_t element, int64_t target);
