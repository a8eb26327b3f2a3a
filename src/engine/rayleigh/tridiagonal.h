// Eigenvalues of a symmetric matrix: Householder's reduction to a tridiagonal
// one, then bisection on Sturm counts (Golub and Van Loan 2013, 8.3 and 8.4).
//
// GSL's solver is no use on a worker thread. It calls R's BLAS, which can hang
// there, and it reports failures to a handler that the whole process shares.
#ifndef SGD_RAYLEIGH_TRIDIAGONAL_H
#define SGD_RAYLEIGH_TRIDIAGONAL_H

#include <stddef.h>

// Only the lower triangle is used, and its largest entry must be 1.
typedef struct {
  double *entries;
  int side;
  size_t stride; // from one row to the next
} Symmetric;

static inline double *symmetric_row(const Symmetric *a, int row) {
  return a->entries + row * a->stride;
}

// Clears one row left of the subdiagonal. Go from the last row up to row 2.
// `work` holds `row` numbers.
void tridiagonal_clear_row(const Symmetric *a, int row, double *work);

// These two need every row cleared. The least eigenvalue has rank 0.
int tridiagonal_count_below(const Symmetric *a, double value);
double tridiagonal_eigenvalue(const Symmetric *a, int rank);

#endif
