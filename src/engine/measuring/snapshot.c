#include "snapshot.h"

#include <string.h>

Snapshot snapshot_new(const Plan *plan, const Lanes *w, Lanes *work) {
  Snapshot snapshot = {
      .model = plan->model, .kernel = plan->kernel, .w = w, .work = work};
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

void snapshot_read(const Snapshot *snapshot, Examples examples, Reader reader,
                   void *context) {
  const Model *model = &snapshot->model;
  const int room = page_rows(model);
  Row rows[MOST_PAGE_ROWS];
  Reading readings[MOST_PAGE_ROWS];
  for (int index = 0, member = 0; index < examples.count;) {
    int count = 0;
    for (; count < room && index < examples.count; count++) {
      const int example = example_at(examples, index);
      const int size = example_size(examples.table, example);
      rows[count] = table_row(examples.table, example, member);
      prefetch(rows[count].x, rows[count].entries * sizeof(double));
      readings[count] =
          (Reading){&rows[count], index, 1. / size,
                    snapshot->work + count * row_work_size(model)};
      if (++member == size) {
        member = 0;
        index++;
      }
    }
    if (model->head) {
      model->architecture->forward(model, snapshot->w, rows, count,
                                   snapshot->work);
    }
    for (int r = 0; r < count; r++) {
      reader(snapshot, &readings[r], context);
    }
  }
}

static void add_loss(const Snapshot *snapshot, const Reading *reading,
                     Lanes *sum) {
  const Model *model = &snapshot->model;
  const Row *row = reading->row;
  if (model->head) {
    snapshot->kernel->add_value(model, reading->outputs, row->y,
                                reading->share * row->weight, sum);
    return;
  }
  Lanes loss;
  model->architecture->value(model, snapshot->w, row, snapshot->work, &loss);
  for (int lane = 0; lane < LANES; lane++) {
    sum->lane[lane] += reading->share * loss.lane[lane];
  }
}

typedef struct {
  Snapshot snapshot; // a copy, whose idle lanes change with the example
  const uint32_t *wanted;
  Lanes *losses;
} OwnLosses;

static void add_to_own_loss(const Snapshot *snapshot, const Reading *reading,
                            void *context) {
  (void)snapshot;
  OwnLosses *own = context;
  if (own->wanted) {
    own->snapshot.model.idle_lanes = ~own->wanted[reading->index];
  }
  add_loss(&own->snapshot, reading, own->losses + reading->index);
}

void snapshot_losses(const Snapshot *snapshot, Examples examples,
                     const uint32_t *wanted, Lanes *losses) {
  memset(losses, 0, examples.count * sizeof(Lanes));
  snapshot_read(snapshot, examples, add_to_own_loss,
                &(OwnLosses){*snapshot, wanted, losses});
}

// A tie goes to the first class, and outputs that are not numbers stay so.
static void add_misses(const Model *model, const Lanes *out, double y,
                       double weight, Lanes *misses) {
  for (int lane = 0; lane < LANES; lane++) {
    const double first = out[0].lane[lane];
    int best = model->outputs == 1 && first > 0;
    for (int k = 1; k < model->outputs; k++) {
      best = out[k].lane[lane] > out[best].lane[lane] ? k : best;
    }
    const int truth = y > 0 ? (int)y : 0;
    misses->lane[lane] += isnan(first) ? first : weight * (best != truth);
  }
}

typedef struct {
  bool counts_misses;
  Score *score;
} Scorecard;

static void score_row(const Snapshot *snapshot, const Reading *reading,
                      void *context) {
  const Scorecard *card = context;
  const Model *model = &snapshot->model;
  const double weight = reading->share * reading->row->weight;
  Score *score = card->score;
  add_loss(snapshot, reading, &score->loss);
  score->weight += weight;
  if (card->counts_misses) {
    add_misses(model, reading->outputs, reading->row->y, weight,
               &score->misses);
  }
}

void snapshot_score(const Snapshot *snapshot, Examples examples,
                    bool counts_misses, Score *score) {
  snapshot_read(snapshot, examples, score_row,
                &(Scorecard){counts_misses, score});
}
