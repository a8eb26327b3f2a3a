// What a replicate writes at each recorded step.
#ifndef SGD_REPORT_H
#define SGD_REPORT_H

#include "trainer.h"

// REPORT_MEASURES: these, and then the mean absolute loss gap at each probe.
typedef enum {
  SLOT_DIVERGENCE,
  SLOT_DIVERGENCE_NORM, // of the twins' terms, to count those that carry it
  SLOT_AVERAGE_STABILITY,
  SLOT_PREDICTION_CHANGE,
  SLOT_SEED_DIVERGENCE,
  SLOT_TRAIN_LOSS,
  SLOT_TEST_LOSS,
  SLOT_PROBE_LOSS,
  SLOT_INITIAL_PROBE_LOSS,
  MEASURE_SLOTS
} MeasureSlot;

// REPORT_TWINS: these, for each twin.
typedef enum {
  TWIN_DIVERGENCE,
  TWIN_LOSS_CHANGE,
  TWIN_WEIGHT,
  TWIN_FIRST_HIT,
  TWIN_SLOTS
} TwinSlot;

extern const char *const measure_slot_names[MEASURE_SLOTS];
extern const char *const twin_slot_names[TWIN_SLOTS];

// The numbers in one recorded step of one replicate.
size_t report_size(const Plan *plan);

// Adds the trainer's block of twins to `out`, which starts as zeros.
void report_block(const Trainer *trainer, double *out);

// The distance between lane a of u and lane b of w.
double lane_distance(const Lanes *u, int a, const Lanes *w, int b, int size);

#endif
