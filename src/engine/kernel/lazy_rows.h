// What a row does to a LazyModel. `width` is the model's own, given as a
// constant so that each of the two is compiled by itself.
#ifndef SGD_KERNEL_LAZY_ROWS_H
#define SGD_KERNEL_LAZY_ROWS_H

#include "lazy_model.h"
#include "vector.h"

// A Vector anywhere in a row, or in the weights of one model.
typedef Vector Stretch __attribute__((aligned(sizeof(double))));

INLINE double across(Vector x) {
  double sum = 0;
  REPEAT(i, WIDTH / 2) { sum += x[i] + x[WIDTH / 2 + i]; }
  return sum;
}

// How many of a row's values, from the first, fill whole vectors.
INLINE int whole_stretches(const Row *row) {
  return row->columns ? 0 : row->entries / WIDTH * WIDTH;
}

INLINE void wide_dot(int width, const double *w, const Row *row, double *sum) {
  if (width == LANES) {
    row_dot((const Lanes *)w, row, (Lanes *)sum);
    return;
  }
  Vector total = {0};
  double rest = 0;
  int j = 0;
  for (; j < whole_stretches(row); j += WIDTH) {
    total += *(const Stretch *)(w + j) * *(const Stretch *)(row->x + j);
  }
  for (; j < row->entries; j++) {
    rest += w[row_column(row, j)] * row->x[j];
  }
  *sum = across(total) + rest;
}

INLINE void wide_add(int width, double *w, const Row *row,
                     const double *factor) {
  if (width == LANES) {
    add_row((Lanes *)w, row, (const Lanes *)factor);
    return;
  }
  const double held = *factor;
  int j = 0;
  for (; j < whole_stretches(row); j += WIDTH) {
    *(Stretch *)(w + j) += *(const Stretch *)(row->x + j) * held;
  }
  for (; j < row->entries; j++) {
    w[row_column(row, j)] += row->x[j] * held;
  }
}

// y = keep * y + add * x, for one number.
INLINE void wide_combine(int width, double *y, double keep, double add,
                         const double *x) {
  if (width == LANES) {
    combine((Lanes *)y, keep, add, (const Lanes *)x, 1);
  } else {
    *y = keep * *y + add * *x;
  }
}

// A row, and its product with the shift, which every model of a table shares.
typedef struct {
  const Row *row;
  double along;
} LazyRow;

INLINE LazyRow lazy_row(const LazyModel *lazy, const Row *row) {
  const double *shift = lazy->centre.shift;
  return (LazyRow){row, shift ? stored_product(row, shift) : 0};
}

// Writes the row's product with each output's weights.
INLINE void lazy_products(int width, const LazyModel *lazy, LazyRow x,
                          double *products) {
  const Centre centre = lazy->centre;
  const bool is_sparse = x.row->columns;
  for (int k = 0, at = 0; k < lazy->outputs; k++, at += width) {
    double *product = products + at;
    wide_dot(width, lazy_stored(lazy, k, 0), x.row, product);
    if (centre.shift) {
      wide_combine(width, product, 1, -is_sparse, lazy->shifted + at);
      wide_combine(width, product, 1, is_sparse * centre.square - x.along,
                   lazy->sums + at);
    }
    if (lazy->scale != 1) {
      wide_combine(width, product, lazy->scale, 0, product);
    }
  }
}

// Adds rate factors[k] row to the weights of output k. Overwrites `factors`.
INLINE void lazy_add(int width, LazyModel *lazy, LazyRow x, double rate,
                     double *factors) {
  for (int k = 0, at = 0; k < lazy->outputs; k++, at += width) {
    double *factor = factors + at;
    wide_combine(width, factor, rate / lazy->scale, 0, factor);
    wide_add(width, lazy_stored(lazy, k, 0), x.row, factor);
    if (lazy->centre.shift) {
      wide_combine(width, lazy->shifted + at, 1, x.along, factor);
      wide_combine(width, lazy->sums + at, 1, x.row->columns != NULL, factor);
    }
  }
}

#endif
