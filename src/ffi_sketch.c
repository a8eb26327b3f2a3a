#include "engine/search/sketch.h"
#include "ffi.h"

#include <R_ext/Utils.h>
#include <limits.h>
#include <string.h>

enum { MOST_SPELLS = 1000 };

// The plan trains one weight on one row, and has the size of every step.
static void unpack_sketch_plan(SEXP list, Plan *plan) {
  unpack_plan(list, plan);
  require(plan->model.formula && !plan->model.head && plan->model.size == 1 &&
              plan->source.n == 1 && !plan->source.generator &&
              plan->source.ordering == ORDER_FIXED &&
              plan->lanes == LANES_ALONE,
          "plan");
  const int64_t steps = last_step(plan);
  const double *sizes = field_doubles(list, "step_sizes", steps);
  double *window = allocate_in_r(steps, sizeof(double));
  memcpy(window, sizes, steps * sizeof(double));
  plan->schedule =
      (Schedule){.kind = SCHEDULE_SUPPLIED, .window = window, .end = steps};
}

static SketchTrial unpack_trial(SEXP list, const Plan *plan) {
  SketchTrial trial = {
      .plan = plan,
      .lipschitz = field_number(list, "lipschitz", 0, INFINITY),
      .smoothness = field_number(list, "smoothness", 0, INFINITY),
      .count = field_int(list, "count", 1, MOST_ROWS),
      .spells = field_int(list, "spells", 0, MOST_SPELLS),
      .histories = field_int(list, "histories", 0, MOST_ROWS),
      .first_replicate = field_int(list, "first", 1, MOST_ROWS),
      .first_loss = allocate_in_r(1, sizeof(BentLoss))};
  const R_xlen_t size = SKETCH_SPELLS + (R_xlen_t)trial.spells * SPELL_SIZE;
  trial.sketches = field_doubles(list, "sketches", size * trial.count);
  trial.weights = field_doubles(list, "weights", trial.histories);
  trial.shares =
      field_doubles(list, "shares", trial.histories * last_step(plan));
  return trial;
}

// A column for each bend: its direction, where it starts, its width and its
// curvature.
static SEXP bends_to_r(const BentLoss *loss) {
  SEXP result = Rf_allocMatrix(REALSXP, 4, bent_loss_count(loss));
  double *next = REAL(result);
  for (const Side *side = loss->sides; side < loss->sides + 2; side++) {
    for (int i = 0; i < side->count; i++) {
      *next++ = side->direction;
      *next++ = loss->origin + side->direction * side->bends[i].from;
      *next++ = side->bends[i].width;
      *next++ = side->bends[i].curvature;
    }
  }
  return result;
}

static SEXP covered_to_r(const BentLoss *loss) {
  SEXP result = Rf_allocVector(REALSXP, 2);
  REAL(result)[0] = loss->origin - loss->sides[1].covered;
  REAL(result)[1] = loss->origin + loss->sides[0].covered;
  return result;
}

// Runs the trial in `list`, which has the fields of a SketchTrial and
// `threads`. Returns each sketch's `totals` and number of `bends`. For the
// first sketch it also gives the bends themselves, and the range of the runs
// that built them.
SEXP ffi_sketch(SEXP plan, SEXP list) {
  Plan unpacked;
  unpack_sketch_plan(plan, &unpacked);
  SketchTrial trial = unpack_trial(list, &unpacked);
  const int threads = field_int(list, "threads", 1, INT_MAX);

  const char *names[] = {"totals", "bends", "first_bends", "first_range", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  trial.totals =
      REAL(SET_VECTOR_ELT(result, 0, Rf_allocVector(REALSXP, trial.count)));
  memset(trial.totals, 0, trial.count * sizeof(double));
  trial.bends =
      INTEGER(SET_VECTOR_ELT(result, 1, Rf_allocVector(INTSXP, trial.count)));

  const int blocks = sketch_blocks(&trial);
  Crew crew = {
      .job = sketch_job, .size = crew_size(threads, blocks), .items = blocks};
  crew.members = allocate_in_r(crew.size, sizeof(Member));
  for (int i = 0; i < crew.size; i++) {
    crew.members[i].worker = sketch_worker_new(&trial, allocate_in_r);
  }
  while (!crew_work(&crew, SLICE_SECONDS)) {
    R_CheckUserInterrupt();
  }
  report_rule_fault(&unpacked);
  SET_VECTOR_ELT(result, 2, bends_to_r(trial.first_loss));
  SET_VECTOR_ELT(result, 3, covered_to_r(trial.first_loss));
  UNPROTECT(1);
  return result;
}
