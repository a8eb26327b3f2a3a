// The gradient-norm bound: for every example at once, a bound u on how far the
// model would be from where it is, had that example's gradients been skipped.
//
// On a convex, smooth loss an update shrinks that distance by 1 - a decay or
// more, and adds at most the length of the example's own part of the step. For
// the averaged iterate, average the u. Where runs fit their own baselines, u
// also has the change in the baseline without the example. vignette("bounds")
// has the proof.
#ifndef SGD_BOUNDS_NORMS_H
#define SGD_BOUNDS_NORMS_H

#include "data/row_algebra.h"
#include "training/seats.h"

// Decay is the same for all examples, so it is kept as one factor:
// u = scale * size, and u summed over the updates is sum + scale_sum * size.
typedef struct {
  double size, sum;
  double length; // of the example's row, once it is known; 0 for a group
} NormSum;

typedef struct {
  const Trainer *trainer;
  Centre centre;
  NormSum *entries; // one for each example of the table
  double *moves;    // how far each example moves the baseline; or NULL
  int *open;        // the examples whose size is not 0
  int open_count;
  double scale, scale_sum;
  double rate; // of a row in this update, over the scale
  int64_t updates;
  bool is_mid_batch;
} NormBound;

NormBound norms_new(const Trainer *trainer, Allocate allocate);
// For traced run `run`, which wants the bound of `only` one example, or of all
// if that is NO_EXAMPLE.
void norms_start(NormBound *norms, int run, int only);
// Enters the trainer's latest `count` visits, as its traced run `run` met them.
void norms_follow(NormBound *norms, const Schedule *schedule, int run,
                  int count);
double norm_bound(const NormBound *norms, int example);

// The row that traced run `run` had at a visit.
static inline const Row *traced_row(const Visit *visit, int run) {
  const uint32_t lane = 1U << (unsigned)run;
  const Patch *patch = visit->patches;
  while (patch && !(patch->lanes & lane)) {
    patch = patch->next;
  }
  return patch ? &patch->row : &visit->row;
}

// The norm of one of the table's rows.
static inline double cached_length(const NormBound *norms, const Row *row) {
  NormSum *entry = &norms->entries[row->example];
  if (entry->length > 0) {
    return entry->length;
  }
  const double length = row_length(row, norms->centre);
  entry->length = norms->trainer->dataset->table.group_ends ? 0 : length;
  return length;
}

#endif
