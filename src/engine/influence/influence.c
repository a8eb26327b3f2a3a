#include "influence.h"

#include "baseline/without.h"
#include "measuring/slots.h"

#include <string.h>

const char *influence_obstacle(const Plan *plan) {
  static const char *const covers[] = {ROW_FEATURES, BATCH_FEATURES,
                                       "weight decay", "averaging", NULL};
  if (!is_linear(&plan->model) || !plan->model.head->curve) {
    return "loss";
  }
  return uncovered_feature(plan, covers);
}

bool influence_accepts(const Plan *plan) {
  return !influence_obstacle(plan) && plan->lanes == LANES_SKIP &&
         plan->positions && !plan->source.generator &&
         plan->source.ordering == ORDER_FIXED && plan->records == 1 &&
         plan->record[0] > 0 && plan->probes.count == 0 &&
         !(plan->test.count > 0 && has_target(plan));
}

Influence influence_new(Trainer *trainer, Allocate allocate) {
  const Plan *plan = trainer->plan;
  const size_t outputs = plan->model.outputs;
  const Centre centre = table_centre(&plan->source.table);
  const Tape tape = tape_new(trainer, allocate);
  Model model = plan->model;
  model.idle_lanes = ~first_lanes(2);
  const Adjoint adjoint = {
      .plan = plan,
      .model = model,
      .segment = tape.segment,
      .baseline = trainer->baseline,
      .weights = lazy_new(&plan->model, centre, 1, allocate),
      .directions = lazy_new(&plan->model, centre, LANES, allocate),
      .lag = lazy_new(&plan->model, centre, 1, allocate),
      .finals = plan->update.average
                    ? lazy_new(&plan->model, centre, LANES, allocate)
                    : (LazyModel){0},
      .through_baseline = allocate(outputs, sizeof(Lanes)),
      .tallies = allocate(plan->source.n, sizeof(Tally)),
      .factors = allocate(outputs * (tape.batch_rows + 1), sizeof(Lanes)),
      .outputs = allocate(outputs, sizeof(Lanes)),
      .scratch = allocate(outputs, sizeof(Lanes))};
  return (Influence){
      .adjoint = adjoint, .tape = tape, .rng = random_new(allocate)};
}

static void enter(Influence *self, Stage stage) {
  self->stage = stage;
  self->next = 0;
  self->adjoint.place = (Place){0};
  if (stage == STAGE_FILL) {
    self->tape.segment->count = 0;
  }
}

void influence_start(Influence *self, StreamKey key) {
  Adjoint *adjoint = &self->adjoint;
  const Plan *plan = adjoint->plan;
  memset(adjoint->tallies, 0, plan->source.n * sizeof(Tally));
  memset(adjoint->lag.stored, 0, plan->model.size * sizeof(double));
  memset(adjoint->through_baseline, 0, plan->model.outputs * sizeof(Lanes));
  lazy_start(&adjoint->lag);
  adjoint->scale_sum = adjoint->final_share = 0;
  adjoint->is_returning = false;
  adjoint->later_decay = 1;
  for (int j = 0; j < plan->model.size; j++) {
    adjoint->weights.stored[j] = self->tape.trainer->block.weights[j].lane[0];
  }
  lazy_start(&adjoint->weights);
  tape_save(&self->tape, 0, adjoint->weights.stored);
  self->key = key;
  self->segment = 0;
  enter(self, STAGE_FILL);
}

// The same for each call within a replicate.
static void draw_directions(Influence *self) {
  const Plan *plan = self->adjoint.plan;
  const int size = plan->model.size;
  const double length = 1 / sqrt(GOAL_LANE);
  double *direction = self->adjoint.directions.stored;
  random_seed(&self->rng, self->key, STREAM_TWINS);
  for (int j = 0; j < size; j++, direction += LANES) {
    const unsigned long signs = gsl_rng_get(&self->rng);
    for (int lane = 0; lane < GOAL_LANE; lane++) {
      const double sign = (signs >> (unsigned)lane) & 1U ? length : -length;
      direction[lane] = size > GOAL_LANE ? sign : lane == j;
    }
    const double *target = plan->target.direction;
    direction[GOAL_LANE] = target ? target[j] : 0;
  }
  lazy_start(&self->adjoint.directions);
}

