// Step sizes. A schedule that the engine cannot compute is read from a window
// of steps, which the caller fills on request.
#ifndef SGD_PLAN_SCHEDULE_H
#define SGD_PLAN_SCHEDULE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  SCHEDULE_CONSTANT,
  SCHEDULE_INVERSE,
  SCHEDULE_INVERSE_SQRT,
  SCHEDULE_SUPPLIED,
  SCHEDULE_FALLING
} ScheduleKind;

enum { SCHEDULE_WINDOW = 1 << 18 };

typedef struct {
  ScheduleKind kind;
  double scale;
  double fall;        // the share of a falling schedule that each update is
  double *window;     // the sizes of updates start + 1, start + 2, ...
  int64_t start, end; // ... up to end
  bool is_wanted;     // the window has moved, and must be filled
} Schedule;

// The last update after `done`, and up to `until`, whose size is at hand. If
// there is none, that is `done`, and the window moves there.
static inline int64_t schedule_reach(Schedule *schedule, int64_t done,
                                     int64_t until) {
  if (schedule->kind != SCHEDULE_SUPPLIED) {
    return until;
  }
  if (done < schedule->start || done >= schedule->end) {
    schedule->start = done - done % SCHEDULE_WINDOW;
    schedule->end = schedule->start + SCHEDULE_WINDOW;
    schedule->is_wanted = true;
  }
  if (schedule->is_wanted) {
    return done;
  }
  return until < schedule->end ? until : schedule->end;
}

// The size of update `step`, counted from 1.
static inline double schedule_size(const Schedule *schedule, int64_t step) {
  switch (schedule->kind) {
  case SCHEDULE_CONSTANT:
    return schedule->scale;
  case SCHEDULE_INVERSE:
    return schedule->scale / (double)step;
  case SCHEDULE_INVERSE_SQRT:
    return schedule->scale / sqrt((double)step);
  case SCHEDULE_FALLING: {
    const double left = 1 - (double)(step - 1) * schedule->fall;
    return schedule->scale * left * left;
  }
  default:
    return schedule->window[step - 1 - schedule->start];
  }
}

#endif
