// What the sparse stepper keeps between updates, and how its columns catch up.
#ifndef SGD_KERNEL_STEPPERS_SPARSE_STATE_H
#define SGD_KERNEL_STEPPERS_SPARSE_STATE_H

#include "kernel/lazy_rows.h"
#include "periods.h"

// After W, V and M comes the sum of a batch's gradients, which moves those
// three only at the batch's end. A vector that is not in use has nothing
// `stored`.
enum { OF_BATCH = STORED_VECTORS, SPARSE_VECTORS };

typedef struct {
  Factors factors;
  Lanes multiples[SPARSE_VECTORS]; // of this visit's gradient, for each vector
  LazyModel vectors[SPARSE_VECTORS];
  Period *periods;
  int period;   // the current one
  int *known;   // for each column, the period that it has caught up with
  int *touched; // the columns that the batch's sum has values in
  bool *is_touched;
  int touched_count;
  bool is_summing; // whether this visit's gradient goes to that sum
  bool is_lazy;    // otherwise the block's own vectors are the true ones
  Lanes arrays[];  // those that the pointers above lead to
} Sparse;

// After so many, all columns catch up, at a cost of 16 for each period.
KERNEL int most_periods(const Model *model) { return 2 + model->d / 16; }

KERNEL size_t sparse_memory(const Plan *plan) {
  const Model *model = &plan->model;
  return sizeof(Sparse) +
         sizeof(Lanes) *
             (model->size + (size_t)2 * SPARSE_VECTORS * model->outputs) +
         sizeof(Period) * most_periods(model) +
         (2 * sizeof(int) + sizeof(bool)) * model->d;
}

KERNEL void become_lazy(Block *block) {
  const Model *model = &block->model;
  const Centre centre = table_centre(&block->plan->source.table);
  Sparse *self = block->memory;
  Lanes *const stored[] = {block->weights,
                           block->plan->update.optimizer->states ? block->state
                                                                 : NULL,
                           block->mean, self->arrays};
  mean_to_sum(block);
  Lanes *spare = self->arrays + model->size;
  for (int i = 0; i < SPARSE_VECTORS;
       i++, spare += (size_t)2 * model->outputs) {
    self->vectors[i] = lazy_over(model, centre, LANES, stored[i], spare);
    if (stored[i] && i != OF_BATCH) {
      lazy_start(&self->vectors[i]);
    }
  }
  self->periods = (Period *)spare;
  self->known = (int *)(self->periods + most_periods(model));
  self->touched = self->known + model->d;
  self->is_touched = (bool *)(self->touched + model->d);
  unit_factors(&self->factors);
  self->is_lazy = true;
}

// The arrays of a LazyModel, which all change alike.
typedef enum { STORED, SUMS, SHIFTED } Part;

// Entry `at` of one of a vector's arrays; NULL if the vector is not in use.
INLINE Lanes *sparse_entry(const Sparse *self, int vector, Part part,
                           size_t at) {
  const LazyModel *lazy = &self->vectors[vector];
  double *const arrays[] = {lazy->stored, lazy->sums, lazy->shifted};
  return lazy->stored ? (Lanes *)arrays[part] + at : NULL;
}

INLINE void multiply_part(Sparse *self, const Factors *factors, Part part,
                          size_t at) {
  multiply_entry(factors, sparse_entry(self, OF_WEIGHTS, part, at),
                 sparse_entry(self, OF_VELOCITY, part, at),
                 sparse_entry(self, OF_SUM, part, at));
}

INLINE void catch_up_column(Sparse *self, int column) {
  if (self->known[column] == self->period) {
    return;
  }
  const Factors *factors =
      factors_since(self->periods, self->known[column], self->period);
  for (size_t k = 0; k < (size_t)self->vectors->outputs; k++) {
    multiply_part(self, factors, STORED, k * self->vectors->d + column);
  }
  self->known[column] = self->period;
}

KERNEL void end_period(Block *block, bool catches_all_up) {
  Sparse *self = block->memory;
  for (int k = 0; k < block->model.outputs; k++) {
    multiply_part(self, &self->factors, SUMS, k);
    multiply_part(self, &self->factors, SHIFTED, k);
  }
  self->periods[self->period] =
      (Period){.factors = self->factors, .next = self->period + 1};
  unit_factors(&self->factors);
  if (++self->period == most_periods(&block->model) || catches_all_up) {
    for (int j = 0; j < block->model.d; j++) {
      catch_up_column(self, j);
      self->known[j] = 0;
    }
    self->period = 0;
  }
}

KERNEL void sparse_settle(Block *block) {
  Sparse *self = block->memory;
  end_period(block, true);
  for (int i = 0; block->model.shift && i < OF_BATCH; i++) {
    if (self->vectors[i].stored) {
      lazy_settle(&self->vectors[i]);
    }
  }
  sum_to_mean(block);
  self->is_lazy = false;
}

#endif
