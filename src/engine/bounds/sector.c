// The search alternates two passes. Given X, the second moments of the worst
// difference between twins, the backward pass picks the multipliers that suit
// it, and gives a valid bound. Given those, the forward pass finds the worst X.
#include "sector.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The passes are compiled once for each common number of states, with their
// loops unrolled.
#define UNROLLED static inline __attribute__((always_inline))
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`
#define EACH(i) _Pragma("GCC unroll 3") for (int i = 0; i < k; i++)

enum { MOST_SWEEPS = 30 };

typedef double Matrix[MOST_LINEAR_STATES][MOST_LINEAR_STATES];

typedef struct {
  const double *b, *c;
} Step;

// Writes F = A + middle b c'.
UNROLLED Step read_step(const LinearSystem *system, size_t t, int k,
                        double middle, Matrix f) {
  const size_t at = system->repeats ? (unsigned)t % system->gradients : t;
  const double *a = system->coefficients + at * k * (k + 2);
  const Step step = {a + (size_t)k * k, a + (size_t)k * (k + 1)};
  EACH(i) {
    EACH(j) { f[i][j] = a[i * k + j] + middle * step.b[i] * step.c[j]; }
  }
  return step;
}

// Replaces s by F'S F or, `forwards`, by F S F'.
UNROLLED void transform(Matrix s, Matrix f, int k, bool forwards) {
  Matrix half;
  EACH(i) {
    EACH(j) {
      double sum = 0;
      EACH(l) { sum += s[i][l] * (forwards ? f[j][l] : f[l][j]); }
      half[i][j] = sum;
    }
  }
  EACH(i) {
    EACH(j) {
      double sum = 0;
      EACH(l) { sum += (forwards ? f[i][l] : f[l][i]) * half[l][j]; }
      s[i][j] = j < i ? s[j][i] : sum;
    }
  }
}

// The multiplier that is best for X, divided by the radius. A little is added
// to X's diagonal, so that this is positive and finite.
UNROLLED double best_ratio(const double *x, const double *v, const double *c,
                           int k) {
  double of_v = 1e-150;
  double of_c = 1e-150;
  EACH(i) {
    const double ridge = 1e-13 * x[i * k + i] + 1e-60;
    double xv = ridge * v[i];
    double xc = ridge * c[i];
    EACH(j) {
      xv += x[i * k + j] * v[j];
      xc += x[i * k + j] * c[j];
    }
    of_v += v[i] * xv;
    of_c += c[i] * xc;
  }
  return sqrt(fabs(of_v / of_c));
}

// Takes P back over step t, and stores v and sqrt(q).
UNROLLED void step_back(SectorSearch *search, size_t t, int k, Sector sector,
                        Matrix p) {
  Matrix f;
  const Step step = read_step(&search->system, t, k, sector.middle, f);
  double *v = search->crosses + t * k;
  double pb[MOST_LINEAR_STATES];
  // The search keeps the least sum, so it would seek out any rounding or
  // underflow that made P smaller. Both are allowed for.
  const double rounding = 2 * k * k * DBL_EPSILON;
  const double underflow = 1e-300;
  double q = underflow;
  EACH(i) {
    p[i][i] += rounding * p[i][i] + underflow;
    pb[i] = 0;
    EACH(j) { pb[i] += p[i][j] * step.b[j]; }
    q += step.b[i] * pb[i];
  }
  search->roots[t] = sqrt(q);
  transform(p, f, k, false);
  const double r = sector.radius;
  if (r == 0) {
    return;
  }
  EACH(i) {
    double sum = 0;
    EACH(j) { sum += f[j][i] * pb[j]; }
    v[i] = sum;
  }
  const double ratio = best_ratio(search->shapes + t * k * k, v, step.c, k);
  const double on_v = r / ratio;
  const double on_c = r * (ratio + r * q);
  EACH(i) {
    EACH(j) {
      p[i][j] += on_v * (v[i] * v[j]) + on_c * (step.c[i] * step.c[j]);
    }
  }
}

// Divides P by its trace if that is extreme, and returns the divisor's root.
UNROLLED double rescale(Matrix p, int k) {
  double trace = 0;
  EACH(i) { trace += p[i][i]; }
  if (trace == 0 || (trace > 1e-20 && trace < 1e20)) {
    return 1;
  }
  EACH(i) {
    EACH(j) { p[i][j] /= trace; }
  }
  return sqrt(trace);
}

// log(exp(x) + exp(y))
static double add_logs(double x, double y) {
  const double top = fmax(x, y);
  return isfinite(top) ? top + log1p(exp(-fabs(x - y))) : top;
}

// The logarithm of the sum of p_t sqrt(q_t), which is never NaN.
UNROLLED double pass_back(SectorSearch *search, int updates, int k,
                          Sector sector, double share) {
  Matrix p = {{1}};
  double log_total = -INFINITY;
  double log_scale = 0;
  double sum = 0; // since P was last rescaled
  size_t t = (size_t)updates * search->system.gradients;
  for (int update = updates; update > 0; update--) {
    const double chance = share * update < 1 ? share * update : 1;
    for (int left = search->system.gradients; left > 0; left--) {
      t--;
      const double divisor = search->rescales[t] = rescale(p, k);
      if (divisor != 1) {
        log_total = add_logs(log_total, log_scale + log(sum));
        log_scale += log(divisor);
        sum = 0;
      }
      step_back(search, t, k, sector, p);
      sum += chance * search->roots[t];
      if (!isfinite(sum + log_scale)) {
        return INFINITY;
      }
    }
  }
  return add_logs(log_total, log_scale + log(sum));
}

// Gives X a trace of 1, and returns the factor. An X that is out of range
// starts again from 0.
UNROLLED double normalise(Matrix x, int k) {
  double trace = 0;
  EACH(i) { trace += x[i][i]; }
  const double factor = trace > 1e-300 && trace < 1e300 ? 1 / trace : 0;
  EACH(i) {
    EACH(j) { x[i][j] = factor > 0 ? factor * x[i][j] : 0; }
  }
  return factor;
}

// Moves each stored X by the part `pace` towards the worst. With a radius of 0
// and a pace of 1, it needs no backward pass before it.
UNROLLED void pass_forth(SectorSearch *search, int updates, int k,
                         Sector sector, double pace) {
  Matrix x = {{0}};
  double unit = 1; // what 1 has become, as X and P were rescaled
  for (size_t t = 0; t < (size_t)updates * search->system.gradients; t++) {
    double *shape = search->shapes + t * k * k;
    double now[MOST_LINEAR_STATES * MOST_LINEAR_STATES];
    EACH(i) {
      EACH(j) {
        now[i * k + j] = x[i][j];
        shape[i * k + j] += pace * (x[i][j] - shape[i * k + j]);
      }
    }
    Matrix f;
    const Step step = read_step(&search->system, t, k, sector.middle, f);
    double weight = unit;
    if (sector.radius > 0) {
      const double *v = search->crosses + t * k;
      const double push = sector.radius / best_ratio(now, v, step.c, k);
      EACH(i) {
        EACH(j) { f[i][j] += push * step.b[i] * v[j]; }
      }
      weight = unit / search->roots[t];
      unit *= search->rescales[t];
    }
    transform(x, f, k, true);
    EACH(i) {
      EACH(j) { x[i][j] += weight * (step.b[i] * step.b[j]); }
    }
    const double factor = normalise(x, k);
    unit = factor > 0 ? fmax(unit * factor, 1e-100) : 1;
  }
}

static double backward(SectorSearch *search, int updates, Sector sector,
                       double share) {
  search->poll();
  switch (search->system.states) {
  case 1:
    return pass_back(search, updates, 1, sector, share);
  case 2:
    return pass_back(search, updates, 2, sector, share);
  case 3:
    return pass_back(search, updates, 3, sector, share);
  default:
    return pass_back(search, updates, search->system.states, sector, share);
  }
}

static void forward(SectorSearch *search, int updates, Sector sector,
                    double pace) {
  switch (search->system.states) {
  case 2:
    pass_forth(search, updates, 2, sector, pace);
    break;
  case 3:
    pass_forth(search, updates, 3, sector, pace);
    break;
  default:
    pass_forth(search, updates, search->system.states, sector, pace);
  }
}

SectorSearch sector_search_new(LinearSystem system, int updates,
                               void (*poll)(void), Allocate allocate) {
  const size_t steps = (size_t)updates * system.gradients;
  const size_t k = system.states;
  return (SectorSearch){.system = system,
                        .poll = poll,
                        .shapes = allocate(steps * k * k, sizeof(double)),
                        .crosses = allocate(steps * k, sizeof(double)),
                        .roots = allocate(steps, sizeof(double)),
                        .rescales = allocate(steps, sizeof(double))};
}

// With no curvature at all, sqrt(q_t) is |i_t|.
double saturated_sum(SectorSearch *search, int updates, double share) {
  return exp(backward(search, updates, (Sector){0, 0}, share));
}

double sector_sum(SectorSearch *search, int updates, Sector sector,
                  double ceiling) {
  // With one state, X is one number, and every X gives the best multipliers.
  if (search->system.states == 1 || sector.radius == 0) {
    return fmin(exp(backward(search, updates, sector, 1)), ceiling);
  }
  if (!search->has_shapes) {
    forward(search, updates, (Sector){sector.middle, 0}, 1);
    search->has_shapes = true;
  }
  double latest = backward(search, updates, sector, 1);
  double least = latest;
  double pace = 0.7;
  for (int sweep = 1; sweep < MOST_SWEEPS && isfinite(latest); sweep++) {
    forward(search, updates, sector, pace);
    const double before = latest;
    latest = backward(search, updates, sector, 1);
    least = fmin(least, latest);
    // Stop once it has settled, or is too slow ever to get under the ceiling.
    const double needed = (least - log(ceiling)) / MOST_SWEEPS;
    if (fabs(before - latest) < fmax(1e-3, needed)) {
      break;
    }
    // Where no one X is the worst, they take turns, and only a mean settles.
    pace /= latest > before ? 2 : 1;
  }
  return fmin(exp(least), ceiling);
}
