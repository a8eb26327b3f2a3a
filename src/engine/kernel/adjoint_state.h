// The first-order effect of skipping each example, for a linear model, in one
// pass backwards over a run (Hara, Nitanda and Maehara 2019).
//
// Each lane of Q starts as a direction in the final weights, and is carried
// back through the updates' Jacobians. At a visit to the row x, with slope g
// and curvature H in the outputs and m = x'Q, its example's total gains
// rate g'm, and Q <- keep Q - rate x (H m)'. The total ends as the twin's
// displacement along each direction.
//
// The last lane's direction is the gradient of the plan's target or, if it has
// none, of the mean loss at its test rows. The others are the axes or, if the
// weights outnumber them, random signs, scaled so that lengths and products
// keep their expectations.
//
// Under averaging, Q starts at 0 and gains 1 / T of the directions at each
// update. A baseline is added to every margin, so Q's derivative in it sums
// -rate H m over all visits, and an example that moves the baseline gains that.
//
// A twin that skips a row lacks that row's curvature too, which the total does
// not allow for. So each example's leverage is tallied, as the squared length
// that its own updates take out of Q or, under averaging, as what they take out
// along the directions. Near 0 the total is right. Near 1 the
// example alone decides some direction, and its twin goes about as far as its
// reach: the summed lengths of its updates, after decay.
#ifndef SGD_KERNEL_ADJOINT_STATE_H
#define SGD_KERNEL_ADJOINT_STATE_H

#include "lazy_model.h"
#include "plan/plan.h"

enum { GOAL_LANE = LANES - 1 };

// One row of one update: w <- keep w - rate slope row.
typedef struct {
  Row row;
  int64_t update;
  double keep, rate;
} Entry;

// Some consecutive updates of the run.
typedef struct {
  Entry *entries;
  double *points; // for each entry: its outputs, and then the slopes there
  int count;      // of entries
} Segment;

typedef struct {
  int next; // entry, counted in the direction of the pass
  int batch_start;
  int batch_end; // 0 until all the batch's factors are known
} Place;

typedef struct {
  Lanes total;
  double leverage, reach;
  int64_t first_hit; // an update, or 0
} Tally;

typedef struct {
  const Plan *plan;
  Model model; // the plan's, with all lanes idle but the first two
  const Segment *segment;
  const Lanes *baseline;         // the base run's, in lane 0; or NULL
  LazyModel weights, directions; // the base run, and Q
  // Under averaging, the iterates sum to scale_sum times the stored weights
  // plus `lag`, and Q has `final_share` of the `finals` besides.
  LazyModel lag, finals;
  double scale_sum, final_share;
  Lanes *through_baseline;  // for each output
  Tally *tallies;           // for each example
  double *factors;          // for each row of a batch and each output
  Lanes *outputs, *scratch; // for each output
  Place place;
  bool is_returning;  // the run has reached its end once
  double later_decay; // of the updates that the backward pass has undone
} Adjoint;

// What skipping one example does, to first order.
typedef struct {
  double divergence, goal_change;
  double loss, loss_change; // at the example itself
} Effect;

typedef struct AdjointKernel {
  // A pass works for a bounded time, and says whether the segment is done.
  bool (*forward)(Adjoint *self);
  bool (*backward)(Adjoint *self);
  void (*add_goal)(Adjoint *self, int example);
  // Under a baseline start, `factors` must hold the example's change in each
  // output's baseline.
  Effect (*effect)(Adjoint *self, int example);
} AdjointKernel;

// Moves all of the iterates' sum into `lag`, and the scale into the weights.
static inline void adjoint_fold_sum(Adjoint *self) {
  const double scale = self->weights.scale;
  self->weights.scale = 1;
  lazy_settle(&self->weights);
  lazy_settle(&self->lag);
  for (int j = 0; j < self->plan->model.size; j++) {
    self->lag.stored[j] += self->scale_sum * self->weights.stored[j];
    self->weights.stored[j] *= scale;
  }
  self->scale_sum = 0;
  lazy_start(&self->weights);
  lazy_start(&self->lag);
}

#endif
