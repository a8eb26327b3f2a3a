#include "report.h"

#include "measures.h"

#include <string.h>

static int measure_slots(const Plan *plan, Slot *slots) {
  for (int slot = 0; slot < MEASURE_SLOTS; slot++) {
    slots[slot] = (Slot){measures[slot].name, 1};
  }
  slots[SLOT_PROBE].width =
      is_wanted(plan, SLOT_PROBE) ? plan->probes.count : 0;
  slots[SLOT_DIRECTIONS].width = directions_width(plan);
  return MEASURE_SLOTS;
}

static int twin_slots(const Plan *plan, Slot *slots) {
  const size_t twins = plan->twins;
  const size_t linear = plan->report == REPORT_LINEAR ? twins : 0;
  const Slot all[TWIN_SLOTS] = {
      [TWIN_DIVERGENCE] = {"divergence", twins},
      [TWIN_LOSS_CHANGE] = {"loss_change", twins},
      [TWIN_LOSS] = {"loss", twins},
      [TWIN_WEIGHT] = {"weight", twins - linear},
      [TWIN_POSITION] = {"position", twins - linear},
      [TWIN_HITS] = {"hits", twins - linear},
      [TWIN_FIRST_HIT] = {"first_hit", twins},
      [TWIN_TEST_LOSS_CHANGE] = {"test_loss_change",
                                 plan->test.count ? twins : 0},
      [TWIN_TARGET_CHANGE] = {"target_change", has_target(plan) ? twins : 0},
      [TWIN_PROBE_CHANGE] = {"probe_change", twins * plan->probes.count},
      [TWIN_LEVERAGE] = {"leverage", linear},
      [TWIN_REACH] = {"reach", linear}};
  memcpy(slots, all, sizeof all);
  return TWIN_SLOTS;
}

static int weight_slots(const Plan *plan, Slot *slots) {
  const size_t twins = plan->twins;
  const size_t bases = twins ? twins : (size_t)plan->candidates.count;
  const size_t size = plan->model.size;
  const size_t outputs = plan->baseline ? plan->model.outputs : 0;
  slots[WEIGHTS_OF_BASE] = (Slot){"w", bases * size};
  slots[WEIGHTS_OF_TWIN] = (Slot){"w_twin", twins * size};
  slots[BASELINE_OF_BASE] = (Slot){"baseline", bases * outputs};
  slots[BASELINE_OF_TWIN] = (Slot){"baseline_twin", twins * outputs};
  return WEIGHT_SLOTS;
}

int report_slots(const Plan *plan, Slot *slots) {
  switch (plan->report) {
  case REPORT_MEASURES:
    return measure_slots(plan, slots);
  case REPORT_WEIGHTS:
    return weight_slots(plan, slots);
  case REPORT_SLOPES:
    slots[EXAMPLE_LOSS] = (Slot){"loss", plan->source.table.count};
    slots[EXAMPLE_SLOPE] = (Slot){"slope", plan->source.table.count};
    return EXAMPLE_SLOTS;
  default:
    return twin_slots(plan, slots);
  }
}

static void read_prediction(const Snapshot *snapshot, const Reading *reading,
                            void *outputs) {
  const Model *model = &snapshot->model;
  if (model->head->respond) {
    model->head->respond(model, reading->outputs);
  }
  *(const Lanes **)outputs = reading->outputs;
}

static Lanes target_values(const Pairs *pairs) {
  const Plan *plan = pairs->trainer->plan;
  const Target *target = &plan->target;
  Lanes values;
  if (target->direction) {
    plan->kernel->dot(pairs->snapshot.w, target->direction, plan->model.size,
                      &values);
    return values;
  }
  const Lanes *outputs = NULL;
  snapshot_read(&pairs->snapshot, (Examples){&target->row, NULL, 0, 1},
                read_prediction, &outputs);
  return outputs[target->output];
}

