// Coupled SGD on one block of lanes: its runs, their datasets and baselines,
// and how far they have come. seats.h adds the twins, and visits.h trains.
#ifndef SGD_TRAINING_TRAINER_H
#define SGD_TRAINING_TRAINER_H

#include "baseline/fit.h"
#include "twins.h"

enum { MOST_PATCHES = 2 * LANES };

// The numbers in [0, 1) that pick a visit's row of its group, and of a patch's.
typedef struct {
  double own, spare;
} Members;

// What was drawn for the batch in hand, kept for a rule that revisits it.
typedef struct {
  int *positions;
  Members *members; // NULL unless visits pick rows of groups
  double step_size;
  int count;
  int revisited; // so far in this pass
} KeptBatch;

typedef struct {
  Block block;
  const Plan *plan;
  const Dataset *dataset;
  Indices indices;
  Visit *visits;
  int visits_at_once;
  int64_t done; // updates so far

  Twin *twins; // those in this block
  int twin_count;
  int first_twin;              // the number of the first, within the replicate
  Patch patches[MOST_PATCHES]; // a lane has at most two
  Exchange exchanges[MOST_PATCHES]; // where each patch is
  int patch_count;
  uint8_t *first_patch; // for each position: 1 + its first patch, or 0
  Patch *drawn_patches; // with groups: the rows that the visits drew from them
  KeptBatch *kept;      // NULL unless the rule calls gradient(v)

  BaselineFit *fit; // if the plan starts at the baseline
  Lanes *baseline;  // one for each output
  Lanes *models;    // the weights with the baselines added in
  bool is_fitting;  // `fit` has been started for these lanes
} Trainer;

Trainer trainer_new(const Plan *plan, const Dataset *dataset,
                    Allocate allocate);
// Returns to the initial weights and the start of the stream, with no twins.
void trainer_start(Trainer *trainer, StreamKey key, Purpose stream);
// Does a bounded part of fitting the seated lanes' baselines, and says whether
// they are ready to train.
bool trainer_prepare(Trainer *trainer);

// The weights that are reported, without the baselines.
static inline const Lanes *trainer_weights(const Trainer *trainer) {
  return trainer->plan->update.average ? trainer->block.mean
                                       : trainer->block.weights;
}

// The same as whole models, with each lane's baseline added to its intercept.
const Lanes *trainer_models(const Trainer *trainer);

static inline Patch *patches_at(Trainer *trainer, int position) {
  const int first = trainer->first_patch[position];
  return first ? &trainer->patches[first - 1] : NULL;
}

// The visit whose data to ask for while visit i is dealt with. A large table is
// not in the cache, and the processor drops requests that come all at once.
static inline int visit_ahead(int i, int count) {
  return smaller(i + 16, count - 1);
}

// How many rows, each touching `cost` weights, take a few milliseconds.
static inline int rows_at_once(int cost, int most) {
  const int rows = 1 + (1 << 17) / cost;
  return rows < most ? rows : most;
}

// The same for scoring, in whole pages.
static inline int examples_at_once(const Model *model) {
  const int page = page_rows(model);
  return page * (1 + rows_at_once(row_cost(model), 512) / page);
}

#endif
