#include "visits.h"

static void note_hits(Trainer *trainer, const int *positions, int count) {
  int64_t update = trainer->done + 1;
  for (int i = 0; i < count; i++) {
    const Visit *visit = &trainer->visits[i];
    for (int k = 0; visit->patches && k < trainer->twin_count; k++) {
      Twin *twin = &trainer->twins[k];
      if (twin->position == positions[i] && twin->hits++ == 0) {
        twin->first_hit = update;
      }
    }
    update += visit->batch_rows > 0;
  }
}

// The two groups of a fixed pair differ in one row, so they share the number
// that picks it.
static void draw_members(Trainer *trainer, Members *members, int count) {
  for (int i = 0; i < count; i++) {
    members[i].own = indices_member(&trainer->indices);
    members[i].spare = trainer->plan->lanes == LANES_REPLACE
                           ? indices_spare_member(&trainer->indices)
                           : members[i].own;
  }
}

// Gives each visit to a group one of its rows.
static void place_members(Trainer *trainer, const Members *members, int count) {
  const Table *table = &trainer->dataset->table;
  Patch *drawn = trainer->drawn_patches;
  for (int i = 0; i < count; i++) {
    Visit *visit = &trainer->visits[i];
    visit->row = table_pick(table, visit->row.example, members[i].own);
    const Patch *patch = visit->patches;
    visit->patches = patch ? drawn : NULL;
    for (; patch; patch = patch->next, drawn++) {
      *drawn = *patch;
      drawn->next = patch->next ? drawn + 1 : NULL;
      if (patch->row.x) {
        drawn->row = table_pick(table, patch->row.example, members[i].spare);
      }
    }
  }
}

// When rows are short, the loops of the next two functions are a noticeable
// part of a step's time. They work from copies, which the compiler need not
// read again after each store.
static void place_visits(Trainer *trainer, const int *positions, int count) {
  const Dataset dataset = *trainer->dataset;
  Visit *visits = trainer->visits;
  int examples[MOST_VISITS];
  // In a short loop of its own, many cache misses overlap.
  for (int i = 0; i < count; i++) {
    examples[i] = dataset_example(&dataset, positions[i]);
  }
  for (int i = 0; i < count; i++) {
    const int later = visit_ahead(i, count);
    __builtin_prefetch(dataset.table.y + examples[later]);
    __builtin_prefetch(trainer->first_patch + positions[later]);
    visits[i].row = table_row(&dataset.table, examples[i], 0);
    // The first request for a far row is slow, and here several overlap.
    __builtin_prefetch(visits[i].row.x, 0, 2);
    visits[i].patches = patches_at(trainer, positions[i]);
    visits[i].batch_rows = 0;
  }
}

// Marks the visits that complete an update, and returns the last such update.
static int64_t time_visits(Trainer *trainer, Schedule schedule, int count) {
  const Sampling sampling = trainer->plan->sampling;
  const int64_t first = trainer->indices.visited - count;
  Visit *visits = trainer->visits;
  int64_t done = trainer->done;
  for (int64_t start = sampling_visits(&sampling, done);; done++) {
    const int64_t end = sampling_visits(&sampling, done + 1);
    if (end > first + count) {
      return done;
    }
    visits[end - 1 - first].step_size = schedule_size(&schedule, done + 1);
    visits[end - 1 - first].batch_rows = (int)(end - start);
    start = end;
  }
}

// These visits are the next of their batch, and none is past its end.
static void keep_visits(const Trainer *trainer, const int *positions,
                        const Members *members, int count) {
  KeptBatch *kept = trainer->kept;
  const Visit *visits = trainer->visits;
  kept->count = (int)(trainer->indices.visited -
                      sampling_visits(&trainer->plan->sampling, trainer->done));
  kept->step_size = visits[count - 1].step_size;
  for (int i = 0, at = kept->count - count; i < count; i++, at++) {
    kept->positions[at] = positions[i];
    if (trainer->drawn_patches) {
      kept->members[at] = members[i];
    }
  }
}

static void prepare_visits(Trainer *trainer, const Schedule *schedule,
                           int count) {
  int positions[MOST_VISITS];
  indices_draw(&trainer->indices, positions, count);
  place_visits(trainer, positions, count);
  Members members[MOST_VISITS];
  if (trainer->drawn_patches) {
    draw_members(trainer, members, count);
    place_members(trainer, members, count);
  }
  const int64_t done = time_visits(trainer, *schedule, count);
  if (trainer->kept) {
    keep_visits(trainer, positions, members, count);
  }
  if (trainer->plan->report == REPORT_TWINS) {
    note_hits(trainer, positions, count);
  }
  trainer->done = done;
}

int trainer_draw(Trainer *trainer, Schedule *schedule, int64_t until) {
  const Plan *plan = trainer->plan;
  until = schedule_reach(schedule, trainer->done, until);
  if (until == trainer->done) {
    return 0;
  }
  const int64_t left =
      sampling_visits(&plan->sampling, until) - trainer->indices.visited;
  const int most = trainer->visits_at_once;
  const int count = left < most ? (int)left : most;
  prepare_visits(trainer, schedule, count);
  return count;
}

// Draws the next visits of the kept batch again, and returns how many.
static int redraw(Trainer *trainer) {
  KeptBatch *kept = trainer->kept;
  const int first = kept->revisited;
  const int count = smaller(trainer->visits_at_once, kept->count - first);
  place_visits(trainer, kept->positions + first, count);
  if (trainer->drawn_patches) {
    place_members(trainer, kept->members + first, count);
  }
  kept->revisited = (first + count) % kept->count;
  if (kept->revisited == 0) {
    trainer->visits[count - 1].step_size = kept->step_size;
    trainer->visits[count - 1].batch_rows = kept->count;
  }
  return count;
}

// For a rule that calls gradient(v). The stepper gets no visit past the end of
// a batch, and gets the batch again for as long as the rule asks. Returns the
// number of visits.
static int step_by_batch(Trainer *trainer, Schedule *schedule, int64_t until) {
  Block *block = &trainer->block;
  int visits = 0;
  while (visits < trainer->visits_at_once && trainer->done < until) {
    const int count = block->is_revisiting
                          ? redraw(trainer)
                          : trainer_draw(trainer, schedule, trainer->done + 1);
    if (count == 0) {
      break;
    }
    trainer->plan->stepper->step(block, trainer->visits, count);
    trainer->done = block->updates - block->is_revisiting;
    visits += count;
  }
  return visits;
}

bool trainer_advance(Trainer *trainer, Schedule *schedule, int64_t until) {
  const Plan *plan = trainer->plan;
  const int count = trainer->kept ? step_by_batch(trainer, schedule, until)
                                  : trainer_draw(trainer, schedule, until);
  if (count == 0) {
    return false;
  }
  if (!trainer->kept) {
    plan->stepper->step(&trainer->block, trainer->visits, count);
  }
  if (trainer->done == until && plan->stepper->settle) {
    plan->stepper->settle(&trainer->block);
  }
  return true;
}
