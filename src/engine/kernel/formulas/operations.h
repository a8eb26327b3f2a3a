// The loop of each operation that a program may have. R/compile-operations.R
// has their derivatives, under the same names.
#ifndef SGD_KERNEL_FORMULAS_OPERATIONS_H
#define SGD_KERNEL_FORMULAS_OPERATIONS_H

#include "functions.h"

// The elements of one argument.
typedef struct {
  const double *at;
  ptrdiff_t stride;
  bool is_shared;
} Argument;

INLINE Argument argument(const Instruction *self, const Space *spaces, int i) {
  const Operand operand = self->operands[i];
  const Space space = spaces[operand.space];
  return (Argument){space.at + operand.offset * space.width,
                    operand.step * space.width, space.width == 1};
}

// TILE vectors of element j, from `first` on.
INLINE void read_tile(Argument from, ptrdiff_t j, int first, Vector *tile) {
  const double *at = from.at + j * from.stride;
  if (from.is_shared) {
    REPEAT(v, TILE) { tile[v] = splat(*at); }
  } else {
    REPEAT(v, TILE) { tile[v] = ((const Vector *)at)[first + v]; }
  }
}

INLINE double read_lane(Argument from, ptrdiff_t j, int lane) {
  return from.at[j * from.stride + (from.is_shared ? 0 : lane)];
}

typedef Vector (*Elementwise)(Vector x, Vector y, Vector z);

// The result may be in the place of an argument.
INLINE void map_elements(const Instruction *self, const Space *spaces,
                         int count, int arity, Elementwise function) {
  Lanes *result = result_of(self, spaces);
  Argument arguments[3];
  REPEAT(i, arity) { arguments[i] = argument(self, spaces, 1 + i); }
  for (int j = 0; j < count; j++) {
    for (int first = 0; first < VECTORS; first += TILE) {
      Vector in[3][TILE] = {{{0}}};
      REPEAT(i, arity) { read_tile(arguments[i], j, first, in[i]); }
      REPEAT(v, TILE) {
        AT(result[j], first + v) = function(in[0][v], in[1][v], in[2][v]);
      }
    }
  }
}

#define LOOP(name)                                                             \
  KERNEL void name##_loop(const Instruction *self, const Space *spaces,        \
                          int count)

