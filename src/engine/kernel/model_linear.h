// Each output is x'w with d weights of its own: w is outputs x d.
#ifndef SGD_KERNEL_MODEL_LINEAR_H
#define SGD_KERNEL_MODEL_LINEAR_H

#include "vector.h"

// Runs the model on a row, and returns the loss's slope in each output.
KERNEL Lanes *output_slopes(const Model *model, const Lanes *w, Row row,
                            Lanes *work) {
  Lanes *slopes = work + model->outputs;
  Lanes y;
  fill(&y, row.y);
  model->architecture->forward(model, w, row.x, work);
  model->head->slope(model, work, &y, slopes);
  return slopes;
}

KERNEL void linear_forward(const Model *model, const Lanes *w, const double *x,
                           Lanes *work) {
  for (int k = 0; k < model->outputs; k++) {
    dot(w + (size_t)k * model->d, x, model->d, &work[k]);
  }
}

KERNEL void linear_gradient(const Model *model, const Lanes *w, Row row,
                            Lanes *work, Lanes *gradient) {
  const Lanes *slopes = output_slopes(model, w, row, work);
  for (int k = 0; k < model->outputs; k++) {
    outer(row.x, model->d, &slopes[k], gradient + (size_t)k * model->d);
  }
}

#endif
