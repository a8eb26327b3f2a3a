#include "trainer.h"

#include <gsl/gsl_randist.h>
#include <string.h>

static size_t stepper_memory(const Plan *plan) {
  return plan->stepper->memory ? plan->stepper->memory(plan) : 0;
}

static size_t state_size(const Plan *plan) {
  return (size_t)plan->update.optimizer->states * plan->model.size;
}

static RuleRun *rule_run_new(const Plan *plan, Allocate allocate) {
  const Rule *rule = plan->update.rule;
  const int size = plan->model.size;
  RuleRun *run = allocate(1, sizeof(RuleRun));
  run->machine = machine_new(&rule->program, allocate);
  run->g = allocate(rule->piece ? rule->piece : size, sizeof(Lanes));
  if (rule->is_random) {
    run->normals =
        normals_new(size, plan->lanes != LANES_INDEPENDENT, allocate);
  }
  return run;
}

static KeptBatch *kept_batch_new(const Trainer *trainer, Allocate allocate) {
  const size_t size = trainer->plan->sampling.batch_size;
  KeptBatch *kept = allocate(1, sizeof(KeptBatch));
  if (trainer->independent) {
    kept->own_rows = allocate(size, sizeof *kept->own_rows);
  } else {
    kept->positions = allocate(size, sizeof(int));
  }
  if (trainer->drawn_patches) {
    kept->members = allocate(size, sizeof(Members));
  }
  return kept;
}

// Roughly the elements that a visit goes through, with its share of an update.
static int visit_cost(const Plan *plan) {
  const Model *model = &plan->model;
  const Rule *rule = plan->update.rule;
  double cost = plan->stepper->visit_cost
                    ? plan->stepper->visit_cost(plan) + model->formula_cost
                    : row_cost(model);
  if (rule) {
    const double pieces = rule->piece ? (double)model->size / rule->piece : 1;
    cost += pieces * rule->program.cost / plan->sampling.batch_size;
  }
  return (int)fmin(cost, 1e9);
}

static Block block_new(const Plan *plan, const Visit *visits,
                       Allocate allocate) {
  const Model *model = &plan->model;
  Block block = {.step_factors = same_lanes(1),
                 .decays = same_lanes(plan->update.weight_decay),
                 .plan = plan,
                 .model = *model,
                 .weights = allocate(model->size, sizeof(Lanes)),
                 .state = allocate(state_size(plan), sizeof(Lanes)),
                 .mean = plan->update.average
                             ? allocate(model->size, sizeof(Lanes))
                             : NULL,
                 .work = allocate(snapshot_work_size(model), sizeof(Lanes)),
                 .memory = allocate(1, stepper_memory(plan)),
                 .visits = visits};
  if (plan->update.noise > 0) {
    block.noise =
        normals_new(model->size, plan->lanes != LANES_INDEPENDENT, allocate);
  }
  if (plan->update.rule) {
    block.rule = rule_run_new(plan, allocate);
  }
  const Candidates *candidates = &plan->candidates;
  for (int lane = 0; candidates->decays && lane < LANES; lane++) {
    const int candidate =
        smaller(lane / (1 + plan->twins), candidates->count - 1);
    block.step_factors.lane[lane] = candidates->step_factors[candidate];
    block.decays.lane[lane] = candidates->decays[candidate];
  }
  return block;
}

Trainer trainer_new(const Plan *plan, const Dataset *dataset,
                    Allocate allocate) {
  const Model *model = &plan->model;
  Visit *visits = allocate(MOST_VISITS, sizeof(Visit));
  Trainer trainer = {.block = block_new(plan, visits, allocate),
                     .plan = plan,
                     .dataset = dataset,
                     .indices = indices_new(&plan->sampling, allocate),
                     .visits = visits,
                     .visits_at_once =
                         rows_at_once(visit_cost(plan), MOST_VISITS),
                     .first_patch = allocate(plan->source.n, sizeof(uint8_t)),
                     .rng = random_new(allocate)};
  if (plan->lanes == LANES_INDEPENDENT) {
    trainer.independent = independent_new(plan, allocate);
  } else if (plan->source.table.group_ends && !visits_whole_groups(plan)) {
    trainer.drawn_patches =
        allocate((size_t)MOST_VISITS * MOST_PATCHES, sizeof(Patch));
  }
  if (plan->update.rule && plan->update.rule->asks_gradient) {
    trainer.kept = kept_batch_new(&trainer, allocate);
  }
  if (plan->baseline) {
    trainer.fit = baseline_new(model, allocate);
    trainer.baseline = allocate(model->outputs, sizeof(Lanes));
    trainer.models = allocate(model->size, sizeof(Lanes));
    trainer.block.model.baseline = trainer.baseline;
  }
  return trainer;
}

