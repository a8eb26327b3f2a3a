// Tables of rows, dense or sparse. An example is one row, or a group of them.
#ifndef SGD_DATA_ROWS_H
#define SGD_DATA_ROWS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const double *x;    // `entries` values; NULL stands for a row that is skipped
  const int *columns; // of those values; NULL if the row is dense
  int entries;
  int example; // the one that it belongs to
  double y;
  double weight; // multiplies the loss
  double offset; // is added to the margin
} Row;

typedef struct {
  const double *x; // one row after another
  const double *y;
  const double *weights, *offsets; // NULL for 1, and for 0
  // If the table is sparse, row i is entries starts[i] to starts[i + 1] - 1 of
  // x and `columns`, minus `shift`, which has d entries or is NULL.
  const int *starts, *columns;
  const double *shift;
  const int *group_ends; // the row after each example; NULL without groups
  int count;             // examples
  int d;
} Table;

static inline int example_start(const Table *table, int example) {
  if (!table->group_ends || example == 0) {
    return example;
  }
  return table->group_ends[example - 1];
}

static inline int example_size(const Table *table, int example) {
  return example_start(table, example + 1) - example_start(table, example);
}

// Row `member` of an example, counted from 0.
static inline Row table_row(const Table *table, int example, int member) {
  const int index = example_start(table, example) + member;
  Row row = {.x = table->x,
             .entries = table->d,
             .example = example,
             .y = table->y[index],
             .weight = table->weights ? table->weights[index] : 1,
             .offset = table->offsets ? table->offsets[index] : 0};
  if (table->starts) {
    row.x += table->starts[index];
    row.columns = table->columns + table->starts[index];
    row.entries = table->starts[index + 1] - table->starts[index];
  } else {
    row.x += (size_t)index * table->d;
  }
  return row;
}

// The row of an example that a number in [0, 1) picks.
static inline Row table_pick(const Table *table, int example, double fraction) {
  return table_row(table, example,
                   (int)(fraction * example_size(table, example)));
}

// The column of one of a row's values.
static inline int row_column(const Row *row, int entry) {
  return row->columns ? row->columns[entry] : entry;
}

#endif
