// The curvature bound: the gradient-norm bound, less what later updates are
// sure to undo. It stores the base run's path and sweeps it backwards
// (kernel/sweep.h).
//
// A sweep needs a radius that the example's distance stays within. So each
// epoch is swept in turn, from the bounds that the last one left, and then the
// whole path, with the radii that the epochs have certified. vignette("bounds")
// has the proof.
#ifndef SGD_BOUNDS_CURVATURE_H
#define SGD_BOUNDS_CURVATURE_H

#include "kernel/sweep_state.h"
#include "norms.h"

// Radii grow by a factor of sqrt(2). Past the last, no curvature is left to
// use.
enum { RADII = 48 };

typedef struct {
  Sweep sweep;
  double stretches[RADII + LANES];
  const NormBound *norms;
  PathStep *path;
  int only;    // the one example that is wanted, or NO_EXAMPLE for all
  int steps;   // on the path
  int settled; // steps in the whole epochs that have been swept
  int known;   // the step that the examples' `latest` is for

  bool is_sweeping, is_whole;
  int first, end; // the stretch of the path
  int at;         // how far back the current vector of lanes has come
  int last_level;
} Curvature;

void curvature_init(Curvature *self, const NormBound *norms, Allocate allocate);
void curvature_start(Curvature *self, int only);
// Stores the trainer's latest `count` visits, as its traced run `run` met them.
void curvature_follow(Curvature *self, int run, int count);
// Does a bounded part of the sweeps, and says whether the bounds are up to
// date.
bool curvature_work(Curvature *self);

static inline double curvature_bound(const Curvature *self, int example) {
  return self->sweep.examples[example].latest;
}

#endif
