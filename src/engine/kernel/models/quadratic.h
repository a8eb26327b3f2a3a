// w'Aw / 2 - y x'w for a diagonal A: equation 1 of Zhang et al. (2021). Beyond
// sqrt(w'Aw) = trim, the first term continues linearly, as in their Theorem 1.
#ifndef SGD_KERNEL_MODELS_QUADRATIC_H
#define SGD_KERNEL_MODELS_QUADRATIC_H

#include "kernel/shrink.h"

#include <math.h>

KERNEL void quadratic_gradient(const Model *model, const Lanes *w,
                               const Row *row, Lanes *work, Lanes *gradient) {
  const double *eigenvalues = model->eigenvalues;
  Lanes *factor = work;
  bool is_trimmed = false;
  if (isfinite(model->trim)) {
    fill(factor, 0);
    for (int j = 0; j < model->d; j++) {
      EACH_VECTOR(v) {
        AT(*factor, v) += eigenvalues[j] * AT(w[j], v) * AT(w[j], v);
      }
    }
    is_trimmed = shrink_factors(factor, model->trim);
  }
  if (!is_trimmed) {
    fill(factor, 1);
  }
  for (int j = 0; j < model->d; j++) {
    const double linear = row->y * row->x[j];
    const double eigenvalue = eigenvalues[j];
    EACH_VECTOR(v) {
      AT(gradient[j], v) = eigenvalue * AT(w[j], v) * AT(*factor, v) - linear;
    }
  }
}

// How much trimming takes off the first term, in one lane.
KERNEL double quadratic_trimming(const Model *model, const Lanes *w, int lane) {
  double form = 0;
  for (int j = 0; j < model->d; j++) {
    form += model->eigenvalues[j] * w[j].lane[lane] * w[j].lane[lane];
  }
  const double excess = fmax(0, sqrt(form) - model->trim);
  return excess * excess / 2;
}

// In factored form, since under Theorem 9 two losses agree in every digit.
KERNEL double quadratic_loss_gap(const Model *model, const Lanes *w, int a,
                                 int b, const Row *row) {
  double gap = 0;
  for (int j = 0; j < model->d; j++) {
    const double middle = (w[j].lane[a] + w[j].lane[b]) / 2;
    gap += (w[j].lane[a] - w[j].lane[b]) *
           (model->eigenvalues[j] * middle - row->y * row->x[j]);
  }
  if (isfinite(model->trim)) {
    gap -= quadratic_trimming(model, w, a) - quadratic_trimming(model, w, b);
  }
  return gap;
}

#endif
