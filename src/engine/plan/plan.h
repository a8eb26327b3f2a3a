// Everything that defines a simulation. It is read-only, except for the working
// memory of a model's `formula`. So each thread has a copy of the plan.
#ifndef SGD_PLAN_PLAN_H
#define SGD_PLAN_PLAN_H

#include "data/indices.h"
#include "kernel.h"
#include "schedule.h"

// What the lanes of a block are.
typedef enum {
  LANES_ALONE,   // one model or some candidates, with no twins
  LANES_REPLACE, // a base run; a twin has a held-out row in place of a row
  LANES_SKIP,    // a base run; a twin skips a row's gradient
  LANES_SWAP     // a fixed pair of datasets, with two runs for each twin
} LaneKind;

// Where a replicate's twins differ.
typedef enum {
  PLACE_GIVEN,      // at the plan's positions
  PLACE_IMPORTANCE, // where a visit is likely to matter (training/twins.h)
  PLACE_TOGETHER,   // the same, but all at one position
  PLACE_UNIFORM,    // anywhere, each twin by a draw of its own
  PLACE_RANKED      // each in its own band of the order of first visits
} Placing;

typedef enum {
  REPORT_MEASURES, // weighted means over the twins, and the base run's scores
  REPORT_TWINS,    // a few numbers about each twin
  REPORT_WEIGHTS,  // the models themselves
  REPORT_LINEAR,   // as REPORT_TWINS, to first order and with no twin trained
  REPORT_SLOPES    // the base run's loss and squared slope at each example
} Report;

// The recorded steps at which the directions between twins are reported.
typedef enum { DIRECTIONS_NONE, DIRECTIONS_EACH, DIRECTIONS_LAST } Directions;

enum { MOST_SLOTS = 20 };

// Settings that differ only in step and decay, and so can share a block: one in
// each lane, with no twins.
typedef struct {
  int count; // 1 for a plan of one setting
  const double *step_factors, *decays;
} Candidates;

// A number whose change is reported for each twin: a weighted sum of the
// weights, or one output's prediction at a row.
typedef struct {
  const double *direction;
  Table row;
  int output;
} Target;

typedef enum { GROSS_VISITED, GROSS_HELD } GrossRun; // see gross.h

// How much a visit is expected to matter: a step function of time. The masses
// sum to less than 1, and the rest is spread evenly over the rows.
typedef struct {
  int count;
  const int64_t *ends; // increasing updates; the last is the plan's last
  const double *masses;
} Importance;

// Which measured bounds to take (run_bounds.h).
typedef struct {
  int replicates;       // the first so many take gradient norms ...
  int swept_replicates; // ... and the first so many of those, curvature
  double row_norm;      // the largest, which sets the scale of the radii
  const int *positions; // from 1, for which twins that skip want a bound
  int count;
} Bounds;

struct Plan {
  const Kernel *kernel;
  const Stepper *stepper;
  Source source;
  Model model;
  Sampling sampling;
  Schedule schedule;
  Update update;
  bool baseline; // each run starts at its own intercept-only fit

  const char *const *features; // what is not plain about it; ends with NULL
  bool calls_r;

  LaneKind lanes;
  Candidates candidates;
  int twins;
  Placing placing;
  const int *positions; // each twin's, from 1
  Importance importance;
  const int *band_ends; // for each twin, how many rows are in the bands so far
  int first_spare;      // the held-out example that replaces the first twin's
  const double *gross;  // each example's chance in gross.h; or NULL
  GrossRun gross_run;
  // With LANES_SWAP, for each twin and from 1: the position at which its pair
  // differs, and the examples that its two runs have there.
  const int *homes, *originals, *replacements;

  Report report;
  size_t slot_starts[MOST_SLOTS + 1]; // the last is the size of the report
  uint32_t wanted; // a bit for each MeasureSlot that is taken
  Directions directions;
  Table probes; // where `stability` looks
  Table test;   // whose mean loss twins may change
  Target target;
  Bounds bounds;
  int records;
  const int64_t *record; // increasing updates after which to report

  uint32_t seed;
};

static inline int64_t last_step(const Plan *plan) {
  return plan->record[plan->records - 1];
}

static inline bool has_target(const Plan *plan) {
  return plan->target.direction || plan->target.row.count > 0;
}

// The first feature of the plan that is not among `covers`, or NULL.
const char *uncovered_feature(const Plan *plan, const char *const *covers);
bool stepper_accepts(const Stepper *stepper, const Plan *plan);

// In gradient descent on groups, a visit stands for all the rows of its group.
static inline bool visits_whole_groups(const Plan *plan) {
  return plan->sampling.kind == SAMPLING_ALL && plan->source.table.group_ends;
}

#endif
