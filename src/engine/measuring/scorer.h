// The base run's mean loss and error rate on the training rows, held-out rows
// and probes.
//
// The model at each recorded step is put aside in a lane of its
// own, so that one pass over the data scores many steps. If there are probes,
// the last lane keeps the initial model.
#ifndef SGD_MEASURING_SCORER_H
#define SGD_MEASURING_SCORER_H

#include "slots.h"
#include "snapshot.h"
#include "training/seats.h"

typedef struct {
  Score score; // of the examples of `part` so far
  Snapshot snapshot;
  const Trainer *trainer;
  Lanes *models;
  double *outs[LANES]; // the report of each model
  int count;           // models put aside
  int part;            // 0 training rows, 1 held-out rows, 2 probes
  int scored;          // examples of that part
} Scorer;

Scorer scorer_new(const Trainer *trainer, Allocate allocate);
// Call when the trainer is at its initial weights.
void scorer_start(Scorer *scorer);
// Puts the base run's model aside, and says whether that fills the lanes.
bool scorer_keep(Scorer *scorer, double *out);
// Scores a bounded number of rows, and says whether all models are reported.
bool scorer_score(Scorer *scorer);

#endif
