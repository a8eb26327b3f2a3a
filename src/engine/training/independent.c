#include "independent.h"

Independent *independent_new(const Plan *plan, Allocate allocate) {
  Independent *self = allocate(1, sizeof(Independent));
  self->plan = plan;
  self->rows = allocate(MOST_VISITS, sizeof *self->rows);
  for (int lane = 0; lane < LANES; lane++) {
    self->datasets[lane] = dataset_new(&plan->source, allocate);
    self->indices[lane] = indices_new(&plan->sampling, allocate);
  }
  return self;
}

void independent_start(Independent *self, StreamKey key) {
  for (int lane = 0; lane < LANES; lane++) {
    dataset_start(&self->datasets[lane], lane_key(key, lane));
    indices_start(&self->indices[lane], lane_key(key, lane), STREAM_INDICES);
  }
}

void independent_visit(Independent *self, Visit *visits, int count) {
  const Table *table = &self->plan->source.table;
  const bool picks_members =
      table->group_ends && !visits_whole_groups(self->plan);
  int(*rows)[LANES] = self->rows;
  for (int lane = 0; lane < LANES; lane++) {
    const int *order = self->datasets[lane].order;
    int positions[MOST_VISITS];
    indices_draw(&self->indices[lane], positions, count);
    for (int i = 0; i < count; i++) {
      rows[i][lane] = order ? order[positions[i]] : positions[i];
    }
    for (int i = 0; picks_members && i < count; i++) {
      rows[i][lane] = picked_index(table, rows[i][lane],
                                   indices_member(&self->indices[lane]));
    }
  }
  for (int i = 0; i < count; i++) {
    visits[i] = (Visit){.own_rows = rows[i]};
  }
}
