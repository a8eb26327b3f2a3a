// The losses whose curvature near a margin is known well enough to sweep.
#ifndef SGD_KERNEL_MODELS_SECANTS_H
#define SGD_KERNEL_MODELS_SECANTS_H

#include "kernel/elementary.h"

KERNEL void squared_range(double margin, const Lanes *reach, Lanes *low,
                          Lanes *high) {
  (void)margin;
  (void)reach;
  AT(*low, 0) = AT(*high, 0) = splat(1);
}

// The logistic function S is steepest at 0. So a secant is least when it leads
// away from 0, and is at most one that leads to 0 and keeps the slope 1/4
// after.
KERNEL void logistic_range(double margin, const Lanes *reach, Lanes *low,
                           Lanes *high) {
  // A longer reach is safe, and over this one the differences keep 13 digits.
  const Vector z = at_least(AT(*reach, 0), 1e-3);
  const double m = fabs(margin);
  const Vector here = vector_logistic(splat(m));
  const Vector inward = vector_logistic(at_least(m - z, 0));
  AT(*low, 0) = (vector_logistic(m + z) - here) / z;
  AT(*high, 0) = (here - inward + at_least(z - m, 0) * 0.25) / z;
}

static const Secants squared_secants = {INFINITY, squared_range};
static const Secants logistic_secants = {0.5, logistic_range};

#endif
