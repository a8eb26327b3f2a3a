// The three plain SGD steps of one pass, each of which waits for the last
// slope. That wait is a third of a short row's time, so each loss has its own
// copy of this loop, with its slope written in.
#ifndef SGD_KERNEL_STEPPERS_PLAIN_STEPS_H
#define SGD_KERNEL_STEPPERS_PLAIN_STEPS_H

#include "pass.h"

// At step i the margin is scales[i] * the stored one + offsets[i] + the
// baseline, and rates[i] * the slope there becomes pending.
struct PlainSteps {
  const Pass *pass;
  PassVector *vector;
  const Visit *visits;
  const Lanes *baseline;
  double scales[PASS_ROWS], offsets[PASS_ROWS], rates[PASS_ROWS];
  Trace *traces; // for the three visits; or NULL
};

typedef Vector (*Slope)(Vector m, Vector y, const double *p);

// Each stage takes all the lanes before the next begins, so that the processor
// has independent work at hand.
INLINE void run_plain_steps(const Model *model, const PlainSteps *steps,
                            Slope slope_at) {
  PassVector *vector = steps->vector;
  Vector slopes[PASS_ROWS][VECTORS];
  REPEAT(i, PASS_ROWS) {
    Vector margins[VECTORS];
    EACH_VECTOR(v) { margins[v] = AT(vector->margins[i], v); }
    REPEAT(k, i) {
      add_multiple(margins, slopes[k],
                   steps->rates[k] * steps->pass->products[k][i], VECTORS);
    }
    EACH_VECTOR(v) {
      margins[v] = steps->scales[i] * margins[v] +
                   (steps->offsets[i] + AT(*steps->baseline, v));
    }
    const Vector y = splat(steps->visits[i].row.y);
    EACH_VECTOR(v) {
      slopes[i][v] = slope_at(margins[v], y, model->parameters);
    }
    const double rate = steps->rates[i];
    EACH_VECTOR(v) { AT(vector->pending[i], v) = rate * slopes[i][v]; }
    if (steps->traces) {
      steps->traces[i] = (Trace){{margins[0][0], margins[0][1]},
                                 {slopes[i][0][0], slopes[i][0][1]}};
    }
  }
}

#endif
