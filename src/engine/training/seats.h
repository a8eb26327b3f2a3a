// Which lanes of a block hold which twins, and the rows that those lanes see in
// place of the dataset's.
#ifndef SGD_TRAINING_SEATS_H
#define SGD_TRAINING_SEATS_H

#include "trainer.h"

// Gives lanes to as many as fit of the replicate's twins, from `first` on.
void trainer_seat(Trainer *trainer, Twin *twins, int first);

// The example that twin k of the block goes without, and the one that it has in
// its place, or NO_EXAMPLE.
int trainer_removed(const Trainer *trainer, int k);
int trainer_replacement(const Trainer *trainer, int k);

// Twin k of a block compares its twin_lane() with its base_lane().
static inline int base_lane(const Plan *plan, int k) {
  return plan->lanes == LANES_SWAP ? 2 * k : 0;
}

static inline int twin_lane(const Plan *plan, int k) {
  return plan->lanes == LANES_SWAP ? 2 * k + 1 : k + 1;
}

static inline int twins_per_block(const Plan *plan) {
  return plan->lanes == LANES_SWAP ? LANES / 2 : LANES - 1;
}

#endif
