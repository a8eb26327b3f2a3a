// The pairs of runs in a block, held still at a recorded step to be compared. A
// pair is a twin and its base run.
#ifndef SGD_MEASURING_PAIRS_H
#define SGD_MEASURING_PAIRS_H

#include "snapshot.h"
#include "training/seats.h"

typedef struct {
  int base, twin; // lanes
  double weight, distance;
} Pair;

typedef struct {
  const Trainer *trainer;
  Snapshot snapshot;
  Pair each[LANES];
  int count;
} Pairs;

Pairs pairs_new(const Trainer *trainer);

// The twin's value minus its base run's.
static inline double pair_gap(const Pair *pair, const Lanes *values) {
  return values->lane[pair->twin] - values->lane[pair->base];
}

// The lanes' losses at up to LANES probes from `first` on, to be read by
// pair_gap(). Returns the number of probes.
int pairs_probe_losses(const Pairs *pairs, int first, Lanes *losses);
// The losses at one example for each twin, which is only right for that twin.
void pairs_own_losses(const Pairs *pairs,
                      int (*example_of)(const Trainer *trainer, int k),
                      Lanes *losses);

// The distance between lane a of u and lane b of w.
double lane_distance(const Lanes *u, int a, const Lanes *w, int b, int size);

#endif
