#include "fit.h"

#include <string.h>

enum { POSITIONS_AT_ONCE = 4096 };

// Without offsets, all the rows of a class have one slope, so the class's total
// weight stands for them and no row need be read again.
static bool pools_classes(const BaselineFit *fit) {
  return fit->model->is_binary && !fit->dataset->table.offsets;
}

BaselineFit *baseline_new(const Model *model, Allocate allocate) {
  BaselineFit *fit = allocate(1, sizeof(BaselineFit));
  fit->model = model;
  fit->baseline = allocate(model->outputs, sizeof(Lanes));
  fit->totals = allocate((LANES + 1) * total_count(model), sizeof(double));
  return fit;
}

void baseline_start(BaselineFit *fit, const Dataset *dataset,
                    const Exchange *exchanges, int count) {
  fit->dataset = dataset;
  fit->exchanges = exchanges;
  fit->exchange_count = count;
  fit->has_totals = false;
  fit->next = (Cursor){0};
  fit->curvature = NAN;
  fit->slope = fit->slope_size = same_lanes(0);
  memset(fit->totals, 0, total_count(fit->model) * sizeof(double));
}

// Gives each lane the dataset's totals, with its own exchanges made. A search
// is for the output at the mean offset, so that offsets do not move its zero.
static void finish_totals(BaselineFit *fit) {
  const Model *model = fit->model;
  const Table *table = &fit->dataset->table;
  for (int lane = LANES - 1; lane >= 0; lane--) {
    double *totals = lane_totals(fit, lane);
    memmove(totals, fit->totals, total_count(model) * sizeof(double));
    for (int i = 0; i < fit->exchange_count; i++) {
      const Patch *patch = fit->exchanges[i].patch;
      if (patch->lanes >> (unsigned)lane & 1U) {
        add_to_totals(model, table,
                      dataset_example(fit->dataset, fit->exchanges[i].position),
                      -1, totals);
        if (patch->row.x) {
          add_to_totals(model, table, patch->row.example, 1, totals);
        }
      }
    }
    double *baseline = &fit->baseline->lane[lane];
    solve_totals(model, totals, baseline, LANES);
    fit->searches[lane] =
        root_start(*baseline + total_mean(totals, TOTAL_OFFSET),
                   total_mean(totals, TOTAL_MAGNITUDE));
  }
  fit->has_totals = true;
}

// A weight of 0 adds nothing, even where the slope has overflowed.
static void add_slopes(BaselineFit *fit, const Responses *rows) {
  Lanes margin;
  Lanes slope;
  for (int lane = 0; lane < LANES; lane++) {
    margin.lane[lane] = fit->baseline->lane[lane] + rows->offset.lane[lane];
  }
  fit->model->head->slope(fit->model, &margin, &rows->y, &slope);
  for (int lane = 0; lane < LANES; lane++) {
    const double weight = rows->weight.lane[lane];
    const double term = weight == 0 ? 0 : weight * slope.lane[lane];
    fit->slope.lane[lane] += term;
    fit->slope_size.lane[lane] += fabs(term);
  }
}

// For the `lanes` that have their bit set. A `sign` of -1 takes it out again.
static void add_example_slopes(BaselineFit *fit, int example, uint32_t lanes,
                               double sign) {
  const Table *table = &fit->dataset->table;
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(table, example, member);
    Responses rows = {same_lanes(row.y), same_lanes(row.offset),
                      same_lanes(sign * row.weight / size)};
    for (uint32_t rest = ~lanes; rest; rest &= rest - 1) {
      rows.weight.lane[__builtin_ctz(rest)] = 0;
    }
    add_slopes(fit, &rows);
  }
}

// With no exchanges all lanes have one baseline, so they share out the rows.
static void read_slopes(BaselineFit *fit, int end) {
  while (fit->next.position < end) {
    if (fit->exchange_count == 0) {
      Responses rows;
      read_responses(fit->dataset, &fit->next, end, &rows);
      add_slopes(fit, &rows);
    } else {
      const int example = dataset_example(fit->dataset, fit->next.position++);
      add_example_slopes(fit, example, UINT32_MAX, 1);
    }
  }
}

static Lanes sum_of_lanes(const Lanes *lanes) {
  double sum = 0;
  for (int lane = 0; lane < LANES; lane++) {
    sum += lanes->lane[lane];
  }
  return same_lanes(sum);
}

// What read_slopes() leaves out: the exchanges, and each class that is pooled
// or lacking.
static void finish_slopes(BaselineFit *fit) {
  const bool pools = pools_classes(fit);
  if (fit->exchange_count == 0) {
    fit->slope = sum_of_lanes(&fit->slope);
    fit->slope_size = sum_of_lanes(&fit->slope_size);
  }
  for (int i = 0; !pools && i < fit->exchange_count; i++) {
    const Patch *patch = fit->exchanges[i].patch;
    add_example_slopes(
        fit, dataset_example(fit->dataset, fit->exchanges[i].position),
        patch->lanes, -1);
    if (patch->row.x) {
      add_example_slopes(fit, patch->row.example, patch->lanes, 1);
    }
  }
  for (int level = 0; fit->model->is_binary && level < 2; level++) {
    Responses rows = {.y = same_lanes(2 * level - 1)};
    for (int lane = 0; lane < LANES; lane++) {
      const double *totals = lane_totals(fit, lane);
      const bool is_added = pools || lacks_class(totals, level);
      rows.offset.lane[lane] = total_mean(totals, TOTAL_OFFSET);
      rows.weight.lane[lane] = is_added ? class_weight(totals, level) : 0;
    }
    add_slopes(fit, &rows);
  }
}

// Far out, the slopes of both classes can all but vanish. Rounding in a user's
// formula then decides their sum's sign, so they are taken to be 0.
static bool has_vanished(const BaselineFit *fit, int lane) {
  return fit->model->is_binary &&
         fit->slope_size.lane[lane] <
             1e-12 * lane_totals(fit, lane)[TOTAL_WEIGHT];
}

// Says whether every lane's search has ended.
static bool move_baselines(BaselineFit *fit) {
  bool is_done = true;
  for (int lane = 0; lane < LANES; lane++) {
    RootSearch *search = &fit->searches[lane];
    if (has_vanished(fit, lane)) {
      root_report(search, 0, 0);
    } else {
      root_report(search, fit->slope.lane[lane], fit->slope_size.lane[lane]);
    }
    fit->baseline->lane[lane] =
        search->at - total_mean(lane_totals(fit, lane), TOTAL_OFFSET);
    is_done &= search->is_done;
  }
  fit->slope = fit->slope_size = same_lanes(0);
  return is_done;
}

bool baseline_work(BaselineFit *fit) {
  const Dataset *dataset = fit->dataset;
  const int n = fit->has_totals && pools_classes(fit) ? 0 : dataset->source->n;
  const int end = smaller(n, fit->next.position + POSITIONS_AT_ONCE);
  if (fit->has_totals) {
    read_slopes(fit, end);
  }
  while (!fit->has_totals && fit->next.position < end) {
    add_to_totals(fit->model, &dataset->table,
                  dataset_example(dataset, fit->next.position++), 1,
                  fit->totals);
  }
  if (end < n) {
    return false;
  }
  fit->next = (Cursor){0};
  if (!fit->has_totals) {
    finish_totals(fit);
    return baseline_is_closed(fit);
  }
  finish_slopes(fit);
  return move_baselines(fit);
}

bool baseline_is_best(const BaselineFit *fit, int lane) {
  return !needs_half_row(fit->model, lane_totals(fit, lane)) &&
         (baseline_is_closed(fit) || fit->searches[lane].is_found);
}
