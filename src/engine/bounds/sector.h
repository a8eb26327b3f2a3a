// The bound `linear_optimizer`, which vignette("bounds") proves in these
// symbols. It is the sector condition of Lessard, Recht and Packard (2016),
// over a finite horizon.
#ifndef SGD_SECTOR_H
#define SGD_SECTOR_H

#include "support/lanes.h"

#include <stdbool.h>

enum { MOST_LINEAR_STATES = 16 };

// An optimizer whose every step takes a gradient g at c's, and then sets its
// states s to A s + b g. The model is the first state.
typedef struct {
  int states;
  int gradients; // the steps in an update
  // For each step: the rows of A, then b, then c. If it `repeats`, only those
  // of one update.
  const double *coefficients;
  bool repeats;
} LinearSystem;

// The Hessians of the loss lie between middle - radius and middle + radius.
typedef struct {
  double middle, radius;
} Sector;

// The search for the multipliers e. The arrays have an entry for each step.
typedef struct {
  LinearSystem system;
  void (*poll)(void); // is called now and then, and need not return
  double *shapes;     // X before the step, with a trace of 1
  double *crosses;    // v
  double *roots;      // sqrt(q)
  double *rescales;   // by which the root of P was divided, to keep it in range
  bool has_shapes;
} SectorSearch;

SectorSearch sector_search_new(LinearSystem system, int updates,
                               void (*poll)(void), Allocate allocate);

// The sum of p_t |i_t|, where p_t is `share` times the update, but at most 1.
double saturated_sum(SectorSearch *search, int updates, double share);

// The least sum of sqrt(q_t) that is found, or `ceiling` if that is less. Each
// search starts where the last ended, so call it with falling `updates`.
double sector_sum(SectorSearch *search, int updates, Sector sector,
                  double ceiling);

#endif
