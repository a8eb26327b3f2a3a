// Baseline (a): coupled SGD as one would write it by hand, a pair at a time.
// Both runs share one loop, so that their arithmetic overlaps, and the indices
// are drawn beforehand. Called through .C().
#include <math.h>
#include <stddef.h>

static double slope(int is_logistic, double margin, double y) {
  return is_logistic ? -y / (1 + exp(y * margin)) : margin - y;
}

// x is (n + 1) x d by rows, and its last row replaces row 0 in the twin.
// `shape` is (n, d, steps, is_logistic).
void scalar_pair(const double *x, const double *y, const int *indices,
                 const int *shape, const double *step_size, double *restrict w,
                 double *restrict w_twin) {
  const int n = shape[0];
  const int d = shape[1];
  for (int t = 0; t < shape[2]; t++) {
    const int i = indices[t];
    const int i_twin = i == 0 ? n : i;
    const double *row = x + (size_t)i * d;
    const double *row_twin = x + (size_t)i_twin * d;
    double margin = 0;
    double margin_twin = 0;
    for (int j = 0; j < d; j++) {
      margin += w[j] * row[j];
      margin_twin += w_twin[j] * row_twin[j];
    }
    const double pull = *step_size * slope(shape[3], margin, y[i]);
    const double pull_twin =
        *step_size * slope(shape[3], margin_twin, y[i_twin]);
    for (int j = 0; j < d; j++) {
      w[j] -= pull * row[j];
      w_twin[j] -= pull_twin * row_twin[j];
    }
  }
}
