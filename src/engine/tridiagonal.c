#include "tridiagonal.h"

#include <math.h>
#include <string.h>

// A <- H A H on the leading size x size block, for H = I - tau v v'. That is
// A - v q' - q v', with q = tau A v - (tau^2 v'A v / 2) v.
static void reflect(gsl_matrix *a, int size, const double *v, double tau,
                    double *q) {
  for (int i = 0; i < size; i++) {
    const double *line = a->data + i * a->tda;
    double sum = line[i] * v[i];
    for (int j = 0; j < i; j++) {
      sum += line[j] * v[j];
      q[j] += line[j] * v[i];
    }
    q[i] = sum;
  }
  double form = 0;
  for (int i = 0; i < size; i++) {
    form += v[i] * q[i];
  }
  for (int i = 0; i < size; i++) {
    q[i] = tau * (q[i] - tau * form / 2 * v[i]);
    double *line = a->data + i * a->tda;
    for (int j = 0; j <= i; j++) {
      line[j] -= v[i] * q[j] + q[i] * v[j];
    }
  }
}

void tridiagonal_clear_row(gsl_matrix *a, int row, double *work) {
  double *v = a->data + row * a->tda;
  const int kept = row - 1;
  double squares = 0;
  for (int j = 0; j < kept; j++) {
    squares += v[j] * v[j];
  }
  // Anything less is far below rounding, and could make tau overflow.
  if (squares > 1e-60) {
    const double norm = copysign(sqrt(squares + v[kept] * v[kept]), v[kept]);
    v[kept] += norm;
    reflect(a, row, v, 1 / (norm * v[kept]), work);
    v[kept] = -norm;
  }
  memset(v, 0, kept * sizeof(double));
}
