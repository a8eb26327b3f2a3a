#include "sketch.h"

#include "training/visits.h"

enum { PAIRS = LANES / 2, BUILDING = -1 };

// One sketch, in two neighbouring lanes.
typedef struct {
  const double *sketch;
  double between, elsewhere; // the curvatures in force ...
  double next_change;        // ... until this gradient
  BentLoss loss;
} Pair;

typedef struct {
  Lanes odd_rows, building_shares; // from each lane's sketch
  Trainer trainer;
  const SketchTrial *trial;
  Plan plan;
  Dataset dataset;
  Pair pairs[PAIRS];
  int first, count; // of the sketches in hand
  int history;      // the one being run, or BUILDING
  double gradients; // taken so far while building
} Worker;

// Where spells overlap, the later in the sketch holds.
static void find_spell(Pair *pair, const SketchTrial *trial, double now) {
  pair->between = pair->elsewhere = 0;
  pair->next_change = INFINITY;
  const double *spell = pair->sketch + SKETCH_SPELLS;
  for (int i = 0; i < trial->spells; i++, spell += SPELL_SIZE) {
    const double end = spell[SPELL_FIRST] + spell[SPELL_LENGTH];
    if (spell[SPELL_LENGTH] <= 0 || end <= now) {
      continue;
    }
    const bool has_begun = spell[SPELL_FIRST] <= now;
    if (has_begun) {
      pair->between = spell[SPELL_BETWEEN] * trial->smoothness;
      pair->elsewhere = spell[SPELL_ELSEWHERE] * trial->smoothness;
    }
    const double change = has_begun ? end : spell[SPELL_FIRST];
    if (change < pair->next_change) {
      pair->next_change = change;
    }
  }
}

static void build_losses(Worker *self, const Lanes *w) {
  self->gradients++;
  for (size_t k = 0; k < PAIRS; k++) {
    Pair *pair = &self->pairs[k];
    if (self->gradients >= pair->next_change) {
      find_spell(pair, self->trial, self->gradients);
    }
    bent_loss_cover(&pair->loss, &w->lane[2 * k], pair->between,
                    pair->elsewhere);
  }
}

// The odd row's share of the batch in hand, under the history being run.
static double history_share(const Worker *self) {
  const Block *block = &self->trainer.block;
  const int64_t done = block->updates - block->is_revisiting;
  return self->trial->shares[self->history * last_step(&self->plan) + done];
}

static double clipped(double slope, double clip) {
  const double capped = slope < clip ? slope : clip;
  return capped > -clip ? capped : -clip;
}

// The mean of the clipped gradients of a batch, from the `shared` loss's slope.
static Lanes batch_mean(const Worker *self, const Lanes *shared,
                        const Lanes *share) {
  const double clip = self->trial->plan->update.clip;
  const double lipschitz = self->trial->lipschitz;
  Lanes mean;
  for (int lane = 0; lane < LANES; lane++) {
    const double z = self->odd_rows.lane[lane];
    const double usual = clipped(shared->lane[lane], clip);
    const double odd =
        clipped((1 - fabs(z)) * shared->lane[lane] + z * lipschitz, clip);
    mean.lane[lane] = usual + share->lane[lane] * (odd - usual);
  }
  return mean;
}

static void batch_gradient(const Model *model, const Lanes *w, const Row *row,
                           Lanes *work, Lanes *gradient) {
  (void)row;
  (void)work;
  Worker *self = model->context;
  const bool is_building = self->history == BUILDING;
  if (is_building) {
    build_losses(self, w);
  }
  Lanes shared;
  for (size_t k = 0; k < PAIRS; k++) {
    const BentLoss *loss = &self->pairs[k].loss;
    shared.lane[2 * k] = bent_loss_slope(loss, w->lane[2 * k]);
    shared.lane[2 * k + 1] = bent_loss_slope(loss, w->lane[2 * k + 1]);
  }
  const Lanes share =
      is_building ? self->building_shares : same_lanes(history_share(self));
  *gradient = batch_mean(self, &shared, &share);
}

static const Architecture sketched = {.name = "sketched",
                                      .gradient = batch_gradient};

void *sketch_worker_new(const SketchTrial *trial, Allocate allocate) {
  Worker *self = allocate(1, sizeof(Worker));
  self->trial = trial;
  self->plan = *trial->plan;
  self->plan.model.architecture = &sketched;
  self->plan.model.context = self;
  self->plan.update.clip = INFINITY; // each row has been clipped already
  self->dataset = dataset_new(&self->plan.source, allocate);
  self->trainer = trainer_new(&self->plan, &self->dataset, allocate);
  return self;
}

// A loss is built under the noise of replicate 0, which nothing is scored on.
// So a sketch gives the same loss in every trial.
static void start_run(Worker *self, int history) {
  const int replicate =
      history == BUILDING ? 0 : self->trial->first_replicate + history;
  self->history = history;
  trainer_start(&self->trainer, (StreamKey){self->plan.seed, replicate},
                STREAM_INDICES);
}

static void start_block(void *worker, int item) {
  Worker *self = worker;
  const SketchTrial *trial = self->trial;
  const size_t size = SKETCH_SPELLS + (size_t)trial->spells * SPELL_SIZE;
  self->first = item * PAIRS;
  self->count = smaller(PAIRS, trial->count - self->first);
  self->gradients = 0;
  start_run(self, BUILDING);
  for (int k = 0; k < PAIRS; k++) {
    // Spare lanes repeat the last sketch.
    const int index = self->first + smaller(k, self->count - 1);
    Pair *pair = &self->pairs[k];
    pair->sketch = trial->sketches + size * index;
    for (int twin = 0; twin < 2; twin++) {
      const int lane = 2 * k + twin;
      self->odd_rows.lane[lane] = pair->sketch[SKETCH_ORIGINAL + twin];
      self->building_shares.lane[lane] = pair->sketch[SKETCH_SHARE];
    }
    pair->next_change = 0;
    bent_loss_start(&pair->loss, self->trainer.block.weights->lane[0],
                    pair->sketch[SKETCH_SLOPE] * trial->lipschitz,
                    trial->lipschitz);
  }
}

static void add_divergences(const Worker *self, double weight) {
  const double *w = trainer_weights(&self->trainer)->lane;
  double *totals = self->trial->totals + self->first;
  for (size_t k = 0; k < (size_t)self->count; k++) {
    totals[k] += weight * fabs(w[2 * k] - w[2 * k + 1]);
  }
}

static void report_losses(const Worker *self) {
  for (int k = 0; k < self->count; k++) {
    self->trial->bends[self->first + k] = bent_loss_count(&self->pairs[k].loss);
  }
  if (self->first == 0) {
    *self->trial->first_loss = self->pairs[0].loss;
  }
}

static WorkState advance_block(void *worker) {
  Worker *self = worker;
  const SketchTrial *trial = self->trial;
  const int64_t steps = last_step(&self->plan);
  trainer_advance(&self->trainer, &self->plan.schedule, steps);
  if (self->trainer.done < steps) {
    return WORK_GOES_ON;
  }
  if (self->history != BUILDING) {
    add_divergences(self, trial->weights[self->history]);
  } else if (trial->histories == 0) {
    add_divergences(self, 1);
  }
  if (self->history + 1 == trial->histories) {
    report_losses(self);
    return WORK_DONE;
  }
  start_run(self, self->history + 1);
  return WORK_GOES_ON;
}

const Job sketch_job = {start_block, advance_block};
