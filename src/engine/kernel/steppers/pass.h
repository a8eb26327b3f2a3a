// One pass over a linear model's weights for every three steps.
//
// A step that rewrote the weights would wait on memory. So a pass applies the
// last three updates, and takes the margins of the next three rows. Between
// passes, a step that adds c x to the weights adds c x'z to the margin of a
// later row z, which needs no weights at all.
#ifndef SGD_KERNEL_STEPPERS_PASS_H
#define SGD_KERNEL_STEPPERS_PASS_H

#include "kernel/vector.h"

// A pass holds 2 * PASS_ROWS * SPAN vectors in registers, and SPAN more in
// turn. AVX-512 has 32 registers, and the others 16.
enum { PASS_ROWS = 3, SPAN = VECTOR_BYTES == 64 ? 4 : 2 };

typedef struct {
  const double *rows[PASS_ROWS];
  const double *last_rows[PASS_ROWS];
  double products[PASS_ROWS][PASS_ROWS]; // rows[i]'rows[k], for i <= k
  int d;
} Pass;

// A vector whose true value is stored + the sum of pending[i] * rows[i].
typedef struct {
  Lanes
      margins[PASS_ROWS]; // its product with each row, as that row's step comes
  Lanes pending[PASS_ROWS];
  Lanes *stored;
} PassVector;

// Rows are short and unaligned, so they take narrower vectors than lanes do.
enum { ROW_WIDTH = WIDTH < 4 ? WIDTH : 4 };
typedef double RowPart
    __attribute__((vector_size(ROW_WIDTH * sizeof(double)), aligned(8)));

INLINE RowPart part_product(const double *a, const double *b, int j) {
  return *(const RowPart *)(a + j) * *(const RowPart *)(b + j);
}

// Completes a'b from the sum of its whole parts.
INLINE double finish_product(RowPart parts, const double *a, const double *b,
                             int d) {
  double sum = parts[0];
  REPEAT(lane, ROW_WIDTH - 1) { sum += parts[lane + 1]; }
  for (int j = d - d % ROW_WIDTH; j < d; j++) {
    sum += a[j] * b[j];
  }
  return sum;
}

KERNEL double row_product(const double *a, const double *b, int d) {
  RowPart parts = {0};
  for (int j = 0; j + ROW_WIDTH <= d; j += ROW_WIDTH) {
    parts += part_product(a, b, j);
  }
  return finish_product(parts, a, b, d);
}

// Moves on to the rows of `visits`, repeating the first if there are too few.
// The products are taken in one loop, so that their sums overlap.
INLINE void next_pass(Pass *pass, const Visit *visits, int count,
                      bool takes_squares) {
  const double **rows = pass->rows;
  REPEAT(i, PASS_ROWS) {
    pass->last_rows[i] = rows[i];
    rows[i] = visits[i < count ? i : 0].row.x;
  }
  RowPart parts[PASS_ROWS][PASS_ROWS] = {{{0}}};
  for (int j = 0; j + ROW_WIDTH <= pass->d; j += ROW_WIDTH) {
    REPEAT(k, PASS_ROWS) {
      REPEAT(i, k + takes_squares) {
        parts[i][k] += part_product(rows[i], rows[k], j);
      }
    }
  }
  REPEAT(k, PASS_ROWS) {
    REPEAT(i, k + takes_squares) {
      pass->products[i][k] =
          finish_product(parts[i][k], rows[i], rows[k], pass->d);
    }
  }
}

// For SPAN vectors from `first`: applies what is pending along the last rows,
// and takes the margins of the new ones.
INLINE void pass_over_span(const Pass *pass, PassVector *vector, int first,
                           bool takes_margins) {
  const double *last[PASS_ROWS];
  const double *next[PASS_ROWS];
  Vector pending[PASS_ROWS][SPAN];
  Vector margins[PASS_ROWS][SPAN] = {{{0}}};
  REPEAT(i, PASS_ROWS) {
    last[i] = pass->last_rows[i];
    next[i] = pass->rows[i];
    REPEAT(v, SPAN) { pending[i][v] = AT(vector->pending[i], first + v); }
  }
  Lanes *w = vector->stored;
  const int d = pass->d;
  for (int j = 0; j < d; j++) {
    Vector weights[SPAN];
    REPEAT(v, SPAN) { weights[v] = AT(w[j], first + v); }
    REPEAT(i, PASS_ROWS) {
      add_multiple(weights, pending[i], last[i][j], SPAN);
    }
    REPEAT(i, PASS_ROWS * takes_margins) {
      add_multiple(margins[i], weights, next[i][j], SPAN);
    }
    REPEAT(v, SPAN) { AT(w[j], first + v) = weights[v]; }
  }
  REPEAT(i, PASS_ROWS * takes_margins) {
    REPEAT(v, SPAN) { AT(vector->margins[i], first + v) = margins[i][v]; }
  }
}

// Follows next_pass(), whose `count` it takes.
INLINE void pass_over_vector(const Pass *pass, PassVector *vector, int count,
                             bool takes_margins) {
  for (int first = 0; first < VECTORS; first += SPAN) {
    pass_over_span(pass, vector, first, takes_margins);
  }
  for (int i = count; i < PASS_ROWS; i++) {
    fill(&vector->pending[i], 0);
  }
}

// Brings the margins of the later rows up to date with step i.
INLINE void update_later_margins(const Pass *pass, PassVector *vector, int i) {
  REPEAT(later, PASS_ROWS - 1 - i) {
    const int k = i + 1 + later;
    add_multiple(&AT(vector->margins[k], 0), &AT(vector->pending[i], 0),
                 pass->products[i][k], VECTORS);
  }
}

// Gives the lanes patched at step i the margins of their own rows.
KERNEL void patch_margins(const Pass *pass, PassVector *vector, int i,
                          const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      double margin = 0;
      for (int j = 0; j < pass->d; j++) {
        margin += vector->stored[j].lane[lane] * x[j];
      }
      for (int k = 0; k < i; k++) {
        margin += vector->pending[k].lane[lane] *
                  row_product(pass->rows[k], x, pass->d);
      }
      vector->margins[i].lane[lane] = margin;
    }
  }
}

// Moves those lanes along their own rows at once, and not along the shared one.
KERNEL void patch_steps(const Pass *pass, PassVector *vector, int i,
                        const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const double multiple = vector->pending[i].lane[lane];
      vector->pending[i].lane[lane] = 0;
      for (int j = 0; j < pass->d; j++) {
        vector->stored[j].lane[lane] += multiple * x[j];
      }
      for (int k = i + 1; k < PASS_ROWS; k++) {
        vector->margins[k].lane[lane] +=
            multiple * row_product(pass->rows[k], x, pass->d);
      }
    }
  }
}

#endif
