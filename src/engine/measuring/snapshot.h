// A block of models that is held still while it is scored on many examples.
#ifndef SGD_MEASURING_SNAPSHOT_H
#define SGD_MEASURING_SNAPSHOT_H

#include "plan/plan.h"

typedef struct {
  Model model; // a copy, which keeps what all rows share
  const Kernel *kernel;
  const Lanes *w;
  Lanes *work;
} Snapshot;

// `work` has block_work_size() entries.
Snapshot snapshot_new(const Plan *plan, const Lanes *w, Lanes *work);

// The examples order[first], order[first + 1], ... of a table.
typedef struct {
  const Table *table;
  const int *order; // NULL for the table's own
  int first, count;
} Examples;

static inline int example_at(Examples examples, int index) {
  const int position = examples.first + index;
  return examples.order ? examples.order[position] : position;
}

// Sums over examples, in which a group counts as the mean of its rows.
typedef struct {
  Lanes loss;
  Lanes misses;  // the weight of the misclassified rows
  double weight; // of all rows
} Score;

void snapshot_score(const Snapshot *snapshot, Examples examples,
                    bool counts_misses, Score *score);

// Writes the loss of each example: in the lanes whose bits it has in `wanted`,
// or in all if that is NULL.
void snapshot_losses(const Snapshot *snapshot, Examples examples,
                     const uint32_t *wanted, Lanes *losses);

// One row of the examples, with the model's outputs there.
typedef struct {
  const Row *row;
  int index;      // of its example, among those read
  double share;   // of that example
  Lanes *outputs; // the reader may overwrite them
} Reading;

typedef void (*Reader)(const Snapshot *snapshot, const Reading *reading,
                       void *context);

// Runs the model on the examples' rows, a page at a time, and shows each row to
// the reader, in order.
void snapshot_read(const Snapshot *snapshot, Examples examples, Reader reader,
                   void *context);

#endif
