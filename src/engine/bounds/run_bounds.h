// Follows the base run of a replicate, and at each recorded step reports the
// bounds that are measured along it. It only reads the run, and so changes no
// other number. What it reports depends on the lanes:
//
//   replace  divergence and gap by gradient norms, then both by curvature
//   alone    the same
//   swap     the same, with no gap
//   skip     for each position asked for, the better bound on skipping it
//
// A number that was not taken is NaN.
#ifndef SGD_BOUNDS_RUN_BOUNDS_H
#define SGD_BOUNDS_RUN_BOUNDS_H

#include "curvature.h"
#include "leave_out.h"

typedef enum { BY_GRADIENTS, BY_CURVATURE, METHODS } Method;

// A fixed pair has a run on each of its datasets; otherwise there is one.
typedef struct {
  Curvature curvature;
  NormBound norms;
  int example; // of a pair, the one that this run has and the other lacks
} FollowedRun;

typedef struct {
  FollowedRun runs[2];
  LeaveOut leave_out;
  Trainer *trainer;
  Trace *trace;
  int run_count;

  double *out;     // for the next recorded step
  int methods;     // how many this replicate takes
  int method;      // the one being reported
  int64_t visited; // visits followed so far
} RunBounds;

// The numbers in one recorded step of one replicate.
size_t run_bounds_size(const Plan *plan);

RunBounds *run_bounds_new(Trainer *trainer, Allocate allocate);
// `results` is run_bounds_size() x records x the items that take bounds.
void run_bounds_start(RunBounds *self, StreamKey key, double *results,
                      int item);
// Call once a block's twins are seated. Says whether it follows this block.
bool run_bounds_seat(RunBounds *self);
// Call whenever the trainer has advanced.
void run_bounds_follow(RunBounds *self, const Schedule *schedule);
// Does a bounded part of a recorded step's report, and says whether it is done.
bool run_bounds_report(RunBounds *self);

#endif
