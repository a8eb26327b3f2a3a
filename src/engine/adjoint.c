#include "adjoint.h"

#include "report.h"

#include <string.h>

enum { PROBE_LANE = LANES - 1, WEIGHTS_AT_ONCE = 1 << 15 };

bool adjoint_accepts(const Plan *plan) {
  const Update *update = &plan->update;
  return is_linear(&plan->model) && plan->model.head->curve &&
         update->optimizer->states == 0 && !update->average &&
         isinf(update->clip) && isinf(update->radius) &&
         plan->pairing == PAIRING_SKIP && plan->positions &&
         !plan->source.generator && !plan->source.shuffled &&
         plan->records == 1 && plan->record[0] > 0;
}

Adjoint adjoint_new(Trainer *trainer, Allocate allocate) {
  const Plan *plan = trainer->plan;
  const size_t outputs = plan->model.outputs;
  const Tape tape = tape_new(trainer, allocate);
  return (Adjoint){
      .plan = plan,
      .tape = tape,
      .weights = lazy_new(plan, trainer->block.weights, allocate),
      .directions =
          lazy_new(plan, allocate(plan->model.size, sizeof(Lanes)), allocate),
      .totals = allocate(plan->source.n, sizeof(Lanes)),
      .first_hits = allocate(plan->source.n, sizeof(int64_t)),
      .factors = allocate(outputs * tape.batch_rows, sizeof(Lanes)),
      .outputs = allocate(outputs, sizeof(Lanes)),
      .rng = random_new(allocate)};
}

static void enter(Adjoint *self, Stage stage) {
  self->stage = stage;
  self->next = self->batch_start = self->batch_end = 0;
  if (stage == STAGE_FILL) {
    self->tape.count = 0;
  }
}

void adjoint_start(Adjoint *self, StreamKey key) {
  const size_t n = self->plan->source.n;
  memset(self->totals, 0, n * sizeof(Lanes));
  memset(self->first_hits, 0, n * sizeof(int64_t));
  trainer_start(self->tape.trainer, key, STREAM_INDICES);
  lazy_start(&self->weights);
  tape_save(&self->tape, 0);
  self->key = key;
  self->segment = 0;
  self->is_returning = false;
  enter(self, STAGE_FILL);
}

// The same for each call within a replicate.
static void draw_directions(Adjoint *self) {
  const int size = self->plan->model.size;
  const double length = 1 / sqrt(PROBE_LANE);
  random_seed(&self->rng, self->key, STREAM_TWINS);
  for (int j = 0; j < size; j++) {
    const unsigned long signs = gsl_rng_get(&self->rng);
    Lanes *direction = &self->directions.stored[j];
    *direction = same_lanes(0);
    for (int lane = 0; lane < PROBE_LANE; lane++) {
      const double sign = (signs >> (unsigned)lane) & 1U ? length : -length;
      direction->lane[lane] = size > PROBE_LANE ? sign : lane == j;
    }
  }
  lazy_start(&self->directions);
}

static int row_cost(const Adjoint *self, const Row *row) {
  return (row->entries + 4) * self->plan->model.outputs;
}

static void take_outputs(Adjoint *self, const Row *row) {
  const Model *model = &self->plan->model;
  lazy_products(&self->weights, row, self->outputs);
  for (int k = 0; k < model->outputs; k++) {
    self->outputs[k] =
        same_lanes(self->outputs[k].lane[0] + output_offset(model, row, k));
  }
}

static void take_slopes(Adjoint *self, const Row *row, Lanes *slopes) {
  const Model *model = &self->plan->model;
  const Lanes y = same_lanes(row->y);
  take_outputs(self, row);
  model->head->slope(model, self->outputs, &y, slopes);
}

static double *point_at(const Adjoint *self, const Entry *entry) {
  return self->tape.points +
         (entry - self->tape.entries) * 2 * self->plan->model.outputs;
}

static void forward_factors(Adjoint *self, const Entry *entry, Lanes *factors) {
  const int outputs = self->plan->model.outputs;
  double *point = point_at(self, entry);
  take_slopes(self, &entry->row, factors);
  for (int k = 0; k < outputs; k++) {
    point[k] = self->outputs[k].lane[0];
    point[outputs + k] = factors[k].lane[0];
  }
}

static void backward_factors(Adjoint *self, const Entry *entry,
                             Lanes *factors) {
  const Model *model = &self->plan->model;
  const double *point = point_at(self, entry);
  const double *slopes = point + model->outputs;
  lazy_products(&self->directions, &entry->row, factors);
  for (int k = 0; k < model->outputs; k++) {
    self->plan->kernel->combine(&self->totals[entry->row.example], 1,
                                entry->rate * slopes[k], &factors[k], 1);
  }
  self->first_hits[entry->row.example] = entry->update;
  model->head->curve(model, point, slopes, entry->row.y, factors);
}

// In the order of the stage's pass.
static const Entry *entry_at(const Adjoint *self, int index) {
  const Tape *tape = &self->tape;
  const bool is_reversed = self->stage == STAGE_BACKWARD;
  return &tape->entries[is_reversed ? tape->count - 1 - index : index];
}

// Rows come in random order, so the cache is told of them in good time.
static void fetch_ahead(const Adjoint *self) {
  enum { AHEAD = 4, STRIDE = CACHE_LINE / sizeof(double) };
  const Row *row =
      &entry_at(self, smaller(self->next + AHEAD, self->tape.count - 1))->row;
  for (int j = 0; j < smaller(row->entries, LANES); j += STRIDE) {
    __builtin_prefetch(row->x + j);
  }
  for (int j = 0; self->stage == STAGE_BACKWARD && j < LANES; j += STRIDE) {
    __builtin_prefetch(&self->totals[row->example].lane[j]);
  }
}

