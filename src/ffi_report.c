// Unpacks what a plan reports, and lays out the report's slots.
#include "engine/influence/influence.h"
#include "engine/measuring/measures.h"
#include "engine/measuring/report.h"
#include "ffi.h"

#include <limits.h>

static uint32_t unpack_wanted(SEXP names, const Plan *plan) {
  uint32_t wanted = 0;
  require(TYPEOF(names) == STRSXP, "wanted");
  for (unsigned slot = 0; measures[slot].name; slot++) {
    wanted |= (uint32_t)measures[slot].is_free << slot;
  }
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    const Measure *measure = FIND_ENTRY(measures, CHAR(STRING_ELT(names, i)));
    require(measure && (!measure->needs_outputs || plan->model.head) &&
                (!measure->needs_replacements || plan->lanes == LANES_REPLACE),
            "wanted");
    wanted |= 1U << (unsigned)(measure - measures);
  }
  return wanted;
}

static Directions unpack_directions(SEXP list) {
  static const char *const choices[] = {"none", "each", "last", NULL};
  if (field(list, "directions") == R_NilValue) {
    return DIRECTIONS_NONE;
  }
  return field_choice(list, "directions", choices);
}

static Table optional_table(SEXP list, const char *name, const Plan *plan) {
  if (field(list, name) == R_NilValue) {
    return (Table){0};
  }
  const Table table = unpack_table(field(list, name), plan->model.d);
  require(plan->model.depth > 0 || !table.starts, name);
  return table;
}

static void unpack_target(SEXP list, Plan *plan) {
  Target *target = &plan->target;
  if (list != R_NilValue) {
    target->direction = optional_doubles(list, "direction", plan->model.size);
    target->row = optional_table(list, "row", plan);
  }
  if (target->row.count > 0) {
    require(plan->model.head && target->row.count == 1, "target");
    target->output = field_int(list, "output", 1, plan->model.outputs) - 1;
  }
}

static bool can_report(const Plan *plan) {
  if (plan->candidates.decays) {
    return plan->report == REPORT_WEIGHTS;
  }
  switch (plan->report) {
  case REPORT_TWINS:
    return plan->twins > 0 &&
           !(plan->test.count && plan->model.architecture->loss_gap);
  case REPORT_LINEAR:
    return influence_accepts(plan);
  case REPORT_SLOPES:
    return plan->model.head && plan->lanes == LANES_ALONE;
  default:
    return true;
  }
}

void unpack_report(SEXP list, Plan *plan) {
  static const char *const reports[] = {"measures", "twins",  "weights",
                                        "linear",   "slopes", NULL};
  plan->report = field_choice(list, "report", reports);
  if (plan->report == REPORT_MEASURES) {
    plan->wanted = unpack_wanted(field(list, "wanted"), plan);
    plan->directions = unpack_directions(list);
  }
  plan->probes = optional_table(list, "probes", plan);
  plan->test = optional_table(list, "test", plan);
  unpack_target(field(list, "target"), plan);
  require(can_report(plan), "report");

  Slot slots[MOST_SLOTS] = {0};
  report_slots(plan, slots);
  for (int i = 0; i < MOST_SLOTS; i++) {
    plan->slot_starts[i + 1] = plan->slot_starts[i] + slots[i].width;
  }
  require(report_size(plan) <= INT_MAX, "report");
}

SEXP slot_widths(const Plan *plan) {
  Slot slots[MOST_SLOTS];
  const int count = report_slots(plan, slots);
  SEXP widths = PROTECT(Rf_allocVector(INTSXP, count));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++) {
    INTEGER(widths)[i] = (int)slots[i].width;
    SET_STRING_ELT(names, i, Rf_mkChar(slots[i].name));
  }
  Rf_setAttrib(widths, R_NamesSymbol, names);
  UNPROTECT(2);
  return widths;
}
