// SGD with decay, batches, momentum and averaging, on sparse rows and a linear
// model, in time for the rows' stored values alone. factors.h holds all that
// an update does to the columns that it does not touch.
#ifndef SGD_KERNEL_STEPPERS_SPARSE_H
#define SGD_KERNEL_STEPPERS_SPARSE_H

#include "optimizers.h"
#include "page_slopes.h"
#include "sparse_state.h"

#include <string.h>

static const char *const sparse_covers[] = {ROW_FEATURES,
                                            BATCH_FEATURES,
                                            MOMENTUM_FEATURES,
                                            "weight decay",
                                            "averaging",
                                            "candidates",
                                            NULL};

KERNEL bool sparse_suits(const Plan *plan) {
  return is_linear(&plan->model) && plan->update.optimizer->as_linear &&
         plan->source.table.starts;
}

KERNEL int sparse_cost(const Plan *plan) {
  const Table *table = &plan->source.table;
  const int rows = example_start(table, table->count);
  return (1 + table->starts[rows] / rows) * plan->model.outputs;
}

// Brings a row's columns up to date, and notes them if the batch is summed.
INLINE LazyRow touch_row(Sparse *self, const Row *row) {
  for (int j = 0; self->period > 0 && j < row->entries; j++) {
    catch_up_column(self, row->columns[j]);
  }
  for (int j = 0; self->is_summing && j < row->entries; j++) {
    if (!self->is_touched[row->columns[j]]) {
      self->is_touched[row->columns[j]] = true;
      self->touched[self->touched_count++] = row->columns[j];
    }
  }
  return lazy_row(self->vectors, row);
}

INLINE bool takes_gradient(const Sparse *self, int vector) {
  return self->vectors[vector].stored &&
         (vector == OF_BATCH) == self->is_summing;
}

// From the products with W and V, which are one after the other in the block's
// work, to the margins and their slopes in the same places.
INLINE void sparse_slopes(const Block *block, const Row *row) {
  const Model *model = &block->model;
  const Sparse *self = block->memory;
  Lanes *margins = block->work;
  rescale(margins, model->outputs, &self->factors.scale);
  if (self->vectors[OF_VELOCITY].stored) {
    add_product(margins, &self->factors.carry, margins + model->outputs,
                model->outputs);
  }
  add_offset(model, row->offset, margins);
  output_slopes(model, row, margins);
}

KERNEL void add_gradient(Block *block, const Row *row, RowUse use) {
  Sparse *self = block->memory;
  const size_t outputs = block->model.outputs;
  const LazyRow x = touch_row(self, row);
  for (int i = OF_WEIGHTS; i <= OF_VELOCITY && self->vectors[i].stored; i++) {
    lazy_products(LANES, &self->vectors[i], x,
                  (double *)(block->work + i * outputs));
  }
  sparse_slopes(block, row);
  if (block->trace) {
    trace_row(block, use, block->work);
  }
  Lanes *slopes = block->work + outputs;
  weigh_slopes(slopes, (int)outputs, use.share * row->weight, use.lanes);
  for (int i = 0; i < SPARSE_VECTORS; i++) {
    if (takes_gradient(self, i)) {
      memcpy(block->work, slopes, outputs * sizeof(Lanes));
      rescale(block->work, (int)outputs, &self->multiples[i]);
      lazy_add(LANES, &self->vectors[i], x, 1, (double *)block->work);
    }
  }
}

// Moves one entry of the batch's sum into the other vectors.
INLINE void drain_part(Sparse *self, Part part, size_t at) {
  Lanes *sum = sparse_entry(self, OF_BATCH, part, at);
  for (int i = 0; i < OF_BATCH; i++) {
    if (self->vectors[i].stored) {
      add_product(sparse_entry(self, i, part, at), &self->multiples[i], sum, 1);
    }
  }
  fill(sum, 0);
}

KERNEL void apply_sum(Block *block) {
  Sparse *self = block->memory;
  for (; self->touched_count > 0; self->touched_count--) {
    const int column = self->touched[self->touched_count - 1];
    catch_up_column(self, column);
    self->is_touched[column] = false;
    for (size_t k = 0; k < (size_t)block->model.outputs; k++) {
      drain_part(self, STORED, k * block->model.d + column);
    }
  }
  for (int k = 0; k < block->model.outputs; k++) {
    drain_part(self, SUMS, k);
    drain_part(self, SHIFTED, k);
  }
}

// A wide model is not in the cache, and a row's columns are scattered over it.
INLINE void prefetch_ahead(const Sparse *self, const Visit *visit, int left) {
  if (left > 2) {
    const Row *row = &visit[2].row;
    prefetch(row->x, row->entries * sizeof(double));
    prefetch(row->columns, row->entries * sizeof(int));
  }
  for (int i = 0; left > 1 && i < OF_BATCH; i++) {
    const Lanes *stored = (const Lanes *)self->vectors[i].stored;
    for (int j = 0; stored && j < visit[1].row.entries; j++) {
      prefetch(&stored[visit[1].row.columns[j]], sizeof(Lanes));
    }
  }
}

// The batch's mean gradient is a share of each row's.
INLINE void set_batch_multiples(Sparse *self, Variant variant,
                                const LinearRule *rule, const Move *move,
                                const Factors *factors) {
  Lanes share;
  fill(&share, move->share);
  Lanes *multiples[STORED_VECTORS];
  REPEAT(k, STORED_VECTORS) { multiples[k] = &self->multiples[k]; }
  set_multiples(variant, rule, move, factors, &share, multiples);
}

// A lone row goes straight to the vectors, unless a period ends between its
// margins and its step.
KERNEL void sparse_step(Block *block, const Visit *visits, int count) {
  const Update *update = &block->plan->update;
  const LinearRule rule = update->optimizer->as_linear(update->parameters);
  const Variant variant = update_variant(block->plan);
  Sparse *self = block->memory;
  if (!self->is_lazy) {
    become_lazy(block);
  }
  fill(&self->multiples[OF_BATCH], 1);
  for (const Visit *visit = visits; visit < visits + count; visit++) {
    prefetch_ahead(self, visit, (int)(visits + count - visit));
    Move move;
    Factors after = self->factors;
    bool ends_period = false;
    if (visit->batch_rows) {
      next_move(block, visit, &move);
      ends_period = decay_factors(variant, &rule, &move, &after);
    }
    self->is_summing = visit->batch_rows != 1 || ends_period ||
                       visits_whole_groups(block->plan);
    if (!self->is_summing) {
      set_batch_multiples(self, variant, &rule, &move, &after);
    }
    take_visit(block, visit, add_gradient);
    self->factors = after;
    if (ends_period) {
      end_period(block, false);
    }
    if (self->is_summing && visit->batch_rows) {
      set_batch_multiples(self, variant, &rule, &move, &self->factors);
      apply_sum(block);
    }
    if (visit->batch_rows) {
      count_iterate(variant, &self->factors);
    }
  }
}

#endif
