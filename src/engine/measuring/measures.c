#include "measures.h"

// Held-out rows are in random order, so the first few are a fair sample.
enum { MOST_PREDICTIONS = 256 };

static double divergence(const Comparison *comparison, int p) {
  return comparison->pairs.each[p].distance;
}

static double squared_divergence(const Comparison *comparison, int p) {
  return divergence(comparison, p) * divergence(comparison, p);
}

// Definition 7 of Zhang et al. (2021). The mirror term, at the replacement, has
// the same mean, and averaging the two lowers the variance.
static double average_stability(const Comparison *comparison, int p) {
  return (comparison->rises[p] - comparison->mirrors[p]) / 2;
}

// The same terms without their signs: a probe that moves with the twin.
static double twin_probe(const Comparison *comparison, int p) {
  return (fabs(comparison->rises[p]) + fabs(comparison->mirrors[p])) / 2;
}

static void take_divergence_norm(const Pairs *pairs, double *slot) {
  for (const Pair *pair = pairs->each; pair < pairs->each + pairs->count;
       pair++) {
    *slot = hypot(*slot, pair->weight * pair->distance);
  }
}

// The mean absolute loss gap at each probe.
static void take_probes(const Pairs *pairs, double *slot) {
  const Table *probes = &pairs->trainer->plan->probes;
  for (int first = 0; first < probes->count; first += LANES) {
    Lanes losses[LANES];
    const int count = pairs_probe_losses(pairs, first, losses);
    for (int p = 0; p < pairs->count; p++) {
      const Pair pair = pairs->each[p];
      double *sums = slot + first;
      for (int i = 0; i < count; i++) {
        sums[i] += pair.weight * fabs(pair_gap(&pair, &losses[i]));
      }
    }
  }
}

// A slot is as wide at every recorded step. So a triangle that only the last
// one reports is cut into a part for each, from the last step's backwards.
size_t directions_width(const Plan *plan) {
  const size_t size = plan->model.size;
  const size_t parts = plan->directions == DIRECTIONS_LAST ? plan->records : 1;
  return plan->directions == DIRECTIONS_NONE
             ? 0
             : (size * (size + 1) / 2 + parts - 1) / parts;
}

// The mean of D D' / |D|, where D is the twins' difference: each row of that
// matrix up to the diagonal.
static void take_directions(const Pairs *pairs, double *slot) {
  const Plan *plan = pairs->trainer->plan;
  const size_t width = directions_width(plan);
  if (width == 0 || (plan->directions == DIRECTIONS_LAST &&
                     pairs->trainer->done < last_step(plan))) {
    return;
  }
  const Lanes *w = pairs->snapshot.w;
  size_t filled = 0;
  for (int i = 0; i < plan->model.size; i++) {
    double factors[LANES];
    for (int p = 0; p < pairs->count; p++) {
      const Pair *pair = &pairs->each[p];
      const double gap = pair_gap(pair, &w[i]);
      factors[p] = gap == 0 ? 0 : pair->weight * (gap / pair->distance);
    }
    for (int j = 0; j <= i; j++) {
      if (filled == width) {
        slot -= report_size(plan);
        filled = 0;
      }
      double sum = 0;
      for (int p = 0; p < pairs->count; p++) {
        sum += factors[p] * pair_gap(&pairs->each[p], &w[j]);
      }
      slot[filled++] += sum;
    }
  }
}

typedef struct {
  const Pairs *pairs;
  int replacements[LANES]; // among the held-out examples
  double sums[LANES];      // of each pair's gaps
} PredictionGaps;

// With several outputs a gap is the total variation, which for two classes is
// the change in one probability. A twin's replacement is not held out from it.
static void add_prediction_gaps(const Snapshot *snapshot,
                                const Reading *reading, void *context) {
  PredictionGaps *gaps = context;
  const Model *model = &snapshot->model;
  if (model->head->respond) {
    model->head->respond(model, reading->outputs);
  }
  const double share = reading->share / (model->outputs > 1 ? 2 : 1);
  for (int j = 0; j < model->outputs; j++) {
    for (int p = 0; p < gaps->pairs->count; p++) {
      if (reading->index != gaps->replacements[p]) {
        gaps->sums[p] +=
            share * fabs(pair_gap(&gaps->pairs->each[p], &reading->outputs[j]));
      }
    }
  }
}

