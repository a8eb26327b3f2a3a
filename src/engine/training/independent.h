// The examples and visits of a block of independent runs. Each lane draws them
// as a replicate of its own would, and so is exactly that replicate's base run.
#ifndef SGD_TRAINING_INDEPENDENT_H
#define SGD_TRAINING_INDEPENDENT_H

#include "plan/plan.h"

typedef struct {
  const Plan *plan;
  Dataset datasets[LANES];
  Indices indices[LANES];
  int (*rows)[LANES]; // of each visit
} Independent;

Independent *independent_new(const Plan *plan, Allocate allocate);
void independent_start(Independent *self, StreamKey key);
// Sets `own_rows` for the next `count` visits. The datasets must be drawn.
void independent_visit(Independent *self, Visit *visits, int count);

#endif
