#include "snapshot.h"

size_t snapshot_work_size(const Model *model) {
  return model_work_size(model) + (model->shift ? model->layers[0].units : 0);
}

Snapshot snapshot_new(const Plan *plan, const Lanes *w, Lanes *work) {
  Snapshot snapshot = {.model = plan->model, .w = w, .work = work};
  Model *model = &snapshot.model;
  if (model->shift) {
    Lanes *products = work + model_work_size(model);
    for (size_t k = 0; k < (size_t)model->layers[0].units; k++) {
      plan->kernel->dot(w + k * model->d, model->shift, model->d, &products[k]);
    }
    model->shift_products = products;
  }
  return snapshot;
}

// A tie goes to the first class, and outputs that are not numbers stay so.
static double miss(const Model *model, const Lanes *out, int lane, double y) {
  if (isnan(out[0].lane[lane])) {
    return NAN;
  }
  if (model->outputs == 1) {
    return (out[0].lane[lane] > 0) != (y > 0);
  }
  int best = 0;
  for (int k = 1; k < model->outputs; k++) {
    best = out[k].lane[lane] > out[best].lane[lane] ? k : best;
  }
  return best != y;
}

void snapshot_score(const Snapshot *snapshot, const Table *table, int example,
                    bool counts_misses, Score *score) {
  const Model *model = &snapshot->model;
  const int size = example_size(table, example);
  const double share = 1. / size;
  for (int i = 0; i < size; i++) {
    const Row row = table_row(table, example, i);
    Lanes loss;
    model->architecture->value(model, snapshot->w, &row, snapshot->work, &loss);
    for (int lane = 0; lane < LANES; lane++) {
      score->loss.lane[lane] += share * loss.lane[lane];
    }
    for (int lane = 0; counts_misses && lane < LANES; lane++) {
      score->misses.lane[lane] +=
          share * row.weight * miss(model, snapshot->work, lane, row.y);
    }
    score->weight += share * row.weight;
  }
}

const Lanes *snapshot_predict(const Snapshot *snapshot, const Row *row) {
  const Model *model = &snapshot->model;
  model->architecture->forward(model, snapshot->w, row, snapshot->work);
  if (model->head->respond) {
    model->head->respond(model, snapshot->work);
  }
  return snapshot->work;
}
