#include "tape.h"

#include <string.h>

// A run that fits in this many bytes is not run twice.
#define SHORT_TAPE 2e7

// A longer run has as many bytes of tape as of checkpoints, so both grow as the
// root of its steps.
static int64_t segment_steps(const Plan *plan, int batch_rows) {
  const double steps = (double)last_step(plan);
  const double step_bytes =
      batch_rows * (sizeof(Entry) + 2. * sizeof(double) * plan->model.outputs);
  const double checkpoint_bytes =
      (double)(sizeof(Checkpoint) + sizeof(double) * plan->model.size +
               sizeof(int) * plan->source.n);
  const double bytes =
      fmax(SHORT_TAPE, sqrt(steps * step_bytes * checkpoint_bytes));
  return (int64_t)fmax(1, fmin(steps, bytes / step_bytes));
}

Tape tape_new(Trainer *trainer, Allocate allocate) {
  const Plan *plan = trainer->plan;
  Tape tape = {.trainer = trainer,
               .segment = allocate(1, sizeof(Segment)),
               .batch_rows =
                   visits_whole_groups(plan)
                       ? example_start(&plan->source.table, plan->source.n)
                       : plan->sampling.batch_size};
  tape.segment_steps = segment_steps(plan, tape.batch_rows);
  tape.segments = (int)(1 + (last_step(plan) - 1) / tape.segment_steps);
  const size_t room = tape.segment_steps * tape.batch_rows;
  tape.segment->entries = allocate(room, sizeof(Entry));
  tape.segment->points =
      allocate(room * 2 * plan->model.outputs, sizeof(double));
  tape.checkpoints = allocate(tape.segments + 1, sizeof(Checkpoint));
  for (int i = 0; i <= tape.segments; i++) {
    tape.checkpoints[i] =
        (Checkpoint){allocate(plan->model.size, sizeof(double)),
                     indices_new(&plan->sampling, allocate)};
  }
  return tape;
}

static int64_t steps_before(const Tape *tape, int segment) {
  return segment == tape->segments ? last_step(tape->trainer->plan)
                                   : segment * tape->segment_steps;
}

void tape_save(Tape *tape, int segment, const double *weights) {
  const Trainer *trainer = tape->trainer;
  Checkpoint *checkpoint = &tape->checkpoints[segment];
  memcpy(checkpoint->weights, weights,
         trainer->plan->model.size * sizeof(double));
  indices_copy(&checkpoint->indices, &trainer->indices);
}

void tape_restore(Tape *tape, int segment, double *weights) {
  Trainer *trainer = tape->trainer;
  const Checkpoint *checkpoint = &tape->checkpoints[segment];
  memcpy(weights, checkpoint->weights,
         trainer->plan->model.size * sizeof(double));
  indices_copy(&trainer->indices, &checkpoint->indices);
  trainer->done = steps_before(tape, segment);
}

// The rate is the row's weight until its update is complete.
static void add_visit(Tape *tape, const Visit *visit, int64_t update) {
  const Plan *plan = tape->trainer->plan;
  if (!visits_whole_groups(plan)) {
    tape->segment->entries[tape->segment->count++] =
        (Entry){.row = visit->row, .update = update, .rate = visit->row.weight};
    return;
  }
  const int size = example_size(&plan->source.table, visit->row.example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(&plan->source.table, visit->row.example, member);
    tape->segment->entries[tape->segment->count++] =
        (Entry){.row = row, .update = update, .rate = row.weight / size};
  }
}

static void complete_update(Tape *tape, const Visit *visit, int64_t update) {
  const double decay = tape->trainer->plan->update.weight_decay;
  for (int i = tape->segment->count;
       i-- > 0 && tape->segment->entries[i].update == update;) {
    tape->segment->entries[i].keep = 1 - visit->step_size * decay;
    tape->segment->entries[i].rate *= visit->step_size / visit->batch_rows;
  }
}

WorkState tape_fill(Tape *tape, Schedule *schedule, int segment) {
  Trainer *trainer = tape->trainer;
  const int64_t until = steps_before(tape, segment + 1);
  int64_t update = trainer->done + 1;
  const int count = trainer_draw(trainer, schedule, until);
  for (int i = 0; i < count; i++) {
    add_visit(tape, &trainer->visits[i], update);
    if (trainer->visits[i].batch_rows) {
      complete_update(tape, &trainer->visits[i], update++);
    }
  }
  if (count == 0) {
    return WORK_WAITS;
  }
  return trainer->done == until ? WORK_DONE : WORK_GOES_ON;
}
