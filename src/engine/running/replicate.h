// One replicate from start to finish, as a job that can pause anywhere: draw
// the dataset, pick the twins, then train and report each block of them.
#ifndef SGD_RUNNING_REPLICATE_H
#define SGD_RUNNING_REPLICATE_H

#include "bounds/run_bounds.h"
#include "influence/influence.h"
#include "measuring/measures.h"
#include "measuring/scorer.h"
#include "measuring/survey.h"

typedef enum {
  PHASE_DRAW,
  PHASE_PICK,
  PHASE_PREPARE,
  PHASE_TRAIN,
  PHASE_SCORE,
  PHASE_SURVEY,
  PHASE_INFLUENCE
} Phase;

typedef struct {
  Scorer scorer;
  Survey survey;
  Trainer trainer;
  Trainer other_seed; // the base run on another index stream, if wanted
  const Plan *plan;
  Schedule schedule; // a copy, with a window of its own
  Dataset dataset;
  TwinPicker picker;
  TwinPicker other_picker; // reads other_seed's stream, for gross.h
  Influence influence;     // for REPORT_LINEAR, in place of training
  double base_weight, seed_weight;
  RunBounds *run_bounds; // if the plan takes measured bounds
  bool is_followed;      // by it, in this block

  int first_replicate;
  double *results; // report_size() x records x items, shared by the crew
  double *out;     // this replicate's part of it
  double *bounds;  // run_bounds_size() x records x the items that take them
  StreamKey key;
  Phase phase;
  int recorded;
} Replicate;

// Item i is replicate first_replicate + i. `results` must start as zeros.
Replicate *replicate_new(const Plan *plan, int first_replicate, double *results,
                         Allocate allocate);
extern const Job replicate_job;

// The share of its training that a started replicate has done.
double replicate_progress(const Replicate *replicate);

#endif