static void report_probe_changes(const Pairs *pairs, double *changes) {
  const Table *probes = &pairs->trainer->plan->probes;
  for (int first = 0; first < probes->count; first += LANES) {
    Lanes losses[LANES];
    const int count = pairs_probe_losses(pairs, first, losses);
    for (size_t k = 0; k < (size_t)pairs->count; k++) {
      for (int i = 0; i < count; i++) {
        changes[k * probes->count + first + i] =
            pair_gap(&pairs->each[k], &losses[i]);
      }
    }
  }
}

static void report_twins(const Trainer *trainer, double *out) {
  const Plan *plan = trainer->plan;
  const Pairs pairs = pairs_new(trainer);
  const Lanes targets =
      has_target(plan) ? target_values(&pairs) : same_lanes(0);
  Lanes losses[LANES];
  pairs_own_losses(&pairs, trainer_removed, losses);
  report_probe_changes(&pairs,
                       slot_of(plan, out, TWIN_PROBE_CHANGE) +
                           (size_t)trainer->first_twin * plan->probes.count);
  out += trainer->first_twin;
  for (int k = 0; k < pairs.count; k++, out++) {
    const Twin *twin = &trainer->twins[k];
    const Pair *pair = &pairs.each[k];
    *slot_of(plan, out, TWIN_DIVERGENCE) = pair->distance;
    *slot_of(plan, out, TWIN_LOSS_CHANGE) = pair_gap(pair, &losses[k]);
    *slot_of(plan, out, TWIN_LOSS) =
        plan->model.architecture->loss_gap ? NAN : losses[k].lane[pair->base];
    *slot_of(plan, out, TWIN_WEIGHT) = twin->weight;
    *slot_of(plan, out, TWIN_POSITION) = twin->position + 1;
    *slot_of(plan, out, TWIN_HITS) = (double)twin->hits;
    *slot_of(plan, out, TWIN_FIRST_HIT) =
        twin->hits ? (double)twin->first_hit : INFINITY;
    if (has_target(plan)) {
      *slot_of(plan, out, TWIN_TARGET_CHANGE) = pair_gap(pair, &targets);
    }
  }
}

// Writes one lane as model `index` of a slot, and of that slot's baselines.
static void report_model(const Trainer *trainer, int lane, size_t index,
                         WeightSlot slot, double *out) {
  const Plan *plan = trainer->plan;
  const Lanes *w = trainer_weights(trainer);
  const size_t size = plan->model.size;
  const size_t outputs = plan->baseline ? plan->model.outputs : 0;
  double *weights = slot_of(plan, out, (int)slot) + index * size;
  double *baseline =
      slot_of(plan, out, (int)slot + BASELINE_OF_BASE) + index * outputs;
  for (size_t j = 0; j < size; j++) {
    weights[j] = w[j].lane[lane];
  }
  for (size_t k = 0; k < outputs; k++) {
    baseline[k] = trainer->baseline[k].lane[lane];
  }
}

static void report_weights(const Trainer *trainer, double *out) {
  const Plan *plan = trainer->plan;
  for (int lane = 0; plan->twins == 0 && lane < plan->candidates.count;
       lane++) {
    report_model(trainer, lane, lane, WEIGHTS_OF_BASE, out);
  }
  for (int k = 0; k < trainer->twin_count; k++) {
    const size_t index = (size_t)trainer->first_twin + k;
    report_model(trainer, base_lane(plan, k), index, WEIGHTS_OF_BASE, out);
    report_model(trainer, twin_lane(plan, k), index, WEIGHTS_OF_TWIN, out);
  }
}

void report_block(const Trainer *trainer, double *out) {
  const Report report = trainer->plan->report;
  if (report == REPORT_WEIGHTS) {
    report_weights(trainer, out);
  } else if (report == REPORT_TWINS) {
    report_twins(trainer, out);
  } else if (report == REPORT_MEASURES && trainer->twin_count > 0) {
    report_measures(trainer, out);
  }
}
