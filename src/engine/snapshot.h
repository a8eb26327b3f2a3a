// A block of models that is held still while it is scored on many examples.
#ifndef SGD_SNAPSHOT_H
#define SGD_SNAPSHOT_H

#include "plan.h"

typedef struct {
  Model model; // a copy, which keeps what all rows share
  const Lanes *w;
  Lanes *work;
} Snapshot;

// Sums over examples, in which a group counts as the mean of its rows.
typedef struct {
  Lanes loss;
  Lanes misses;  // the weight of the misclassified rows
  double weight; // of all rows
} Score;

// `work` has snapshot_work_size() entries.
Snapshot snapshot_new(const Plan *plan, const Lanes *w, Lanes *work);
size_t snapshot_work_size(const Model *model);

// Adds an example to the score; to its misses only if `counts_misses`.
void snapshot_score(const Snapshot *snapshot, const Table *table, int example,
                    bool counts_misses, Score *score);

// The outputs at a row, on the scale of the response. They live in `work`.
const Lanes *snapshot_predict(const Snapshot *snapshot, const Row *row);

#endif
