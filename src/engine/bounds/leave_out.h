// From a bound u on the effect of skipping each training example, to bounds on
// the divergence and the generalization gap that hold in expectation:
//
//   2 mean(u), and
//   mean(the most that its loss could rise within u) + norm(G) mean(u),
//
// where G is the mean gradient on held-out examples. vignette("bounds") has the
// proof.
#ifndef SGD_BOUNDS_LEAVE_OUT_H
#define SGD_BOUNDS_LEAVE_OUT_H

#include "norms.h"

typedef double (*SkipBound)(const void *state, int example);

typedef struct {
  // Rows are queued here, so that their losses are computed a block at a time.
  Lanes margin, y, share, reach;
  Row rows[LANES];
  int waiting;

  const NormBound *norms;
  double *w, *gradient;
  double constant;  // added to the stored product of every row with w
  double slope_sum; // the multiple of the shift that `gradient` still lacks
  double gradient_norm;
  int held_out; // examples that G is the mean of
  int next;     // example; while it is negative, G is being summed
  double sum, rises;
  double divergence, gap;
} LeaveOut;

void leave_out_init(LeaveOut *self, const NormBound *norms, Allocate allocate);
// Starts on the base run's model as it is now.
void leave_out_start(LeaveOut *self);
// Does a bounded part, and says whether `divergence` and `gap` are ready. After
// that, the next call starts on the same model with another `bound`.
bool leave_out_work(LeaveOut *self, SkipBound bound, const void *state);

#endif
