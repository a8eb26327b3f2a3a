// Trials of losses, for worst_loss(). A bend does harm only where it catches
// one twin and not the other, which no blind search would find. So a *sketch*
// says when the loss bends, and not where. A first pair of runs builds the loss
// around itself as it goes, as in the proof of Attia and Koren (2021), and the
// finished loss is then scored on other pairs.
//
// All rows but one are the same, so a batch is known by the share that the odd
// row has of it, and is trained on as one row. The plan's own stepper and
// optimizer do the rest, for LANES / 2 sketches at once.
#ifndef SGD_SKETCH_H
#define SGD_SKETCH_H

#include "bent_loss.h"
#include "plan/plan.h"
#include "support/crew.h"

// A sketch is these numbers, and then the next four for each of its spells.
// Slopes are shares of the Lipschitz constant, and curvatures of the
// smoothness. A row z has the loss (1 - |z|) shared(w) + z lipschitz w.
enum {
  SKETCH_SLOPE,       // of the shared loss, at the start
  SKETCH_ORIGINAL,    // the z of the odd row in one dataset ...
  SKETCH_REPLACEMENT, // ... and in the other
  SKETCH_SHARE,       // the odd row's of each batch, while the loss is built
  SKETCH_SPELLS
};

// A spell is a stretch of time, counted in gradients from 1, during which the
// loss is built with these curvatures. Outside all spells it is straight.
enum { SPELL_FIRST, SPELL_LENGTH, SPELL_BETWEEN, SPELL_ELSEWHERE, SPELL_SIZE };

typedef struct {
  const Plan *plan; // of one weight and one row, with its whole schedule
  double lipschitz, smoothness;
  const double *sketches; // one after another
  int count, spells;
  // A *history* is the odd row's share of the batch at each update. With none,
  // the runs that build the loss are the ones that score it.
  const double *shares, *weights;
  int histories;
  int first_replicate; // whose noise the first history has

  double *totals; // for each sketch, the weighted sum of its divergences
  int *bends;     // and how many bends its loss has
  BentLoss *first_loss;
} SketchTrial;

static inline int sketch_blocks(const SketchTrial *trial) {
  return (trial->count + LANES / 2 - 1) / (LANES / 2);
}

// An item of the job is a block of sketches.
extern const Job sketch_job;
void *sketch_worker_new(const SketchTrial *trial, Allocate allocate);

#endif
