#include "lazy.h"

// Beyond this, or its inverse, stored weights would near the end of the range.
#define LARGEST_SCALE 1e50

LazyModel lazy_new(const Plan *plan, Lanes *stored, Allocate allocate) {
  const Model *model = &plan->model;
  LazyModel lazy = {.plan = plan,
                    .stored = stored,
                    .sums = allocate(model->outputs, sizeof(Lanes)),
                    .shifted = allocate(model->outputs, sizeof(Lanes))};
  for (int j = 0; model->shift && j < model->d; j++) {
    lazy.shift_square += model->shift[j] * model->shift[j];
  }
  return lazy;
}

static Lanes *stored_at(const LazyModel *lazy, int output) {
  return lazy->stored + (size_t)output * lazy->plan->model.d;
}

void lazy_start(LazyModel *lazy) {
  const Model *model = &lazy->plan->model;
  lazy->scale = 1;
  for (int k = 0; model->shift && k < model->outputs; k++) {
    lazy->sums[k] = same_lanes(0);
    lazy->plan->kernel->dot(stored_at(lazy, k), model->shift, model->d,
                            &lazy->shifted[k]);
  }
}

void lazy_settle(LazyModel *lazy) {
  const Model *model = &lazy->plan->model;
  for (int k = 0; k < model->outputs; k++) {
    for (int j = 0; j < model->d; j++) {
      const double shift = model->shift ? model->shift[j] : 0;
      lazy->plan->kernel->combine(stored_at(lazy, k) + j, lazy->scale,
                                  -lazy->scale * shift, &lazy->sums[k], 1);
    }
  }
  lazy_start(lazy);
}

static bool is_shifted(const LazyModel *lazy, const Row *row) {
  return row->columns && lazy->plan->model.shift;
}

// The product of the row's stored values with the shift.
static double along_shift(const LazyModel *lazy, const Row *row) {
  const double *shift = lazy->plan->model.shift;
  double sum = 0;
  for (int j = 0; shift && j < row->entries; j++) {
    sum += row->x[j] * shift[row_column(row, j)];
  }
  return sum;
}

void lazy_products(const LazyModel *lazy, const Row *row, Lanes *products) {
  const Kernel *kernel = lazy->plan->kernel;
  const int outputs = lazy->plan->model.outputs;
  double along = along_shift(lazy, row);
  for (int k = 0; k < outputs; k++) {
    kernel->row_dot(stored_at(lazy, k), row, &products[k]);
  }
  if (is_shifted(lazy, row)) {
    kernel->combine(products, 1, -1, lazy->shifted, outputs);
    along -= lazy->shift_square;
  }
  kernel->combine(products, lazy->scale, -lazy->scale * along, lazy->sums,
                  outputs);
}

bool lazy_decay(LazyModel *lazy, double keep) {
  lazy->scale *= keep;
  const double size = fabs(lazy->scale);
  const bool is_extreme = size > LARGEST_SCALE || size < 1 / LARGEST_SCALE;
  if (is_extreme) {
    lazy_settle(lazy);
  }
  return is_extreme;
}

void lazy_add(LazyModel *lazy, const Row *row, double rate, Lanes *factors) {
  const Kernel *kernel = lazy->plan->kernel;
  const int outputs = lazy->plan->model.outputs;
  kernel->combine(factors, rate / lazy->scale, 0, factors, outputs);
  for (int k = 0; k < outputs; k++) {
    kernel->add_row(stored_at(lazy, k), row, &factors[k]);
  }
  if (lazy->plan->model.shift) {
    kernel->combine(lazy->shifted, 1, along_shift(lazy, row), factors, outputs);
    kernel->combine(lazy->sums, 1, is_shifted(lazy, row), factors, outputs);
  }
}
