// Sums over some examples' responses, and the constant outputs that follow from
// them in closed form. A group counts as the mean of its rows.
#ifndef SGD_BASELINE_TOTALS_H
#define SGD_BASELINE_TOTALS_H

#include "plan/model.h"

// An array of totals has these, and then the weight of each class. Under a log
// mean, the two classes are the zero and the positive responses.
enum {
  TOTAL_WEIGHT,
  TOTAL_RESPONSE,
  TOTAL_MAGNITUDE, // of the response
  TOTAL_OFFSET,
  TOTAL_EXPOSURE, // exp(offset)
  TOTAL_CLASSES
};

// Whether solve_totals() gives the head's best constants, and not just a guess.
static inline bool has_closed_form(const Head *head, bool has_offsets) {
  return head->closed_form != FORM_NONE &&
         !(head->closed_form == FORM_LOG_ODDS && has_offsets);
}

size_t total_count(const Model *model);
// A `sign` of -1 takes the example out again.
void add_to_totals(const Model *model, const Table *table, int example,
                   double sign, double *totals);
// Writes output k to `outputs[k * stride]`.
void solve_totals(const Model *model, const double *totals, double *outputs,
                  size_t stride);

static inline double total_mean(const double *totals, int which) {
  return totals[which] / totals[TOTAL_WEIGHT];
}

// Taking an example out of a sum can leave rounding where nothing is left.
static inline bool lacks_class(const double *totals, int level) {
  return total_mean(totals, TOTAL_CLASSES + level) <= 1e-13;
}

// A class that is lacking counts as half a row, which keeps the outputs finite.
static inline double class_weight(const double *totals, int level) {
  return lacks_class(totals, level) ? 0.5 : totals[TOTAL_CLASSES + level];
}

bool needs_half_row(const Model *model, const double *totals);

#endif
