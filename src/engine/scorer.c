#include "scorer.h"

#include <string.h>

enum { PART_TRAIN, PART_TEST, PART_PROBES, PARTS };
enum { INITIAL_LANE = LANES - 1, MOST_ROWS = 512 };

Scorer scorer_new(const Trainer *trainer, Allocate allocate) {
  return (Scorer){.trainer = trainer,
                  .models = allocate(trainer->plan->model.size, sizeof(Lanes))};
}

void scorer_start(Scorer *scorer) {
  const Trainer *trainer = scorer->trainer;
  memcpy(scorer->models, trainer->block.weights,
         trainer->plan->model.size * sizeof(Lanes));
}

bool scorer_keep(Scorer *scorer, double *out) {
  const Lanes *w = trainer_models(scorer->trainer);
  for (int j = 0; j < scorer->trainer->plan->model.size; j++) {
    scorer->models[j].lane[scorer->count] = w[j].lane[0];
  }
  scorer->outs[scorer->count++] = out;
  return scorer->count == INITIAL_LANE;
}

static int part_rows(const Plan *plan, int part) {
  if (part == PART_PROBES) {
    return plan->probes.count;
  }
  if (!plan->wanted.losses) {
    return 0;
  }
  const Source *source = &plan->source;
  return part == PART_TRAIN ? source->n : source->table.count - source->n;
}

static Row part_row(const Trainer *trainer, int part, int index) {
  const Plan *plan = trainer->plan;
  if (part == PART_PROBES) {
    return table_row(&plan->probes, index);
  }
  return dataset_row(trainer->dataset,
                     part == PART_TRAIN ? index : plan->source.n + index);
}

static void finish_part(Scorer *scorer) {
  static const MeasureSlot slots[PARTS] = {SLOT_TRAIN_LOSS, SLOT_TEST_LOSS,
                                           SLOT_PROBE_LOSS};
  for (int i = 0; i < scorer->count && scorer->scored > 0; i++) {
    scorer->outs[i][slots[scorer->part]] = scorer->sum.lane[i] / scorer->scored;
    if (scorer->part == PART_PROBES) {
      scorer->outs[i][SLOT_INITIAL_PROBE_LOSS] =
          scorer->sum.lane[INITIAL_LANE] / scorer->scored;
    }
  }
  scorer->sum = (Lanes){{0}};
  scorer->scored = 0;
  scorer->part++;
}

bool scorer_score(Scorer *scorer) {
  const Trainer *trainer = scorer->trainer;
  const Plan *plan = trainer->plan;
  const int rows = part_rows(plan, scorer->part);
  const int pause = scorer->scored + rows_at_once(&plan->model, MOST_ROWS);
  for (; scorer->scored < rows && scorer->scored < pause; scorer->scored++) {
    Lanes loss;
    plan->kernel->loss(&plan->model, scorer->models,
                       part_row(trainer, scorer->part, scorer->scored),
                       trainer->block.work, &loss);
    for (int lane = 0; lane < LANES; lane++) {
      scorer->sum.lane[lane] += loss.lane[lane];
    }
  }
  if (scorer->scored == rows) {
    finish_part(scorer);
  }
  if (scorer->part < PARTS) {
    return false;
  }
  scorer->part = 0;
  scorer->count = 0;
  return true;
}
