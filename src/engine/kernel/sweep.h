// The backward sweep of the curvature bound, as vignette("bounds") derives it.
//
// Between its hits, an example's distance D is multiplied by keep I - b x x',
// for an unknown b in a known range. P is such that D'PD bounds the square of
// what is left of D at the sweep's end, whatever the b.
#ifndef SGD_KERNEL_SWEEP_H
#define SGD_KERNEL_SWEEP_H

#include "sweep_state.h"
#include "vector.h"

#include <float.h>
#include <string.h>

// Row i of a lower triangle.
INLINE Vector *triangle_row(const Sweep *sweep, int i) {
  return (Vector *)sweep->memory + (size_t)i * (i + 1) / 2;
}

INLINE Vector *sweep_scratch(const Sweep *sweep) {
  return triangle_row(sweep, sweep->d);
}

KERNEL void sweep_start(Sweep *sweep) {
  for (int i = 0; i < sweep->d; i++) {
    for (int j = 0; j <= i; j++) {
      triangle_row(sweep, i)[j] = splat(i == j);
    }
  }
}

INLINE const double *sweep_row(Sweep *sweep, const Row *row) {
  if (!row->columns) {
    return row->x;
  }
  for (int j = 0; j < sweep->d; j++) {
    sweep->dense[j] = sweep->shift ? -sweep->shift[j] : 0;
  }
  for (int k = 0; k < row->entries; k++) {
    sweep->dense[row->columns[k]] += row->x[k];
  }
  return sweep->dense;
}

// product = P x. Returns P's trace.
INLINE Vector triangle_product(const Sweep *sweep, const double *x,
                               Vector *product) {
  Vector trace = {0};
  for (int i = 0; i < sweep->d; i++) {
    const Vector *row = triangle_row(sweep, i);
    const double entry = x[i];
    Vector sum = row[i] * entry;
    REPEAT(j, i) {
      sum += row[j] * x[j];
      product[j] += row[j] * entry;
    }
    product[i] = sum;
    trace += row[i];
  }
  return trace;
}

// Makes P dominate A P A for every A = keep I - b x x' with b within `half` of
// `middle`. Returns x'Px, of the P that it was given.
INLINE Vector dominate(Sweep *sweep, const PathStep *step, Vector middle,
                       Vector half) {
  const int d = sweep->d;
  const double *x = sweep_row(sweep, &step->row);
  Vector *v = sweep_scratch(sweep);
  const Vector trace = triangle_product(sweep, x, v);
  Vector form = {0};
  REPEAT(j, d) { form += v[j] * x[j]; }
  Vector square = {0};
  REPEAT(j, d) {
    v[j] = step->keep * v[j] - middle * form * x[j];
    square += v[j] * v[j];
  }
  // Any k > 0 is valid, and this one is near the best.
  const Vector k =
      SQUARE_ROOT(square) * (1.2 / (step->length + 1e-150)) + 1e-150;
  const Vector of_xx = (half * half - middle * middle) * form + half * k;
  const Vector of_vv = half / k;
  // Where P is nearly singular, rounding could otherwise take it below 0.
  const Vector rounding = trace * ((d + 16) * DBL_EPSILON);
  const double kept = step->keep * step->keep;
  for (int i = 0; i < d; i++) {
    Vector *row = triangle_row(sweep, i);
    const Vector with_x = of_xx * x[i] - middle * v[i];
    const Vector with_v = of_vv * v[i] - middle * x[i];
    REPEAT(j, i + 1) { row[j] = kept * row[j] + with_x * x[j] + with_v * v[j]; }
    row[i] += rounding;
  }
  return form;
}

KERNEL void sweep_go_back(Sweep *sweep, int first, int end) {
  for (int t = end - 1; t >= first; t--) {
    const PathStep *step = &sweep->path[t];
    Lanes reach;
    Lanes low;
    Lanes high;
    AT(reach, 0) = AT(sweep->radius, 0) * step->length;
    sweep->secants->range(step->margin, &reach, &low, &high);
    const Vector form =
        dominate(sweep, step, (AT(high, 0) + AT(low, 0)) * (step->rate / 2),
                 (AT(high, 0) - AT(low, 0)) * (step->rate / 2));
    SweptExample *example = &sweep->examples[step->row.example];
    const int lane = example->level - sweep->first_level;
    if (lane >= 0 && lane < WIDTH) {
      const double least = step->rate * low.lane[lane];
      example->swept += sqrt(fabs(form[lane])) *
                        (step->multiple + least * step->length * step->before);
    }
  }
}

// Sets square = (A / its trace)^2 for a symmetric A, and returns that trace.
INLINE Vector square_scaled(Vector *a, int d, Vector *square) {
  Vector trace = {0};
  REPEAT(i, d) { trace += a[(size_t)i * d + i]; }
  trace = at_least(trace, 1e-290);
  const Vector inverse = 1 / trace;
  REPEAT(k, d * d) { a[k] *= inverse; }
  for (size_t i = 0; i < (size_t)d; i++) {
    for (size_t j = 0; j <= i; j++) {
      Vector sum = {0};
      REPEAT(k, d) { sum += a[i * d + k] * a[j * d + k]; }
      square[i * d + j] = square[j * d + i] = sum;
    }
  }
  return trace;
}

// The largest eigenvalue of P^m is at most its trace, which is at most d times
// as much. With m = 512 the stretch is too high by 0.5% at the very most.
KERNEL void sweep_stretch(const Sweep *sweep, Lanes *stretch) {
  enum { SQUARINGS = 10 };
  const size_t d = sweep->d;
  Vector *powers[2] = {sweep_scratch(sweep), sweep_scratch(sweep) + d * d};
  for (size_t i = 0; i < d; i++) {
    for (size_t j = 0; j <= i; j++) {
      powers[0][i * d + j] = triangle_row(sweep, (int)i)[j];
      powers[0][j * d + i] = powers[0][i * d + j];
    }
  }
  Vector traces[SQUARINGS];
  for (int k = 0; k < SQUARINGS; k++) {
    traces[k] = square_scaled(powers[k % 2], (int)d, powers[1 - k % 2]);
  }
  Vector root = splat(1 + 1e-9); // for rounding
  for (int k = SQUARINGS - 1; k >= 0; k--) {
    root = SQUARE_ROOT(traces[k] * root);
  }
  AT(*stretch, 0) = root;
}

static const Sweeper sweeper = {WIDTH, sweep_start, sweep_go_back,
                                sweep_stretch};

#endif
