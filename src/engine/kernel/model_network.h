// One layer of tanh units. w is hidden x d for that layer, and then
// outputs x (hidden + 1) for the linear one, each output's bias coming last.
#ifndef SGD_KERNEL_MODEL_NETWORK_H
#define SGD_KERNEL_MODEL_NETWORK_H

#include "elementary.h"
#include "model_linear.h"

#include <math.h>

// Where the weights of output k begin.
INLINE int output_layer(const Model *model, int k) {
  return model->hidden * model->d + k * (model->hidden + 1);
}

INLINE Lanes *hidden_units(const Model *model, Lanes *work) {
  return work + 2 * (size_t)model->outputs;
}

KERNEL void network_forward(const Model *model, const Lanes *w, const double *x,
                            Lanes *work) {
  Lanes *units = hidden_units(model, work);
  for (int h = 0; h < model->hidden; h++) {
    dot(w + (size_t)h * model->d, x, model->d, &units[h]);
    EACH_VECTOR(v) { AT(units[h], v) = vector_tanh(AT(units[h], v)); }
  }
  for (int k = 0; k < model->outputs; k++) {
    const Lanes *layer = w + output_layer(model, k);
    work[k] = layer[model->hidden];
    for (int h = 0; h < model->hidden; h++) {
      EACH_VECTOR(v) { AT(work[k], v) += AT(layer[h], v) * AT(units[h], v); }
    }
  }
}

KERNEL void network_gradient(const Model *model, const Lanes *w, Row row,
                             Lanes *work, Lanes *gradient) {
  const Lanes *slopes = output_slopes(model, w, row, work);
  const Lanes *units = hidden_units(model, work);
  for (int h = 0; h < model->hidden; h++) {
    Lanes back = {{0}}; // the slope in this unit's output, then in its input
    for (int k = 0; k < model->outputs; k++) {
      const int at = output_layer(model, k) + h;
      EACH_VECTOR(v) {
        AT(gradient[at], v) = AT(slopes[k], v) * AT(units[h], v);
        AT(back, v) += AT(slopes[k], v) * AT(w[at], v);
      }
    }
    EACH_VECTOR(v) { AT(back, v) *= 1 - AT(units[h], v) * AT(units[h], v); }
    outer(row.x, model->d, &back, gradient + (size_t)h * model->d);
  }
  for (int k = 0; k < model->outputs; k++) {
    gradient[output_layer(model, k) + model->hidden] = slopes[k];
  }
}

KERNEL double network_spread(const Model *model, int index) {
  const bool is_hidden = index < output_layer(model, 0);
  return 1 / sqrt(is_hidden ? model->d : model->hidden + 1);
}

#endif
