// Plain SGD for one model with no twins, such as a fit's. The other steppers
// would train it in every lane. Here the weights lie side by side instead, and
// only one vector of slopes is taken.
#ifndef SGD_KERNEL_STEPPERS_LONE_H
#define SGD_KERNEL_STEPPERS_LONE_H

#include "kernel/vector.h"

#include <string.h>

static const char *const lone_covers[] = {ROW_FEATURES, "weight decay", NULL};

// A user's loss is not told which lanes are idle.
KERNEL bool lone_suits(const Plan *plan) {
  return plan->report == REPORT_WEIGHTS && plan->lanes == LANES_ALONE &&
         has_one_margin(&plan->model) && !plan->calls_r &&
         !plan->model.formula && !plan->source.table.starts &&
         plan->bounds.replicates == 0;
}

KERNEL size_t lone_memory(const Plan *plan) {
  return plan->model.d * sizeof(double);
}

INLINE Vector load_vector(const double *values) {
  Vector vector;
  memcpy(&vector, values, sizeof vector);
  return vector;
}

// w <- keep w + multiple x. Returns the new w's product with the `next` row.
INLINE double lone_pass(double *w, double keep, double multiple,
                        const double *x, const double *next, int d) {
  Vector products = {0};
  int j = 0;
  for (; j + WIDTH <= d; j += WIDTH) {
    Vector *weights = (Vector *)(w + j);
    *weights = keep * *weights + multiple * load_vector(x + j);
    products += *weights * load_vector(next + j);
  }
  double product = 0;
  for (; j < d; j++) {
    w[j] = keep * w[j] + multiple * x[j];
    product += w[j] * next[j];
  }
  REPEAT(i, WIDTH / 2) { product += products[i] + products[i + WIDTH / 2]; }
  return product;
}

KERNEL void lone_step(Block *block, const Visit *visits, int count) {
  enum { ROWS_AHEAD = 6 };
  Model model = block->model;
  model.idle_lanes = ~1U;
  const double baseline = model.baseline ? model.baseline->lane[0] : 0;
  const double decay = block->plan->update.weight_decay;
  double *w = block->memory;
  for (int j = 0; j < model.d; j++) {
    w[j] = block->weights[j].lane[0];
  }
  Lanes margin = {{0}};
  Lanes y = {{0}};
  Lanes slope;
  double product = lone_pass(w, 1, 0, visits->row.x, visits->row.x, model.d);
  for (int i = 0; i < count; i++) {
    const Row *row = &visits[i].row;
    const double *next = visits[smaller(i + 1, count - 1)].row.x;
    prefetch_row(visits[smaller(i + ROWS_AHEAD, count - 1)].row.x, model.d);
    const double size = visits[i].step_size;
    AT(margin, 0) = splat(product + (baseline + row->offset));
    AT(y, 0) = splat(row->y);
    model.head->slope(&model, &margin, &y, &slope);
    const double multiple = -size * row->weight * slope.lane[0];
    product = lone_pass(w, 1 - size * decay, multiple, row->x, next, model.d);
  }
  block->updates += count;
  for (int j = 0; j < model.d; j++) {
    fill(&block->weights[j], w[j]);
  }
}

#endif
