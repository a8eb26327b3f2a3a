// One pass over a dense matrix, with no copy of it. In R each of these would
// leave garbage several times the matrix's size, which sets the peak memory.
#include "ffi.h"

#include <math.h>

// A numeric or logical matrix of the user's, with a row for each example.
typedef struct {
  const void *values;
  bool is_double; // or else int
  int rows, columns;
} Matrix;

static Matrix unpack_matrix(SEXP x) {
  require(Rf_isMatrix(x) &&
              (Rf_isReal(x) || Rf_isLogical(x) || TYPEOF(x) == INTSXP),
          "x");
  return (Matrix){.values = DATAPTR_RO(x),
                  .is_double = Rf_isReal(x),
                  .rows = Rf_nrows(x),
                  .columns = Rf_ncols(x)};
}

// `row` and `column` count from 1. The rows that are read have no NA.
static inline double entry(const Matrix *x, int row, int column) {
  const R_xlen_t at = (R_xlen_t)(column - 1) * x->rows + (row - 1);
  return x->is_double ? ((const double *)x->values)[at]
                      : ((const int *)x->values)[at];
}

static const int *positions(SEXP list, const char *name, int n, int *count) {
  *count = Rf_length(field(list, name));
  return field_positions(list, name, *count, n);
}

// The mean of column `j` at some rows, less `origin`, in units of `size`.
static double mean_gap(const Matrix *x, const int *rows, int count, int j,
                       double origin, double size) {
  double sum = 0;
  for (int i = 0; i < count; i++) {
    sum += entry(x, rows[i], j) / size - origin / size;
  }
  return sum / count;
}

// Four numbers for each column of `x`, at its `rows`: see summarise_columns().
SEXP ffi_summarise(SEXP list) {
  const Matrix x = unpack_matrix(field(list, "x"));
  const bool centered = field_flag(list, "centered");
  int count = 0;
  const int *rows = positions(list, "rows", x.rows, &count);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, 4, x.columns));
  double *out = REAL(result);
  for (int j = 1; j <= x.columns; j++) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < count; i++) {
      const double value = entry(&x, rows[i], j);
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    const double size = fmax(-low, high);
    // Summing from the middle keeps the digits of a column that is far from 0.
    const double middle = low / 2 + high / 2;
    const double center =
        centered && size > 0
            ? middle + size * mean_gap(&x, rows, count, j, middle, size)
            : 0;
    double squares = 0;
    for (int i = 0; size > 0 && i < count; i++) {
      const double gap = entry(&x, rows[i], j) / size - center / size;
      squares += gap * gap;
    }
    *out++ = low;
    *out++ = high;
    *out++ = center;
    *out++ = squares;
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return result;
}

// The table of the `rows` and `columns` of `x`, and then of any `extra` row,
// which has only those columns: see encode_design().
SEXP ffi_encode(SEXP list) {
  const Matrix x = unpack_matrix(field(list, "x"));
  int count = 0;
  int width = 0;
  const int *rows = positions(list, "rows", x.rows, &count);
  const int *columns = positions(list, "columns", x.columns, &width);
  const int ones = field_flag(list, "intercept");
  const double *center = field_doubles(list, "center", ones + width) + ones;
  const double *scale = field_doubles(list, "scale", ones + width) + ones;
  const double *extra = optional_doubles(list, "extra", width);
  const int size = count + (extra != NULL);
  SEXP table = PROTECT(Rf_allocMatrix(REALSXP, ones + width, size));
  double *out = REAL(table);
  for (int i = 0; i < size; i++) {
    if (ones) {
      *out++ = 1;
    }
    for (int j = 0; j < width; j++) {
      const double value =
          extra && i == count ? extra[j] : entry(&x, rows[i], columns[j]);
      *out++ = (value - center[j]) / scale[j];
    }
  }
  UNPROTECT(1);
  return table;
}

// colSums(x^2).
SEXP ffi_squares(SEXP matrix) {
  const Matrix x = unpack_matrix(matrix);
  SEXP sums = PROTECT(Rf_allocVector(REALSXP, x.columns));
  double *out = REAL(sums);
  for (int j = 1; j <= x.columns; j++) {
    double sum = 0;
    for (int i = 1; i <= x.rows; i++) {
      sum += entry(&x, i, j) * entry(&x, i, j);
    }
    out[j - 1] = sum;
  }
  UNPROTECT(1);
  return sums;
}
