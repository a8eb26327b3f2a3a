#include "gross.h"

#define MOVED_SHARE 0.5

// An index drawn with probability chances[order[index]], or chances[index].
static int draw_index(const gsl_rng *rng, const double *chances,
                      const int *order, int count) {
  double left = gsl_rng_uniform(rng);
  int drawn = 0;
  for (int at = 0; at < count && left >= 0; at++) {
    const double chance = chances[order ? order[at] : at];
    drawn = chance > 0 ? at : drawn;
    left -= chance;
  }
  return drawn;
}

static void move_example(const Plan *plan, Dataset *dataset, int position) {
  int *order = dataset->order;
  const int from =
      draw_index(&dataset->rng, plan->gross, order, dataset->table.count);
  const int example = order[from];
  order[from] = order[position];
  order[position] = example;
}

// The importance-sampling ratio: this dataset's probability when a gross
// example may be moved to a visited position, over its probability when none
// is.
static double visit_density(const TwinPicker *picker, const Dataset *dataset) {
  const Plan *plan = picker->plan;
  if (plan->gross_run == GROSS_HELD) {
    return 1;
  }
  double sum = 0;
  for (int at = 0; at < plan->source.n; at++) {
    sum += plan->gross[dataset->order[at]] * picker->chances[at];
  }
  return 1 - MOVED_SHARE + MOVED_SHARE * dataset->table.count * sum;
}

void gross_arrange(TwinPicker *picker, Dataset *dataset) {
  const Plan *plan = picker->plan;
  const int n = plan->source.n;
  if (plan->gross_run == GROSS_HELD) {
    move_example(plan, dataset, n);
  } else if (gsl_rng_uniform(&dataset->rng) < MOVED_SHARE) {
    move_example(plan, dataset,
                 draw_index(&dataset->rng, picker->chances, NULL, n));
  }
  const double density = visit_density(picker, dataset);
  for (int k = 0; k < plan->twins; k++) {
    Twin *twin = &picker->twins[k];
    const double chance = plan->gross[dataset->order[twin->position]] +
                          plan->gross[dataset->order[n + twin_spare(plan, k)]];
    twin->weight /= density * (1 + dataset->table.count * chance / 2);
  }
}

double gross_base_weight(const TwinPicker *picker, const TwinPicker *other,
                         const Dataset *dataset) {
  const Plan *plan = picker->plan;
  const int count = dataset->table.count;
  double held_out = 0;
  for (int at = plan->source.n; at < count; at++) {
    held_out += plan->gross[dataset->order[at]];
  }
  const double density =
      (visit_density(picker, dataset) + visit_density(other, dataset)) / 2;
  return 1 / (density * (1 + count * held_out / (count - plan->source.n)));
}
