// R's functions on vectors, over their whole range and to within a few units in
// the last place. Those of elementary.h are faster, and each has a limit.
#ifndef SGD_KERNEL_FORMULAS_FUNCTIONS_H
#define SGD_KERNEL_FORMULAS_FUNCTIONS_H

#include "kernel/vector.h"

// log(2) in two parts. The first has so few bits that its multiples are exact.
#define LOG_2_HIGH 0x1.62e42feep-1
#define LOG_2_LOW 0x1.a39ef35793c76p-33

// Adding this rounds to a whole number k, and leaves k + 1023 in the low bits.
#define ROUNDER (0x1.8p52 + 1023)

INLINE Bits is_nan(Vector x) {
  return (Bits)(x != x); // NOLINT(misc-redundant-expression)
}

// exp(r) - 1 for |r| <= log(2) / 2, by Taylor's series. The terms are paired,
// since one long chain of products would be slow to finish.
INLINE Vector small_expm1(Vector r) {
  const Vector r2 = r * r;
  const Vector r4 = r2 * r2;
  const Vector low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
  const Vector middle =
      (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
  const Vector high = (1. / 3628800 + r * (1. / 39916800)) +
                      r2 * (1. / 479001600 + r * (1. / 6227020800));
  return r + r2 * (low + r4 * (middle + r4 * high));
}

// 2^k exp(r). The power is applied in halves, so that only the last product can
// overflow or vanish.
INLINE Vector full_exp(Vector x) {
  x = clamp(x, 750);
  const Vector rounded = x * 0x1.71547652b82fep0 + ROUNDER;
  const Vector k = rounded - ROUNDER;
  const Vector half = k * 0.5 + ROUNDER;
  const Vector rest = rounded - (half - ROUNDER);
  const Vector power = (Vector)((Bits)half << 52U);
  const Vector r = (x - k * LOG_2_HIGH) - k * LOG_2_LOW;
  return (power + power * small_expm1(r)) * (Vector)((Bits)rest << 52U);
}

INLINE Vector full_expm1(Vector x) {
  return CHOOSE(magnitude(x) < 0.34, small_expm1(x), full_exp(x) - 1);
}

// x = 2^k m with m near 1, and log(m) = 2 atanh((m - 1) / (m + 1)).
INLINE Vector full_log(Vector x) {
  const Bits is_tiny = (Bits)(x < 0x1p-1000);
  const Bits bits = (Bits)blend(is_tiny, x * 0x1p100, x);
  const Bits exponent =
      (bits + ((Bits)splat(1) - (Bits)splat(0x1.6a09e667f3bcdp-1))) >> 52U;
  const Vector k = (Vector)(exponent | (Bits)splat(0x1p52)) -
                   blend(is_tiny, splat(0x1p52 + 1123), splat(0x1p52 + 1023));
  const Vector f = (Vector)(bits - ((exponent - 1023) << 52U)) - 1;
  const Vector s = f / (2 + f);
  const Vector s2 = s * s;
  Vector series = splat(2. / 21);
  _Pragma("GCC unroll 9") for (int odd = 19; odd > 1; odd -= 2) {
    series = series * s2 + 2. / odd;
  }
  const Vector usual =
      k * LOG_2_HIGH + (f - (s * (f - s2 * series) - k * LOG_2_LOW));
  return CHOOSE(x > 0, CHOOSE(x < INFINITY, usual, x),
                CHOOSE(x == 0, splat(-INFINITY), splat(NAN)));
}

// The last term makes up for the digits of x that 1 + x loses.
INLINE Vector full_log1p(Vector x) {
  const Vector u = 1 + x;
  const Bits is_usual = (Bits)(u > 0) & (Bits)(u < INFINITY);
  return full_log(u) + blend(is_usual, (x - (u - 1)) / u, splat(0));
}

INLINE Vector full_tanh(Vector x) {
  const Vector e = full_expm1(2 * magnitude(clamp(x, 20)));
  return (Vector)((Bits)(e / (e + 2)) | ((Bits)x & (Bits)splat(-0.0)));
}

// From a square root, since exp(x) overflows a little before cosh(x) does.
INLINE Vector full_cosh(Vector x) {
  const Vector root = full_exp(0.5 * magnitude(x));
  return (0.5 * root) * root + 0.5 / (root * root);
}

// R differs from C where the base is -0, or negative with an infinity about.
static inline double power_as_in_r(double x, double y) {
  return x < 0 && (isinf(y) || y != floor(y)) ? NAN : pow(x == 0 ? 0 : x, y);
}

// Lanes often agree, as they do in a power of the update's number.
KERNEL Vector full_power(Vector x, Vector y) {
  Vector power = x;
  for (int i = 0; i < WIDTH; i++) {
    const bool repeats = i > 0 && x[i] == x[i - 1] && y[i] == y[i - 1];
    power[i] = repeats ? power[i - 1] : power_as_in_r(x[i], y[i]);
  }
  return power;
}

// R's %%, whose result has the sign of y.
KERNEL Vector full_remainder(Vector x, Vector y) {
  for (int i = 0; i < WIDTH; i++) {
    const double rest = fmod(x[i], y[i]);
    const bool is_opposite = rest != 0 && (rest < 0) != (y[i] < 0);
    const double moved = is_opposite ? rest + y[i] : rest;
    // A tiny negative rest can round up to y itself.
    x[i] = is_opposite && moved == y[i] && isfinite(moved) ? 0 : moved;
  }
  return x;
}

// A comparison of x and y as 1 or 0, or as NaN where R has NA.
#define TRUTH(test, x, y)                                                      \
  blend(is_nan(x) | is_nan(y), splat(NAN), CHOOSE(test, splat(1), splat(0)))

// All of z if x < y, half of it at a tie, and otherwise none, whatever z is.
INLINE Vector share_if_less(Vector x, Vector y, Vector z) {
  const Vector share = CHOOSE(x < y, z, CHOOSE(x == y, 0.5 * z, splat(0)));
  return blend(is_nan(x) | is_nan(y), splat(NAN), share);
}

INLINE Bits either_zero(Vector x, Vector y) {
  return (Bits)(x == 0) | (Bits)(y == 0);
}

#endif
