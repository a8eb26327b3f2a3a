// The whole kernel, at the VECTOR_BYTES and TARGET of the file that includes
// it.
#ifndef SGD_KERNEL_TABLE_H
#define SGD_KERNEL_TABLE_H

#include "head_margin.h"
#include "head_softmax.h"
#include "model_linear.h"
#include "model_network.h"
#include "model_quadratic.h"
#include "step_fast.h"
#include "step_general.h"

static const Architecture architectures[] = {
    {"linear", linear_forward, linear_gradient, NULL, NULL},
    {"network", network_forward, network_gradient, NULL, network_spread},
    {"quadratic", NULL, quadratic_gradient, quadratic_loss_gap, NULL},
    {NULL, NULL, NULL, NULL, NULL}};

static const Head heads[] = {
    {"squared", 0, false, squared_values, squared_slopes, NULL},
    {"huber", 1, false, huber_values, huber_slopes, NULL},
    {"logistic", 0, false, logistic_values, logistic_slopes, probabilities},
    {"sigmoid", 0, false, sigmoid_values, sigmoid_slopes, probabilities},
    {"hinge", 0, false, hinge_values, hinge_slopes, NULL},
    {"worst_case", 2, false, worst_case_values, worst_case_slopes, NULL},
    {"cosine", 2, false, cosine_values, cosine_slopes, NULL},
    {"softmax", 0, true, softmax_values, softmax_slopes, softmax_respond},
    {NULL, 0, false, NULL, NULL, NULL}};

KERNEL void model_loss(const Model *model, const Lanes *w, Row row, Lanes *work,
                       Lanes *value) {
  Lanes y;
  fill(&y, row.y);
  model->architecture->forward(model, w, row.x, work);
  model->head->value(model, work, &y, value);
}

#define KERNEL_TABLE(name)                                                     \
  { name, architectures, heads, general_step, fast_step, dot, model_loss }

#endif
