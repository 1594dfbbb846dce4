#include "analysis/listing.h"
#include "analysis/writer.h"

static int width_of(int64_t number) {
  char digits[TS_DECIMAL_SIZE];
  return (int)(ts_put_decimal(digits, number) - digits);
}

static bool write_json_span(int64_t first, int count, const int64_t *targets, void *writer) {
  for (int i = 0; i < count; i++) {
    ts_writer_text(writer, first + i ? "," : "");
    ts_writer_number(writer, targets[i], 0);
  }
  return true;
}

static bool write_json(TsWriter *writer, const TsMapping *mapping, GError **error) {
  ts_writer_text(writer, "{\"shape\": [");
  for (int a = 0; a < mapping->rank; a++) {
    ts_writer_text(writer, a ? "," : "");
    ts_writer_number(writer, mapping->axes[a].size, 0);
  }
  ts_writer_text(writer, "], \"offsets\": [");
  bool written = ts_mapping_scan(mapping, write_json_span, writer, error);
  ts_writer_text(writer, "]}\n");
  return written;
}

typedef struct {
  int64_t rows, columns;
  int label_width, width; /* 0 for CSV */
} Grid;

static void write_heading(TsWriter *writer, const TsMapping *mapping, const Grid *grid,
                          int64_t first) {
  for (int a = 2; a < mapping->rank; a++) {
    ts_writer_text(writer, a == 2 ? "(_,_," : ",");
    ts_writer_number(writer, ts_mapping_coordinate(mapping, first, a), 0);
    ts_writer_text(writer, a + 1 == mapping->rank ? ")\n" : "");
  }
  for (int line = 0; line < 2; line++) {
    for (int i = 0; i <= grid->label_width; i++)
      ts_writer_text(writer, " ");
    ts_writer_text(writer, line ? "+" : " ");
    for (int64_t column = 0; column < grid->columns; column++)
      if (line == 0)
        ts_writer_number(writer, column, grid->width);
      else
        ts_writer_text(writer, &"----------------------"[22 - grid->width]);
    ts_writer_text(writer, "\n");
  }
}

static void write_row(TsWriter *writer, const TsMapping *mapping, const Grid *grid, int64_t first) {
  int64_t targets[TS_SPAN];
  for (int64_t column = 0; column < grid->columns; column += TS_SPAN) {
    int count = (int)MIN(TS_SPAN, grid->columns - column);
    ts_mapping_read(mapping, first + column * grid->rows, grid->rows, count, targets);
    for (int i = 0; i < count; i++) {
      ts_writer_text(writer, !grid->width && column + i ? "," : "");
      ts_writer_number(writer, targets[i], grid->width);
    }
  }
  ts_writer_text(writer, "\n");
}

static void write_grid(TsWriter *writer, const TsMapping *mapping, bool is_csv) {
  Grid grid = {mapping->axes[0].size, mapping->rank > 1 ? mapping->axes[1].size : 1, 0, 0};
  if (!is_csv) {
    grid.label_width = width_of(grid.rows - 1);
    grid.width =
        1 + MAX(MAX(width_of(mapping->low), width_of(mapping->high)), width_of(grid.columns - 1));
  }
  for (int64_t first = 0; first < mapping->size; first += grid.rows * grid.columns) {
    if (!is_csv) {
      ts_writer_text(writer, first ? "\n" : "");
      write_heading(writer, mapping, &grid, first);
    }
    for (int64_t row = 0; row < grid.rows; row++) {
      if (!is_csv) {
        ts_writer_number(writer, row, grid.label_width);
        ts_writer_text(writer, " |");
      }
      write_row(writer, mapping, &grid, first + row);
    }
  }
}

bool ts_write_table(FILE *file, const TsMapping *mapping, TsTableFormat format, GError **error) {
  if (!ts_check_work(mapping->size, error))
    return false;
  TsWriter writer;
  ts_writer_init(&writer, file);
  if (format != TS_TABLE_JSON)
    write_grid(&writer, mapping, format == TS_TABLE_CSV);
  else if (!write_json(&writer, mapping, error))
    return false;
  ts_writer_flush(&writer);
  return true;
}
