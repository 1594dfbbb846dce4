#include "app/ts-picture.h"

void ts_picture_begin(TsRaster *raster, GtkWidget *widget, int width, int height,
                      TsColor background) {
  int scale = gtk_widget_get_scale_factor(widget);
  width = MAX(width, 1) * scale;
  height = MAX(height, 1) * scale;
  ts_raster_init(raster, g_new(uint32_t, (size_t)width * (size_t)height), width, height, 0, scale,
                 background);
}

GdkTexture *ts_picture_end(TsRaster *raster) {
  size_t stride = (size_t)raster->width * sizeof(uint32_t);
  g_autoptr(GBytes) bytes = g_bytes_new_take(raster->pixels, stride * (size_t)raster->height);
  return gdk_memory_texture_new(raster->width, raster->height, GDK_MEMORY_DEFAULT, bytes, stride);
}

GdkRGBA ts_picture_rgba(TsColor color, float opacity) {
  return (GdkRGBA){(float)(color >> 16 & 255) / 255, (float)(color >> 8 & 255) / 255,
                   (float)(color & 255) / 255, opacity};
}

graphene_rect_t ts_picture_rect(TsBox box) {
  return GRAPHENE_RECT_INIT((float)box.low[TS_X], (float)box.low[TS_Y],
                            (float)ts_box_size(box, TS_X), (float)ts_box_size(box, TS_Y));
}
