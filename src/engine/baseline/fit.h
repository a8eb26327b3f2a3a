// The intercept-only fit. A lane's baseline is the constant outputs that fit
// its own training examples best. R has no such fit of its own.
//
// One pass over the examples takes totals, from which some heads have a closed
// form. For any other, further passes seek where the mean slope is 0.
#ifndef SGD_BASELINE_FIT_H
#define SGD_BASELINE_FIT_H

#include "data/responses.h"
#include "plan/update.h"
#include "root.h"
#include "totals.h"

// An example that some lanes have at a position, in place of the dataset's.
typedef struct {
  int position;
  const Patch *patch;
} Exchange;

typedef struct {
  Lanes slope, slope_size; // summed over this pass, with and without signs
  RootSearch searches[LANES];
  const Model *model;
  const Dataset *dataset;
  const Exchange *exchanges;
  Lanes *baseline;  // one for each output
  double *totals;   // total_count() for each lane, and then scratch
  double curvature; // of the summed loss, once it has been needed
  Cursor next;      // in this pass
  int exchange_count;
  bool has_totals;
} BaselineFit;

BaselineFit *baseline_new(const Model *model, Allocate allocate);
void baseline_start(BaselineFit *fit, const Dataset *dataset,
                    const Exchange *exchanges, int count);
// Does a bounded part of the fit, and says whether `baseline` is ready.
bool baseline_work(BaselineFit *fit);

// Whether a lane's loss is least at its baseline. If not, the best constants
// are infinite, and the baseline is a finite stand-in for them.
bool baseline_is_best(const BaselineFit *fit, int lane);

static inline double *lane_totals(const BaselineFit *fit, int lane) {
  return fit->totals + lane * total_count(fit->model);
}

static inline bool baseline_is_closed(const BaselineFit *fit) {
  return has_closed_form(fit->model->head, fit->dataset->table.offsets);
}

#endif
