#include "run_bounds.h"

size_t run_bounds_size(const Plan *plan) {
  return plan->lanes == LANES_SKIP ? plan->bounds.count : 2 * METHODS;
}

RunBounds *run_bounds_new(Trainer *trainer, Allocate allocate) {
  const Plan *plan = trainer->plan;
  RunBounds *self = allocate(1, sizeof(RunBounds));
  self->trainer = trainer;
  self->trace = allocate(MOST_VISITS, sizeof(Trace));
  // A stepper that wrote no trace must not give a bound of 0.
  for (int i = 0; i < MOST_VISITS; i++) {
    self->trace[i] = (Trace){{NAN, NAN}, {NAN, NAN}};
  }
  self->run_count = plan->lanes == LANES_SWAP ? 2 : 1;
  for (int r = 0; r < self->run_count; r++) {
    FollowedRun *run = &self->runs[r];
    run->norms = norms_new(trainer, allocate);
    if (plan->bounds.swept_replicates > 0) {
      curvature_init(&run->curvature, &run->norms, allocate);
    }
  }
  leave_out_init(&self->leave_out, &self->runs[0].norms, allocate);
  return self;
}

void run_bounds_start(RunBounds *self, StreamKey key, double *results,
                      int item) {
  const Plan *plan = self->trainer->plan;
  const int replicate = (int)key.replicate;
  self->methods = (replicate <= plan->bounds.replicates) +
                  (replicate <= plan->bounds.swept_replicates);
  if (self->methods > 0) {
    self->out = results + run_bounds_size(plan) * plan->records * item;
  }
}

bool run_bounds_seat(RunBounds *self) {
  Trainer *trainer = self->trainer;
  const Plan *plan = trainer->plan;
  const bool follows = self->methods > 0 && trainer->first_twin == 0;
  trainer->block.trace = follows ? self->trace : NULL;
  self->visited = 0;
  self->runs[0].example = NO_EXAMPLE;
  if (plan->lanes == LANES_SWAP) {
    self->runs[0].example = trainer_removed(trainer, 0);
    self->runs[1].example = trainer_replacement(trainer, 0);
  }
  for (int r = 0; follows && r < self->run_count; r++) {
    norms_start(&self->runs[r].norms, r, self->runs[r].example);
    if (self->methods > BY_CURVATURE) {
      curvature_start(&self->runs[r].curvature, self->runs[r].example);
    }
  }
  return follows;
}

void run_bounds_follow(RunBounds *self, const Schedule *schedule) {
  const int count = (int)(self->trainer->indices.visited - self->visited);
  self->visited += count;
  self->method = -1;
  for (int r = 0; r < self->run_count; r++) {
    norms_follow(&self->runs[r].norms, schedule, r, count);
    if (self->methods > BY_CURVATURE) {
      curvature_follow(&self->runs[r].curvature, r, count);
    }
  }
}

static double by_gradients(const void *run, int example) {
  return norm_bound(&((const FollowedRun *)run)->norms, example);
}

static double by_curvature(const void *run, int example) {
  return curvature_bound(&((const FollowedRun *)run)->curvature, example);
}

static const SkipBound skip_bounds[METHODS] = {by_gradients, by_curvature};

// Both twins are within u of the run that skips the row in which they differ.
// The first twin, which is a random one (twins.c), stands for all.
static void report_pair(RunBounds *self) {
  const Trainer *trainer = self->trainer;
  const double weight = trainer->twins[0].weight;
  for (size_t method = 0; method < (size_t)self->methods; method++) {
    double sum = 0;
    for (int r = 0; r < self->run_count; r++) {
      sum += skip_bounds[method](&self->runs[r], self->runs[r].example);
    }
    self->out[2 * method] = sum * weight * trainer->plan->twins;
  }
}

// A twin can attain its bound exactly, and rounding could then put it just
// above. So each bound is widened by an allowance for rounding.
static void report_positions(RunBounds *self) {
  const Plan *plan = self->trainer->plan;
  const double *w = self->leave_out.w;
  const double rounding = 1e-12 * sqrt(inner_product(w, w, plan->model.d));
  for (int i = 0; i < plan->bounds.count; i++) {
    const int example =
        dataset_example(self->trainer->dataset, plan->bounds.positions[i] - 1);
    const double u = skip_bounds[self->methods - 1](self->runs, example);
    self->out[i] = u * (1 + 1e-10) + rounding;
  }
}

static bool report_means(RunBounds *self) {
  LeaveOut *leave_out = &self->leave_out;
  if (leave_out_work(leave_out, skip_bounds[self->method], self->runs)) {
    double *out = self->out + (size_t)2 * self->method++;
    out[0] = leave_out->divergence;
    out[1] = leave_out->gap;
  }
  return self->method == self->methods;
}

bool run_bounds_report(RunBounds *self) {
  const Plan *plan = self->trainer->plan;
  for (int r = 0; r < self->run_count && self->methods > BY_CURVATURE; r++) {
    if (!curvature_work(&self->runs[r].curvature)) {
      return false;
    }
  }
  if (self->method < 0) {
    self->method = 0;
    leave_out_start(&self->leave_out);
  }
  if (plan->lanes == LANES_SWAP) {
    report_pair(self);
  } else if (plan->lanes == LANES_SKIP) {
    report_positions(self);
  } else if (!report_means(self)) {
    return false;
  }
  self->out += run_bounds_size(plan);
  return true;
}
