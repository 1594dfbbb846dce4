/* What a figure shows, with no size or position yet. The window and the exports draw the same one.
 *
 * A scene has sheets, which zoom on their own. A sheet has plots, which share one zoom. */
#pragma once

#include "analysis/compare/relation.h"
#include "analysis/query.h"
#include "analysis/unfold/unfold.h"
#include "figure/scene/annotation.h"
#include "figure/scene/coloring.h"
#include "figure/scene/spotlight.h"

#define TS_MAX_SHEETS 4
#define TS_MAX_HIGHLIGHTS 64

typedef enum { TS_VIEW_LOGICAL = 1, TS_VIEW_MEMORY = 2, TS_VIEW_BOTH = 3 } TsViews;

/* Ends with NULL. */
extern const char *const ts_view_names[];

#define TS_MERGE_AUTO 0       /* only elements narrower than a byte */
#define TS_MERGE_NATURAL (-1) /* a 16-byte vector, or a register */

typedef struct {
  const TsTheme *theme;
  TsViews views;
  TsColorMode color;
  int64_t merge; /* elements in one cell */
  bool transposed;
  const char *operand; /* draw only this part; may be NULL */
} TsStyle;

struct TsPlot {
  TsGrid grid;
  const TsPart *part;
  const char *heading, *caption;
  int slot[2]; /* its column and row in the sheet */
  bool is_memory, merged;
  bool shrinks; /* a merged run takes the space of one cell */
  TsColoring coloring;
  TsColoring overview;     /* for cells too small to tell colours apart */
  bool recolors_for_banks; /* from vectors to chunks, while it has a spotlight */
  bool is_cropped;
  double label_ems[2][2]; /* see ts_label_measure() */

  bool has_highlight;
  int n_highlights;
  TsQuery *highlights;
  TsCellBox related; /* the row or column that they light, if they follow from the selection */
  const TsSpotlight *spotlight; /* may be NULL */

  const TsMapping *rival; /* set if it differs: cells where it does are marked */
  const TsComparison *comparison;

  double scale[2]; /* of its cells, against the sheet's zoom; 0 for the usual size */
  TsAnnotation *annotations;
  int n_notes;
  TsPlotNote *notes;
};

struct TsSheet {
  const TsTheme *theme;
  int n_plots;
  TsPlot *plots[TS_MAX_OPERANDS];
  const TsScene *scene;
  int n_insets;
  TsInset *insets[TS_MAX_INSETS];
};

/* What a descriptor says about the tile of @part. NULL if it marks nothing on it. */
static inline const TsBitWord *ts_part_descriptor(const TsPart *part) {
  return part->bit_word && part->bit_word->reach[0] ? part->bit_word : NULL;
}

/* An element of a part. In a linked scene it stands for the same one in the other parts. */
typedef struct {
  const TsPart *part; /* NULL: nothing */
  int64_t element;
} TsPick;

/* The element of @plot that stands for @pick of another part, or -1. */
typedef int64_t (*TsLinkFunc)(const TsScene *scene, const TsPlot *plot, TsPick pick);

struct TsScene {
  TsArena *arena;
  const TsTheme *theme;
  TsDocument *documents[2]; /* the second only in a comparison */
  const char *title;        /* code; may have two lines */
  const char *subtitle;
  bool has_auto_color;
  bool hides_expression; /* on a slide or in an export */
  int n_sheets;
  TsSheet sheets[TS_MAX_SHEETS];
  const char *caption; /* the user's or a lesson's; may be NULL */
  TsPick selection;
  TsLinkFunc link; /* may be NULL */
  /* A drawing beside the sheets, from the top of @area; may be NULL. It returns its height, and
   * with no canvas only measures. */
  double (*paint_banner)(struct TsCanvas *canvas, const TsScene *scene, TsBox area);
  double banner_width; /* that it needs in an exported figure */
  const TsStep *step;  /* of an unfolded expression, if it shows one. Its document keeps it. */
  const TsRelation *relation;     /* of a comparison; may be NULL */
  struct TsMachineScene *machine; /* it is drawn in place of sheets; may be NULL */
  void (*follow)(TsScene *scene); /* takes up a new selection; may be NULL */
  int64_t shown_slot;             /* of B: its thread's moves are drawn while nothing is selected */
};

TsScene *ts_scene_new(TsDocument *document, const TsStyle *style, GError **error);

void ts_scene_free(TsScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsScene, ts_scene_free)

/* The @index-th plot over all sheets, or NULL. */
TsPlot *ts_scene_plot(const TsScene *scene, int index);

/* The element of @plot that stands for @pick, or -1. */
int64_t ts_scene_follow(const TsScene *scene, const TsPlot *plot, TsPick pick);

/* A place is a column-major index in the tile that a mapping of rank 2 or more is about. The second
 * of these gives -1 if the mapping has no element there. */
int64_t ts_place_of(const TsMapping *mapping, int64_t element);
int64_t ts_element_at_place(const TsMapping *mapping, int64_t place);

/* Fades all but the elements that some highlight matches. */
bool ts_scene_highlight(TsScene *scene, const char *query, GError **error);

/* Highlights @element of @part, and what it meets in the other parts. */
void ts_scene_highlight_related(TsScene *scene, const TsPart *part, int64_t element);
void ts_scene_clear_highlights(TsScene *scene);

/* Gives the plots of @part a copy of @spotlight, which may be NULL. With no part, clears all. */
void ts_scene_set_spotlight(TsScene *scene, const TsPart *part, const TsSpotlight *spotlight);

/* For export: cuts long plots down to the rows and columns around their spotlight. */
void ts_scene_crop_to_spotlight(TsScene *scene);
