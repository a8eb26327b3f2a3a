// Vectors of doubles, in the extension that gcc and clang share. Plain loops
// would stay scalar at R's -O2.
#ifndef SGD_KERNEL_VECTOR_H
#define SGD_KERNEL_VECTOR_H

#include "plan/plan.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#define TARGET
#endif

#define KERNEL static inline TARGET
#define INLINE static inline TARGET __attribute__((always_inline))

typedef double Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t Bits __attribute__((vector_size(VECTOR_BYTES)));

enum {
  WIDTH = VECTOR_BYTES / sizeof(double),
  VECTORS = LANES / WIDTH,
  TILE = 4 // vectors that a loop keeps in registers; it divides VECTORS
};

// The name that these take is declared by them, so it cannot be bracketed.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REPEAT(i, count)                                                       \
  _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)
#define EACH_VECTOR(v) REPEAT(v, VECTORS)
// NOLINTEND(bugprone-macro-parentheses)

// Vector `v` of a Lanes, to read or to assign.
#define AT(lanes, v) (((Vector *)(lanes).lane)[v])

// Picks by a comparison of vectors, lane by lane.
#define CHOOSE(test, yes, no) blend((Bits)(test), yes, no)

INLINE Vector blend(Bits mask, Vector yes, Vector no) {
  return (Vector)((mask & (Bits)yes) | (~mask & (Bits)no));
}

INLINE Vector splat(double value) { return value - (Vector){0}; }

// Both give `b` if either is NaN, as the x86 instructions do.
#ifndef LARGER
#define LARGER(a, b) CHOOSE((a) > (b), a, b)
#define SMALLER(a, b) CHOOSE((a) < (b), a, b)
#endif

INLINE Vector each_lane(double (*function)(double), Vector x) {
  for (int lane = 0; lane < WIDTH; lane++) {
    x[lane] = function(x[lane]);
  }
  return x;
}

#ifndef SQUARE_ROOT
#define SQUARE_ROOT(x) each_lane(sqrt, x)
#endif

// Whether a comparison held in any lane.
INLINE bool any_lane(Bits held) {
#ifdef ANY_BIT
  return ANY_BIT(held) != 0;
#else
  return (held[0] | held[1]) != 0;
#endif
}

// These let a NaN in `x` through, so that a diverged run stays diverged.
INLINE Vector at_least(Vector x, double low) { return LARGER(splat(low), x); }

INLINE Vector clamp(Vector x, double limit) {
  return SMALLER(splat(limit), at_least(x, -limit));
}

INLINE Vector magnitude(Vector x) {
  return (Vector)((Bits)x & ~(Bits)splat(-0.0));
}

INLINE void fill(Lanes *lanes, double value) {
  EACH_VECTOR(v) { AT(*lanes, v) = splat(value); }
}

INLINE void add_multiple(Vector *sum, const Vector *x, double factor,
                         int count) {
  REPEAT(v, count) { sum[v] += x[v] * factor; }
}

// sum = the inner product of x with each lane of w.
KERNEL void dot(const Lanes *w, const double *x, int count, Lanes *sum) {
  for (int tile = 0; tile < VECTORS; tile += TILE) {
    Vector total[TILE] = {{0}};
    for (int j = 0; j < count; j++) {
      REPEAT(v, TILE) { total[v] += AT(w[j], tile + v) * x[j]; }
    }
    REPEAT(v, TILE) { AT(*sum, tile + v) = total[v]; }
  }
}

// The same for the stored values of a row, dense or sparse.
KERNEL void row_dot(const Lanes *w, const Row *row, Lanes *sum) {
  if (!row->columns) {
    dot(w, row->x, row->entries, sum);
    return;
  }
  for (int tile = 0; tile < VECTORS; tile += TILE) {
    Vector total[TILE] = {{0}};
    for (int j = 0; j < row->entries; j++) {
      add_multiple(total, &AT(w[row->columns[j]], tile), row->x[j], TILE);
    }
    REPEAT(v, TILE) { AT(*sum, tile + v) = total[v]; }
  }
}

// product = x times each lane's factor.
KERNEL void outer(const double *x, int count, const Lanes *factor,
                  Lanes *product) {
  for (int j = 0; j < count; j++) {
    const double entry = x[j];
    EACH_VECTOR(v) { AT(product[j], v) = AT(*factor, v) * entry; }
  }
}

// w += the stored values of a row, times each lane's factor.
KERNEL void add_row(Lanes *w, const Row *row, const Lanes *factor) {
  const Lanes held = *factor;
  for (int j = 0; j < row->entries; j++) {
    add_multiple(&AT(w[row_column(row, j)], 0), &AT(held, 0), row->x[j],
                 VECTORS);
  }
}

// y = keep * y + add * x.
KERNEL void combine(Lanes *y, double keep, double add, const Lanes *x,
                    int count) {
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) { AT(y[j], v) = keep * AT(y[j], v) + add * AT(x[j], v); }
  }
}

// y += x times each lane's factor.
INLINE void add_product(Lanes *y, const Lanes *factor, const Lanes *x,
                        int count) {
  const Lanes held = *factor;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) { AT(y[j], v) += AT(held, v) * AT(x[j], v); }
  }
}

// Multiplies each lane of w by its own factor.
KERNEL void rescale(Lanes *w, int count, const Lanes *factor) {
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) { AT(w[j], v) *= AT(*factor, v); }
  }
}

#endif
