// Scalar arithmetic on one row, for work that is not done in lanes.
#ifndef SGD_DATA_ROW_ALGEBRA_H
#define SGD_DATA_ROW_ALGEBRA_H

#include "rows.h"

#include <math.h>

// Four sums, so that each addition need not wait for the last.
static inline double inner_product(const double *a, const double *b,
                                   int count) {
  double sums[4] = {0};
  int j = 0;
  for (; j + 4 <= count; j += 4) {
    sums[0] += a[j] * b[j];
    sums[1] += a[j + 1] * b[j + 1];
    sums[2] += a[j + 2] * b[j + 2];
    sums[3] += a[j + 3] * b[j + 3];
  }
  for (; j < count; j++) {
    sums[0] += a[j] * b[j];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The stored values times v. The caller allows for a table's shift.
static inline double stored_product(const Row *row, const double *v) {
  if (!row->columns) {
    return inner_product(row->x, v, row->entries);
  }
  double sum = 0;
  for (int k = 0; k < row->entries; k++) {
    sum += row->x[k] * v[row->columns[k]];
  }
  return sum;
}

// sum += factor times the stored values.
static inline void add_stored(double *sum, const Row *row, double factor) {
  for (int k = 0; k < row->entries; k++) {
    sum[row_column(row, k)] += factor * row->x[k];
  }
}

// What every row of a table needs for its norm.
typedef struct {
  const double *shift;
  double square; // shift'shift
} Centre;

static inline Centre table_centre(const Table *table) {
  const double *shift = table->shift;
  return (Centre){shift, shift ? inner_product(shift, shift, table->d) : 0};
}

static inline double row_length(const Row *row, Centre centre) {
  double square = inner_product(row->x, row->x, row->entries);
  if (centre.shift) {
    square =
        fmax(0, square - 2 * stored_product(row, centre.shift) + centre.square);
  }
  return sqrt(square);
}

#endif
