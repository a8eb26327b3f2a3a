// The datasets that are built rather than given. In a construction, row 0 is
// the one that is replaced, and the held-out row n is its replacement.
#include "dataset.h"
#include "support/entries.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

// +1 for the replaced row, -1 for its replacement and 0 for a shared row.
static double twin_sign(const Source *source, int index) {
  return (index == 0) - (index == source->n);
}

// Theorems 1, 2, 4 and 9 of Zhang et al. (2021). Parameters: y of the twin
// rows, y of the shared rows. The golden angle spreads any n rows evenly.
static double circle(const Source *source, const gsl_rng *rng, int index,
                     double *x) {
  (void)rng;
  const double angle = 2.399963229728653 * index;
  x[0] = twin_sign(source, index);
  const bool is_shared = x[0] == 0;
  x[1] = is_shared ? cos(angle) : 0;
  x[2] = is_shared ? sin(angle) : 0;
  return source->parameters[is_shared];
}

static double worst_case(const Source *source, const gsl_rng *rng, int index,
                         double *x) {
  (void)rng;
  x[0] = 1;
  return twin_sign(source, index);
}

static double signs(const Source *source, const gsl_rng *rng, int index,
                    double *x) {
  (void)source;
  (void)index;
  x[0] = 1;
  return 2.0 * random_below(rng, 2) - 1;
}

// One of the 2 d vectors +-e_j. Its y is 1, and is not used.
static double axes(const Source *source, const gsl_rng *rng, int index,
                   double *x) {
  (void)index;
  const int d = source->table.d;
  const int drawn = random_below(rng, 2 * d);
  memset(x, 0, d * sizeof(double));
  x[drawn / 2] = drawn % 2 ? -1 : 1;
  return 1;
}

enum { NORM_CAP, LABEL_CAP, NOISE, SCALES };

static double gaussian_numeric(const Source *source, const gsl_rng *rng,
                               int index, double *x) {
  (void)index;
  const double *parameters = source->parameters;
  const int d = source->table.d;
  double squares = 0;
  for (int j = 0; j < d; j++) {
    x[j] = gsl_ran_gaussian_ziggurat(rng, parameters[SCALES + j]);
    squares += x[j] * x[j];
  }
  const double shrink = fmin(1, parameters[NORM_CAP] / sqrt(squares));
  double sum = 0;
  for (int j = 0; j < d; j++) {
    x[j] *= shrink;
    sum += x[j];
  }
  const double label =
      sum / sqrt(d) + gsl_ran_gaussian_ziggurat(rng, parameters[NOISE]);
  return fmax(-parameters[LABEL_CAP], fmin(parameters[LABEL_CAP], label));
}

static double gaussian_classes(const Source *source, const gsl_rng *rng,
                               int index, double *x) {
  return gaussian_numeric(source, rng, index, x) > 0;
}

static double gaussian_binary(const Source *source, const gsl_rng *rng,
                              int index, double *x) {
  return 2 * gaussian_classes(source, rng, index, x) - 1;
}

static const Generator generators[] = {
    {"circle", 3, 2, 0, circle},
    {"worst_case", 1, 0, 0, worst_case},
    {"signs", 1, 0, 0, signs},
    {"axes", 0, 0, 0, axes},
    {"gaussian_numeric", 0, SCALES, 1, gaussian_numeric},
    {"gaussian_classes", 0, SCALES, 1, gaussian_classes},
    {"gaussian_binary", 0, SCALES, 1, gaussian_binary},
    {NULL, 0, 0, 0, NULL}};

const Generator *generator_find(const char *name) {
  return FIND_ENTRY(generators, name);
}
