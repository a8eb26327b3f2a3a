// The whole kernel, at the VECTOR_BYTES and TARGET of the file that includes
// it.
#ifndef SGD_KERNEL_TABLE_H
#define SGD_KERNEL_TABLE_H

#include "adjoint.h"
#include "kernel/formulas/operations.h"
#include "kernel/models/box.h"
#include "kernel/models/formula.h"
#include "kernel/models/head_margin.h"
#include "kernel/models/head_softmax.h"
#include "kernel/models/layers.h"
#include "kernel/models/quadratic.h"
#include "kernel/models/secants.h"
#include "kernel/steppers/table.h"
#include "sweep.h"

static const Architecture architectures[] = {
    {.name = "linear", .forward = layers_forward, .gradient = layers_gradient},
    {.name = "network",
     .forward = layers_forward,
     .gradient = layers_gradient,
     .initial_sd = network_sd},
    {.name = "quadratic",
     .gradient = quadratic_gradient,
     .loss_gap = quadratic_loss_gap,
     .needs_eigenvalues = true},
    {.name = "box", .gradient = box_gradient, .value = box_value},
    {.name = "formula",
     .gradient = formula_gradient,
     .own_gradients = formula_own_gradients,
     .value = formula_value},
    {0}};

static const Head heads[] = {
    {MARGIN_HEAD(squared), .curve = squared_curve, .closed_form = FORM_MEAN,
     .secants = &squared_secants},
    {MARGIN_HEAD(huber), .curve = huber_curve, .parameters = 1},
    {MARGIN_HEAD(logistic), .curve = logistic_curve, .respond = probabilities,
     .closed_form = FORM_LOG_ODDS, .secants = &logistic_secants},
    {MARGIN_HEAD(sigmoid), .curve = sigmoid_curve, .respond = probabilities},
    {MARGIN_HEAD(hinge)},
    {MARGIN_HEAD(poisson), .curve = poisson_curve, .respond = expected_counts,
     .closed_form = FORM_LOG_MEAN},
    {MARGIN_HEAD(worst_case), .curve = worst_case_curve, .parameters = 2},
    {MARGIN_HEAD(cosine), .curve = cosine_curve, .parameters = 2},
    {.name = "softmax",
     .has_many_outputs = true,
     .closed_form = FORM_LOG_SHARES,
     .value = softmax_values,
     .slope = softmax_slopes,
     .curve = softmax_curve,
     .respond = softmax_respond},
    {.name = "formula",
     .value = formula_values,
     .slope = formula_slopes,
     .curve = formula_curve},
    {0}};

static const Activation activations[] = {{"tanh", tanh_apply, tanh_backward},
                                         {"relu", relu_apply, relu_backward},
                                         {0}};

#define KERNEL_TABLE(name)                                                     \
  {                                                                            \
    name, architectures, heads, activations, optimizers, steppers, operations, \
        &sweeper, &adjoint_kernel, dot, add_value                              \
  }

#endif
