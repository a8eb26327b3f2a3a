#include "trainer.h"

#include "block.h"

#include <string.h>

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

void trainer_start(Trainer *trainer, StreamKey key, Purpose stream) {
  block_start(&trainer->block, key, stream);
  if (trainer->independent) {
    independent_start(trainer->independent, key);
  }
  trainer->done = 0;
  trainer->twin_count = trainer->first_twin = 0;
  trainer->ready_lanes = -1;
  while (trainer->patch_count > 0) {
    trainer->first_patch[trainer->exchanges[--trainer->patch_count].position] =
        0;
  }
  indices_start(&trainer->indices, key, stream);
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
