// Losses of one margin m and a response y: the value, and its derivative in m.
// `p` holds the loss's parameters. Two classes are y = -1 and y = +1.
#ifndef SGD_KERNEL_HEAD_MARGIN_H
#define SGD_KERNEL_HEAD_MARGIN_H

#include "elementary.h"

#include <math.h>

// Defines a function of a Head from an expression in the vectors m and y.
#define OVER_LANES(function, expression)                                       \
  KERNEL void function(const Model *model, const Lanes *margin,                \
                       const Lanes *response, Lanes *result) {                 \
    const double *p = model->parameters;                                       \
    (void)p;                                                                   \
    EACH_VECTOR(v) {                                                           \
      const Vector m = AT(*margin, v);                                         \
      const Vector y = AT(*response, v);                                       \
      AT(*result, v) = (expression);                                           \
    }                                                                          \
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

OVER_LANES(squared_values, 0.5 * (m - y) * (m - y))
OVER_LANES(squared_slopes, m - y)

// p = (delta)
OVER_LANES(huber_values, huber(m - y, p[0]))
OVER_LANES(huber_slopes, clamp(m - y, p[0]))

OVER_LANES(logistic_values, vector_softplus(-y *m))
OVER_LANES(logistic_slopes, over_one_plus_exp(-y, y *m))

OVER_LANES(sigmoid_values, vector_logistic(-y *m))
OVER_LANES(sigmoid_slopes, logistic_density(m) * -y)

OVER_LANES(hinge_values, at_least(1 - y * m, 0))
OVER_LANES(hinge_slopes, CHOOSE(1 > y * m, -y, splat(0)))

// Half the deviance.
OVER_LANES(poisson_values,
           poisson_mean(m) - y * m - each_lane(poisson_floor, y))
OVER_LANES(poisson_slopes, poisson_mean(m) - y)

// p = (L, beta). A shared row has y = 0, and the twin rows have y = +1 and -1.
OVER_LANES(worst_case_values,
           CHOOSE(y == 0, -p[1] * huber(m, p[0] / p[1]), -p[0] * y * m))
OVER_LANES(worst_case_slopes, CHOOSE(y == 0, -clamp(m *p[1], p[0]), -p[0] * y))

// p = (beta, e), for -y m + beta e^2 (1 - cos(m / e)).
OVER_LANES(cosine_values,
           (1 - each_lane(cos, m / p[1])) * (p[0] * p[1] * p[1]) - y * m)
OVER_LANES(cosine_slopes, each_lane(sin, m / p[1]) * (p[0] * p[1]) - y)

KERNEL void probabilities(const Model *model, Lanes *margin) {
  (void)model;
  EACH_VECTOR(v) { AT(*margin, v) = vector_logistic(AT(*margin, v)); }
}

KERNEL void expected_counts(const Model *model, Lanes *margin) {
  (void)model;
  EACH_VECTOR(v) { AT(*margin, v) = poisson_mean(AT(*margin, v)); }
}

#endif
