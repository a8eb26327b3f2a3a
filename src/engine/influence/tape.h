// The rows that a run visits, a segment of its updates at a time, and a
// checkpoint from which each segment can be run again (Griewank 1992).
#ifndef SGD_INFLUENCE_TAPE_H
#define SGD_INFLUENCE_TAPE_H

#include "kernel/adjoint_state.h"
#include "support/crew.h"
#include "training/visits.h"

typedef struct {
  double *weights;
  Indices indices;
} Checkpoint;

typedef struct {
  Trainer *trainer; // draws the visits
  Segment *segment; // the one in hand
  int batch_rows;   // the most entries in an update
  int64_t segment_steps;
  int segments;
  Checkpoint *checkpoints; // before each segment, and after the last
} Tape;

Tape tape_new(Trainer *trainer, Allocate allocate);

void tape_save(Tape *tape, int segment, const double *weights);
void tape_restore(Tape *tape, int segment, double *weights);

// Adds a bounded number of the segment's entries, after the first `count`.
WorkState tape_fill(Tape *tape, Schedule *schedule, int segment);

#endif
