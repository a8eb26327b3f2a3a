// Unpacks the list that new_plan() makes in R.
#include "ffi.h"

#include <string.h>

static void unpack_training(SEXP list, Plan *plan) {
  static const char *const samplings[] = {"uniform", "reshuffle", "permutation",
                                          NULL};
  static const char *const schedules[] = {"constant", "inverse", "inverse_sqrt",
                                          "function", NULL};
  const int n = plan->source.n;
  plan->record = field_steps(list, "record", 0, &plan->records);
  const int64_t steps = last_step(plan);

  Sampling *sampling = &plan->sampling;
  *sampling = (Sampling){.kind = SAMPLING_ALL, .n = n, .batch_size = n};
  if (isfinite(field_number(list, "batch_size", 1, INFINITY))) {
    sampling->kind = field_choice(list, "sampling", samplings);
    sampling->batch_size = field_int(list, "batch_size", 1, n);
  }
  require((double)steps * sampling->batch_size <= LONGEST_RUN, "record");
  sampling->given =
      field_positions(list, "indices", sampling_visits(sampling, steps), n);

  SEXP schedule = field(list, "schedule");
  plan->schedule =
      (Schedule){.kind = field_choice(schedule, "kind", schedules),
                 .scale = field_number(schedule, "scale", 0, INFINITY)};
  if (field(schedule, "falls_over") != R_NilValue) {
    plan->schedule.kind = SCHEDULE_FALLING;
    plan->schedule.fall = 1 / field_number(schedule, "falls_over", 1, INFINITY);
  }
}

static Update unpack_update(SEXP list, const Kernel *kernel, int size) {
  Update update = {.weight_decay =
                       field_number(list, "weight_decay", 0, INFINITY),
                   .radius = field_number(list, "radius", 0, INFINITY),
                   .clip = field_number(list, "clip", 0, INFINITY),
                   .noise = field_number(list, "gradient_noise", 0, INFINITY),
                   .average = field_flag(list, "average")};
  SEXP rule = field(list, "update_rule");
  update.optimizer = FIND_ENTRY(kernel->optimizers, field_string(rule, "name"));
  require(update.optimizer != NULL, "update_rule");
  update.parameters =
      field_doubles(rule, "parameters", update.optimizer->parameters);
  if (update.optimizer->is_rule) {
    unpack_rule(rule, kernel, size, &update);
  }
  if (update.optimizer->is_preconditioned) {
    update.preconditioner =
        field_doubles(rule, "preconditioner", (R_xlen_t)size * size);
  }
  return update;
}

// The features that R names. Candidates and a user's rule are added here, since
// a stepper that ignored them would not be safe.
static const char *const *unpack_features(SEXP features, const Plan *plan) {
  require(TYPEOF(features) == STRSXP, "features");
  const char **names = allocate_in_r(Rf_xlength(features) + 4, sizeof(char *));
  const char **next = names;
  for (R_xlen_t i = 0; i < Rf_xlength(features); i++) {
    *next++ = CHAR(STRING_ELT(features, i));
  }
  if (plan->update.rule) {
    *next++ = RULE_FEATURE;
  }
  if (plan->update.rule && plan->update.rule->asks_gradient) {
    *next++ = REVISIT_FEATURE;
  }
  if (plan->candidates.decays) {
    *next = "candidates";
  }
  return names;
}

// R gives the whole table's baseline, but each run fits its own.
static bool unpack_baseline(SEXP list, const Plan *plan) {
  if (!optional_doubles(list, "baseline", plan->model.outputs)) {
    return false;
  }
  require(plan->model.head && !plan->source.generator, "baseline");
  require_classes(&plan->model, &plan->source);
  return true;
}

// The first that accepts the plan. Tests name one, to compare it with another.
static const Stepper *unpack_stepper(SEXP list, const Plan *plan) {
  const bool is_named = field(list, "stepper") != R_NilValue;
  for (const Stepper *stepper = plan->kernel->steppers; stepper->name;
       stepper++) {
    if (stepper_accepts(stepper, plan) &&
        (!is_named ||
         strcmp(stepper->name, field_string(list, "stepper")) == 0)) {
      return stepper;
    }
  }
  Rf_error("No stepper covers all of this plan's `features`.");
}

void unpack_training_plan(SEXP list, Plan *plan) {
  *plan = (Plan){.kernel = field_kernel(list),
                 .source = unpack_source(field(list, "source")),
                 .calls_r = field_flag(list, "calls_r"),
                 .seed = field_seed(list)};
  plan->model = unpack_model(list, plan->kernel, &plan->source.table);
  require(plan->model.depth > 0 || !plan->source.table.starts, "x");
  // R must never be called from another thread, whatever the plan says.
  require(plan->calls_r || (plan->model.head != &custom_head &&
                            plan->model.architecture != &custom_architecture),
          "calls_r");
  plan->update = unpack_update(list, plan->kernel, plan->model.size);
  plan->baseline = unpack_baseline(list, plan);
  unpack_training(list, plan);
  unpack_lanes(list, plan);
  plan->features = unpack_features(field(list, "features"), plan);
}

void unpack_plan(SEXP list, Plan *plan) {
  unpack_training_plan(list, plan);
  unpack_report(list, plan);
  plan->bounds = unpack_bounds(field(list, "bounds"), plan);
  plan->stepper = unpack_stepper(list, plan);
}
