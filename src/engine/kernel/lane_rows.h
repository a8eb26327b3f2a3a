// A row for each lane, turned on its side so that it can be read as vectors.
#ifndef SGD_KERNEL_LANE_ROWS_H
#define SGD_KERNEL_LANE_ROWS_H

#include "vector.h"

#include <string.h>

// All that each lane's row has but its values.
typedef struct {
  Lanes y, weight, offset;
} Labels;

INLINE void set_labels(Labels *labels, int lane, const Row *row) {
  labels->y.lane[lane] = row->y;
  labels->weight.lane[lane] = row->weight;
  labels->offset.lane[lane] = row->offset;
}

// Built in registers: a vector that was stored lane by lane is slow to load.
INLINE Vector pick_values(const double *values, const int *at) {
  Vector picked;
  REPEAT(lane, WIDTH) { picked[lane] = values[at[lane]]; }
  return picked;
}

// The labels of some rows of a table, given by their indices.
INLINE void gather_labels(const Table *table, const int *rows, Labels *labels) {
  for (int v = 0; v < VECTORS; v++, rows += WIDTH) {
    AT(labels->y, v) = pick_values(table->y, rows);
    AT(labels->weight, v) = splat(1);
    AT(labels->offset, v) = splat(0);
    if (table->weights) {
      AT(labels->weight, v) = pick_values(table->weights, rows);
    }
    if (table->offsets) {
      AT(labels->offset, v) = pick_values(table->offsets, rows);
    }
  }
}

// The elements of a and b in turn, starting with element `from` of each.
INLINE Vector zip(Vector a, Vector b, int from) {
#if VECTOR_BYTES == 64
  return (Vector){a[from],     b[from],     a[from + 1], b[from + 1],
                  a[from + 2], b[from + 2], a[from + 3], b[from + 3]};
#elif VECTOR_BYTES == 32
  return (Vector){a[from], b[from], a[from + 1], b[from + 1]};
#else
  return (Vector){a[from], b[from]};
#endif
}

// Writes WIDTH values of WIDTH rows, from value `j` on, to vector v of
// `inputs`. A square is transposed by zipping its two halves log2(WIDTH) times.
INLINE void gather_square(const double *const *x, int j, int v, Lanes *inputs) {
  Vector square[WIDTH];
  REPEAT(i, WIDTH) { memcpy(&square[i], x[i] + j, sizeof(Vector)); }
  _Pragma("GCC unroll 3") for (int span = 1; span < WIDTH; span *= 2) {
    Vector zipped[WIDTH];
    REPEAT(i, WIDTH) {
      zipped[i] =
          zip(square[i / 2], square[(i + WIDTH) / 2], i % 2 * WIDTH / 2);
    }
    REPEAT(i, WIDTH) { square[i] = zipped[i]; }
  }
  REPEAT(i, WIDTH) { AT(inputs[j + i], v) = square[i]; }
}

// Writes `d` values from each lane's pointer to that lane of `inputs`.
KERNEL void gather_values(const double *const *x, int d, Lanes *inputs) {
  for (int v = 0; v < VECTORS; v++, x += WIDTH) {
    const double *own[WIDTH];
    REPEAT(lane, WIDTH) { own[lane] = x[lane]; }
    for (int j = 0; d >= WIDTH && j < d; j += WIDTH) {
      gather_square(own, smaller(j, d - WIDTH), v, inputs);
    }
    for (int j = 0; d < WIDTH && j < d; j++) {
      Vector values;
      REPEAT(lane, WIDTH) { values[lane] = own[lane][j]; }
      AT(inputs[j], v) = values;
    }
  }
}

// All the values of some rows of a table, even if it is sparse.
KERNEL void gather_rows(const Table *table, const int *rows, Lanes *inputs) {
  if (!table->starts) {
    const double *x[LANES];
    for (int lane = 0; lane < LANES; lane++) {
      x[lane] = table->x + (size_t)rows[lane] * table->d;
    }
    gather_values(x, table->d, inputs);
    return;
  }
  for (int j = 0; j < table->d; j++) {
    fill(&inputs[j], table->shift ? -table->shift[j] : 0);
  }
  for (int lane = 0; lane < LANES; lane++) {
    const Row row = indexed_row(table, NO_EXAMPLE, rows[lane]);
    for (int j = 0; j < row.entries; j++) {
      inputs[row.columns[j]].lane[lane] += row.x[j];
    }
  }
}

// A weight of 0 gives 0, even where the slope is not a number.
INLINE void weigh_lanes(Lanes *slopes, int count, const Lanes *weights) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) {
      const Vector weight = AT(*weights, v);
      AT(slopes[k], v) =
          CHOOSE(weight != 0, weight * AT(slopes[k], v), splat(0));
    }
  }
}

// Adds the offsets, and any baseline, to a model's outputs.
INLINE void add_offsets(const Model *model, const Lanes *offsets,
                        Lanes *outputs) {
  for (int k = 0; k < model->outputs; k++) {
    EACH_VECTOR(v) {
      Vector offset = AT(*offsets, v);
      if (model->baseline) {
        offset += AT(model->baseline[k], v);
      }
      AT(outputs[k], v) += offset;
    }
  }
}

#endif
