// The intercept-only model, fitted to the training examples of some replicates
// and scored on their held-out examples.
#include "engine/baseline/fit.h"
#include "ffi.h"

#include <R_ext/Utils.h>

// The mean loss of the held-out examples, where each output is a constant.
static double held_out_loss(const Model *model, const Dataset *dataset,
                            const double *constants, Lanes *outputs) {
  const int n = dataset->source->n;
  const int end = dataset->table.count;
  double sum = 0;
  for (Cursor next = {.position = n}; next.position < end;) {
    Responses rows;
    Lanes loss;
    read_responses(dataset, &next, end, &rows);
    for (int k = 0; k < model->outputs; k++) {
      for (int lane = 0; lane < LANES; lane++) {
        outputs[k].lane[lane] = constants[k] + rows.offset.lane[lane];
      }
    }
    model->head->value(model, outputs, &rows.y, &loss);
    for (int lane = 0; lane < LANES; lane++) {
      const double weight = rows.weight.lane[lane];
      sum += weight == 0 ? 0 : weight * loss.lane[lane];
    }
  }
  return sum / (end - n);
}

static double *add_numbers(SEXP list, int index, int rows, int columns) {
  return REAL(
      SET_VECTOR_ELT(list, index, Rf_allocMatrix(REALSXP, rows, columns)));
}

// `job` is list(kernel, loss, source, seed, count, reference). Each field of
// the result has a column for each of the first `count` replicates: the fitted
// `constants`; whether each `is_best`; their `test_loss`; and that of the
// constants in `reference`, if it is given.
SEXP ffi_intercept(SEXP job) {
  const Model model = unpack_lone_head(job);
  const Source source = unpack_source(field(job, "source"));
  require_classes(&model, &source);
  const uint32_t seed = field_seed(job);
  const int count = field_int(job, "count", 1, MOST_ROWS / model.outputs);
  const double *reference = optional_doubles(job, "reference", model.outputs);

  const char *names[] = {"constants", "is_best", "test_loss", "reference_loss",
                         ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *constants = add_numbers(result, 0, model.outputs, count);
  double *is_best = add_numbers(result, 1, 1, count);
  double *test_loss = add_numbers(result, 2, 1, count);
  double *reference_loss = add_numbers(result, 3, 1, count);
  Dataset dataset = dataset_new(&source, allocate_in_r);
  BaselineFit *fit = baseline_new(&model, allocate_in_r);
  Lanes *outputs = allocate_in_r(model.outputs, sizeof(Lanes));
  for (int i = 0; i < count; i++, constants += model.outputs) {
    dataset_start(&dataset, (StreamKey){seed, i + 1});
    do {
      R_CheckUserInterrupt();
    } while (!dataset_draw(&dataset));
    baseline_start(fit, &dataset, NULL, 0);
    while (!baseline_work(fit)) {
      R_CheckUserInterrupt();
    }
    for (int k = 0; k < model.outputs; k++) {
      constants[k] = fit->baseline[k].lane[0];
    }
    is_best[i] = baseline_is_best(fit, 0);
    test_loss[i] = held_out_loss(&model, &dataset, constants, outputs);
    reference_loss[i] =
        reference ? held_out_loss(&model, &dataset, reference, outputs) : NAN;
  }
  UNPROTECT(1);
  return result;
}
