// The plain steps of one triple, each of which waits for the last one's slope.
// That wait is a third of a short row's time, so each loss has its own copy of
// this loop, with its slope written in.
#ifndef SGD_KERNEL_STEPPERS_PLAIN_STEPS_H
#define SGD_KERNEL_STEPPERS_PLAIN_STEPS_H

#include "pass.h"

// At step i the margin is scales[i] * the track's + offsets[i] + the baseline,
// and the pull is rates[i] * the slope there.
struct Chain {
  const Triple *triple;
  Track *track;
  const Visit *visits;
  const Lanes *baseline;
  double scales[TRIPLE], offsets[TRIPLE], rates[TRIPLE];
  Trace *traces; // for the triple's visits; or NULL
};

typedef Vector (*Slope)(Vector m, Vector y, const double *p);

// Each stage takes all the lanes before the next begins, so that the processor
// has independent work at hand.
INLINE void run_chain(const Model *model, const Chain *chain, Slope slope_at) {
  Track *track = chain->track;
  Vector slopes[TRIPLE][VECTORS];
  REPEAT(i, TRIPLE) {
    Vector margins[VECTORS];
    EACH_VECTOR(v) { margins[v] = AT(track->margins[i], v); }
    REPEAT(k, i) {
      add_multiple(margins, slopes[k],
                   chain->rates[k] * chain->triple->products[k][i], VECTORS);
    }
    EACH_VECTOR(v) {
      margins[v] = chain->scales[i] * margins[v] +
                   (chain->offsets[i] + AT(*chain->baseline, v));
    }
    const Vector y = splat(chain->visits[i].row.y);
    EACH_VECTOR(v) {
      slopes[i][v] = slope_at(margins[v], y, model->parameters);
    }
    const double rate = chain->rates[i];
    EACH_VECTOR(v) { AT(track->pulls[i], v) = rate * slopes[i][v]; }
    if (chain->traces) {
      chain->traces[i] = (Trace){{margins[0][0], margins[0][1]},
                                 {slopes[i][0][0], slopes[i][0][1]}};
    }
  }
}

#endif
