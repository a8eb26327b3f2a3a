#include "gross.h"

// How often both rounds meet twin k's pair, compared with the first alone.
static double frequency(const TwinPicker *picker, const Dataset *dataset,
                        int k) {
  const Plan *plan = picker->plan;
  const Twin *twin = &picker->twins[k];
  const int removed = dataset->order[twin->position];
  const int added = dataset->order[plan->source.n + twin_spare(plan, twin, k)];
  return 1 +
         (plan->gross[removed] + plan->gross[added]) * dataset->table.count / 2;
}

void gross_share_weights(TwinPicker *picker, const Dataset *dataset) {
  for (int k = 0; k < picker->plan->twins; k++) {
    picker->twins[k].weight /= frequency(picker, dataset, k);
  }
}

// The position of an example that is drawn with its probability.
static int draw_position(const TwinPicker *picker, const Dataset *dataset) {
  double left = gsl_rng_uniform(&picker->rng);
  int drawn = 0;
  for (int at = 0; at < dataset->table.count && left >= 0; at++) {
    const double chance = picker->plan->gross[dataset->order[at]];
    drawn = chance > 0 ? at : drawn;
    left -= chance;
  }
  return drawn;
}

void gross_start_round(TwinPicker *picker, Dataset *dataset) {
  for (int k = 0; k < picker->plan->twins; k++) {
    picker->twins[k].weight *= frequency(picker, dataset, k);
    picker->twins[k].is_gross = true;
  }
  int *spare = &dataset->order[picker->plan->source.n];
  int *drawn = &dataset->order[draw_position(picker, dataset)];
  const int example = *drawn;
  *drawn = *spare;
  *spare = example;
  gross_share_weights(picker, dataset);
}
