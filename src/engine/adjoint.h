// The first-order effect of skipping each example, for a linear model, in one
// pass backwards over a run (Hara, Nitanda and Maehara 2019).
//
// Each lane of Q starts as a direction in the final weights, and is carried
// back through the updates' Jacobians. At a visit to the row x, with slope g
// and curvature H in the outputs and m = x'Q, its example's total gains
// rate g'm, and Q <- keep Q - rate x (H m)'. The total ends as the twin's
// displacement along each direction.
//
// The last lane's direction is the gradient of the mean loss at the probes. The
// others are the axes or, if the weights outnumber them, random signs, scaled
// so that lengths and products keep their expectations.
#ifndef SGD_ADJOINT_H
#define SGD_ADJOINT_H

#include "lazy.h"
#include "tape.h"

typedef enum {
  STAGE_FILL,
  STAGE_FORWARD,
  STAGE_PROBES,
  STAGE_BACKWARD,
  STAGE_REPORT
} Stage;

typedef struct {
  const Plan *plan;
  Tape tape;
  LazyModel weights, directions;
  Lanes *totals;       // for each example
  int64_t *first_hits; // for each example: an update, or 0
  Lanes *factors;      // for each row of a batch and each output
  Lanes *outputs;
  gsl_rng rng;

  StreamKey key;
  Stage stage;
  int segment;
  bool is_returning; // the run has reached its end once
  int next;          // the stage's next entry, probe or twin
  int batch_start;
  int batch_end; // 0 until all the batch's factors are known
} Adjoint;

bool adjoint_accepts(const Plan *plan);
Adjoint adjoint_new(Trainer *trainer, Allocate allocate);
void adjoint_start(Adjoint *adjoint, StreamKey key);
// Works for a bounded time. In the end `out` is a report like REPORT_TWINS.
WorkState adjoint_advance(Adjoint *adjoint, Schedule *schedule, double *out);
// The share of its work that is done.
double adjoint_progress(const Adjoint *adjoint);

#endif
