#include "leave_out.h"

#include <string.h>

// Any held-out examples will do, and more would lower the bound very little.
enum { MOST_HELD_OUT = 1024, MOST_EXAMPLES = 4096 };

static const Model *model_of(const LeaveOut *self) {
  return &self->norms->trainer->plan->model;
}

void leave_out_init(LeaveOut *self, const NormBound *norms, Allocate allocate) {
  const Source *source = &norms->trainer->plan->source;
  const int held_out = source->table.count - source->n;
  self->norms = norms;
  self->w = allocate(source->table.d, sizeof(double));
  self->gradient = allocate(source->table.d, sizeof(double));
  self->held_out = smaller(held_out, MOST_HELD_OUT);
}

void leave_out_start(LeaveOut *self) {
  const int d = model_of(self)->d;
  const Lanes *models = trainer_models(self->norms->trainer);
  const double *shift = self->norms->centre.shift;
  for (int j = 0; j < d; j++) {
    self->w[j] = models[j].lane[0];
  }
  memset(self->gradient, 0, d * sizeof(double));
  self->constant = shift ? -inner_product(shift, self->w, d) : 0;
  self->slope_sum = 0;
  self->next = -self->held_out;
}

static void add_gradients(LeaveOut *self) {
  const Model *model = model_of(self);
  Lanes slope;
  model->head->slope(model, &self->margin, &self->y, &slope);
  for (int k = 0; k < self->waiting; k++) {
    const double factor = self->share.lane[k] * slope.lane[k];
    add_stored(self->gradient, &self->rows[k], factor);
    self->slope_sum += factor;
  }
}

// A convex loss is largest at an end of an interval, so only the two extreme
// margins need be tried.
static void add_rises(LeaveOut *self) {
  const Model *model = model_of(self);
  Lanes values[3];
  for (int side = 0; side < 3; side++) {
    Lanes margin;
    for (int k = 0; k < LANES; k++) {
      margin.lane[k] = self->margin.lane[k] + (side - 1) * self->reach.lane[k];
    }
    model->head->value(model, &margin, &self->y, &values[side]);
  }
  for (int k = 0; k < self->waiting; k++) {
    const double below = values[0].lane[k];
    const double above = values[2].lane[k];
    self->rises += self->share.lane[k] *
                   ((below > above ? below : above) - values[1].lane[k]);
  }
}

static void serve_waiting(LeaveOut *self) {
  if (self->waiting == 0) {
    return;
  }
  // A loss that calls R should see only rows that exist.
  for (int k = self->waiting; k < LANES; k++) {
    self->margin.lane[k] = self->margin.lane[0];
    self->y.lane[k] = self->y.lane[0];
    self->reach.lane[k] = 0;
  }
  if (self->next < 0) {
    add_gradients(self);
  } else {
    add_rises(self);
  }
  self->waiting = 0;
}

// An example is one of `count`, and its loss is the mean over its rows.
static void add_example(LeaveOut *self, int example, int count, double bound) {
  const Table *table = &self->norms->trainer->dataset->table;
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const int k = self->waiting++;
    const Row *row = &self->rows[k];
    self->rows[k] = table_row(table, example, member);
    self->margin.lane[k] =
        stored_product(row, self->w) + self->constant + row->offset;
    self->y.lane[k] = row->y;
    self->share.lane[k] = row->weight / ((double)count * size);
    self->reach.lane[k] =
        bound == 0 ? 0 : bound * cached_length(self->norms, row);
    if (self->waiting == LANES) {
      serve_waiting(self);
    }
  }
}

static void finish_gradient(LeaveOut *self) {
  const int d = model_of(self)->d;
  const double *shift = self->norms->centre.shift;
  serve_waiting(self);
  for (int j = 0; shift && j < d; j++) {
    self->gradient[j] -= self->slope_sum * shift[j];
  }
  self->gradient_norm = sqrt(inner_product(self->gradient, self->gradient, d));
}

// Held-out examples have u = 0, so the table can be read in its own order,
// which is the quickest.
bool leave_out_work(LeaveOut *self, SkipBound bound, const void *state) {
  const Dataset *dataset = self->norms->trainer->dataset;
  const int n = dataset->source->n;
  const int count = dataset->table.count;
  const int pause =
      self->next + rows_at_once(row_cost(model_of(self)), MOST_EXAMPLES);
  for (; self->next < 0 && self->next < pause; self->next++) {
    const int position = n + self->held_out + self->next;
    add_example(self, dataset_example(dataset, position), self->held_out, 0);
    if (self->next == -1) {
      finish_gradient(self);
    }
  }
  if (self->next == 0) {
    self->sum = self->rises = 0;
  }
  for (; self->next < count && self->next < pause; self->next++) {
    const double u = bound(state, self->next);
    if (u != 0) {
      self->sum += u;
      add_example(self, self->next, n, u);
    }
  }
  if (self->next < count) {
    return false;
  }
  serve_waiting(self);
  self->divergence = 2 * self->sum / n;
  self->gap = self->rises + self->gradient_norm * self->sum / n;
  self->next = 0;
  return true;
}
