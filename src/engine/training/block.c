#include "block.h"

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
    run->normals = normals_new(size, allocate);
  }
  return run;
}

Block block_new(const Plan *plan, const Visit *visits, Allocate allocate) {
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
                 .work = allocate(block_work_size(model), sizeof(Lanes)),
                 .memory = allocate(1, stepper_memory(plan)),
                 .rng = random_new(allocate),
                 .visits = visits};
  if (plan->update.noise > 0) {
    block.noise = normals_new(model->size, allocate);
  }
  if (plan->update.rule) {
    block.rule = rule_run_new(plan, allocate);
  }
  const Candidates *candidates = &plan->candidates;
  for (int lane = 0; candidates->decays && lane < LANES; lane++) {
    const int candidate = smaller(lane, candidates->count - 1);
    block.step_factors.lane[lane] = candidates->step_factors[candidate];
    block.decays.lane[lane] = candidates->decays[candidate];
  }
  return block;
}

static double initial_weight(const Model *model, const gsl_rng *rng,
                             int index) {
  if (model->initial_weights) {
    return model->initial_weights[index];
  }
  double (*sd)(const Model *, int) = model->architecture->initial_sd;
  return sd ? gsl_ran_gaussian_ziggurat(rng, sd(model, index)) : 0;
}

void block_start(Block *block, StreamKey key, Purpose stream) {
  const Plan *plan = block->plan;
  random_seed(&block->rng, key, STREAM_WEIGHTS);
  for (int j = 0; j < plan->model.size; j++) {
    block->weights[j] =
        same_lanes(initial_weight(&plan->model, &block->rng, j));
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
}
