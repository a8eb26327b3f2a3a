// A linear model that is decayed in constant time, and changed in time for a
// row's stored values (kernel/lazy_rows.h). Its true weights for output k are
//
//   scale (stored[k] - shift sums[k]),
//
// so that neither decay nor the shift of a sparse row touches them all. Each
// number is `width` doubles: 1 for one model, or LANES for one in each lane.
#ifndef SGD_KERNEL_LAZY_MODEL_H
#define SGD_KERNEL_LAZY_MODEL_H

#include "data/row_algebra.h"
#include "plan/model.h"

typedef struct {
  double *stored;  // outputs x d
  double *sums;    // for each output: of the factors of the sparse rows added
  double *shifted; // for each output: shift'stored
  double scale;
  Centre centre;
  int width, outputs, d;
} LazyModel;

// Over `stored` numbers that exist already. `spare` has two for each output.
LazyModel lazy_over(const Model *model, Centre centre, int width, void *stored,
                    void *spare);
LazyModel lazy_new(const Model *model, Centre centre, int width,
                   Allocate allocate);
// Takes `stored` for the true weights.
void lazy_start(LazyModel *lazy);
// Makes `stored` the true weights.
void lazy_settle(LazyModel *lazy);

static inline double *lazy_stored(const LazyModel *lazy, int output, int j) {
  return lazy->stored + ((size_t)output * lazy->d + j) * lazy->width;
}

// Multiplies the weights by `keep`, and says whether that touched them all, as
// it must before the stored ones near the end of a double's range.
static inline bool lazy_decay(LazyModel *lazy, double keep) {
  lazy->scale *= keep;
  const bool is_extreme = fabs(lazy->scale) > 1e50 || fabs(lazy->scale) < 1e-50;
  if (is_extreme) {
    lazy_settle(lazy);
  }
  return is_extreme;
}

#endif
