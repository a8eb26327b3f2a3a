#include "ledger.h"

#include <string.h>

Ledger ledger_new(const Trainer *trainer, Allocate allocate) {
  const Table *table = &trainer->dataset->table;
  return (Ledger){.trainer = trainer,
                  .centre = table_centre(table),
                  .entries = allocate(table->count, sizeof(Balance)),
                  .moves = trainer->fit ? allocate(table->count, sizeof(double))
                                        : NULL,
                  .open = allocate(table->count + 1, sizeof(int))};
}

static void enter_baseline_moves(Ledger *ledger, int run, int only) {
  const Dataset *dataset = ledger->trainer->dataset;
  memset(ledger->moves, 0, dataset->table.count * sizeof(double));
  for (int i = 0; i < (only == NO_EXAMPLE ? dataset->source->n : 1); i++) {
    const int example = only == NO_EXAMPLE ? dataset_example(dataset, i) : only;
    baseline_without(ledger->trainer->fit, run, example,
                     &ledger->moves[example]);
  }
}

void ledger_start(Ledger *ledger, int run, int only) {
  if (ledger->moves) {
    enter_baseline_moves(ledger, run, only);
  }
  const Source *source = &ledger->trainer->plan->source;
  for (int i = 0; i < source->table.count; i++) {
    Balance *entry = &ledger->entries[i];
    *entry = (Balance){.length = source->generator ? 0 : entry->length};
  }
  ledger->open_count = 0;
  ledger->scale = 1;
  ledger->scale_sum = 0;
  ledger->updates = 0;
  ledger->is_mid_batch = false;
}

// Moves the factor into the entries. Those that have decayed to nothing are
// closed, so that strong decay does not cost a pass over every example.
static void apply_scale(Ledger *ledger) {
  int kept = 0;
  for (int k = 0; k < ledger->open_count; k++) {
    Balance *entry = &ledger->entries[ledger->open[k]];
    entry->sum += ledger->scale_sum * entry->size;
    entry->size *= ledger->scale;
    if (entry->size <= 1e-30 * entry->sum) {
      entry->size = 0;
    } else {
      ledger->open[kept++] = ledger->open[k];
    }
  }
  ledger->open_count = kept;
  ledger->scale = 1;
  ledger->scale_sum = 0;
}

static void begin_update(Ledger *ledger, const Schedule *schedule) {
  const Plan *plan = ledger->trainer->plan;
  const int64_t done = ledger->updates++;
  const double step_size = schedule_size(schedule, done + 1);
  const int64_t rows = sampling_visits(&plan->sampling, done + 1) -
                       sampling_visits(&plan->sampling, done);
  ledger->scale *= fabs(1 - step_size * plan->update.weight_decay);
  // With averaging, the sums come from a subtraction that loses a digit for
  // each factor of ten by which the scale has shrunk. So reset it much sooner.
  if (ledger->scale < (plan->update.average ? 1e-3 : 1e-100)) {
    apply_scale(ledger);
  }
  ledger->rate = step_size / ((double)rows * ledger->scale);
}

void ledger_follow(Ledger *ledger, const Schedule *schedule, int run,
                   int count) {
  // A copy, which no store to an entry can touch, stays in registers.
  Ledger own = *ledger;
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
    const double jump = own.rate * row->weight * ledger_length(&own, row) *
                        fabs(block->trace[i].slope[run]);
    Balance *entry = &own.entries[row->example];
    own.open[own.open_count] = row->example;
    own.open_count += (entry->size == 0) & (jump != 0);
    entry->size += jump;
    entry->sum -= own.scale_sum * jump;
    own.is_mid_batch = block->visits[i].batch_rows == 0;
    own.scale_sum += averages && !own.is_mid_batch ? own.scale : 0;
  }
  *ledger = own;
}

double ledger_bound(const Ledger *ledger, int example) {
  const Balance *entry = &ledger->entries[example];
  const double move = ledger->moves ? fabs(ledger->moves[example]) : 0;
  if (ledger->trainer->plan->update.average) {
    return move + (entry->sum + ledger->scale_sum * entry->size) /
                      (double)ledger->updates;
  }
  return move + ledger->scale * entry->size;
}
