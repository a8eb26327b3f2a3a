// A head's values and derivatives, for R. A `job` has the `kernel`, and the
// `loss` that engine_head() packs.
#include "ffi.h"

#include <limits.h>

// Up to LANES rows of R's matrices, one to a lane.
typedef struct {
  Lanes y;
  Lanes *outputs, *results; // for each output
  int count;
  R_xlen_t stride; // from one column of a matrix to the next
} Rows;

// Lanes past the last row repeat it.
static void read_column(const double *column, int count, Lanes *lanes) {
  for (int lane = 0; lane < LANES; lane++) {
    lanes->lane[lane] = column[smaller(lane, count - 1)];
  }
}

static void write_results(const Rows *rows, int columns, double *to) {
  for (int k = 0; k < columns; k++) {
    for (int lane = 0; lane < rows->count; lane++) {
      to[k * rows->stride + lane] = rows->results[k].lane[lane];
    }
  }
}

// A head's `curve` multiplies by the Hessian, so it is given the columns of the
// identity, one to a lane. `point` holds the outputs and then their slopes.
static void write_hessian(const Model *model, const double *point, double y,
                          Lanes *columns, double *to, R_xlen_t stride) {
  const int size = model->outputs;
  for (int first = 0; first < size; first += LANES) {
    const int count = smaller(LANES, size - first);
    for (int k = 0; k < size; k++) {
      for (int lane = 0; lane < count; lane++) {
        columns[k].lane[lane] = k == first + lane;
      }
    }
    model->head->curve(model, point, point + size, y, columns);
    for (int k = 0; k < size; k++) {
      for (int lane = 0; lane < count; lane++) {
        to[((R_xlen_t)(first + lane) * size + k) * stride] =
            columns[k].lane[lane];
      }
    }
  }
}

// The `order` of derivative, from 0 to 2, at each row of `outputs` and `y`: a
// vector of 1, K or K^2 columns for K outputs. NULL if there is no such thing.
SEXP ffi_head_values(SEXP job) {
  const Model model = unpack_lone_head(job);
  const int order = field_int(job, "order", 0, 2);
  const int size = model.outputs;
  const R_xlen_t count = Rf_xlength(field(job, "y"));
  const double *y = field_doubles(job, "y", count);
  const double *outputs = field_doubles(job, "outputs", count * size);
  if (order == 2 && !model.head->curve) {
    return R_NilValue;
  }
  const double length = (double)count * pow(size, order);
  require(length <= INT_MAX, "outputs");
  SEXP result = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)length));
  Rows rows = {.outputs = allocate_in_r(size, sizeof(Lanes)),
               .results = allocate_in_r(size, sizeof(Lanes)),
               .stride = count};
  Lanes *columns = allocate_in_r(size, sizeof(Lanes));
  double *point = allocate_in_r(size, 2 * sizeof(double));
  for (R_xlen_t first = 0; first < count; first += LANES) {
    double *to = REAL(result) + first;
    rows.count = count - first < LANES ? (int)(count - first) : LANES;
    read_column(y + first, rows.count, &rows.y);
    for (int k = 0; k < size; k++) {
      read_column(outputs + k * count + first, rows.count, &rows.outputs[k]);
    }
    (order == 0 ? model.head->value : model.head->slope)(&model, rows.outputs,
                                                         &rows.y, rows.results);
    if (order < 2) {
      write_results(&rows, order == 0 ? 1 : size, to);
    }
    for (int lane = 0; order == 2 && lane < rows.count; lane++) {
      for (int k = 0; k < size; k++) {
        point[k] = rows.outputs[k].lane[lane];
        point[size + k] = rows.results[k].lane[lane];
      }
      write_hessian(&model, point, rows.y.lane[lane], columns, to + lane,
                    count);
    }
  }
  UNPROTECT(1);
  return result;
}
