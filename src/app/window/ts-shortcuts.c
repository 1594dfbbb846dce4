#include "app/window/ts-shortcuts.h"

#include "app/widgets/ts-widgets.h"
#include "app/window/ts-pages.h"

typedef struct {
  const char *title;
  const char *action;  /* NULL for a key that a widget takes itself */
  const char *keys[4]; /* none for a heading. The first is the one that is shown */
} Row;

/* The first group begins with the pages, which are Alt+1 and so on. */
static const Row rows[] = {
    {N_("Pages")},
    {N_("Back"), "win.back", {"<Alt>Left"}},
    {N_("Forward"), "win.forward", {"<Alt>Right"}},
    {N_("Go to the expression or the code"), "win.focus-expression", {"<Control>l"}},
    {N_("Paste as the expression"), NULL, {"<Control>v"}},
    {N_("Next layout of a pasted text"), NULL, {"Page_Down"}},
    {N_("Go to the figure, or its next view"), "win.focus-figure", {"F6"}},
    {N_("Search the catalog"), "win.focus-search", {"<Control>f"}},
    {N_("Find an MMA instruction"), "win.browse-instructions", {"<Control>i"}},
    {N_("Details"), "win.inspect::details", {"<Alt>7"}},
    {N_("Identify, or Tiles"), "win.inspect::identify", {"<Alt>8"}},
    {N_("Banks, or MMAs"), "win.inspect::banks", {"<Alt>9"}},
    {N_("Apply the best fix"), NULL, {"<Alt>f"}},
    {N_("Sidebar"), "win.show-catalog", {"F9"}},
    {N_("Inspector"), "win.show-inspector", {"<Shift>F9"}},

    {N_("The figure")},
    {N_("Find elements"), "win.find", {"<Control>j"}},
    {N_("Move the selection, with any arrow"), NULL, {"Right"}},
    {N_("Move it by 8 cells"), NULL, {"<Control>Right"}},
    {N_("Select in the next operand"), NULL, {"space"}},
    {N_("Clear the selection and the highlight"), NULL, {"Escape"}},
    {N_("Zoom In"), "win.zoom-in", {"<Control>plus", "<Control>equal"}},
    {N_("Zoom Out"), "win.zoom-out", {"<Control>minus"}},
    {N_("Zoom to Fit"), "win.zoom-fit", {"<Control>0"}},
    {N_("Logical view"), "win.views::logical", {"<Control>1"}},
    {N_("Memory view"), "win.views::memory", {"<Control>2"}},
    {N_("Both views"), "win.views::both", {"<Control>3"}},
    {N_("Merge vectors and registers"), "win.merge", {"<Control>m"}},
    {N_("Transpose"), "win.transpose", {"<Control>r"}},
    {N_("Pin as B, to compare with"), "win.pin", {"<Control>b"}},
    {N_("Next difference or problem"), "win.next-difference", {"<Control>g"}},

    {N_("Running a GEMM or a kernel")},
    {N_("Go to the examples or the launch"), "win.edit-launch", {"<Alt>6"}},
    {N_("Run"), "win.run", {"<Control>Return"}},
    {N_("Next stage"), "win.step-stage(1)", {"<Control>Page_Down"}},
    {N_("Previous stage"), "win.step-stage(-1)", {"<Control>Page_Up"}},
    {N_("Show the prediction"), "win.show-predicted", {"<Control>p"}},
    {N_("Play or pause the run"), "win.play", {"<Alt>p"}},

    {N_("Teaching")},
    {N_("Unfold the expression"), "win.unfold", {"<Control>u"}},
    {N_("Next step"), "win.step(1)", {"<Alt>Page_Down"}},
    {N_("Previous step"), "win.step(-1)", {"<Alt>Page_Up"}},
    {N_("On in a lesson"), "win.lesson-step(1)", {"<Alt>Down"}},
    {N_("Back in a lesson"), "win.lesson-step(-1)", {"<Alt>Up"}},
    {N_("Pin a note"), "win.pin-note", {"<Control>n"}},
    {N_("Pin or unpin a highlight"), "win.pin-highlight", {"<Control>d"}},
    {N_("Edit the notes"), "win.show-notes", {"<Control><Shift>n"}},
    {N_("Edit the caption"), "win.edit-caption", {"<Control>k"}},
    {N_("Hide the expression on slides"), "win.hide-expression", {"<Control>h"}},
    {N_("Present"), "win.present", {"F5"}},

    {N_("Tabs")},
    {N_("New tab"), "win.new-tab", {"<Control>t"}},
    {N_("Close the tab"), "win.close-tab", {"<Control>w"}},
    {N_("Reopen a closed tab"), "win.reopen-tab", {"<Control><Shift>t"}},
    {N_("Rename the tab"), "win.rename-tab", {"F2"}},
    {N_("Next tab"), "win.step-tab(1)", {"<Control>Tab"}},
    {N_("Previous tab"),
     "win.step-tab(-1)",
     {"<Control><Shift>Tab", "<Control><Shift>ISO_Left_Tab"}},
    {N_("Move the tab right"), "win.move-tab(1)", {"<Control><Shift>Page_Down"}},
    {N_("Move the tab left"), "win.move-tab(-1)", {"<Control><Shift>Page_Up"}},

    {N_("Files")},
    {N_("Open a file"), "win.open", {"<Control>o"}},
    {N_("Save the workspace or the trace"), "win.save", {"<Control>s"}},
    {N_("Save the workspace under a new name"), "win.save-workspace-as", {"<Control><Shift>s"}},
    {N_("Export a PNG"), "win.export::png", {"<Control>e"}},
    {N_("Export an SVG"), "win.export::svg", {"<Control><Shift>e"}},
    {N_("Open the Export menu"), NULL, {"<Alt>x"}},
    {N_("Copy as an image"), "win.copy-image", {"<Control><Shift>c"}},
    {N_("Cancel slow work"), NULL, {"<Alt>c"}},
    {N_("Open the main menu"), NULL, {"F10"}},
    {N_("Help"), "win.help", {"F1"}},
    {N_("Keyboard Shortcuts"), "win.shortcuts", {"<Control>question"}},
    {N_("Close the window"), "win.close", {"<Control>q"}},
};

