// A linear model in each lane, which is decayed in constant time and changed in
// time for a row's stored values. Its true weights for output k are
//
//   scale (stored[k] - shift sums[k]),
//
// so that neither decay nor the shift of a sparse row touches them all.
#ifndef SGD_LAZY_H
#define SGD_LAZY_H

#include "plan.h"

typedef struct {
  const Plan *plan;
  Lanes *stored;  // outputs x d
  Lanes *sums;    // for each output: of the factors of the sparse rows added
  Lanes *shifted; // for each output: shift'stored
  double scale;
  double shift_square;
} LazyModel;

LazyModel lazy_new(const Plan *plan, Lanes *stored, Allocate allocate);
// Takes `stored` for the true weights.
void lazy_start(LazyModel *lazy);
// Makes `stored` the true weights.
void lazy_settle(LazyModel *lazy);

// Writes the row's product with each output's weights.
void lazy_products(const LazyModel *lazy, const Row *row, Lanes *products);
// Multiplies the weights by `keep`, and says whether that touched them all.
bool lazy_decay(LazyModel *lazy, double keep);
// Adds rate factors[k] row to the weights of output k. Overwrites `factors`.
void lazy_add(LazyModel *lazy, const Row *row, double rate, Lanes *factors);

#endif
