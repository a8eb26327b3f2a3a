#include "trainer.h"

#include "block.h"

#include <string.h>

static KeptBatch *kept_batch_new(const Trainer *trainer, Allocate allocate) {
  const size_t size = trainer->plan->sampling.batch_size;
  KeptBatch *kept = allocate(1, sizeof(KeptBatch));
  kept->positions = allocate(size, sizeof(int));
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
                     .first_patch = allocate(plan->source.n, sizeof(uint8_t))};
  if (plan->source.table.group_ends && !visits_whole_groups(plan)) {
    trainer.drawn_patches =
        allocate((size_t)MOST_VISITS * MOST_PATCHES, sizeof(Patch));
  }
  if (plan->update.rule && plan->update.rule->asks_gradient) {
    trainer.kept = kept_batch_new(&trainer, allocate);
  }
  if (plan->baseline) {
    trainer.fit = baseline_new(model, allocate);
    trainer.baseline = trainer.fit->baseline;
    trainer.models = allocate(model->size, sizeof(Lanes));
    trainer.block.model.baseline = trainer.baseline;
  }
  return trainer;
}

void trainer_start(Trainer *trainer, StreamKey key, Purpose stream) {
  block_start(&trainer->block, key, stream);
  trainer->done = 0;
  trainer->twin_count = trainer->first_twin = 0;
  trainer->is_fitting = false;
  while (trainer->patch_count > 0) {
    trainer->first_patch[trainer->exchanges[--trainer->patch_count].position] =
        0;
  }
  indices_start(&trainer->indices, key, stream);
}

bool trainer_prepare(Trainer *trainer) {
  if (!trainer->fit) {
    return true;
  }
  if (!trainer->is_fitting) {
    baseline_start(trainer->fit, trainer->dataset, trainer->exchanges,
                   trainer->patch_count);
    trainer->is_fitting = true;
  }
  return baseline_work(trainer->fit);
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