static GArray *list_rows(TsArena *arena) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Row));
  g_array_append_vals(all, rows, G_N_ELEMENTS(rows));
  for (guint i = 0; ts_page_infos[i].name; i++) {
    Row row = {ts_page_infos[i].title,
               ts_format(arena, "win.page::%s", ts_page_infos[i].name),
               {ts_page_infos[i].key}};
    g_array_insert_val(all, i + 1, row);
  }
  return all;
}

void ts_shortcuts_install(GtkApplication *application) {
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GArray) all = list_rows(arena);
  for (guint i = 0; i < all->len; i++) {
    const Row *row = &g_array_index(all, Row, i);
    if (row->action)
      gtk_application_set_accels_for_action(application, row->action, row->keys);
  }
}

static GtkWidget *new_row(const Row *row) {
  guint key;
  GdkModifierType modifiers;
  gtk_accelerator_parse(row->keys[0], &key, &modifiers);
  g_autofree char *keys = gtk_accelerator_get_label(key, modifiers);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
  gtk_box_append(GTK_BOX(box), ts_paragraph_new(_(row->title), ""));
  gtk_box_append(GTK_BOX(box), ts_label_new(keys, "accent"));
  return box;
}

/* GtkShortcutsWindow would not show them all at once on a small screen. */
void ts_shortcuts_show(GtkWindow *parent) {
  static const char *const column_of_group[] = {"left",   "middle", "left",
                                                "middle", "right",  "right"};
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/tilescope/Tilescope/shortcuts-window.ui");
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GArray) all = list_rows(arena);
  GtkWidget *column = NULL;
  for (guint i = 0, group = 0; i < all->len; i++) {
    const Row *row = &g_array_index(all, Row, i);
    GtkWidget *line = row->keys[0] ? new_row(row) : ts_label_new(_(row->title), "heading");
    if (!row->keys[0]) {
      column = GTK_WIDGET(gtk_builder_get_object(
          builder, column_of_group[group++ % G_N_ELEMENTS(column_of_group)]));
      gtk_widget_set_margin_top(line, gtk_widget_get_first_child(column) ? 12 : 0);
    }
    gtk_box_append(GTK_BOX(column), line);
  }
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  gtk_window_set_transient_for(window, parent);
  gtk_window_present(window);
}
