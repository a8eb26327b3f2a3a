// What a report reads from a whole table, a few examples at a time: for
// REPORT_SLOPES the training table, and for REPORT_TWINS the test rows.
#ifndef SGD_MEASURING_SURVEY_H
#define SGD_MEASURING_SURVEY_H

#include "slots.h"
#include "snapshot.h"
#include "training/seats.h"

typedef struct {
  Score score; // of the test rows so far
  Snapshot snapshot;
  const Trainer *trainer;
  double *out;
  int read; // examples
} Survey;

static inline bool needs_survey(const Plan *plan) {
  return plan->report == REPORT_SLOPES ||
         (plan->report == REPORT_TWINS && plan->test.count > 0);
}

// `out` is the report of the step that the trainer has reached.
Survey survey_new(const Trainer *trainer, double *out);
// Reads a bounded number of examples, and says whether the report is complete.
bool survey_read(Survey *survey);

#endif
