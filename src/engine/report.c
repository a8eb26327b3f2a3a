#include "report.h"

// Held-out rows are in random order, so the first few are a fair sample.
enum { MOST_PREDICTIONS = 256 };

const char *const measure_slot_names[MEASURE_SLOTS] = {
    "divergence",        "divergence_norm", "average_stability",
    "prediction_change", "seed_divergence", "train_loss",
    "test_loss",         "probe_loss",      "initial_probe_loss"};

const char *const twin_slot_names[TWIN_SLOTS] = {"divergence", "loss_change",
                                                 "weight", "first_hit"};

size_t report_size(const Plan *plan) {
  switch (plan->report) {
  case REPORT_MEASURES:
    return MEASURE_SLOTS + (plan->wanted.stability ? plan->probes.count : 0);
  case REPORT_TWINS:
    return (size_t)plan->twins * TWIN_SLOTS;
  default:
    return (size_t)plan->twins * 2 * plan->model.size;
  }
}

double lane_distance(const Lanes *u, int a, const Lanes *w, int b, int size) {
  double squares = 0;
  for (int j = 0; j < size; j++) {
    const double gap = u[j].lane[a] - w[j].lane[b];
    squares += gap * gap;
  }
  if (isnormal(squares) || isnan(squares)) {
    return sqrt(squares);
  }
  // The squares left the range of a double, which the distance may not have.
  double distance = 0;
  for (int j = 0; j < size; j++) {
    const double gap = u[j].lane[a] - w[j].lane[b];
    distance = gap == 0 ? distance : hypot(distance, gap);
  }
  return distance;
}

static double divergence(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  const Lanes *w = trainer_models(trainer);
  return lane_distance(w, base_lane(plan, k), w, twin_lane(plan, k),
                       plan->model.size);
}

// gaps[k] = twin k's loss at the row minus its base run's, for first <= k <
// end.
static void loss_gaps(const Trainer *trainer, Row row, int first, int end,
                      double *gaps) {
  const Plan *plan = trainer->plan;
  const Model *model = &plan->model;
  const Lanes *w = trainer_models(trainer);
  if (model->architecture->loss_gap) {
    for (int k = first; k < end; k++) {
      gaps[k] = model->architecture->loss_gap(model, w, twin_lane(plan, k),
                                              base_lane(plan, k), row);
    }
    return;
  }
  Lanes loss;
  plan->kernel->loss(model, w, row, trainer->block.work, &loss);
  for (int k = first; k < end; k++) {
    gaps[k] = loss.lane[twin_lane(plan, k)] - loss.lane[base_lane(plan, k)];
  }
}

static double loss_gap(const Trainer *trainer, Row row, int k) {
  double gaps[LANES];
  loss_gaps(trainer, row, k, k + 1, gaps);
  return gaps[k];
}

// The rise in the loss at the row that twin k goes without.
static double loss_change(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  const int position = plan->pairing == PAIRING_SWAP
                           ? plan->pair_position
                           : trainer->twins[k].position;
  return loss_gap(trainer, dataset_row(trainer->dataset, position), k);
}

// Definition 7 of Zhang et al. (2021). The mirror term, at the replacement, has
// the same mean, and averaging the two lowers the variance.
static double average_stability(const Trainer *trainer) {
  double sum = 0;
  for (int k = 0; k < trainer->twin_count; k++) {
    const double mirror =
        -loss_gap(trainer, trainer_replacement(trainer, k), k);
    sum += trainer->twins[k].weight * (loss_change(trainer, k) + mirror) / 2;
  }
  return sum;
}

static double probe_gap(const Trainer *trainer, Row probe) {
  double gaps[LANES];
  loss_gaps(trainer, probe, 0, trainer->twin_count, gaps);
  double sum = 0;
  for (int k = 0; k < trainer->twin_count; k++) {
    sum += trainer->twins[k].weight * fabs(gaps[k]);
  }
  return sum;
}

// With several outputs this is the total variation, which for two classes is
// the change in one probability. A twin's replacement is not held out from it.
static double prediction_change(const Trainer *trainer) {
  const Plan *plan = trainer->plan;
  const Model *model = &plan->model;
  const int held_out = plan->source.table.count - plan->source.n;
  const int rows = held_out < MOST_PREDICTIONS ? held_out : MOST_PREDICTIONS;
  Lanes *out = trainer->block.work;
  double sum = 0;
  for (int i = 0; i < rows; i++) {
    const Row row = dataset_row(trainer->dataset, plan->source.n + i);
    model->architecture->forward(model, trainer_models(trainer), row.x, out);
    if (model->head->respond) {
      model->head->respond(model, out);
    }
    for (int k = 0; k < trainer->twin_count; k++) {
      const int own = (trainer->first_twin + k) % held_out;
      for (int j = 0; j < model->outputs && i != own; j++) {
        sum += trainer->twins[k].weight / (rows - (own < rows)) *
               fabs(out[j].lane[twin_lane(plan, k)] -
                    out[j].lane[base_lane(plan, k)]);
      }
    }
  }
  return model->outputs > 1 ? sum / 2 : sum;
}

static void report_measures(const Trainer *trainer, double *out) {
  const Plan *plan = trainer->plan;
  for (int k = 0; k < trainer->twin_count; k++) {
    const double term = trainer->twins[k].weight * divergence(trainer, k);
    out[SLOT_DIVERGENCE] += term;
    out[SLOT_DIVERGENCE_NORM] = hypot(out[SLOT_DIVERGENCE_NORM], term);
  }
  if (plan->wanted.average_stability) {
    out[SLOT_AVERAGE_STABILITY] += average_stability(trainer);
  }
  if (plan->wanted.prediction_change) {
    out[SLOT_PREDICTION_CHANGE] += prediction_change(trainer);
  }
  for (int i = 0; plan->wanted.stability && i < plan->probes.count; i++) {
    out[MEASURE_SLOTS + i] += probe_gap(trainer, table_row(&plan->probes, i));
  }
}

static void report_twins(const Trainer *trainer, double *out) {
  out += (size_t)trainer->first_twin * TWIN_SLOTS;
  for (int k = 0; k < trainer->twin_count; k++, out += TWIN_SLOTS) {
    const Twin *twin = &trainer->twins[k];
    out[TWIN_DIVERGENCE] = divergence(trainer, k);
    out[TWIN_LOSS_CHANGE] = loss_change(trainer, k);
    out[TWIN_WEIGHT] = twin->weight;
    out[TWIN_FIRST_HIT] = twin->first_hit ? (double)twin->first_hit : INFINITY;
  }
}

static void report_weights(const Trainer *trainer, double *out) {
  const Plan *plan = trainer->plan;
  const Lanes *w = trainer_models(trainer);
  const size_t size = plan->model.size;
  out += 2 * size * trainer->first_twin;
  for (int k = 0; k < trainer->twin_count; k++, out += 2 * size) {
    for (size_t j = 0; j < size; j++) {
      out[j] = w[j].lane[base_lane(plan, k)];
      out[size + j] = w[j].lane[twin_lane(plan, k)];
    }
  }
}

void report_block(const Trainer *trainer, double *out) {
  switch (trainer->plan->report) {
  case REPORT_MEASURES:
    report_measures(trainer, out);
    break;
  case REPORT_TWINS:
    report_twins(trainer, out);
    break;
  default:
    report_weights(trainer, out);
  }
}
