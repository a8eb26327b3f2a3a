#include "replicate.h"

#include "measuring/report.h"
#include "training/gross.h"
#include "training/visits.h"

static bool picks_twice(const Plan *plan) {
  return plan->gross && is_wanted(plan, SLOT_SEED_DIVERGENCE);
}

// The plan as one thread has it.
static const Plan *own_plan(const Plan *plan, Allocate allocate) {
  const Model *model = &plan->model;
  Plan *own = allocate(1, sizeof(Plan));
  *own = *plan;
  if (model->formula) {
    own->model.formula =
        formula_loss_copy(model->formula, model->size, model->d, allocate);
  }
  return own;
}

Replicate *replicate_new(const Plan *plan, int first_replicate, double *results,
                         Allocate allocate) {
  Replicate *self = allocate(1, sizeof(Replicate));
  plan = own_plan(plan, allocate);
  self->plan = plan;
  self->first_replicate = first_replicate;
  self->results = results;
  self->schedule = plan->schedule;
  if (plan->schedule.kind == SCHEDULE_SUPPLIED) {
    self->schedule.window = allocate(SCHEDULE_WINDOW, sizeof(double));
  }
  self->dataset = dataset_new(&plan->source, allocate);
  self->picker = picker_new(plan, allocate);
  self->trainer = trainer_new(plan, &self->dataset, allocate);
  if (is_wanted(plan, SLOT_SEED_DIVERGENCE)) {
    self->other_seed = trainer_new(plan, &self->dataset, allocate);
  }
  if (picks_twice(plan)) {
    self->other_picker = picker_new(plan, allocate);
  }
  if (plan->report == REPORT_MEASURES) {
    self->scorer = scorer_new(&self->trainer, allocate);
  }
  if (plan->report == REPORT_LINEAR) {
    self->influence = influence_new(&self->trainer, allocate);
  }
  if (first_replicate <= plan->bounds.replicates) {
    self->run_bounds = run_bounds_new(&self->trainer, allocate);
  }
  return self;
}

static void replicate_start(void *worker, int item) {
  Replicate *self = worker;
  const Plan *plan = self->plan;
  self->key = (StreamKey){plan->seed, self->first_replicate + item};
  self->out = self->results + report_size(plan) * plan->records * item;
  self->phase = PHASE_DRAW;
  if (self->run_bounds) {
    run_bounds_start(self->run_bounds, self->key, self->bounds, item);
  }
  dataset_start(&self->dataset, self->key);
  picker_start(&self->picker, self->key);
  indices_start(&self->trainer.indices, self->key, STREAM_INDICES);
  if (picks_twice(plan)) {
    picker_start(&self->other_picker, self->key);
    indices_start(&self->other_seed.indices, self->key, STREAM_OTHER_INDICES);
  }
}

// Says whether the twins, and the dataset around them, are ready.
static bool pick(Replicate *self) {
  const Plan *plan = self->plan;
  TwinPicker *picker = &self->picker;
  TwinPicker *other = picks_twice(plan) ? &self->other_picker : picker;
  if ((other != picker && !picker_read(other, &self->other_seed.indices)) ||
      !picker_read(picker, &self->trainer.indices)) {
    return false;
  }
  if (plan->gross) {
    gross_arrange(picker, &self->dataset);
    self->base_weight = gross_base_weight(picker, picker, &self->dataset);
    self->seed_weight = gross_base_weight(picker, other, &self->dataset);
  }
  return true;
}

// The base run is the same in every block, so only the first one measures it.
static bool measures_base_run(const Replicate *self) {
  const Plan *plan = self->plan;
  return plan->report == REPORT_MEASURES &&
         (plan->model.head || plan->model.architecture->value) &&
         self->trainer.first_twin == 0;
}

static bool runs_other_seed(const Replicate *self) {
  return is_wanted(self->plan, SLOT_SEED_DIVERGENCE) && measures_base_run(self);
}

static void start_block(Replicate *self, int first_twin) {
  self->phase = PHASE_PREPARE;
  self->recorded = 0;
  trainer_start(&self->trainer, self->key, STREAM_INDICES);
  if (self->plan->report != REPORT_LINEAR) {
    trainer_seat(&self->trainer, self->picker.twins, first_twin);
  }
}

