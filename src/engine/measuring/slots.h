// What a replicate writes at each recorded step: one slot after another, each
// as wide as the plan makes it.
#ifndef SGD_MEASURING_SLOTS_H
#define SGD_MEASURING_SLOTS_H

#include "plan/plan.h"

// REPORT_MEASURES: one number each, but for the last two.
typedef enum {
  SLOT_DIVERGENCE,
  SLOT_DIVERGENCE_NORM, // of the twins' terms, to count those that carry it
  SLOT_SQUARED_DIVERGENCE,
  SLOT_AVERAGE_STABILITY,
  SLOT_PREDICTION_CHANGE,
  SLOT_SEED_DIVERGENCE,
  SLOT_TRAIN_LOSS,
  SLOT_TEST_LOSS,
  SLOT_PROBE_LOSS,
  SLOT_INITIAL_PROBE_LOSS,
  SLOT_TRAIN_ERROR,
  SLOT_TEST_ERROR,
  SLOT_TWIN_PROBE,
  SLOT_BASE_WEIGHT, // with gross.h, for the measures of the base run ...
  SLOT_SEED_WEIGHT, // ... but for this one, which has two index streams
  SLOT_DIRECTIONS,  // see take_directions()
  SLOT_PROBE,       // a number for each probe
  MEASURE_SLOTS
} MeasureSlot;

// REPORT_TWINS and REPORT_LINEAR: a number for each twin, where it applies.
typedef enum {
  TWIN_DIVERGENCE,
  TWIN_LOSS_CHANGE, // at the example that it goes without
  TWIN_LOSS,        // the base run's, there
  TWIN_WEIGHT,
  TWIN_POSITION,
  TWIN_HITS,
  TWIN_FIRST_HIT,
  TWIN_TEST_LOSS_CHANGE,
  TWIN_TARGET_CHANGE,
  TWIN_PROBE_CHANGE, // in the loss at each probe, for one twin after another
  TWIN_LEVERAGE,     // these two are REPORT_LINEAR's alone; see adjoint_state.h
  TWIN_REACH,
  TWIN_SLOTS
} TwinSlot;

// REPORT_WEIGHTS: those of each twin's base run, or of each candidate if there
// are no twins, and then those of each twin.
typedef enum {
  WEIGHTS_OF_BASE,
  WEIGHTS_OF_TWIN,
  BASELINE_OF_BASE,
  BASELINE_OF_TWIN,
  WEIGHT_SLOTS
} WeightSlot;

// REPORT_SLOPES: a number for each example.
typedef enum { EXAMPLE_LOSS, EXAMPLE_SLOPE, EXAMPLE_SLOTS } ExampleSlot;

// The numbers in one recorded step of one replicate.
static inline size_t report_size(const Plan *plan) {
  return plan->slot_starts[MOST_SLOTS];
}

static inline double *slot_of(const Plan *plan, double *out, int slot) {
  return out + plan->slot_starts[slot];
}

static inline bool is_wanted(const Plan *plan, MeasureSlot slot) {
  return (plan->wanted >> (unsigned)slot) & 1U;
}

#endif
