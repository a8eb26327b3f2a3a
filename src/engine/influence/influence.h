// Linear influence as a job that can pause: runs SGD forwards, sets the
// directions, carries them backwards (kernel/adjoint_state.h), and reports.
#ifndef SGD_INFLUENCE_INFLUENCE_H
#define SGD_INFLUENCE_INFLUENCE_H

#include "tape.h"

typedef enum {
  STAGE_FILL,
  STAGE_FORWARD,
  STAGE_GOAL,
  STAGE_BACKWARD,
  STAGE_REPORT
} Stage;

typedef struct {
  Adjoint adjoint;
  Tape tape;
  gsl_rng rng;
  StreamKey key;
  Stage stage;
  int segment;
  int next; // the stage's next test row or twin
} Influence;

// The feature that it does not cover, or "loss"; NULL if nothing is in the way.
const char *influence_obstacle(const Plan *plan);
bool influence_accepts(const Plan *plan);
Influence influence_new(Trainer *trainer, Allocate allocate);
// Call once the trainer is prepared.
void influence_start(Influence *self, StreamKey key);
// Works for a bounded time. In the end `out` is a report like REPORT_TWINS.
WorkState influence_advance(Influence *self, Schedule *schedule, double *out);
// The share of its work that is done.
double influence_progress(const Influence *self);

#endif
