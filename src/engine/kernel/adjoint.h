// The passes that adjoint_state.h describes.
#ifndef SGD_KERNEL_ADJOINT_H
#define SGD_KERNEL_ADJOINT_H

#include "adjoint_state.h"
#include "lazy_rows.h"

INLINE double *entry_point(const Adjoint *self, const Entry *entry) {
  const Segment *segment = self->segment;
  return segment->points + (entry - segment->entries) * 2 * self->model.outputs;
}

// The product of two displacements, from their parts along the directions.
INLINE double displacement_product(const Lanes *a, const Lanes *b) {
  Vector sum = AT(*a, VECTORS - 1) * AT(*b, VECTORS - 1);
  sum[WIDTH - 1] = 0; // the goal's lane
  REPEAT(v, VECTORS - 1) { sum += AT(*a, v) * AT(*b, v); }
  return across(sum);
}

// Writes the base run's outputs at a row, and to every lane of `self->outputs`.
INLINE void base_outputs(Adjoint *self, const Row *row, double *outputs) {
  const Model *model = &self->model;
  const Lanes *baseline = self->baseline;
  lazy_products(1, &self->weights, lazy_row(&self->weights, row), outputs);
  for (int k = 0; k < model->outputs; k++) {
    outputs[k] += row->offset + (baseline ? baseline[k].lane[0] : 0);
    fill(&self->outputs[k], outputs[k]);
  }
}

// Writes the outputs and then the slopes to `point`.
INLINE void base_point(Adjoint *self, const Row *row, double *point) {
  const Model *model = &self->model;
  Lanes y;
  fill(&y, row->y);
  base_outputs(self, row, point);
  model->head->slope(model, self->outputs, &y, self->scratch);
  for (int k = 0; k < model->outputs; k++) {
    point[model->outputs + k] = self->scratch[k].lane[0];
  }
}

INLINE void forward_factors(Adjoint *self, const Entry *entry,
                            double *factors) {
  const int outputs = self->model.outputs;
  double *point = entry_point(self, entry);
  base_point(self, &entry->row, point);
  for (int k = 0; k < outputs; k++) {
    factors[k] = point[outputs + k];
  }
}

// Also adds the visit to its example's tally.
INLINE void backward_factors(Adjoint *self, const Entry *entry,
                             double *factors) {
  const Model *model = &self->model;
  const double *point = entry_point(self, entry);
  const double *slopes = point + model->outputs;
  const double length = row_length(&entry->row, self->weights.centre);
  Tally *tally = &self->tallies[entry->row.example];
  Lanes *curved = (Lanes *)factors;
  const LazyRow x = lazy_row(&self->weights, &entry->row);
  lazy_products(LANES, &self->directions, x, factors);
  if (self->finals.stored) {
    lazy_products(LANES, &self->finals, x, (double *)self->scratch);
    combine(curved, 1, self->final_share, self->scratch, model->outputs);
  }
  double steepness = 0;
  for (int k = 0; k < model->outputs; k++) {
    combine(&tally->total, 1, entry->rate * slopes[k], &curved[k], 1);
    if (!self->finals.stored) {
      self->scratch[k] = curved[k];
    }
    steepness += slopes[k] * slopes[k];
  }
  model->head->curve(model, point, slopes, entry->row.y, curved);
  if (self->plan->baseline) {
    combine(self->through_baseline, 1, -entry->rate, curved, model->outputs);
  }
  double removed = 0;
  for (int k = 0; k < model->outputs; k++) {
    if (!self->finals.stored) {
      combine(&self->scratch[k], 2, -entry->rate * length * length, &curved[k],
              1);
    }
    removed += displacement_product(&self->scratch[k], &curved[k]);
  }
  tally->leverage += entry->rate * fabs(removed);
  tally->reach += entry->rate * sqrt(steepness) * length * self->later_decay;
  tally->first_hit = entry->update;
}

// Adds a row of a batch to the model. Under averaging, the first forward pass
// takes it out of the iterates that came before it.
INLINE void add_entry(Adjoint *self, bool is_backward, const Entry *entry,
                      double *factors) {
  const LazyRow x = lazy_row(&self->weights, &entry->row);
  if (is_backward) {
    lazy_add(LANES, &self->directions, x, -entry->rate, factors);
    return;
  }
  lazy_add(1, &self->weights, x, -entry->rate, factors);
  if (self->finals.stored && !self->is_returning) {
    lazy_add(1, &self->lag, x, self->weights.scale - self->scale_sum, factors);
  }
}

// Decays the model by one update, and says whether that touched every weight.
INLINE bool decay_entry(Adjoint *self, bool is_backward, double keep) {
  const bool averages = self->finals.stored;
  if (is_backward) {
    const double share = averages ? 1 / (double)last_step(self->plan) : 0;
    self->final_share = keep * self->final_share + share;
    self->later_decay = fabs(keep) * self->later_decay + share;
    return lazy_decay(&self->directions, keep);
  }
  if (!averages || self->is_returning) {
    return lazy_decay(&self->weights, keep);
  }
  // The sum is a difference, which loses as many digits as the scale has.
  self->weights.scale *= keep;
  const bool is_small = fabs(self->weights.scale) < 1e-4;
  if (is_small) {
    adjoint_fold_sum(self);
  }
  self->scale_sum += self->weights.scale;
  return is_small;
}

