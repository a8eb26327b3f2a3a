#include "survey.h"

Survey survey_new(const Trainer *trainer, double *out) {
  return (Survey){.snapshot =
                      snapshot_new(trainer->plan, trainer_models(trainer),
                                   trainer->block.work),
                  .trainer = trainer,
                  .out = out};
}

static void add_loss_and_slope(const Snapshot *snapshot, const Reading *reading,
                               void *context) {
  const Survey *survey = context;
  const Plan *plan = survey->trainer->plan;
  const Model *model = &snapshot->model;
  const Lanes y = same_lanes(reading->row->y);
  Lanes *slopes = reading->outputs + model->outputs;
  double *out = survey->out + reading->row->example;
  Lanes loss;
  model->head->value(model, reading->outputs, &y, &loss);
  *slot_of(plan, out, EXAMPLE_LOSS) +=
      reading->share * reading->row->weight * loss.lane[0];
  model->head->slope(model, reading->outputs, &y, slopes);
  for (int k = 0; k < model->outputs; k++) {
    const double slope = reading->row->weight * slopes[k].lane[0];
    *slot_of(plan, out, EXAMPLE_SLOPE) += reading->share * slope * slope;
  }
}

static void report_test_losses(const Survey *survey) {
  const Trainer *trainer = survey->trainer;
  const Plan *plan = trainer->plan;
  const double *sums = survey->score.loss.lane;
  double *changes = slot_of(plan, survey->out, TWIN_TEST_LOSS_CHANGE);
  for (int k = 0; k < trainer->twin_count; k++) {
    changes[trainer->first_twin + k] =
        (sums[twin_lane(plan, k)] - sums[base_lane(plan, k)]) / survey->read;
  }
}

bool survey_read(Survey *survey) {
  const Plan *plan = survey->trainer->plan;
  const bool wants_slopes = plan->report == REPORT_SLOPES;
  const Table *table =
      wants_slopes ? &survey->trainer->dataset->table : &plan->test;
  const Examples examples = {
      table, NULL, survey->read,
      smaller(examples_at_once(&plan->model), table->count - survey->read)};
  survey->read += examples.count;
  if (wants_slopes) {
    survey->snapshot.model.idle_lanes = ~first_lanes(1);
    snapshot_read(&survey->snapshot, examples, add_loss_and_slope, survey);
  } else {
    snapshot_score(&survey->snapshot, examples, false, &survey->score);
    report_test_losses(survey);
  }
  return survey->read == table->count;
}