// The checkpoint after the last segment holds the model that is reported.
static void end_forward_pass(Influence *self) {
  Adjoint *adjoint = &self->adjoint;
  const Plan *plan = adjoint->plan;
  if (adjoint->is_returning) {
    enter(self, STAGE_BACKWARD);
    return;
  }
  adjoint_fold_sum(adjoint);
  adjoint->is_returning = self->segment + 1 == self->tape.segments;
  if (adjoint->is_returning && plan->update.average) {
    for (int j = 0; j < plan->model.size; j++) {
      adjoint->weights.stored[j] =
          adjoint->lag.stored[j] / (double)last_step(plan);
    }
    lazy_start(&adjoint->weights);
  }
  tape_save(&self->tape, self->segment + 1, adjoint->weights.stored);
  if (adjoint->is_returning) {
    draw_directions(self);
  } else {
    self->segment++;
  }
  enter(self, adjoint->is_returning ? STAGE_GOAL : STAGE_FILL);
}

// Call once the directions are complete.
static void start_backward(Adjoint *self) {
  const Model *model = &self->plan->model;
  LazyModel *directions = &self->directions;
  lazy_settle(directions);
  for (int k = 0; self->baseline && k < model->outputs; k++) {
    self->through_baseline[k] = *(const Lanes *)lazy_stored(directions, k, 0);
  }
  if (self->plan->update.average) {
    memcpy(self->finals.stored, directions->stored,
           model->size * sizeof(Lanes));
    memset(directions->stored, 0, model->size * sizeof(Lanes));
    lazy_start(&self->finals);
    lazy_start(directions);
    self->final_share = self->later_decay = 1 / (double)last_step(self->plan);
  }
}

static void end_backward_pass(Influence *self) {
  const bool is_done = self->segment == 0;
  tape_restore(&self->tape, is_done ? self->tape.segments : --self->segment,
               self->adjoint.weights.stored);
  lazy_start(&self->adjoint.weights);
  if (is_done) {
    draw_directions(self);
  }
  enter(self, is_done ? STAGE_REPORT : STAGE_FILL);
}

static void report_example(Influence *self, int example, double *out) {
  Adjoint *adjoint = &self->adjoint;
  const Plan *plan = adjoint->plan;
  const Tally *tally = &adjoint->tallies[example];
  if (plan->baseline) {
    baseline_without(self->tape.trainer->fit, 0, example, adjoint->factors);
  }
  const Effect effect = plan->kernel->adjoint->effect(adjoint, example);
  *slot_of(plan, out, TWIN_DIVERGENCE) = effect.divergence;
  *slot_of(plan, out, TWIN_LOSS) = effect.loss;
  *slot_of(plan, out, TWIN_LOSS_CHANGE) = effect.loss_change;
  *slot_of(plan, out, TWIN_FIRST_HIT) =
      tally->first_hit ? (double)tally->first_hit : INFINITY;
  *slot_of(plan, out, TWIN_LEVERAGE) = tally->leverage;
  *slot_of(plan, out, TWIN_REACH) = tally->reach;
  if (has_target(plan)) {
    *slot_of(plan, out, TWIN_TARGET_CHANGE) = effect.goal_change;
  } else if (plan->test.count > 0) {
    *slot_of(plan, out, TWIN_TEST_LOSS_CHANGE) = effect.goal_change;
  }
}

WorkState influence_advance(Influence *self, Schedule *schedule, double *out) {
  Adjoint *adjoint = &self->adjoint;
  const Plan *plan = adjoint->plan;
  const AdjointKernel *kernel = plan->kernel->adjoint;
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
    if (kernel->forward(adjoint)) {
      end_forward_pass(self);
    }
    break;
  case STAGE_GOAL:
    if (self->next < plan->test.count + plan->target.row.count) {
      kernel->add_goal(adjoint, self->next++);
    } else {
      start_backward(adjoint);
      enter(self, STAGE_BACKWARD);
    }
    break;
  case STAGE_BACKWARD:
    if (kernel->backward(adjoint)) {
      end_backward_pass(self);
    }
    break;
  case STAGE_REPORT:
    report_example(self, plan->positions[self->next] - 1, out + self->next);
    return ++self->next == plan->twins ? WORK_DONE : WORK_GOES_ON;
  }
  return WORK_GOES_ON;
}

// The way back runs each segment again, and so counts double.
double influence_progress(const Influence *self) {
  const double share = (self->segment + 0.5) / self->tape.segments;
  return self->adjoint.is_returning ? 1 - 2 * share / 3 : share / 3;
}
