#include "engine/running/replicate.h"
#include "ffi.h"

#include <R_ext/Utils.h>
#include <limits.h>
#include <string.h>

// Evaluates the schedule's R function over the window that a replicate wants.
static void fill_window(SEXP function, Schedule *schedule, int64_t last) {
  const int64_t end = schedule->end < last ? schedule->end : last;
  const R_xlen_t count = (R_xlen_t)(end - schedule->start);
  SEXP steps = PROTECT(Rf_allocVector(REALSXP, count));
  double *step = REAL(steps);
  for (R_xlen_t i = 0; i < count; i++) {
    step[i] = (double)(schedule->start + i + 1);
  }
  SEXP call = PROTECT(Rf_lang2(function, steps));
  SEXP sizes = PROTECT(Rf_eval(call, R_BaseEnv));
  require(TYPEOF(sizes) == REALSXP && Rf_xlength(sizes) == count, "schedule");
  memcpy(schedule->window, REAL_RO(sizes), count * sizeof(double));
  schedule->is_wanted = false;
  UNPROTECT(3);
}

// What only the main thread may do, between two slices of the crew's work.
static void attend(const Crew *crew, SEXP plan, SEXP progress) {
  double done = crew->taken;
  for (int i = 0; i < crew->size; i++) {
    Replicate *replicate = crew->members[i].worker;
    if (replicate->schedule.is_wanted) {
      fill_window(field_function(field(plan, "schedule"), "fn"),
                  &replicate->schedule, last_step(replicate->plan));
    }
    if (crew->members[i].is_busy) {
      while (dataset_waits(&replicate->dataset)) {
        dataset_draw(&replicate->dataset);
      }
      done -= 1 - replicate_progress(replicate);
    }
  }
  SEXP r_done = PROTECT(Rf_ScalarReal(done));
  Rf_eval(PROTECT(Rf_lang2(progress, r_done)), R_BaseEnv);
  UNPROTECT(2);
  R_CheckUserInterrupt();
}

// Runs `chunk`: list(first, count, threads, progress). Returns an array of
// report x recorded step x replicate, with the widths of its "slots" and any
// measured bounds as "bounds".
SEXP ffi_simulate(SEXP plan, SEXP chunk) {
  Plan unpacked;
  unpack_plan(plan, &unpacked);
  const int first = field_int(chunk, "first", 1, MOST_ROWS);
  const int count = field_int(chunk, "count", 1, MOST_ROWS);
  const int threads = field_int(chunk, "threads", 1, INT_MAX);
  SEXP progress = field_function(chunk, "progress");
  const size_t size = report_size(&unpacked);
  require((double)size * unpacked.records * count <= INT_MAX, "count");

  SEXP result =
      PROTECT(Rf_alloc3DArray(REALSXP, (int)size, unpacked.records, count));
  memset(REAL(result), 0, Rf_xlength(result) * sizeof(double));
  SEXP names = PROTECT(slot_widths(&unpacked));
  Rf_setAttrib(result, Rf_install("slots"), names);
  SEXP bounds = PROTECT(allocate_bounds(&unpacked, first, count));
  if (unpacked.bounds.replicates > 0) {
    Rf_setAttrib(result, Rf_install("bounds"), bounds);
  }

  const bool calls_r = unpacked.calls_r;
  Crew crew = {.job = replicate_job,
               .size = calls_r ? 1 : crew_size(threads, count),
               .items = count,
               .calls_out = calls_r};
  crew.members = allocate_in_r(crew.size, sizeof(Member));
  for (int i = 0; i < crew.size; i++) {
    Replicate *replicate =
        replicate_new(&unpacked, first, REAL(result), allocate_in_r);
    replicate->bounds = REAL(bounds);
    crew.members[i].worker = replicate;
  }
  for (bool is_done = false; !is_done;) {
    is_done = crew_work(&crew, SLICE_SECONDS);
    for (int i = 0; i < crew.size; i++) {
      const Replicate *replicate = crew.members[i].worker;
      report_fault(&replicate->plan->model);
    }
    report_rule_fault(&unpacked);
    if (!is_done) {
      attend(&crew, plan, progress);
    }
  }
  UNPROTECT(3);
  return result;
}

// The instruction sets that this CPU can run, fastest first.
SEXP ffi_kernels(void) {
  int count = 0;
  while (kernel_at(count)) {
    count++;
  }
  SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++) {
    SET_STRING_ELT(names, i, Rf_mkChar(kernel_at(i)->name));
  }
  UNPROTECT(1);
  return names;
}

// The `stepper` that runs the plan, the widths of its report's `slots`, and the
// names of all `steppers`.
SEXP ffi_describe(SEXP plan) {
  Plan unpacked;
  unpack_plan(plan, &unpacked);
  const char *names[] = {"stepper", "slots", "steppers", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, 0, Rf_mkString(unpacked.stepper->name));
  SET_VECTOR_ELT(result, 1, slot_widths(&unpacked));
  const Stepper *steppers = unpacked.kernel->steppers;
  int count = 0;
  while (steppers[count].name) {
    count++;
  }
  SEXP all = SET_VECTOR_ELT(result, 2, Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++) {
    SET_STRING_ELT(all, i, Rf_mkChar(steppers[i].name));
  }
  UNPROTECT(1);
  return result;
}

// What keeps the backward pass from a plan: a feature, "loss", or NULL.
SEXP ffi_backward_obstacle(SEXP plan) {
  Plan unpacked;
  unpack_training_plan(plan, &unpacked);
  const char *obstacle = influence_obstacle(&unpacked);
  return obstacle ? Rf_mkString(obstacle) : R_NilValue;
}
