// A period is the updates from one start of the factors (factors.h) to the
// next. To multiply them into all columns at its end would cost the number of
// columns, which sparse rows cannot afford. So each column catches up with the
// periods that it has missed when it is next touched.
#ifndef SGD_KERNEL_STEPPERS_PERIODS_H
#define SGD_KERNEL_STEPPERS_PERIODS_H

#include "factors.h"

// Its factors take a column from the start of this period to that of `next`.
typedef struct {
  Factors factors;
  int next, previous;
} Period;

// Makes `first` the factors of itself and then `second`.
KERNEL void compose_factors(Factors *first, const Factors *second) {
  EACH_VECTOR(v) {
    const Vector scale = AT(first->scale, v);
    const Vector carry = AT(first->carry, v);
    AT(first->from_weights, v) += AT(second->from_weights, v) * scale;
    AT(first->from_velocity, v) += AT(second->from_weights, v) * carry +
                                   AT(second->from_velocity, v) * first->fade;
    AT(first->carry, v) =
        AT(second->scale, v) * carry + AT(second->carry, v) * first->fade;
    AT(first->scale, v) = AT(second->scale, v) * scale;
  }
  first->fade *= second->fade;
}

// The factors from the start of period `from` to that of `now`. Every period on
// the way is made to lead straight there, so that the next search is short.
KERNEL const Factors *factors_since(Period *periods, int from, int now) {
  int at = from;
  for (; periods[at].next != now; at = periods[at].next) {
    periods[periods[at].next].previous = at;
  }
  for (; at != from; at = periods[at].previous) {
    Period *earlier = &periods[periods[at].previous];
    compose_factors(&earlier->factors, &periods[at].factors);
    earlier->next = now;
  }
  return &periods[from].factors;
}

#endif
