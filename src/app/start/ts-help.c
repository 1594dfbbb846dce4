#include "app/start/ts-help.h"

#include "app/widgets/ts-widgets.h"
#include "base/file.h"
#include "document/help.h"

#include <adwaita.h>

#define INSTALLED_MANUAL "../share/doc/tilescope"

#define TS_TYPE_HELP (ts_help_get_type())
G_DECLARE_FINAL_TYPE(TsHelp, ts_help, TS, HELP, AdwPreferencesWindow)

struct _TsHelp {
  AdwPreferencesWindow parent;
  TsShowLesson show_lesson;
  GPtrArray *lessons;
  char *manual; /* the folder that has README.md and docs; may be NULL */
  AdwPreferencesPage *typing, *reading;
  AdwPreferencesGroup *lesson_group, *manual_group;
};

G_DEFINE_FINAL_TYPE(TsHelp, ts_help, ADW_TYPE_PREFERENCES_WINDOW)

static GtkWidget *main_window(GtkWidget *help) {
  return GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(help)));
}

static void try_example(GtkWidget *help, const char *action G_GNUC_UNUSED, GVariant *text) {
  gtk_widget_hide(help);
  if (ts_is_example(g_variant_get_string(text, NULL))) {
    gtk_widget_activate_action(main_window(help), "win.open-kernel", "^ay",
                               g_variant_get_string(text, NULL));
    return;
  }
  gtk_widget_activate_action(main_window(help), "win.page", "s", "explore");
  gtk_widget_activate_action(main_window(help), "win.visit", "(is)", TS_A,
                             g_variant_get_string(text, NULL));
}

static void open_lesson(GtkWidget *help, const char *action G_GNUC_UNUSED, GVariant *number) {
  TsHelp *self = TS_HELP(help);
  if (g_variant_get_uint32(number) >= self->lessons->len)
    return;
  gtk_widget_hide(help);
  self->show_lesson(GTK_ROOT(main_window(help)),
                    ts_lesson_copy(self->lessons->pdata[g_variant_get_uint32(number)]));
}

static void show_keys(GtkWidget *help, const char *action G_GNUC_UNUSED,
                      GVariant *value G_GNUC_UNUSED) {
  gtk_widget_hide(help);
  gtk_widget_activate_action(main_window(help), "win.shortcuts", NULL);
}

static void open_manual(GtkWidget *help, const char *action G_GNUC_UNUSED, GVariant *page) {
  g_autofree char *path =
      g_build_filename(TS_HELP(help)->manual, g_variant_get_string(page, NULL), NULL);
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  if (uri)
    gtk_show_uri(GTK_WINDOW(help), uri, GDK_CURRENT_TIME);
}

/* @action, which takes @target, may be NULL. */
static AdwActionRow *add_row(AdwPreferencesGroup *group, const char *title, const char *text,
                             const char *action, GVariant *target) {
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *text_markup = g_markup_escape_text(text, -1);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle",
                                   text_markup, "activatable", action != NULL, NULL);
  if (action) {
    g_object_set(row, "action-target", target, "action-name", action, NULL);
    adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
  }
  adw_preferences_group_add(group, GTK_WIDGET(row));
  return row;
}

static void add_topics(AdwPreferencesPage *page, const TsHelpTopic *topics) {
  AdwPreferencesGroup *group = NULL;
  for (const TsHelpTopic *topic = topics; topic->title; topic++) {
    if (topic->heading) {
      group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(topic->heading), NULL);
      adw_preferences_page_add(page, group);
    }
    AdwActionRow *row =
        add_row(group, _(topic->title), topic->text ? _(topic->text) : topic->example,
                topic->example ? "help.try" : NULL,
                topic->example ? g_variant_new_string(topic->example) : NULL);
    gtk_widget_add_css_class(GTK_WIDGET(row), topic->text ? "explanation" : "example");
  }
}

/* Beside the installed program, or at the top of the tree that it was built in. */
static char *find_manual(void) {
  static const char *const places[] = {INSTALLED_MANUAL, "../.."};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *place = ts_file_beside_program(places[i]);
    g_autofree char *page = g_build_filename(place, "docs", "window.md", NULL);
    if (g_file_test(page, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&place);
  }
  return NULL;
}

static void add_manual(TsHelp *self) {
  self->manual = find_manual();
  g_autofree char *expected = ts_file_beside_program(INSTALLED_MANUAL);
  g_autofree char *shown = g_filename_display_name(self->manual ? self->manual : expected);
  g_autofree char *where = g_markup_printf_escaped(
      self->manual ? _("Markdown pages in %s")
                   : _("It is not in %s, where “meson install” puts it. The same pages are "
                       "README.md and the docs folder of Tilescope's source."),
      shown);
  adw_preferences_group_set_description(self->manual_group, where);
  for (const TsManualPage *page = ts_manual_pages; self->manual && page->title; page++)
    add_row(self->manual_group, _(page->title), page->path, "help.manual",
            g_variant_new_string(page->path));
}

GtkWindow *ts_help_new(GtkWindow *parent, TsShowLesson show_lesson) {
  TsHelp *self = g_object_new(TS_TYPE_HELP, "transient-for", parent, NULL);
  self->show_lesson = show_lesson;
  return GTK_WINDOW(self);
}

static void ts_help_finalize(GObject *object) {
  g_ptr_array_unref(TS_HELP(object)->lessons);
  g_free(TS_HELP(object)->manual);
  G_OBJECT_CLASS(ts_help_parent_class)->finalize(object);
}

static void ts_help_class_init(TsHelpClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = ts_help_finalize;
  gtk_widget_class_install_action(widget_class, "help.try", "s", try_example);
  gtk_widget_class_install_action(widget_class, "help.lesson", "u", open_lesson);
  gtk_widget_class_install_action(widget_class, "help.keys", NULL, show_keys);
  gtk_widget_class_install_action(widget_class, "help.manual", "s", open_manual);
  ts_widget_class_set_template(klass, "ts-help.ui");
  TS_BIND_CHILDREN(klass, TsHelp, typing, reading, lesson_group, manual_group);
}

/* The Learn page reports the lessons that cannot be read. */
static void ts_help_init(TsHelp *self) {
  gtk_widget_init_template(GTK_WIDGET(self)); /* its wrapped labels are libadwaita's own */
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
  add_topics(self->typing, ts_help_typing);
  add_topics(self->reading, ts_help_reading);
  self->lessons = ts_lessons_list(problems);
  for (guint i = 0; i < self->lessons->len; i++) {
    const TsLesson *lesson = self->lessons->pdata[i];
    g_autofree char *summary = ts_prose_plain(lesson->summary ? lesson->summary : "");
    add_row(self->lesson_group, lesson->title, summary, "help.lesson", g_variant_new_uint32(i));
  }
  add_manual(self);
}
