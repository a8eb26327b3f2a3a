// What the curvature bound (bounds/curvature.h) hands to sweep.h.
#ifndef SGD_KERNEL_SWEEP_STATE_H
#define SGD_KERNEL_SWEEP_STATE_H

#include "plan/model.h"

// One update of the base run.
typedef struct {
  Row row;
  double length; // the row's norm
  double margin;
  double rate;     // the step size times the row's weight
  double keep;     // 1 - a decay
  double multiple; // rate times the size of the slope
  double before;   // a bound on the example's distance before this update
} PathStep;

// One example, in the stretch of the path that is being swept.
typedef struct {
  double settled; // its bound after the last whole epoch
  double latest;  // ... and after the stretch
  double peak;    // the most that its distance can be in the stretch
  double highest; // ... and anywhere on the path
  double swept;   // the lemma's sum over its hits
  int level;      // of the radius that covers it; -1 for none
} SweptExample;

// One vector of lanes: each is a sweep of its own, at one radius.
typedef struct {
  Lanes radius;
  int first_level; // of the first lane
  int d;
  const Secants *secants;
  const double *shift; // of a sparse table
  const PathStep *path;
  SweptExample *examples;
  double *dense; // d numbers
  void *memory;  // sweep_vectors() vectors
} Sweep;

// P's lower triangle, and two square matrices of scratch.
static inline size_t sweep_vectors(size_t d) {
  return d * (d + 1) / 2 + 2 * d * d;
}

typedef struct Sweeper {
  int width;                   // lanes in a vector
  void (*start)(Sweep *sweep); // P = I
  // Takes P back over the updates path[end - 1], ..., path[first], and adds to
  // `swept` for the examples whose level is among the lanes.
  void (*go_back)(Sweep *sweep, int first, int end);
  // The root of P's largest eigenvalue, or a little more, but never less.
  void (*stretch)(const Sweep *sweep, Lanes *stretch);
} Sweeper;

#endif
