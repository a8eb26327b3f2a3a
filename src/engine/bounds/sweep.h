// What the curvature bound (curvature.h) hands to the kernel (kernel/sweep.h).
#ifndef SGD_SWEEP_H
#define SGD_SWEEP_H

#include "model.h"

// One update of the base run.
typedef struct {
  Row row;
  double length; // the row's norm
  double margin;
  double rate;   // the step size times the row's weight
  double keep;   // 1 - a decay
  double pull;   // rate times the size of the slope
  double before; // a bound on the example's distance before this update
} Footprint;

// One example, in the stretch of the path that is being swept.
typedef struct {
  double settled; // its bound after the last whole epoch
  double latest;  // ... and after the stretch
  double peak;    // the most that its distance can be in the stretch
  double highest; // ... and anywhere on the path
  double swept;   // the lemma's sum over its hits
  int level;      // of the radius that covers it; -1 for none
} Account;

// One vector of lanes: each is a sweep of its own, at one radius.
typedef struct {
  Lanes radius;
  int first_level; // of the first lane
  int d;
  const Secants *secants;
  const double *shift; // of a sparse table
  const Footprint *path;
  Account *accounts;
  double *dense; // d numbers
  void *memory;  // sweep_vectors() vectors
} Sweep;

// P's lower triangle, and two square matrices of scratch.
static inline size_t sweep_vectors(size_t d) {
  return d * (d + 1) / 2 + 2 * d * d;
}

typedef struct {
  int width;                   // lanes in a vector
  void (*start)(Sweep *sweep); // P = I
  // Takes P back over the updates path[end - 1], ..., path[first], and adds to
  // `swept` for the examples whose level is among the lanes.
  void (*go_back)(Sweep *sweep, int first, int end);
  // The root of P's largest eigenvalue, or a little more, but never less.
  void (*stretch)(const Sweep *sweep, Lanes *stretch);
} Sweeper;

#endif
