#include "figure/scene/accesses.h"

#include "figure/scene/scene-build.h"

TsScene *ts_scene_new_accesses(TsDocument *document, const TsAccessSide *sides, int count,
                               const TsSpotlight *centre, const TsStyle *style, GError **error) {
  g_autoptr(TsScene) scene = ts_scene_begin(document, style);
  TsSheet *sheet = ts_scene_add_sheet(scene);
  for (int i = 0; i < count; i++)
    if (!ts_scene_add_plot(scene, sheet, document->parts, document->arena, style, true, false,
                           error))
      return NULL;
  ts_scene_set_spotlight(scene, document->parts, centre);
  ts_scene_crop_to_spotlight(scene);
  const char *format = sheet->plots[0]->is_cropped ? _("a part: %s") : "%s";
  const TsGridAxis *axes = sheet->plots[0]->grid.axes;
  bool is_wide = !sheet->plots[0]->merged && axes[TS_X].structure.size > axes[TS_Y].structure.size;
  for (int i = 0; i < count; i++) {
    sheet->plots[i]->slot[is_wide ? TS_Y : TS_X] = i;
    sheet->plots[i]->heading = ts_join(scene->arena, sides[i].heading, NULL);
    sheet->plots[i]->caption = ts_format(scene->arena, format, sides[i].caption);
    sheet->plots[i]->spotlight = ts_spotlight_copy(scene->arena, sides[i].spotlight);
  }
  return g_steal_pointer(&scene);
}