static void take_prediction_change(const Pairs *pairs, double *slot) {
  const Trainer *trainer = pairs->trainer;
  const Dataset *dataset = trainer->dataset;
  const int n = trainer->plan->source.n;
  const int held_out = dataset->table.count - n;
  const Examples examples = {&dataset->table, dataset->order, n,
                             smaller(held_out, MOST_PREDICTIONS)};
  PredictionGaps gaps = {.pairs = pairs};
  for (int p = 0; p < pairs->count; p++) {
    gaps.replacements[p] = twin_spare(trainer->plan, trainer->first_twin + p);
  }
  snapshot_read(&pairs->snapshot, examples, add_prediction_gaps, &gaps);
  for (int p = 0; p < pairs->count; p++) {
    const Pair *pair = &pairs->each[p];
    const int count = examples.count - (gaps.replacements[p] < examples.count);
    *slot += count ? pair->weight * gaps.sums[p] / count : 0;
  }
}

const Measure measures[] = {
    [SLOT_DIVERGENCE] = {"divergence", divergence, .is_free = true},
    [SLOT_DIVERGENCE_NORM] = {"divergence_norm", .take = take_divergence_norm,
                              .is_free = true},
    [SLOT_SQUARED_DIVERGENCE] = {"squared_divergence",
                                 .term = squared_divergence},
    [SLOT_AVERAGE_STABILITY] = {"average_stability", average_stability,
                                .needs_replacements = true},
    [SLOT_PREDICTION_CHANGE] = {"prediction_change",
                                .take = take_prediction_change,
                                .needs_replacements = true,
                                .needs_outputs = true},
    [SLOT_SEED_DIVERGENCE] = {.name = "seed_divergence"},
    [SLOT_TRAIN_LOSS] = {.name = "train_loss"},
    [SLOT_TEST_LOSS] = {.name = "test_loss"},
    [SLOT_PROBE_LOSS] = {"probe_loss", .is_free = true},
    [SLOT_INITIAL_PROBE_LOSS] = {"initial_probe_loss", .is_free = true},
    [SLOT_TRAIN_ERROR] = {"train_error", .needs_outputs = true},
    [SLOT_TEST_ERROR] = {"test_error", .needs_outputs = true},
    [SLOT_TWIN_PROBE] = {"twin_probe", .term = twin_probe},
    [SLOT_BASE_WEIGHT] = {"base_weight", .is_free = true},
    [SLOT_SEED_WEIGHT] = {"seed_weight", .is_free = true},
    [SLOT_DIRECTIONS] = {"directions", .take = take_directions,
                         .is_free = true},
    [SLOT_PROBE] = {"probe", .take = take_probes},
    {0}};

static void take_own_gaps(const Pairs *pairs,
                          int (*example_of)(const Trainer *trainer, int k),
                          double *gaps) {
  Lanes losses[LANES];
  pairs_own_losses(pairs, example_of, losses);
  for (int p = 0; p < pairs->count; p++) {
    gaps[p] = pair_gap(&pairs->each[p], &losses[p]);
  }
}

void report_measures(const Trainer *trainer, double *out) {
  const Plan *plan = trainer->plan;
  Comparison comparison = {.pairs = pairs_new(trainer)};
  const Pairs *pairs = &comparison.pairs;
  if (plan->lanes == LANES_REPLACE &&
      (is_wanted(plan, SLOT_AVERAGE_STABILITY) ||
       is_wanted(plan, SLOT_TWIN_PROBE))) {
    take_own_gaps(pairs, trainer_removed, comparison.rises);
    take_own_gaps(pairs, trainer_replacement, comparison.mirrors);
  }
  for (int slot = 0; slot < MEASURE_SLOTS; slot++) {
    const Measure *measure = &measures[slot];
    double *sums = slot_of(plan, out, slot);
    if (!is_wanted(plan, slot)) {
      continue;
    }
    if (measure->take) {
      measure->take(pairs, sums);
    }
    for (int p = 0; measure->term && p < pairs->count; p++) {
      *sums += pairs->each[p].weight * measure->term(&comparison, p);
    }
  }
}