static double initial_weight(const Model *model, const gsl_rng *rng,
                             int index) {
  if (model->initial_weights) {
    return model->initial_weights[index];
  }
  double (*spread)(const Model *, int) = model->architecture->initial_spread;
  return spread ? gsl_ran_gaussian_ziggurat(rng, spread(model, index)) : 0;
}

// Draws one start, for the lanes from `first` up to `end`.
static void draw_start(Trainer *trainer, StreamKey key, int first, int end) {
  const Model *model = &trainer->plan->model;
  random_seed(&trainer->rng, key, STREAM_WEIGHTS);
  for (int j = 0; j < model->size; j++) {
    const double weight = initial_weight(model, &trainer->rng, j);
    for (int lane = first; lane < end; lane++) {
      trainer->block.weights[j].lane[lane] = weight;
    }
  }
}

void trainer_start(Trainer *trainer, StreamKey key, Purpose stream) {
  const Plan *plan = trainer->plan;
  Block *block = &trainer->block;
  draw_start(trainer, key, 0, LANES);
  if (trainer->independent) {
    independent_start(trainer->independent, key);
    for (int lane = 0; plan->model.architecture->initial_spread && lane < LANES;
         lane++) {
      draw_start(trainer, lane_key(key, lane), lane, lane + 1);
    }
  }
  normals_start(&block->noise, key,
                stream == STREAM_INDICES ? STREAM_NOISE : STREAM_OTHER_NOISE);
  if (block->rule) {
    normals_start(&block->rule->normals, key,
                  stream == STREAM_INDICES ? STREAM_RULE : STREAM_OTHER_RULE);
  }
  if (block->mean) {
    memcpy(block->mean, block->weights, plan->model.size * sizeof(Lanes));
  }
  memset(block->state, 0, state_size(plan) * sizeof(Lanes));
  memset(block->memory, 0, stepper_memory(plan));
  block->updates = 0;
  trainer->done = 0;
  trainer->twin_count = trainer->first_twin = 0;
  trainer->ready_lanes = -1;
  while (trainer->patch_count > 0) {
    trainer->first_patch[trainer->exchanges[--trainer->patch_count].position] =
        0;
  }
  indices_start(&trainer->indices, key, stream);
}

static void add_patch(Trainer *trainer, int position, int lane, int example) {
  Patch *patch = patches_at(trainer, position);
  while (patch && patch->row.example != example) {
    patch = patch->next;
  }
  if (!patch) {
    patch = &trainer->patches[trainer->patch_count];
    *patch =
        (Patch){.row = example == NO_EXAMPLE
                           ? (Row){.example = NO_EXAMPLE}
                           : table_row(&trainer->dataset->table, example, 0),
                .next = patches_at(trainer, position)};
    trainer->exchanges[trainer->patch_count++] = (Exchange){position, patch};
    trainer->first_patch[position] = (uint8_t)trainer->patch_count;
  }
  for (int c = 0; c < trainer->plan->candidates.count; c++) {
    patch->lanes |= 1U << (unsigned)(candidate_lane(trainer->plan, c) + lane);
  }
}

int trainer_removed(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  if (plan->lanes == LANES_SWAP) {
    return plan->originals[trainer->first_twin + k] - 1;
  }
  return dataset_example(trainer->dataset, trainer->twins[k].position);
}

int trainer_replacement(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  if (plan->lanes == LANES_SKIP) {
    return NO_EXAMPLE;
  }
  if (plan->lanes == LANES_SWAP) {
    return plan->replacements[trainer->first_twin + k] - 1;
  }
  const int spare = twin_spare(plan, trainer->first_twin + k);
  return dataset_example(trainer->dataset, plan->source.n + spare);
}

