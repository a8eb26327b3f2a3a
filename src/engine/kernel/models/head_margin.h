// Losses of one margin m and a response y: the value, and its derivative in m.
// `p` holds the loss's parameters. Two classes are y = -1 and y = +1.
#ifndef SGD_KERNEL_MODELS_HEAD_MARGIN_H
#define SGD_KERNEL_MODELS_HEAD_MARGIN_H

#include "kernel/elementary.h"
#include "kernel/steppers/plain_steps.h"

#include <math.h>

INLINE bool has_work(const Model *model, int v) {
  return (~model->idle_lanes >> (unsigned)(v * WIDTH) & ((1U << WIDTH) - 1)) !=
         0;
}

// Defines a function of a Head from an expression in the vectors m and y. Idle
// lanes may get 0.
#define OVER_LANES(function, expression)                                       \
  KERNEL void function(const Model *model, const Lanes *margin,                \
                       const Lanes *response, Lanes *result) {                 \
    const double *p = model->parameters;                                       \
    (void)p;                                                                   \
    EACH_VECTOR(v) {                                                           \
      const Vector m = AT(*margin, v);                                         \
      const Vector y = AT(*response, v);                                       \
      AT(*result, v) = splat(0);                                               \
      if (has_work(model, v)) {                                                \
        AT(*result, v) = (expression);                                         \
      }                                                                        \
    }                                                                          \
  }

// Defines name_values(), name_slopes() and name_plain_steps().
#define MARGIN_LOSS(name, value, slope)                                        \
  INLINE Vector name##_slope(Vector m, Vector y, const double *p) {            \
    (void)p;                                                                   \
    return (slope);                                                            \
  }                                                                            \
  OVER_LANES(name##_values, value)                                             \
  OVER_LANES(name##_slopes, name##_slope(m, y, p))                             \
  KERNEL void name##_plain_steps(const Model *model,                           \
                                 const PlainSteps *steps) {                    \
    run_plain_steps(model, steps, name##_slope);                               \
  }

// The fields of a Head that MARGIN_LOSS() defines.
#define MARGIN_HEAD(loss)                                                      \
  .name = #loss, .value = loss##_values, .slope = loss##_slopes,               \
  .plain_steps = loss##_plain_steps

// Defines a Head's curve from its second derivative, an expression in the
// numbers m, y and the slope g.
#define CURVATURE(function, expression)                                        \
  KERNEL void function(const Model *model, const double *margin,               \
                       const double *slope, double y, Lanes *change) {         \
    const double *p = model->parameters;                                       \
    const double m = *margin;                                                  \
    const double g = *slope;                                                   \
    (void)p, (void)m, (void)g, (void)y;                                        \
    const double curvature = (expression);                                     \
    EACH_VECTOR(v) { AT(*change, v) *= curvature; }                            \
  }

INLINE Vector huber(Vector residual, double delta) {
  const Vector slope = clamp(residual, delta);
  return slope * (residual - 0.5 * slope);
}

// The logistic function's derivative, which is even and so needs no overflow.
INLINE Vector logistic_density(Vector x) {
  const Vector u = vector_exp(-magnitude(x));
  return u / ((1 + u) * (1 + u));
}

// The least of exp(m) - y m is y - y log(y).
static inline double poisson_floor(double y) {
  return y > 0 ? y - y * log(y) : 0;
}

// A margin that vector_exp() would cut has overflowed, and must show it.
INLINE Vector poisson_mean(Vector m) {
  return CHOOSE(m > 700, splat(INFINITY), vector_exp(m));
}

MARGIN_LOSS(squared, 0.5 * (m - y) * (m - y), m - y)
CURVATURE(squared_curve, 1)

// p = (delta)
MARGIN_LOSS(huber, huber(m - y, p[0]), clamp(m - y, p[0]))
CURVATURE(huber_curve, fabs(g) < p[0])

MARGIN_LOSS(logistic, vector_softplus(-y *m), over_one_plus_exp(-y, y *m))
CURVATURE(logistic_curve, fabs(g) * (1 - fabs(g)))

MARGIN_LOSS(sigmoid, vector_logistic(-y *m), logistic_density(m) * -y)
CURVATURE(sigmoid_curve, -g *tanh(m / 2))

MARGIN_LOSS(hinge, at_least(1 - y * m, 0), CHOOSE(1 > y * m, -y, splat(0)))

// Half the deviance.
MARGIN_LOSS(poisson, poisson_mean(m) - y * m - each_lane(poisson_floor, y),
            poisson_mean(m) - y)
CURVATURE(poisson_curve, g + y)

// p = (L, beta). A shared row has y = 0, and the twin rows have y = +1 and -1.
MARGIN_LOSS(worst_case,
            CHOOSE(y == 0, -p[1] * huber(m, p[0] / p[1]), -p[0] * y * m),
            CHOOSE(y == 0, -clamp(m *p[1], p[0]), -p[0] * y))
CURVATURE(worst_case_curve, y == 0 && fabs(g) < p[0] ? -p[1] : 0)

// p = (beta, e), for -y m + beta e^2 (1 - cos(m / e)).
MARGIN_LOSS(cosine,
            (1 - each_lane(cos, m / p[1])) * (p[0] * p[1] * p[1]) - y * m,
            each_lane(sin, m / p[1]) * (p[0] * p[1]) - y)
CURVATURE(cosine_curve, p[0] * cos(m / p[1]))

KERNEL void probabilities(const Model *model, Lanes *margin) {
  (void)model;
  EACH_VECTOR(v) { AT(*margin, v) = vector_logistic(AT(*margin, v)); }
}

KERNEL void expected_counts(const Model *model, Lanes *margin) {
  (void)model;
  EACH_VECTOR(v) { AT(*margin, v) = poisson_mean(AT(*margin, v)); }
}

#endif
