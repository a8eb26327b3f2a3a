// Unpacks a plan's `bounds`: which measured bounds to take, and on how many
// replicates. Whether they are proved for the plan is for R to say; here they
// need only be possible to compute.
#include "engine/bounds/run_bounds.h"
#include "ffi.h"

#include <limits.h>

enum { LONGEST_PATH = 100000000, WIDEST_SWEEP = 10000 };

Bounds unpack_bounds(SEXP list, const Plan *plan) {
  if (list == R_NilValue) {
    return (Bounds){0};
  }
  Bounds bounds = {.replicates = field_int(list, "replicates", 1, MOST_ROWS),
                   .swept_replicates =
                       field_int(list, "swept_replicates", 0, MOST_ROWS)};
  require(bounds.swept_replicates <= bounds.replicates, "swept_replicates");
  require(has_one_margin(&plan->model) && !visits_whole_groups(plan) &&
              plan->record[0] > 0 && plan->report != REPORT_LINEAR &&
              !plan->candidates.decays && !plan->update.rule &&
              (!plan->baseline ||
               has_closed_form(plan->model.head, plan->source.table.offsets)),
          "bounds");
  if (plan->lanes == LANES_SKIP) {
    const R_xlen_t count = Rf_xlength(field(list, "positions"));
    require(count >= 1 && count <= MOST_ROWS, "positions");
    bounds.count = (int)count;
    bounds.positions =
        field_positions(list, "positions", count, plan->source.n);
  }
  if (bounds.swept_replicates > 0) {
    bounds.row_norm = field_number(list, "row_norm", 0, INFINITY);
    require(plan->model.head->secants && plan->sampling.batch_size == 1 &&
                last_step(plan) <= LONGEST_PATH &&
                plan->model.d <= WIDEST_SWEEP,
            "swept_replicates");
  }
  return bounds;
}

SEXP allocate_bounds(const Plan *plan, int first, int count) {
  const int left = plan->bounds.replicates - first + 1;
  count = left > 0 ? smaller(left, count) : 0;
  const size_t size = run_bounds_size(plan);
  require((double)size * plan->records * count <= INT_MAX, "count");
  SEXP bounds = Rf_alloc3DArray(REALSXP, (int)size, plan->records, count);
  for (R_xlen_t i = 0; i < Rf_xlength(bounds); i++) {
    REAL(bounds)[i] = NAN;
  }
  return bounds;
}
