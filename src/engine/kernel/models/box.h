// -x'w minus a Huber function of each weight, whose slope is capped at
// 1 / sqrt(d). It is concave, so weights that part inside the box keep parting.
#ifndef SGD_KERNEL_MODELS_BOX_H
#define SGD_KERNEL_MODELS_BOX_H

#include "head_margin.h"

#include <math.h>

KERNEL void box_gradient(const Model *model, const Lanes *w, const Row *row,
                         Lanes *work, Lanes *gradient) {
  (void)work;
  const double side = 1 / sqrt(model->d);
  for (int j = 0; j < model->d; j++) {
    const double linear = row->x[j];
    EACH_VECTOR(v) { AT(gradient[j], v) = -linear - clamp(AT(w[j], v), side); }
  }
}

KERNEL void box_value(const Model *model, const Lanes *w, const Row *row,
                      Lanes *work, Lanes *value) {
  (void)work;
  const double side = 1 / sqrt(model->d);
  Lanes sum = {0};
  for (int j = 0; j < model->d; j++) {
    const double linear = row->x[j];
    EACH_VECTOR(v) {
      AT(sum, v) -= linear * AT(w[j], v) + huber(AT(w[j], v), side);
    }
  }
  *value = sum;
}

#endif
