#include "totals.h"

#include <math.h>

enum { POSITIVE_CLASS = 1 };

// A head with no closed form borrows that of its kind of response, as a guess.
static ClosedForm form_of(const Model *model) {
  if (model->head->closed_form != FORM_NONE) {
    return model->head->closed_form;
  }
  return model->is_binary ? FORM_LOG_ODDS : FORM_MEAN;
}

static int class_count(const Model *model) {
  const ClosedForm form = form_of(model);
  if (form == FORM_LOG_SHARES) {
    return model->outputs;
  }
  return form == FORM_MEAN ? 0 : 2;
}

size_t total_count(const Model *model) {
  return TOTAL_CLASSES + class_count(model);
}

void add_to_totals(const Model *model, const Table *table, int example,
                   double sign, double *totals) {
  const ClosedForm form = form_of(model);
  const int size = example_size(table, example);
  for (int member = 0; member < size; member++) {
    const Row row = table_row(table, example, member);
    const double weight = sign * row.weight / size;
    totals[TOTAL_WEIGHT] += weight;
    totals[TOTAL_RESPONSE] += weight * row.y;
    totals[TOTAL_MAGNITUDE] += weight * fabs(row.y);
    totals[TOTAL_OFFSET] += weight * row.offset;
    if (form == FORM_LOG_MEAN) {
      totals[TOTAL_EXPOSURE] += weight * exp(row.offset);
    }
    if (form != FORM_MEAN) {
      const int level = model->outputs == 1 ? row.y > 0 : (int)row.y;
      totals[TOTAL_CLASSES + level] += weight;
    }
  }
}

bool needs_half_row(const Model *model, const double *totals) {
  const int first = form_of(model) == FORM_LOG_MEAN ? POSITIVE_CLASS : 0;
  for (int level = first; level < class_count(model); level++) {
    if (lacks_class(totals, level)) {
      return true;
    }
  }
  return false;
}

static void solve_shares(int classes, const double *totals, double *outputs,
                         size_t stride) {
  double mean = 0;
  for (int k = 0; k < classes; k++) {
    outputs[k * stride] = log(class_weight(totals, k));
    mean += outputs[k * stride] / classes;
  }
  for (int k = 0; k < classes; k++) {
    outputs[k * stride] -= mean;
  }
}

void solve_totals(const Model *model, const double *totals, double *outputs,
                  size_t stride) {
  const double offset = total_mean(totals, TOTAL_OFFSET);
  switch (form_of(model)) {
  case FORM_LOG_MEAN: {
    const double count = lacks_class(totals, POSITIVE_CLASS)
                             ? class_weight(totals, POSITIVE_CLASS)
                             : totals[TOTAL_RESPONSE];
    *outputs = log(count / totals[TOTAL_EXPOSURE]);
    break;
  }
  case FORM_LOG_ODDS:
    *outputs = log(class_weight(totals, 1) / class_weight(totals, 0)) - offset;
    break;
  case FORM_LOG_SHARES:
    solve_shares(model->outputs, totals, outputs, stride);
    break;
  default:
    *outputs = total_mean(totals, TOTAL_RESPONSE) - offset;
  }
}