// Rows come in random order, so the cache is told of them in good time. It must
// be told of the entries that name those rows sooner still.
INLINE void fetch_entries(const Adjoint *self, const Entry *entry,
                          ptrdiff_t ahead, bool is_backward) {
  prefetch(entry + 4 * ahead, sizeof(Entry));
  prefetch(entry_point(self, entry + 4 * ahead), 1);
  const Row *soon = &entry[ahead].row;
  prefetch_row(soon->x, soon->entries);
  if (is_backward) {
    prefetch(&self->tallies[soon->example], sizeof(Tally));
  }
}

// Both passes make the same update, with factors of their own: a batch's rows
// all see the model as it was, and only then are added to it.
INLINE bool adjoint_pass(Adjoint *self, bool is_backward) {
  enum { WEIGHTS_AT_ONCE = 1 << 16, AHEAD = 6 };
  const int width = is_backward ? LANES : 1;
  const int step = is_backward ? -1 : 1;
  const int count = self->segment->count;
  const Entry *first = self->segment->entries + (is_backward ? count - 1 : 0);
  const Model *model = &self->model;
  Place at = self->place;
  for (int work = 0; work < WEIGHTS_AT_ONCE && at.batch_start < count;) {
    const Entry *entry = first + (ptrdiff_t)step * at.next;
    double *factors = self->factors + (size_t)width * model->outputs *
                                          (at.next++ - at.batch_start);
    work += (entry->row.entries + 4) * model->outputs;
    if (at.batch_end) {
      add_entry(self, is_backward, entry, factors);
      at = at.next == at.batch_end ? (Place){at.next, at.next, 0} : at;
      continue;
    }
    if (at.next + 4 * AHEAD < count) {
      fetch_entries(self, entry, (ptrdiff_t)step * AHEAD, is_backward);
    }
    if (is_backward) {
      backward_factors(self, entry, factors);
    } else {
      forward_factors(self, entry, factors);
    }
    if (at.next == count || entry[step].update != entry->update) {
      work += decay_entry(self, is_backward, entry->keep) ? model->size : 0;
      at = (Place){at.batch_start, at.batch_start, at.next};
    }
  }
  self->place = at;
  return at.batch_start == count;
}

KERNEL bool adjoint_forward(Adjoint *self) { return adjoint_pass(self, false); }

KERNEL bool adjoint_backward(Adjoint *self) { return adjoint_pass(self, true); }

// Adds a row, times a slope for each output, to the goal's direction.
INLINE void add_to_goal(Adjoint *self, const Row *row, double rate,
                        const double *slopes) {
  for (int k = 0; k < self->model.outputs; k++) {
    fill(&self->scratch[k], 0);
    self->scratch[k].lane[GOAL_LANE] = slopes[k];
  }
  lazy_add(LANES, &self->directions, lazy_row(&self->weights, row), rate,
           (double *)self->scratch);
}

// The slopes of the target's prediction in the outputs, by central differences
// between lanes 0 and 1, so that a head needs no derivative of its `respond`.
KERNEL void add_target_row(Adjoint *self) {
  const Model *model = &self->model;
  const Target *target = &self->plan->target;
  const Row row = table_row(&target->row, 0, 0);
  const double step = model->head->respond ? 0x1p-17 : 1;
  double *slopes = self->factors + model->outputs;
  for (int k = 0; k < model->outputs; k++) {
    base_outputs(self, &row, self->factors);
    self->outputs[k].lane[0] -= step;
    self->outputs[k].lane[1] += step;
    if (model->head->respond) {
      model->head->respond(model, self->outputs);
    }
    const double *ends = self->outputs[target->output].lane;
    slopes[k] = (ends[1] - ends[0]) / (2 * step);
  }
  add_to_goal(self, &row, 1, slopes);
}

KERNEL void adjoint_add_goal(Adjoint *self, int example) {
  const Table *test = &self->plan->test;
  if (test->count == 0) {
    add_target_row(self);
    return;
  }
  const int size = example_size(test, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(test, example, member);
    base_point(self, &row, self->factors);
    add_to_goal(self, &row, row.weight / size / test->count,
                self->factors + self->model.outputs);
  }
}

KERNEL Effect adjoint_effect(Adjoint *self, int example) {
  const Model *model = &self->model;
  const Table *table = &self->plan->source.table;
  Lanes total = self->tallies[example].total;
  for (int k = 0; self->baseline && k < model->outputs; k++) {
    combine(&total, 1, self->factors[k], &self->through_baseline[k], 1);
  }
  Effect effect = {.divergence = sqrt(displacement_product(&total, &total)),
                   .goal_change = total.lane[GOAL_LANE]};
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(table, example, member);
    base_outputs(self, &row, self->factors);
    lazy_products(LANES, &self->directions, lazy_row(&self->weights, &row),
                  (double *)self->scratch);
    for (int k = 0; k < model->outputs; k++) { // lane 1 becomes the twin
      self->outputs[k].lane[1] +=
          displacement_product(&self->scratch[k], &total);
    }
    Lanes y;
    Lanes loss;
    fill(&y, row.y);
    model->head->value(model, self->outputs, &y, &loss);
    effect.loss += row.weight / size * loss.lane[0];
    effect.loss_change += row.weight / size * (loss.lane[1] - loss.lane[0]);
  }
  return effect;
}

static const AdjointKernel adjoint_kernel = {adjoint_forward, adjoint_backward,
                                             adjoint_add_goal, adjoint_effect};

#endif
