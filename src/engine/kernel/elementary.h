// exp() and its relatives on vectors, to within a few units in the last place.
// The C library's versions would take one lane at a time.
#ifndef SGD_KERNEL_ELEMENTARY_H
#define SGD_KERNEL_ELEMENTARY_H

#include "vector.h"

// exp(x) = 2^k exp(r), with |r| <= log(2) / 2 and the Taylor series for exp(r).
// The argument is cut at 700, which keeps the result and its inverse normal.
INLINE Vector vector_exp(Vector x) {
  // Adding this rounds to a whole number k, and leaves k + 1023 in the low
  // bits.
  const double rounder = 0x1.8p52 + 1023;
  const double log2_high = 0x1.62e42feep-1;
  const double log2_low = 0x1.a39ef35793c76p-33;
  x = clamp(x, 700);
  const Vector rounded = x * 0x1.71547652b82fep0 + rounder;
  const Vector k = rounded - rounder;
  const Vector r = x - k * log2_high - k * log2_low;

  // Estrin's grouping: the next step waits for this, so depth is what counts.
  const Vector r2 = r * r;
  const Vector r4 = r2 * r2;
  const Vector low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
  const Vector middle =
      (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
  const Vector high = (1. / 40320 + r * (1. / 362880)) +
                      r2 * (1. / 3628800 + r * (1. / 39916800)) +
                      r4 * (1. / 479001600);
  return (low + r4 * (middle + r4 * high)) * (Vector)((Bits)rounded << 52U);
}

INLINE Vector vector_logistic(Vector x) { return 1 / (1 + vector_exp(-x)); }

// Near 0 its error is about 1e-16 in absolute terms, not relative ones.
INLINE Vector vector_tanh(Vector x) { return 2 * vector_logistic(2 * x) - 1; }

// log(1 + exp(x)), through log(1 + u) = 2 atanh(u / (2 + u)) for u in (0, 1].
INLINE Vector vector_softplus(Vector x) {
  const Vector u = vector_exp(-magnitude(x));
  const Vector s = u / (2 + u);
  const Vector s2 = s * s;
  Vector series = {0};
  _Pragma("GCC unroll 16") for (int odd = 31; odd > 0; odd -= 2) {
    series = series * s2 + 2. / odd;
  }
  return at_least(x, 0) + s * series;
}

#endif
