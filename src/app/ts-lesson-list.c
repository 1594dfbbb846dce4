#include "app/ts-lesson-list.h"

#include "app/ts-widgets.h"

static GtkWidget *row_new(const TsLesson *lesson, int index, bool is_done) {
  g_autofree char *number = g_strdup_printf("%d", index + 1);
  GtkWidget *mark = is_done ? gtk_image_new_from_icon_name("emblem-ok-symbolic")
                            : ts_label_new(number, "dim-label numeric");
  ts_widget_set_class(mark, "success", is_done);
  g_object_set(mark, "width-request", 20, "valign", GTK_ALIGN_START, NULL);
  GtkWidget *lines = gtk_box_new(GTK_ORIENTATION_VERTICAL, 1);
  gtk_box_append(GTK_BOX(lines), ts_paragraph_new(lesson->title, "heading"));
  gtk_box_append(GTK_BOX(lines), ts_paragraph_new(lesson->summary, "caption dim-label"));
  GtkWidget *box = ts_make_row(
      g_object_new(GTK_TYPE_BOX, "spacing", 8, "margin-top", 6, "margin-bottom", 6, NULL));
  gtk_box_append(GTK_BOX(box), mark);
  gtk_box_append(GTK_BOX(box), lines);
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "action-target",
                                g_variant_new_int32(index), "action-name", "learn.open", NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, lesson->title,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 is_done ? _("Done") : lesson->summary, -1);
  return row;
}

static void append_inset(GtkWidget *box, GtkWidget *label, int above) {
  g_object_set(label, "margin-start", 14, "margin-end", 14, "margin-top", above, NULL);
  gtk_box_append(GTK_BOX(box), label);
}

GtkWidget *ts_lesson_list_new(const GPtrArray *lessons, const GPtrArray *problems) {
  GtkWidget *rows = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class(rows, "navigation-sidebar");
  gtk_accessible_update_property(GTK_ACCESSIBLE(rows), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Lessons"),
                                 -1);
  guint n_done = 0;
  for (guint i = 0; i < lessons->len; i++) {
    bool is_done = ts_lesson_is_done(lessons->pdata[i]);
    n_done += is_done;
    gtk_list_box_append(GTK_LIST_BOX(rows), row_new(lessons->pdata[i], (int)i, is_done));
  }
  g_autofree char *count = g_strdup_printf(_("%u of %u done"), n_done, lessons->len);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  append_inset(box, ts_label_new(_("Lessons"), "title-3"), 14);
  append_inset(
      box,
      ts_paragraph_new(n_done ? count : _("From a layout's strides to a Blackwell GEMM, in order."),
                       "dim-label numeric"),
      2);
  for (guint i = 0; i < problems->len; i++)
    append_inset(box, ts_paragraph_new(((GError *)problems->pdata[i])->message, "error"), 8);
  gtk_box_append(GTK_BOX(box), rows);
  GtkWidget *viewport =
      g_object_new(GTK_TYPE_VIEWPORT, "child", box, "scroll-to-focus", TRUE, NULL);
  return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child",
                      viewport, NULL);
}
