// A linear model's steps, taken a few at a time.
//
// A step that rewrote the weights would wait on memory. So one pass over them
// applies the last group's updates and takes the next group's margins. Within a
// group, a step that adds pull * x to the weights adds pull * x'z to the margin
// of a later row z, which needs no weights at all.
#ifndef SGD_KERNEL_GROUP_H
#define SGD_KERNEL_GROUP_H

#include "vector.h"

// A pass holds 2 * GROUP * SPAN vectors in registers, and SPAN more in turn.
// AVX-512 has 32 registers, and the others 16.
enum { GROUP = 3, SPAN = VECTOR_BYTES == 64 ? 4 : 2 };

// Weight decay is the same in all lanes, so it is kept as one factor: the true
// weights are scale * (w + the sum of pulls[i] * rows[i]).
typedef struct {
  Lanes margins[GROUP]; // of each row, before scaling
  Lanes pulls[GROUP];
  double products[GROUP][GROUP]; // rows[i]'rows[k], for i < k
  const double *rows[GROUP];
  Lanes *w;
  int d;
  double scale;
} Group;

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

// All in one loop, so that the sums overlap.
INLINE void take_products(Group *group) {
  const double *const *rows = group->rows;
  RowPart parts[GROUP][GROUP] = {{{0}}};
  for (int j = 0; j + ROW_WIDTH <= group->d; j += ROW_WIDTH) {
    REPEAT(k, GROUP) {
      REPEAT(i, k) { parts[i][k] += part_product(rows[i], rows[k], j); }
    }
  }
  REPEAT(k, GROUP) {
    REPEAT(i, k) {
      group->products[i][k] =
          finish_product(parts[i][k], rows[i], rows[k], group->d);
    }
  }
}

// For SPAN vectors from `first`: applies the pulls along the `last` rows, and
// takes the margins of the group's own.
INLINE void pass_over_weights(Group *group, const double *const *last,
                              int first) {
  const double *next[GROUP];
  Vector pulls[GROUP][SPAN];
  Vector margins[GROUP][SPAN] = {{{0}}};
  REPEAT(i, GROUP) {
    next[i] = group->rows[i];
    REPEAT(v, SPAN) { pulls[i][v] = AT(group->pulls[i], first + v); }
  }
  Lanes *w = group->w;
  const int d = group->d;
  for (int j = 0; j < d; j++) {
    Vector weights[SPAN];
    REPEAT(v, SPAN) { weights[v] = AT(w[j], first + v); }
    REPEAT(i, GROUP) { add_multiple(weights, pulls[i], last[i][j], SPAN); }
    REPEAT(i, GROUP) { add_multiple(margins[i], weights, next[i][j], SPAN); }
    REPEAT(v, SPAN) { AT(w[j], first + v) = weights[v]; }
  }
  REPEAT(i, GROUP) {
    REPEAT(v, SPAN) { AT(group->margins[i], first + v) = margins[i][v]; }
  }
}

// Applies the group's pulls, and moves on to the rows of `visits`. A short
// group is filled up with its first row, and pulls of 0.
INLINE void next_group(Group *group, const Visit *visits, int count) {
  const double *last[GROUP];
  REPEAT(i, GROUP) {
    last[i] = group->rows[i];
    group->rows[i] = visits[i < count ? i : 0].row.x;
  }
  for (int first = 0; first < VECTORS; first += SPAN) {
    pass_over_weights(group, last, first);
  }
  take_products(group);
  for (int i = count; i < GROUP; i++) {
    fill(&group->pulls[i], 0);
  }
}

KERNEL void apply_scale(Group *group) {
  Lanes factor;
  fill(&factor, group->scale);
  rescale(group->w, group->d, &factor);
  rescale(group->pulls, GROUP, &factor);
  rescale(group->margins, GROUP, &factor);
  group->scale = 1;
}

#endif
