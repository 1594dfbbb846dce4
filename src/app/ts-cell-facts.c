#include "app/ts-cell-facts.h"

#include "analysis/facts.h"
#include "app/ts-widgets.h"

#define MOST_OWNERS_LISTED 8
#define MOST_BITS_SHOWN 16

static char *query_for(const TsCellFact *fact) {
  static const char *const shared[] = {"cta",      "bank",      "chunk",       "thread", "warp",
                                       "register", "tmem_lane", "tmem_column", NULL};
  return g_strv_contains(shared, fact->key)
             ? g_strdup_printf("%s=%" PRId64, fact->key, fact->numbers[0])
             : NULL;
}

static GtkWidget *value_of(const TsCellFact *fact, const char *query) {
  if (!query)
    return ts_paragraph_new(fact->text, "numeric");
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "label", fact->text, "halign", GTK_ALIGN_START, "tooltip-text",
                   _("Highlight the elements that share this"), "css-classes",
                   (const char *[]){"flat", "fact", "numeric", NULL}, NULL);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", query);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.highlight");
  return button;
}

static void append_other_owners(GtkWidget *form, const TsMapping *mapping, int64_t element) {
  if ((!mapping->has_closed_inverse && !mapping->owner_table) ||
      mapping->fragment.holder == TS_HELD_IN_COMMON)
    return;
  TsOwners owners = ts_mapping_locate(mapping, ts_mapping_at(mapping, element));
  int64_t listed[MOST_OWNERS_LISTED];
  int count = ts_mapping_list_owners(mapping, owners, MOST_OWNERS_LISTED, listed);
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; i < count; i++) {
    g_string_append(text, i ? " " : "");
    ts_describe_owner(mapping, listed[i], text);
  }
  g_autofree char *owned = owners.count > count ? g_strdup_printf(_("%s and %" PRId64 " more"),
                                                                  text->str, owners.count - count)
                                                : g_strdup(text->str);
  if (owners.count > 1)
    ts_form_append(form, _("Shared by"), ts_paragraph_new(owned, "numeric"));
}

static void attach_bits(GtkGrid *grid, int row, const char *name, int64_t value, int64_t mask,
                        int low, int high, const char *accent) {
  GtkWidget *title = ts_label_new(name, "dim-label caption");
  g_object_set(title, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_grid_attach(grid, title, -1, row, 1, 1);
  if (accent && value >> high >> 1) /* the higher bits, which the swizzle leaves alone */
    gtk_grid_attach(grid, ts_label_new("…", "dim-label"), 0, row, 1, 1);
  for (int bit = high; bit >= low; bit--) {
    g_autofree char *text = g_strdup_printf("%d", accent ? (int)(value >> bit & 1) : bit);
    GtkWidget *label = ts_label_new(text, accent ? "bit" : "bit-number dim-label");
    gtk_label_set_xalign(GTK_LABEL(label), 0.5F);
    if (accent && mask >> bit & 1)
      gtk_widget_add_css_class(label, accent);
    gtk_grid_attach(grid, label, 1 + high - bit, row, 1, 1);
  }
}

static GtkWidget *bit_table(const TsDerivation *derivation) {
  int64_t masks = derivation->terms[0].mask | derivation->terms[1].mask;
  int high = ts_log2(masks), low = MAX(high - MOST_BITS_SHOWN + 1, 0);
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", 1, NULL);
  attach_bits(grid, 0, _("bit"), 0, 0, low, high, NULL);
  for (int i = 0; i < 2; i++)
    attach_bits(grid, 1 + i, derivation->terms[i].name, derivation->terms[i].value,
                derivation->terms[i].mask, low, high, "source");
  gtk_grid_attach(grid, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), 1, 3, high - low + 1, 1);
  attach_bits(grid, 4, derivation->result_name,
              derivation->terms[0].value ^ derivation->terms[1].value, derivation->terms[1].mask,
              low, high, "result");
  return GTK_WIDGET(grid);
}

void ts_append_cell_facts(GtkBox *box, const TsMapping *mapping, int64_t element) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsCellFacts facts;
  TsDerivation derivation = {0};
  ts_cell_facts(&facts, arena, mapping, element);
  mapping->ops->derive(mapping, element, arena, &derivation);

  GtkWidget *form = ts_form_new();
  for (int i = 0; i < facts.count; i++) {
    g_autofree char *query = query_for(&facts.facts[i]);
    ts_form_append(form, facts.facts[i].title, value_of(&facts.facts[i], query));
  }
  append_other_owners(form, mapping, element);
  for (int i = 0; i < derivation.n_steps; i++)
    ts_form_append(form, derivation.steps[i].title,
                   ts_paragraph_new(derivation.steps[i].text, "numeric"));
  gtk_box_append(box, form);
  if (derivation.terms[0].mask | derivation.terms[1].mask)
    gtk_box_append(box, bit_table(&derivation));
}
