#include "pairs.h"

#include <string.h>

// Squares can leave the range of a double where the distance does not.
double lane_distance(const Lanes *u, int a, const Lanes *w, int b, int size) {
  double distance = 0;
  for (int j = 0; j < size; j++) {
    const double gap = u[j].lane[a] - w[j].lane[b];
    if (isnan(gap)) {
      return gap;
    }
    distance = gap == 0 ? distance : hypot(distance, gap);
  }
  return distance;
}

// In one pass over the weights, which a large model cannot keep in the cache.
static void take_distances(Pairs *pairs) {
  const int size = pairs->snapshot.model.size;
  const Lanes *w = pairs->snapshot.w;
  double squares[LANES] = {0};
  for (int j = 0; j < size; j++) {
    for (int p = 0; p < pairs->count; p++) {
      const double gap = pair_gap(&pairs->each[p], &w[j]);
      squares[p] += gap * gap;
    }
  }
  for (int p = 0; p < pairs->count; p++) {
    Pair *pair = &pairs->each[p];
    pair->distance = isnormal(squares[p])
                         ? sqrt(squares[p])
                         : lane_distance(w, pair->base, w, pair->twin, size);
  }
}

Pairs pairs_new(const Trainer *trainer) {
  const Plan *plan = trainer->plan;
  Pairs pairs = {.trainer = trainer,
                 .count = trainer->twin_count,
                 .snapshot = snapshot_new(plan, trainer_models(trainer),
                                          trainer->block.work)};
  for (int k = 0; k < pairs.count; k++) {
    pairs.each[k] = (Pair){.base = base_lane(plan, k),
                           .twin = twin_lane(plan, k),
                           .weight = trainer->twins[k].weight};
  }
  take_distances(&pairs);
  return pairs;
}

// A model that gives gaps in place of losses has its base runs at 0.
static void take_losses(const Pairs *pairs, Examples examples,
                        const uint32_t *wanted, Lanes *losses) {
  const Model *model = &pairs->snapshot.model;
  if (!model->architecture->loss_gap) {
    snapshot_losses(&pairs->snapshot, examples, wanted, losses);
    return;
  }
  memset(losses, 0, LANES * sizeof(Lanes));
  for (int i = 0; i < examples.count; i++) {
    const Row row = table_row(examples.table, example_at(examples, i), 0);
    for (const Pair *pair = pairs->each; pair < pairs->each + pairs->count;
         pair++) {
      if (!wanted || pair == &pairs->each[i]) {
        losses[i].lane[pair->twin] = model->architecture->loss_gap(
            model, pairs->snapshot.w, pair->twin, pair->base, &row);
      }
    }
  }
}

int pairs_probe_losses(const Pairs *pairs, int first, Lanes *losses) {
  const Table *probes = &pairs->trainer->plan->probes;
  const int count = smaller(LANES, probes->count - first);
  take_losses(pairs, (Examples){probes, NULL, first, count}, NULL, losses);
  return count;
}

void pairs_own_losses(const Pairs *pairs,
                      int (*example_of)(const Trainer *trainer, int k),
                      Lanes *losses) {
  const Trainer *trainer = pairs->trainer;
  int order[LANES];
  uint32_t wanted[LANES];
  for (int k = 0; k < pairs->count; k++) {
    const Pair *pair = &pairs->each[k];
    order[k] = example_of(trainer, k);
    wanted[k] = 1U << (unsigned)pair->base | 1U << (unsigned)pair->twin;
  }
  const Examples examples = {&trainer->dataset->table, order, 0, pairs->count};
  take_losses(pairs, examples, wanted, losses);
}
