// The logistic loss's `excess` of R/loss-excess.R, which every row needs.
#include "ffi.h"

#include <math.h>

// In p = |l'(u)| it is f(p) = p (k - 2 y m - 2 logit(p) + c p), whose second
// derivative is at most 2 c - 27 / 2. So whatever p Newton's method finds, the
// parabola that touches f there lies above it. `level` is k / 2 - y m.
typedef struct {
  double p, odds, half_slope;
} Point;

static Point point_at(double level, double c, double logit) {
  const double odds = exp(logit);
  const double p = odds / (1 + odds);
  return (Point){p, odds, level + c * p - logit - 1 - odds};
}

static double first_logit(double level, double c) {
  const double guess = level - 1 + c / 3;
  return guess < 0 ? guess : log1p(guess);
}

static double next_logit(double level, double c, double logit) {
  const Point at = point_at(level, c, logit);
  return logit + at.half_slope / (1 + at.odds - c * at.p * (1 - at.p));
}

static double top_of_parabola(double level, double c, double logit) {
  const Point at = point_at(level, c, logit);
  const double bend = 27. / 4 - c;
  const double move = fmin(fmax(at.half_slope / bend, -at.p), 1 - at.p);
  return at.p * (2 * (level - logit) + c * at.p) +
         move * (2 * at.half_slope - bend * move);
}

// A pass over the rows for each step lets the processor work on several.
SEXP ffi_logistic_excess(SEXP list) {
  const R_xlen_t count = Rf_xlength(field(list, "level"));
  const double *level = field_doubles(list, "level", count);
  const double *c = field_doubles(list, "c", count);
  SEXP excess = PROTECT(Rf_allocVector(REALSXP, count));
  double *values = REAL(excess);
  for (R_xlen_t i = 0; i < count; i++) {
    values[i] = first_logit(level[i], c[i]);
  }
  for (int step = 0; step < 3; step++) {
    for (R_xlen_t i = 0; i < count; i++) {
      values[i] = next_logit(level[i], c[i], values[i]);
    }
  }
  for (R_xlen_t i = 0; i < count; i++) {
    values[i] = top_of_parabola(level[i], c[i], values[i]);
  }
  UNPROTECT(1);
  return excess;
}