// Defines name_loop() from an expression in the first `arity` of x, y and z.
#define ELEMENTWISE(name, arity, expression)                                   \
  INLINE Vector name##_element(Vector x, Vector y, Vector z) {                 \
    (void)y, (void)z;                                                          \
    return (expression);                                                       \
  }                                                                            \
  LOOP(name) { map_elements(self, spaces, count, arity, name##_element); }

ELEMENTWISE(copy, 1, x)
ELEMENTWISE(add, 2, x + y)
ELEMENTWISE(subtract, 2, x - y)
ELEMENTWISE(multiply, 2, (x * y))
ELEMENTWISE(divide, 2, x / y)
ELEMENTWISE(power, 2, full_power(x, y))
ELEMENTWISE(remainder, 2, full_remainder(x, y))
ELEMENTWISE(square, 1, (x * x))
ELEMENTWISE(add_product, 3, x + y * z)
ELEMENTWISE(subtract_product, 3, x - y * z)
ELEMENTWISE(guarded_product, 2, blend(either_zero(x, y), splat(0), (x * y)))
ELEMENTWISE(less, 2, TRUTH(x < y, x, y))
ELEMENTWISE(at_most, 2, TRUTH(x <= y, x, y))
ELEMENTWISE(equal, 2, TRUTH(x == y, x, y))
ELEMENTWISE(both, 2, blend(either_zero(x, y), splat(0), TRUTH(x != 0, x, y)))
ELEMENTWISE(exp, 1, full_exp(x))
ELEMENTWISE(expm1, 1, full_expm1(x))
ELEMENTWISE(log, 1, full_log(x))
ELEMENTWISE(log1p, 1, full_log1p(x))
ELEMENTWISE(sqrt, 1, SQUARE_ROOT(x))
ELEMENTWISE(abs, 1, magnitude(x))
ELEMENTWISE(sign, 1, CHOOSE(x > 0, splat(1), CHOOSE(x < 0, splat(-1), x)))
ELEMENTWISE(floor, 1, each_lane(floor, x))
ELEMENTWISE(sin, 1, each_lane(sin, x))
ELEMENTWISE(cos, 1, each_lane(cos, x))
ELEMENTWISE(tanh, 1, full_tanh(x))
ELEMENTWISE(cosh, 1, full_cosh(x))
ELEMENTWISE(plogis, 1, 1 / (1 + full_exp(-x)))
ELEMENTWISE(pmin, 2, blend(is_nan(y), y, SMALLER(y, x)))
ELEMENTWISE(pmax, 2, blend(is_nan(y), y, LARGER(y, x)))
ELEMENTWISE(ifelse, 3, blend(is_nan(x), x, CHOOSE(x == 0, z, y)))
ELEMENTWISE(share_if_less, 3, share_if_less(x, y, z))
ELEMENTWISE(finite_or, 2, CHOOSE(magnitude(x) < INFINITY, x, y))

// The sum of one argument, or of the products of two.
INLINE void sum_elements(const Instruction *self, const Space *spaces,
                         int count, int arity) {
  const Argument left = argument(self, spaces, 1);
  const Argument right = argument(self, spaces, arity);
  Lanes *result = result_of(self, spaces);
  for (int first = 0; first < VECTORS; first += TILE) {
    Vector total[TILE] = {{0}};
    for (int j = 0; j < count; j++) {
      Vector x[TILE];
      Vector y[TILE];
      read_tile(left, j, first, x);
      read_tile(right, j, first, y);
      REPEAT(v, TILE) { total[v] += x[v] * (arity == 2 ? y[v] : splat(1)); }
    }
    REPEAT(v, TILE) { AT(*result, first + v) = total[v]; }
  }
}

LOOP(sum) { sum_elements(self, spaces, count, 1); }
LOOP(dot) { sum_elements(self, spaces, count, 2); }

KERNEL void point_at_nan(Argument from, int count, Lanes *index) {
  for (int j = 0; j < count; j++) {
    for (int lane = 0; lane < LANES; lane++) {
      if (isnan(read_lane(from, j, lane))) {
        index->lane[lane] = j;
      }
    }
  }
}

// The index, from 0, of the first largest element, or of one that is NaN. A sum
// is the cheapest way to learn that there is none.
LOOP(which_max) {
  const Argument from = argument(self, spaces, 1);
  Lanes *result = result_of(self, spaces);
  Bits has_nan = {0};
  for (int first = 0; first < VECTORS; first += TILE) {
    Vector best[TILE];
    Vector index[TILE] = {{0}};
    Vector total = {0};
    read_tile(from, 0, first, best);
    for (int j = 0; j < count; j++) {
      Vector x[TILE];
      read_tile(from, j, first, x);
      total += (x[0] + x[1]) + (x[2] + x[3]);
      REPEAT(v, TILE) {
        index[v] = CHOOSE(x[v] > best[v], splat(j), index[v]);
        best[v] = LARGER(x[v], best[v]);
      }
    }
    has_nan |= is_nan(total);
    REPEAT(v, TILE) { AT(*result, first + v) = index[v]; }
  }
  if (any_lane(has_nan)) {
    point_at_nan(from, count, result);
  }
}

// Whatever number the program has for an index, it stays inside the vector.
INLINE int read_index(Argument index, int lane, int count) {
  const double j = read_lane(index, 0, lane);
  return j >= 0 && j < count ? (int)j : 0;
}

// Each lane's own element of a vector.
LOOP(pick) {
  const Argument from = argument(self, spaces, 1);
  const Argument index = argument(self, spaces, 2);
  Lanes *result = result_of(self, spaces);
  for (int lane = 0; lane < LANES; lane++) {
    result->lane[lane] = read_lane(from, read_index(index, lane, count), lane);
  }
}

// The next two add to their first argument, which is often in place already.
INLINE Lanes *start_from_first(const Instruction *self, const Space *spaces,
                               int count) {
  Lanes *result = result_of(self, spaces);
  const Argument first = argument(self, spaces, 1);
  if (first.at != result->lane || first.stride == 0) {
    copy_loop(self, spaces, count);
  }
  return result;
}

LOOP(add_at) {
  const Argument index = argument(self, spaces, 2);
  const Argument term = argument(self, spaces, 3);
  Lanes *result = start_from_first(self, spaces, count);
  for (int lane = 0; lane < LANES; lane++) {
    result[read_index(index, lane, count)].lane[lane] +=
        read_lane(term, 0, lane);
  }
}

LOOP(add_terms) {
  const Terms terms = self->terms;
  const Argument from = argument(self, spaces, 2);
  Lanes *result = start_from_first(self, spaces, count);
  for (int first = 0; first < VECTORS; first += TILE) {
    for (int i = 0; i < terms.count;) {
      const int to = terms.to[i];
      Vector total[TILE];
      REPEAT(v, TILE) { total[v] = AT(result[to], first + v); }
      for (; i < terms.count && terms.to[i] == to; i++) {
        Vector x[TILE];
        read_tile(from, terms.from[i], first, x);
        add_multiple(total, x, terms.by[i], TILE);
      }
      REPEAT(v, TILE) { AT(result[to], first + v) = total[v]; }
    }
  }
}

static const Operation operations[] = {
    {"copy", "ee", copy_loop},
    {"gradient", "ee", copy_loop},
    {"+", "eee", add_loop},
    {"-", "eee", subtract_loop},
    {"*", "eee", multiply_loop},
    {"/", "eee", divide_loop},
    {"^", "eee", power_loop},
    {"%%", "eee", remainder_loop},
    {"square", "ee", square_loop},
    {"add_product", "eeee", add_product_loop},
    {"subtract_product", "eeee", subtract_product_loop},
    {"guarded_product", "eee", guarded_product_loop},
    {"<", "eee", less_loop},
    {"<=", "eee", at_most_loop},
    {"==", "eee", equal_loop},
    {"&", "eee", both_loop},
    {"exp", "ee", exp_loop},
    {"expm1", "ee", expm1_loop},
    {"log", "ee", log_loop},
    {"log1p", "ee", log1p_loop},
    {"sqrt", "ee", sqrt_loop},
    {"abs", "ee", abs_loop},
    {"sign", "ee", sign_loop},
    {"floor", "ee", floor_loop},
    {"sin", "ee", sin_loop},
    {"cos", "ee", cos_loop},
    {"tanh", "ee", tanh_loop},
    {"cosh", "ee", cosh_loop},
    {"plogis", "ee", plogis_loop},
    {"pmin", "eee", pmin_loop},
    {"pmax", "eee", pmax_loop},
    {"ifelse", "eeee", ifelse_loop},
    {"share_if_less", "eeee", share_if_less_loop},
    {"finite_or", "eee", finite_or_loop},
    {"sum", "se", sum_loop},
    {"dot", "see", dot_loop},
    {"which_max", "se", which_max_loop},
    {"pick", "ses", pick_loop},
    {"add_at", "eess", add_at_loop},
    {"add_terms", "eet", add_terms_loop},
    {0}};

#endif
