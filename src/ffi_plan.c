// Unpacks the list that new_plan() makes in R.
#include "ffi.h"

#include <limits.h>
#include <string.h>

#define MOST_VISITS 1e15

const Kernel *unpack_kernel(SEXP plan) {
  const char *name = field_string(plan, "kernel");
  int index = 0;
  while (kernel_at(index) && strcmp(kernel_at(index)->name, name) != 0) {
    index++;
  }
  require(kernel_at(index) != NULL, "kernel");
  return kernel_at(index);
}

uint32_t unpack_seed(SEXP list) {
  return (uint32_t)field_int(list, "seed", -INT_MAX, INT_MAX);
}

static Table unpack_table(SEXP list, int d) {
  const R_xlen_t count = Rf_xlength(field(list, "y"));
  require(count <= MOST_ROWS, "y");
  return (Table){.x = field_doubles(list, "x", count * d),
                 .y = field_doubles(list, "y", count),
                 .count = (int)count,
                 .d = d};
}

Source unpack_source(SEXP list) {
  const int d = field_int(list, "d", 1, MOST_ROWS);
  Source source = {.n = field_int(list, "n", 1, MOST_ROWS)};
  if (field(list, "generator") == R_NilValue) {
    source.table = unpack_table(list, d);
    source.shuffled = field_flag(list, "shuffled");
    require(source.n <= source.table.count, "n");
    return source;
  }
  const Generator *generator = generator_find(field_string(list, "generator"));
  require(generator && (generator->d == 0 || generator->d == d), "generator");
  source.generator = generator;
  source.parameters = field_doubles(list, "parameters",
                                    generator->parameters +
                                        generator->parameters_per_column * d);
  source.table = (Table){
      .count = source.n + field_int(list, "held_out", 0, MOST_ROWS), .d = d};
  return source;
}

static Model unpack_model(SEXP loss, const Kernel *kernel, int d) {
  const char *name = field_string(loss, "model");
  Model model = {.architecture = kernel_architecture(kernel, name),
                 .d = d,
                 .outputs = field_int(loss, "outputs", 1, MOST_WEIGHTS)};
  require(model.architecture != NULL, "model");

  double size = (double)model.outputs * d;
  if (strcmp(name, "network") == 0) {
    model.hidden = field_int(loss, "hidden", 1, MOST_WEIGHTS);
    size = (double)model.hidden * d + model.outputs * (model.hidden + 1.0);
  }
  require(size <= MOST_WEIGHTS, "model");
  model.size = (int)size;

  if (strcmp(name, "quadratic") == 0) {
    model.eigenvalues = field_doubles(loss, "eigenvalues", d);
    model.trim = field_number(loss, "trim", 0, INFINITY);
    return model;
  }
  const char *head = field_string(loss, "head");
  model.head = strcmp(head, custom_head.name) == 0 ? &custom_head
                                                   : kernel_head(kernel, head);
  require(model.head && (model.outputs == 1 || model.head->has_many_outputs),
          "head");
  model.parameters = field_doubles(loss, "parameters", model.head->parameters);
  model.context = loss;
  return model;
}

// Increasing numbers of updates, none below `least`.
static const int64_t *unpack_steps(SEXP list, const char *name, double least,
                                   int *count) {
  const R_xlen_t length = Rf_xlength(field(list, name));
  require(length >= 1 && length <= MOST_ROWS, name);
  const double *values = field_doubles(list, name, length);
  int64_t *steps = allocate_in_r(length, sizeof(int64_t));
  for (R_xlen_t i = 0; i < length; i++) {
    require(values[i] >= least && values[i] <= MOST_VISITS, name);
    steps[i] = (int64_t)values[i];
    least = (double)steps[i] + 1;
  }
  *count = (int)length;
  return steps;
}