// Every sampling treats positions alike, so a fixed pair may differ at any of
// them. It moves by a swap: to overwrite a row would change the dataset.
static void move_pair(Trainer *trainer, int k, int position) {
  const Plan *plan = trainer->plan;
  const int home = plan->homes[trainer->first_twin + k] - 1;
  add_patch(trainer, position, base_lane(plan, k), trainer_removed(trainer, k));
  if (position != home) {
    const int displaced = dataset_example(trainer->dataset, position);
    add_patch(trainer, home, base_lane(plan, k), displaced);
    add_patch(trainer, home, twin_lane(plan, k), displaced);
  }
}

void trainer_seat(Trainer *trainer, Twin *twins, int first) {
  const Plan *plan = trainer->plan;
  const int left = plan->twins - first;
  trainer->twins = twins + first;
  trainer->first_twin = first;
  trainer->twin_count =
      left < twins_per_block(plan) ? left : twins_per_block(plan);
  for (int k = 0; k < trainer->twin_count; k++) {
    const int position = trainer->twins[k].position;
    add_patch(trainer, position, twin_lane(plan, k),
              trainer_replacement(trainer, k));
    if (plan->lanes == LANES_SWAP) {
      move_pair(trainer, k, position);
    }
  }
}

// Shared lanes are prepared all at once, and independent ones in turn.
bool trainer_prepare(Trainer *trainer) {
  Independent *own = trainer->independent;
  const bool is_first = trainer->ready_lanes < 0;
  const int lane = is_first ? 0 : trainer->ready_lanes;
  for (int i = 0; is_first && own && i < LANES; i++) {
    if (!dataset_draw(&own->datasets[i])) {
      return false;
    }
  }
  if (!trainer->fit) {
    return true;
  }
  int next = 0;
  if (!is_first) {
    if (!baseline_work(trainer->fit)) {
      return false;
    }
    next = own ? lane + 1 : LANES;
    for (int k = 0; k < trainer->plan->model.outputs; k++) {
      memcpy(&trainer->baseline[k].lane[lane], trainer->fit->baseline[k].lane,
             (next - lane) * sizeof(double));
    }
  }
  trainer->ready_lanes = next;
  if (next < LANES) {
    baseline_start(trainer->fit, own ? &own->datasets[next] : trainer->dataset,
                   trainer->exchanges, trainer->patch_count);
  }
  return next == LANES;
}

const Lanes *trainer_models(const Trainer *trainer) {
  const Model *model = &trainer->plan->model;
  if (!trainer->baseline) {
    return trainer_weights(trainer);
  }
  memcpy(trainer->models, trainer_weights(trainer),
         model->size * sizeof(Lanes));
  for (int k = 0; k < model->outputs; k++) {
    Lanes *intercept = &trainer->models[intercept_index(model, k)];
    for (int lane = 0; lane < LANES; lane++) {
      intercept->lane[lane] += trainer->baseline[k].lane[lane];
    }
  }
  return trainer->models;
}

// For a rule that calls gradient(v). The stepper gets no visit past the end of
// a batch, and gets the batch again for as long as the rule asks. Returns the
// number of visits.
static int step_by_batch(Trainer *trainer, Schedule *schedule, int64_t until) {
  Block *block = &trainer->block;
  int visits = 0;
  while (visits < trainer->visits_at_once && trainer->done < until) {
    const int count = block->is_revisiting
                          ? trainer_redraw(trainer)
                          : trainer_draw(trainer, schedule, trainer->done + 1);
    if (count == 0) {
      break;
    }
    trainer->plan->stepper->step(block, trainer->visits, count);
    trainer->done = block->updates - block->is_revisiting;
    visits += count;
  }
  return visits;
}

bool trainer_advance(Trainer *trainer, Schedule *schedule, int64_t until) {
  const Plan *plan = trainer->plan;
  const int count = trainer->kept ? step_by_batch(trainer, schedule, until)
                                  : trainer_draw(trainer, schedule, until);
  if (count == 0) {
    return false;
  }
  if (!trainer->kept) {
    plan->stepper->step(&trainer->block, trainer->visits, count);
  }
  if (trainer->done == until && plan->stepper->settle) {
    plan->stepper->settle(&trainer->block);
  }
  return true;
}