static void start_training(Replicate *self) {
  if (self->plan->report == REPORT_LINEAR) {
    self->phase = PHASE_INFLUENCE;
    influence_start(&self->influence, self->key);
    return;
  }
  self->phase = PHASE_TRAIN;
  self->is_followed = self->run_bounds && run_bounds_seat(self->run_bounds);
  if (measures_base_run(self)) {
    scorer_start(&self->scorer);
  }
  if (runs_other_seed(self)) {
    Trainer *other = &self->other_seed;
    trainer_start(other, self->key, STREAM_OTHER_INDICES);
    for (int k = 0; other->baseline && k < self->plan->model.outputs; k++) {
      other->baseline[k] = same_lanes(self->trainer.baseline[k].lane[0]);
    }
  }
}

static void record_step(Replicate *self) {
  const Plan *plan = self->plan;
  double *out = self->out + report_size(plan) * self->recorded++;
  report_block(&self->trainer, out);
  if (needs_survey(plan)) {
    self->survey = survey_new(&self->trainer, out);
    self->phase = PHASE_SURVEY;
  }
  if (runs_other_seed(self)) {
    *slot_of(plan, out, SLOT_SEED_DIVERGENCE) =
        lane_distance(trainer_weights(&self->trainer), 0,
                      trainer_weights(&self->other_seed), 0, plan->model.size);
  }
  if (measures_base_run(self)) {
    *slot_of(plan, out, SLOT_BASE_WEIGHT) = self->base_weight;
    *slot_of(plan, out, SLOT_SEED_WEIGHT) = self->seed_weight;
    const bool is_full = scorer_keep(&self->scorer, out);
    if (is_full || self->recorded == plan->records) {
      self->phase = PHASE_SCORE;
    }
  }
}

static WorkState train(Replicate *self) {
  const Plan *plan = self->plan;
  if (self->recorded == plan->records) {
    const int next = self->trainer.first_twin + self->trainer.twin_count;
    if (next == plan->twins) {
      return WORK_DONE;
    }
    start_block(self, next);
    return WORK_GOES_ON;
  }
  const int64_t until = plan->record[self->recorded];
  Trainer *behind = &self->trainer;
  if (behind->done == until && runs_other_seed(self)) {
    behind = &self->other_seed;
  }
  if (behind->done < until) {
    if (!trainer_advance(behind, &self->schedule, until)) {
      return WORK_WAITS;
    }
    if (self->is_followed) {
      run_bounds_follow(self->run_bounds, &self->schedule);
    }
  } else if (!self->is_followed || run_bounds_report(self->run_bounds)) {
    record_step(self);
  }
  return WORK_GOES_ON;
}

static WorkState replicate_advance(void *worker) {
  Replicate *self = worker;
  switch (self->phase) {
  case PHASE_DRAW:
    if (dataset_waits(&self->dataset)) {
      return WORK_WAITS;
    }
    if (dataset_draw(&self->dataset)) {
      self->phase = PHASE_PICK;
    }
    break;
  case PHASE_PICK:
    if (pick(self)) {
      start_block(self, 0);
    }
    break;
  case PHASE_PREPARE:
    if (trainer_prepare(&self->trainer)) {
      start_training(self);
    }
    break;
  case PHASE_TRAIN:
    return train(self);
  case PHASE_INFLUENCE:
    return influence_advance(&self->influence, &self->schedule, self->out);
  case PHASE_SURVEY:
    if (survey_read(&self->survey)) {
      self->phase = PHASE_TRAIN;
    }
    break;
  case PHASE_SCORE:
    if (scorer_score(&self->scorer)) {
      self->phase = PHASE_TRAIN;
    }
  }
  return WORK_GOES_ON;
}

const Job replicate_job = {replicate_start, replicate_advance};

double replicate_progress(const Replicate *replicate) {
  if (replicate->phase < PHASE_PREPARE) {
    return 0;
  }
  if (replicate->phase == PHASE_INFLUENCE) {
    return influence_progress(&replicate->influence);
  }
  const Plan *plan = replicate->plan;
  const Trainer *trainer = &replicate->trainer;
  const double share = (double)trainer->done / (double)last_step(plan);
  if (plan->twins == 0) {
    return share;
  }
  return (trainer->first_twin + share * trainer->twin_count) / plan->twins;
}