static void unpack_training(SEXP list, Plan *plan) {
  static const char *const samplings[] = {"uniform", "reshuffle", "permutation",
                                          NULL};
  static const char *const schedules[] = {"constant", "inverse", "inverse_sqrt",
                                          "function", NULL};
  const int n = plan->source.n;
  plan->record = unpack_steps(list, "record", 0, &plan->records);
  const int64_t steps = plan->record[plan->records - 1];

  Sampling *sampling = &plan->sampling;
  *sampling = (Sampling){.kind = field_choice(list, "sampling", samplings),
                         .n = n,
                         .batch_size = field_int(list, "batch_size", 1, n)};
  require((double)steps * sampling->batch_size <= MOST_VISITS, "record");
  sampling->given =
      field_positions(list, "indices", sampling_visits(sampling, steps), n);

  SEXP schedule = field(list, "schedule");
  plan->schedule =
      (Schedule){.kind = field_choice(schedule, "kind", schedules),
                 .scale = field_number(schedule, "scale", 0, INFINITY)};
  plan->update =
      (Update){.weight_decay = field_number(list, "weight_decay", 0, INFINITY),
               .radius = field_number(list, "radius", 0, INFINITY),
               .momentum = field_number(list, "momentum", 0, 1),
               .clip = field_number(list, "clip", 0, INFINITY),
               .average = field_flag(list, "average")};
}

static Importance unpack_importance(SEXP list, int64_t steps) {
  Importance importance = {0};
  importance.ends = unpack_steps(list, "ends", 1, &importance.count);
  importance.masses = field_doubles(list, "masses", importance.count);
  double total = 0;
  for (int i = 0; i < importance.count; i++) {
    require(importance.masses[i] >= 0, "masses");
    total += importance.masses[i];
  }
  require(total < 1 && importance.ends[importance.count - 1] == steps,
          "importance");
  return importance;
}

static void unpack_twins(SEXP list, Plan *plan) {
  static const char *const pairings[] = {"replace", "skip", "swap", NULL};
  const int n = plan->source.n;
  plan->pairing = field_choice(list, "pairing", pairings);
  require(plan->pairing == PAIRING_SKIP || plan->source.table.count > n,
          "pairing");
  if (plan->pairing == PAIRING_SWAP) {
    plan->pair_position = field_int(list, "pair_position", 1, n) - 1;
  }
  plan->twins = field_int(list, "twins", 1, MOST_ROWS);
  plan->positions = field_positions(list, "positions", plan->twins, n);
  if (!plan->positions) {
    plan->importance = unpack_importance(field(list, "importance"),
                                         plan->record[plan->records - 1]);
  }
}

static void unpack_report(SEXP list, Plan *plan) {
  static const char *const reports[] = {"measures", "twins", "weights", NULL};
  plan->report = field_choice(list, "report", reports);
  if (plan->report != REPORT_MEASURES) {
    return;
  }
  SEXP wanted = field(list, "wanted");
  plan->wanted =
      (Wanted){.stability = field_flag(wanted, "stability"),
               .average_stability = field_flag(wanted, "average_stability"),
               .losses = field_flag(wanted, "losses"),
               .prediction_change = field_flag(wanted, "prediction_change"),
               .seed_divergence = field_flag(wanted, "seed_divergence")};
  const bool needs_replacements =
      plan->wanted.average_stability || plan->wanted.prediction_change;
  require(!needs_replacements ||
              (plan->pairing == PAIRING_REPLACE && plan->model.head),
          "wanted");
  plan->probes = unpack_table(field(list, "probes"), plan->model.d);
}

void unpack_plan(SEXP list, Plan *plan) {
  *plan = (Plan){.kernel = unpack_kernel(list),
                 .source = unpack_source(field(list, "source")),
                 .seed = unpack_seed(list)};
  plan->model =
      unpack_model(field(list, "loss"), plan->kernel, plan->source.table.d);
  unpack_training(list, plan);
  unpack_twins(list, plan);
  unpack_report(list, plan);
}
