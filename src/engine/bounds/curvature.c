#include "curvature.h"

#include <string.h>

static const Plan *plan_of(const Curvature *self) {
  return self->norms->trainer->plan;
}

void curvature_init(Curvature *self, const NormBound *norms,
                    Allocate allocate) {
  const Plan *plan = norms->trainer->plan;
  const Table *table = &plan->source.table;
  self->norms = norms;
  self->path = allocate(last_step(plan), sizeof(PathStep));
  self->sweep = (Sweep){
      .d = table->d,
      .secants = plan->model.head->secants,
      .shift = table->shift,
      .path = self->path,
      .examples = allocate(table->count, sizeof(SweptExample)),
      .dense = allocate(table->d, sizeof(double)),
      .memory = allocate(sweep_vectors(table->d),
                         plan->kernel->sweeper->width * sizeof(double))};
}

void curvature_start(Curvature *self, int only) {
  memset(self->sweep.examples, 0,
         plan_of(self)->source.table.count * sizeof(SweptExample));
  self->only = only;
  self->steps = self->settled = self->known = 0;
}

void curvature_follow(Curvature *self, int run, int count) {
  const Block *block = &self->norms->trainer->block;
  for (int i = 0; i < count; i++) {
    const Visit *visit = &block->visits[i];
    const Row *row = traced_row(visit, run);
    const double rate = visit->step_size * row->weight;
    self->path[self->steps++] = (PathStep){
        .row = *row,
        .length = cached_length(self->norms, row),
        .margin = block->trace[i].margin[run],
        .rate = rate,
        .keep = 1 - visit->step_size * block->plan->update.weight_decay,
        .multiple = rate * fabs(block->trace[i].slope[run])};
  }
}

static double least_radius(const Curvature *self) {
  return self->sweep.secants->least_reach / plan_of(self)->bounds.row_norm;
}

// The level of the least radius that is at least `distance`, or -1. The default
// step lands exactly on a radius, and rounding must not choose the side.
static int level_of(const Curvature *self, double distance) {
  const double level = ceil(2 * log2(distance / least_radius(self)) + 1e-6);
  if (distance == 0 || !(level < RADII)) {
    return -1;
  }
  return level > 0 ? (int)level : 0;
}

static void start_lanes(Curvature *self, int first_level) {
  const Sweeper *sweeper = plan_of(self)->kernel->sweeper;
  for (int lane = 0; lane < sweeper->width; lane++) {
    self->sweep.radius.lane[lane] =
        least_radius(self) * exp2((first_level + lane) / 2.);
  }
  self->sweep.first_level = first_level;
  self->at = self->end;
  sweeper->start(&self->sweep);
}

// Gives each example its radius, and starts on the least that is in use.
static void start_sweep(Curvature *self) {
  int first_level = RADII;
  self->last_level = -1;
  for (int i = 0; i < plan_of(self)->source.table.count; i++) {
    SweptExample *example = &self->sweep.examples[i];
    const bool is_wanted = self->only == NO_EXAMPLE || self->only == i;
    const double distance = self->is_whole ? example->highest : example->peak;
    const int level = is_wanted ? level_of(self, distance) : -1;
    example->level = level;
    example->swept = 0;
    first_level = level >= 0 && level < first_level ? level : first_level;
    self->last_level = level > self->last_level ? level : self->last_level;
  }
  self->is_sweeping = true;
  start_lanes(self, first_level);
}

// The gradient-norm argument over the next epoch, or what there is of it,
// bounds each distance throughout (`peak`) and at the end (`latest`).
static void start_epoch(Curvature *self) {
  const Plan *plan = plan_of(self);
  SweptExample *examples = self->sweep.examples;
  const int left = self->steps - self->settled;
  self->is_whole = false;
  self->first = self->settled;
  self->end = self->first + smaller(left, plan->source.n);
  for (int i = 0; i < plan->source.table.count; i++) {
    examples[i].peak = examples[i].settled;
    examples[i].latest = 0;
  }
  for (int t = self->first; t < self->end; t++) {
    PathStep *step = &self->path[t];
    step->before = examples[step->row.example].peak;
    examples[step->row.example].peak += step->multiple * step->length;
  }
  double kept = 1;
  for (int t = self->end - 1; t >= self->first; t--) {
    const PathStep *step = &self->path[t];
    examples[step->row.example].latest += kept * step->multiple * step->length;
    kept *= fabs(step->keep);
  }
  for (int i = 0; i < plan->source.table.count; i++) {
    examples[i].latest += kept * examples[i].settled;
    examples[i].highest = fmax(examples[i].highest, examples[i].peak);
  }
  start_sweep(self);
}

// A sweep that overflowed gives NaN, and the bound that it had is kept.
static void finish_sweep(Curvature *self) {
  const Plan *plan = plan_of(self);
  const bool settles =
      !self->is_whole && self->end - self->first == plan->source.n;
  for (int i = 0; i < plan->source.table.count; i++) {
    SweptExample *example = &self->sweep.examples[i];
    if (example->level >= 0) {
      const double carried =
          self->first > 0 ? self->stretches[example->level] * example->settled
                          : 0;
      const double lemma = carried + example->swept;
      example->latest = lemma < example->latest ? lemma : example->latest;
    }
    example->settled = settles ? example->latest : example->settled;
  }
  self->settled = settles ? self->end : self->settled;
  self->is_sweeping = false;
  if (self->end == self->steps && self->first > 0) {
    self->is_whole = true;
    self->first = 0;
    start_sweep(self);
  } else {
    self->known = self->end;
  }
}

static void finish_lanes(Curvature *self) {
  const Sweeper *sweeper = plan_of(self)->kernel->sweeper;
  if (self->first > 0) {
    Lanes stretch;
    sweeper->stretch(&self->sweep, &stretch);
    memcpy(self->stretches + self->sweep.first_level, stretch.lane,
           sweeper->width * sizeof(double));
  }
  start_lanes(self, self->sweep.first_level + sweeper->width);
}

bool curvature_work(Curvature *self) {
  if (self->known == self->steps) {
    return true;
  }
  if (!self->is_sweeping) {
    start_epoch(self);
  } else if (self->sweep.first_level > self->last_level) {
    finish_sweep(self);
  } else if (self->at == self->first) {
    finish_lanes(self);
  } else {
    const int d = self->sweep.d;
    const int count = rows_at_once(d * d, self->at - self->first);
    plan_of(self)->kernel->sweeper->go_back(&self->sweep, self->at - count,
                                            self->at);
    self->at -= count;
  }
  return false;
}
