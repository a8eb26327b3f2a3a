// Householder reduction of a symmetric matrix to a tridiagonal one with the
// same eigenvalues.
//
// GSL would do this through R's BLAS, which need not be safe to call from
// threads: OpenBLAS can hang. Given a matrix that is tridiagonal already, GSL
// skips those calls.
#ifndef SGD_TRIDIAGONAL_H
#define SGD_TRIDIAGONAL_H

#include <gsl/gsl_matrix.h>

// Clears one row left of the subdiagonal. Go from the last row up to row 2.
// Only the lower triangle is used, and its largest entries must be near 1.
// `work` holds `row` numbers.
void tridiagonal_clear_row(gsl_matrix *a, int row, double *work);

#endif
