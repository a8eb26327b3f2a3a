#include "norms.h"

#include "baseline/without.h"

#include <string.h>

NormBound norms_new(const Trainer *trainer, Allocate allocate) {
  const Table *table = &trainer->dataset->table;
  return (NormBound){
      .trainer = trainer,
      .centre = table_centre(table),
      .entries = allocate(table->count, sizeof(NormSum)),
      .moves = trainer->fit ? allocate(table->count, sizeof(double)) : NULL,
      .open = allocate(table->count + 1, sizeof(int))};
}

static void enter_baseline_moves(NormBound *norms, int run, int only) {
  const Dataset *dataset = norms->trainer->dataset;
  memset(norms->moves, 0, dataset->table.count * sizeof(double));
  for (int i = 0; i < (only == NO_EXAMPLE ? dataset->source->n : 1); i++) {
    const int example = only == NO_EXAMPLE ? dataset_example(dataset, i) : only;
    baseline_without(norms->trainer->fit, run, example, &norms->moves[example]);
  }
}

void norms_start(NormBound *norms, int run, int only) {
  if (norms->moves) {
    enter_baseline_moves(norms, run, only);
  }
  const Source *source = &norms->trainer->plan->source;
  for (int i = 0; i < source->table.count; i++) {
    NormSum *entry = &norms->entries[i];
    *entry = (NormSum){.length = source->generator ? 0 : entry->length};
  }
  norms->open_count = 0;
  norms->scale = 1;
  norms->scale_sum = 0;
  norms->updates = 0;
  norms->is_mid_batch = false;
}

// Moves the factor into the entries. Those that have decayed to nothing are
// closed, so that strong decay does not cost a pass over every example.
static void apply_scale(NormBound *norms) {
  int kept = 0;
  for (int k = 0; k < norms->open_count; k++) {
    NormSum *entry = &norms->entries[norms->open[k]];
    entry->sum += norms->scale_sum * entry->size;
    entry->size *= norms->scale;
    if (entry->size <= 1e-30 * entry->sum) {
      entry->size = 0;
    } else {
      norms->open[kept++] = norms->open[k];
    }
  }
  norms->open_count = kept;
  norms->scale = 1;
  norms->scale_sum = 0;
}

static inline void begin_update(NormBound *norms, const Schedule *schedule) {
  const Plan *plan = norms->trainer->plan;
  const int64_t done = norms->updates++;
  const double step_size = schedule_size(schedule, done + 1);
  const int64_t rows = sampling_visits(&plan->sampling, done + 1) -
                       sampling_visits(&plan->sampling, done);
  norms->scale *= fabs(1 - step_size * plan->update.weight_decay);
  // With averaging, the sums come from a subtraction that loses a digit for
  // each factor of ten by which the scale has shrunk. So reset it much sooner.
  if (norms->scale < (plan->update.average ? 1e-3 : 1e-100)) {
    apply_scale(norms);
  }
  norms->rate = step_size / ((double)rows * norms->scale);
}

void norms_follow(NormBound *norms, const Schedule *schedule, int run,
                  int count) {
  // A copy, which no store to an entry can touch, stays in registers.
  NormBound own = *norms;
  const Block *block = &own.trainer->block;
  const bool averages = own.trainer->plan->update.average;
  for (int i = 0; i < count; i++) {
    const Visit *later = &block->visits[visit_ahead(i, count)];
    __builtin_prefetch(&own.entries[later->row.example].size);
    __builtin_prefetch(&own.entries[later->row.example].length);
    if (!own.is_mid_batch) {
      begin_update(&own, schedule);
    }
    const Row *row = traced_row(&block->visits[i], run);
    const double jump = own.rate * row->weight * cached_length(&own, row) *
                        fabs(block->trace[i].slope[run]);
    NormSum *entry = &own.entries[row->example];
    own.open[own.open_count] = row->example;
    own.open_count += (entry->size == 0) & (jump != 0);
    entry->size += jump;
    entry->sum -= own.scale_sum * jump;
    own.is_mid_batch = block->visits[i].batch_rows == 0;
    own.scale_sum += averages && !own.is_mid_batch ? own.scale : 0;
  }
  *norms = own;
}

double norm_bound(const NormBound *norms, int example) {
  const NormSum *entry = &norms->entries[example];
  const double move = norms->moves ? fabs(norms->moves[example]) : 0;
  if (norms->trainer->plan->update.average) {
    return move + (entry->sum + norms->scale_sum * entry->size) /
                      (double)norms->updates;
  }
  return move + norms->scale * entry->size;
}
