// Unpacks what a plan's lanes are, and where its twins differ.
#include "ffi.h"

static Importance unpack_importance(SEXP list, int64_t steps) {
  Importance importance = {0};
  importance.ends = field_steps(list, "ends", 1, &importance.count);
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

static void unpack_candidates(SEXP list, Plan *plan) {
  plan->candidates.count = 1;
  if (list == R_NilValue) {
    return;
  }
  const R_xlen_t count = Rf_xlength(field(list, "decays"));
  require(count >= 1 && count <= LANES && plan->lanes == LANES_ALONE,
          "candidates");
  plan->candidates =
      (Candidates){(int)count, field_doubles(list, "step_factors", count),
                   field_doubles(list, "decays", count)};
}

static const int *unpack_examples(SEXP list, const char *name, const Plan *plan,
                                  int most) {
  const int *examples = field_positions(list, name, plan->twins, most);
  require(examples != NULL, name);
  return examples;
}

static void unpack_twins(SEXP list, Plan *plan) {
  static const char *const placings[] = {"given",   "importance", "together",
                                         "uniform", "ranked",     NULL};
  const int n = plan->source.n;
  const int count = plan->source.table.count;
  plan->twins = field_int(list, "twins", 1, MOST_ROWS);
  plan->placing = field_choice(list, "placing", placings);
  if (plan->placing == PLACE_GIVEN) {
    plan->positions = unpack_examples(list, "positions", plan, n);
  } else if (plan->placing == PLACE_RANKED) {
    plan->band_ends = unpack_examples(list, "band_ends", plan, n);
    for (int k = 1; k < plan->twins; k++) {
      require(plan->band_ends[k - 1] <= plan->band_ends[k], "band_ends");
    }
    require(plan->band_ends[plan->twins - 1] == n, "band_ends");
  } else if (plan->placing != PLACE_UNIFORM) {
    plan->importance =
        unpack_importance(field(list, "importance"), last_step(plan));
  }
  if (plan->lanes == LANES_REPLACE) {
    require(count > n, "lanes");
    plan->first_spare = field_int(list, "first_spare", 0, MOST_ROWS);
  } else if (plan->lanes == LANES_SWAP) {
    SEXP pairs = field(list, "pairs");
    require(plan->source.ordering == ORDER_FIXED, "lanes");
    plan->homes = unpack_examples(pairs, "homes", plan, n);
    plan->originals = unpack_examples(pairs, "originals", plan, count);
    plan->replacements = unpack_examples(pairs, "replacements", plan, count);
  }
}

static void unpack_gross(SEXP list, Plan *plan) {
  static const char *const runs[] = {"visited", "held", NULL};
  plan->gross = optional_doubles(list, "gross", plan->source.table.count);
  if (plan->gross) {
    plan->gross_run = field_choice(list, "gross_run", runs);
    require(plan->source.ordering == ORDER_SHUFFLED &&
                plan->lanes == LANES_REPLACE &&
                plan->placing == PLACE_IMPORTANCE &&
                field(list, "bounds") == R_NilValue,
            "gross");
  }
}

void unpack_lanes(SEXP list, Plan *plan) {
  static const char *const kinds[] = {"alone", "replace", "skip", "swap", NULL};
  plan->lanes = field_choice(list, "lanes", kinds);
  if (plan->lanes != LANES_ALONE) {
    unpack_twins(list, plan);
  }
  unpack_candidates(field(list, "candidates"), plan);
  unpack_gross(list, plan);
}
