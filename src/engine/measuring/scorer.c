#include "scorer.h"

#include <string.h>

enum { PART_TRAIN, PART_TEST, PART_PROBES, PARTS };
enum { INITIAL_LANE = LANES - 1 };

static const MeasureSlot loss_slots[PARTS] = {SLOT_TRAIN_LOSS, SLOT_TEST_LOSS,
                                              SLOT_PROBE_LOSS};
static const MeasureSlot error_slots[PART_PROBES] = {SLOT_TRAIN_ERROR,
                                                     SLOT_TEST_ERROR};

Scorer scorer_new(const Trainer *trainer, Allocate allocate) {
  return (Scorer){.trainer = trainer,
                  .models = allocate(trainer->plan->model.size, sizeof(Lanes))};
}

void scorer_start(Scorer *scorer) {
  const Trainer *trainer = scorer->trainer;
  memcpy(scorer->models, trainer_models(trainer),
         trainer->plan->model.size * sizeof(Lanes));
}

bool scorer_keep(Scorer *scorer, double *out) {
  const Lanes *w = trainer_models(scorer->trainer);
  const Plan *plan = scorer->trainer->plan;
  for (int j = 0; j < plan->model.size; j++) {
    scorer->models[j].lane[scorer->count] = w[j].lane[0];
  }
  scorer->outs[scorer->count++] = out;
  return scorer->count == (plan->probes.count ? INITIAL_LANE : LANES);
}

static bool counts_misses(const Plan *plan, int part) {
  return part != PART_PROBES && is_wanted(plan, error_slots[part]);
}

static int part_size(const Plan *plan, int part) {
  if (part == PART_PROBES) {
    return plan->probes.count;
  }
  if (!is_wanted(plan, loss_slots[part]) && !counts_misses(plan, part)) {
    return 0;
  }
  const Source *source = &plan->source;
  return part == PART_TRAIN ? source->n : source->table.count - source->n;
}

// The next `count` examples of the part.
static Examples next_examples(const Scorer *scorer, int count) {
  const Plan *plan = scorer->trainer->plan;
  const Dataset *dataset = scorer->trainer->dataset;
  if (scorer->part == PART_PROBES) {
    return (Examples){&plan->probes, NULL, scorer->scored, count};
  }
  const int start = scorer->part == PART_TEST ? plan->source.n : 0;
  return (Examples){&dataset->table, dataset->order, start + scorer->scored,
                    count};
}

static void finish_part(Scorer *scorer) {
  const Plan *plan = scorer->trainer->plan;
  const Score *score = &scorer->score;
  const int part = scorer->part;
  for (int i = 0; i < scorer->count && scorer->scored > 0; i++) {
    double *out = scorer->outs[i];
    *slot_of(plan, out, loss_slots[part]) =
        score->loss.lane[i] / scorer->scored;
    if (part == PART_PROBES) {
      *slot_of(plan, out, SLOT_INITIAL_PROBE_LOSS) =
          score->loss.lane[INITIAL_LANE] / scorer->scored;
    } else {
      *slot_of(plan, out, error_slots[part]) =
          score->misses.lane[i] / score->weight;
    }
  }
  scorer->score = (Score){0};
  scorer->scored = 0;
  scorer->part++;
}

bool scorer_score(Scorer *scorer) {
  const Trainer *trainer = scorer->trainer;
  const Plan *plan = trainer->plan;
  if (scorer->part == 0 && scorer->scored == 0) {
    scorer->snapshot = snapshot_new(plan, scorer->models, trainer->block.work);
  }
  scorer->snapshot.model.idle_lanes =
      scorer->part == PART_PROBES ? 0 : ~first_lanes(scorer->count);
  const int size = part_size(plan, scorer->part);
  const int count =
      smaller(examples_at_once(&plan->model), size - scorer->scored);
  snapshot_score(&scorer->snapshot, next_examples(scorer, count),
                 counts_misses(plan, scorer->part), &scorer->score);
  scorer->scored += count;
  if (scorer->scored == size) {
    finish_part(scorer);
  }
  if (scorer->part < PARTS) {
    return false;
  }
  scorer->part = 0;
  scorer->count = 0;
  return true;
}