// Both passes make the same update, with factors of their own: a batch's rows
// all see the model as it was, and only then are added to it. Says whether the
// tape is at its end.
static bool pass(Adjoint *self, LazyModel *model,
                 void (*take_factors)(Adjoint *, const Entry *, Lanes *)) {
  const int count = self->tape.count;
  for (int work = 0; work < WEIGHTS_AT_ONCE && self->batch_start < count;) {
    const Entry *entry = entry_at(self, self->next);
    Lanes *factors = self->factors + (size_t)self->plan->model.outputs *
                                         (self->next++ - self->batch_start);
    work += row_cost(self, &entry->row);
    if (self->batch_end == 0) {
      fetch_ahead(self);
      take_factors(self, entry, factors);
      if (self->next == count ||
          entry_at(self, self->next)->update != entry->update) {
        work += lazy_decay(model, entry->keep) ? self->plan->model.size : 0;
        self->batch_end = self->next;
        self->next = self->batch_start;
      }
    } else {
      lazy_add(model, &entry->row, -entry->rate, factors);
      if (self->next == self->batch_end) {
        self->batch_start = self->next;
        self->batch_end = 0;
      }
    }
  }
  return self->batch_start == count;
}

static void end_forward_pass(Adjoint *self) {
  if (self->is_returning) {
    enter(self, STAGE_BACKWARD);
    return;
  }
  lazy_settle(&self->weights);
  tape_save(&self->tape, self->segment + 1);
  if (self->segment + 1 < self->tape.segments) {
    self->segment++;
    enter(self, STAGE_FILL);
  } else {
    self->is_returning = true;
    draw_directions(self);
    enter(self, STAGE_PROBES);
  }
}

static void end_backward_pass(Adjoint *self) {
  const bool is_done = self->segment == 0;
  tape_restore(&self->tape, is_done ? self->tape.segments : --self->segment);
  lazy_start(&self->weights);
  if (is_done) {
    draw_directions(self);
  }
  enter(self, is_done ? STAGE_REPORT : STAGE_FILL);
}

static void add_probe_gradient(Adjoint *self, int probe) {
  const Table *probes = &self->plan->probes;
  const int size = example_size(probes, probe);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(probes, probe, member);
    take_slopes(self, &row, self->factors);
    for (int k = 0; k < self->plan->model.outputs; k++) {
      memset(&self->factors[k], 0, PROBE_LANE * sizeof(double));
    }
    lazy_add(&self->directions, &row, row.weight / size / probes->count,
             self->factors);
  }
}

// The product of two displacements, from their parts along the directions.
static double product(const Lanes *a, const Lanes *b) {
  double sum = 0;
  for (int lane = 0; lane < PROBE_LANE; lane++) {
    sum += a->lane[lane] * b->lane[lane];
  }
  return sum;
}

static void report_example(Adjoint *self, int example, double *out) {
  const Model *model = &self->plan->model;
  const Table *table = &self->plan->source.table;
  const Lanes *total = &self->totals[example];
  const int64_t first_hit = self->first_hits[example];
  out[TWIN_DIVERGENCE] = sqrt(product(total, total));
  out[TWIN_WEIGHT] = 1. / self->plan->twins;
  out[TWIN_FIRST_HIT] = first_hit ? (double)first_hit : INFINITY;
  out[TWIN_TEST_LOSS_CHANGE] = total->lane[PROBE_LANE];
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(table, example, member);
    const Lanes y = same_lanes(row.y);
    take_outputs(self, &row);
    lazy_products(&self->directions, &row, self->factors);
    for (int k = 0; k < model->outputs; k++) { // lane 1 becomes the twin
      self->outputs[k].lane[1] += product(&self->factors[k], total);
    }
    Lanes loss;
    model->head->value(model, self->outputs, &y, &loss);
    out[TWIN_LOSS] += row.weight / size * loss.lane[0];
    out[TWIN_LOSS_CHANGE] += row.weight / size * (loss.lane[1] - loss.lane[0]);
  }
}

WorkState adjoint_advance(Adjoint *self, Schedule *schedule, double *out) {
  const Plan *plan = self->plan;
  switch (self->stage) {
  case STAGE_FILL: {
    const WorkState state = tape_fill(&self->tape, schedule, self->segment);
    if (state != WORK_DONE) {
      return state;
    }
    enter(self, STAGE_FORWARD);
    break;
  }
  case STAGE_FORWARD:
    if (pass(self, &self->weights, forward_factors)) {
      end_forward_pass(self);
    }
    break;
  case STAGE_PROBES:
    if (self->next < plan->probes.count) {
      add_probe_gradient(self, self->next++);
    } else {
      enter(self, STAGE_BACKWARD);
    }
    break;
  case STAGE_BACKWARD:
    if (pass(self, &self->directions, backward_factors)) {
      end_backward_pass(self);
    }
    break;
  case STAGE_REPORT:
    report_example(self, plan->positions[self->next] - 1,
                   out + (size_t)self->next * TWIN_SLOTS);
    return ++self->next == plan->twins ? WORK_DONE : WORK_GOES_ON;
  }
  return WORK_GOES_ON;
}

// The way back runs each segment again, and so counts double.
double adjoint_progress(const Adjoint *self) {
  const double share = (self->segment + 0.5) / self->tape.segments;
  return self->is_returning ? 1 - 2 * share / 3 : share / 3;
}
