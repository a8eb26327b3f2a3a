// Choosing the rows at which a replicate's twins differ.
//
// Most of the expected divergence comes from the few rows that are drawn at the
// steps that matter. So the index stream is read once before training, and rows
// are picked with probability p: the importance of their visits, plus an even
// share. Weighting each twin by 1 / (n p) removes the bias, whatever the p.
//
// At a kink, one hit can part two runs as far as many do, and those weights are
// then mere noise. Rows are instead ranked by their first visits, and each twin
// takes one from a band of ranks, with the band's share of the rows as weight.
#ifndef SGD_TRAINING_TWINS_H
#define SGD_TRAINING_TWINS_H

#include "plan/plan.h"

typedef struct {
  int position;
  double weight;     // in the replicate's mean
  int64_t visit;     // the visit or rank that picks its position, or -1
  int64_t first_hit; // the first update that sees it, or 0
  int64_t hits;
} Twin;

typedef struct {
  const Plan *plan;
  Twin *twins;
  double *chances; // p for each of the n positions
  bool *is_ranked; // for each of them, in place of that
  int ranked;
  int segment; // of the plan's importance, being read
  int count;   // of the twins that are placed by importance
  int placed;  // twins whose visit has been read
  gsl_rng rng;
} TwinPicker;

TwinPicker picker_new(const Plan *plan, Allocate allocate);
void picker_start(TwinPicker *picker, StreamKey key);
// Reads a bounded part of the stream, and says whether the twins are ready.
bool picker_read(TwinPicker *picker, Indices *indices);

// The replacement of a replicate's twin k, among the held-out positions.
static inline int twin_spare(const Plan *plan, int k) {
  const int held_out = plan->source.table.count - plan->source.n;
  return plan->gross_run == GROSS_HELD ? 0 : (plan->first_spare + k) % held_out;
}

#endif
