#include "without.h"

#include <string.h>

// Adds an example's slope and curvature, at one baseline, to those two `sums`.
static void add_derivatives(const BaselineFit *fit, int example,
                            double baseline, double *sums) {
  const Model *model = fit->model;
  const Table *table = &fit->dataset->table;
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(table, example, member);
    const Lanes margin = same_lanes(baseline + row.offset);
    const Lanes y = same_lanes(row.y);
    Lanes slope;
    Lanes curvature = same_lanes(row.weight / size);
    model->head->slope(model, &margin, &y, &slope);
    model->head->curve(model, margin.lane, slope.lane, row.y, &curvature);
    sums[0] += row.weight / size * slope.lane[0];
    sums[1] += curvature.lane[0];
  }
}

// One step of Newton's method. If the other examples give the loss no
// curvature, that step is undefined, and there is no first-order estimate.
static double newton_change(BaselineFit *fit, int lane, int example) {
  const double baseline = fit->baseline->lane[lane];
  if (isnan(fit->curvature)) {
    double all[2] = {0};
    for (int i = 0; i < fit->dataset->source->n; i++) {
      add_derivatives(fit, dataset_example(fit->dataset, i), baseline, all);
    }
    fit->curvature = all[1];
  }
  double own[2] = {0};
  add_derivatives(fit, example, baseline, own);
  const double rest = fit->curvature - own[1];
  return rest > 1e-9 * fit->curvature ? own[0] / rest : 0;
}

void baseline_without(BaselineFit *fit, int lane, int example,
                      double *changes) {
  const Model *model = fit->model;
  if (!baseline_is_closed(fit)) {
    *changes = newton_change(fit, lane, example);
    return;
  }
  double *totals = lane_totals(fit, LANES);
  memcpy(totals, lane_totals(fit, lane), total_count(model) * sizeof(double));
  add_to_totals(model, &fit->dataset->table, example, -1, totals);
  solve_totals(model, totals, changes, 1);
  for (int k = 0; k < model->outputs; k++) {
    changes[k] -= fit->baseline[k].lane[lane];
  }
}
