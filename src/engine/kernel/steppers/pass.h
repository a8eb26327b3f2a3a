// A linear model's steps, taken three at a time: a triple.
//
// A step that rewrote the weights would wait on memory. So one pass over them
// applies the last triple's updates and takes the next triple's margins. Within
// a triple, a step that adds pull * x to the weights adds pull * x'z to the
// margin of a later row z, which needs no weights at all.
#ifndef SGD_KERNEL_STEPPERS_PASS_H
#define SGD_KERNEL_STEPPERS_PASS_H

#include "kernel/vector.h"

// A pass holds 2 * TRIPLE * SPAN vectors in registers, and SPAN more in turn.
// AVX-512 has 32 registers, and the others 16.
enum { TRIPLE = 3, SPAN = VECTOR_BYTES == 64 ? 4 : 2 };

typedef struct {
  const double *rows[TRIPLE];
  const double *last_rows[TRIPLE];
  double products[TRIPLE][TRIPLE]; // rows[i]'rows[k], for i <= k
  int d;
} Triple;

// A vector that moves along the rows: stored + the sum of pulls[i] * rows[i].
typedef struct {
  Lanes margins[TRIPLE]; // its product with each row, as that row's step comes
  Lanes pulls[TRIPLE];
  Lanes *stored;
} Track;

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

// Moves on to the rows of `visits`, filling a short triple up with the first.
// The products are taken in one loop, so that their sums overlap.
INLINE void next_triple(Triple *triple, const Visit *visits, int count,
                        bool takes_squares) {
  const double **rows = triple->rows;
  REPEAT(i, TRIPLE) {
    triple->last_rows[i] = rows[i];
    rows[i] = visits[i < count ? i : 0].row.x;
  }
  RowPart parts[TRIPLE][TRIPLE] = {{{0}}};
  for (int j = 0; j + ROW_WIDTH <= triple->d; j += ROW_WIDTH) {
    REPEAT(k, TRIPLE) {
      REPEAT(i, k + takes_squares) {
        parts[i][k] += part_product(rows[i], rows[k], j);
      }
    }
  }
  REPEAT(k, TRIPLE) {
    REPEAT(i, k + takes_squares) {
      triple->products[i][k] =
          finish_product(parts[i][k], rows[i], rows[k], triple->d);
    }
  }
}

// For SPAN vectors from `first`: applies the pulls along the last rows, and
// takes the margins of the triple's own.
INLINE void pass_over_span(const Triple *triple, Track *track, int first,
                           bool takes_margins) {
  const double *last[TRIPLE];
  const double *next[TRIPLE];
  Vector pulls[TRIPLE][SPAN];
  Vector margins[TRIPLE][SPAN] = {{{0}}};
  REPEAT(i, TRIPLE) {
    last[i] = triple->last_rows[i];
    next[i] = triple->rows[i];
    REPEAT(v, SPAN) { pulls[i][v] = AT(track->pulls[i], first + v); }
  }
  Lanes *w = track->stored;
  const int d = triple->d;
  for (int j = 0; j < d; j++) {
    Vector weights[SPAN];
    REPEAT(v, SPAN) { weights[v] = AT(w[j], first + v); }
    REPEAT(i, TRIPLE) { add_multiple(weights, pulls[i], last[i][j], SPAN); }
    REPEAT(i, TRIPLE * takes_margins) {
      add_multiple(margins[i], weights, next[i][j], SPAN);
    }
    REPEAT(v, SPAN) { AT(w[j], first + v) = weights[v]; }
  }
  REPEAT(i, TRIPLE * takes_margins) {
    REPEAT(v, SPAN) { AT(track->margins[i], first + v) = margins[i][v]; }
  }
}

// Follows next_triple(), whose `count` it takes.
INLINE void pass_over_track(const Triple *triple, Track *track, int count,
                            bool takes_margins) {
  for (int first = 0; first < VECTORS; first += SPAN) {
    pass_over_span(triple, track, first, takes_margins);
  }
  for (int i = count; i < TRIPLE; i++) {
    fill(&track->pulls[i], 0);
  }
}

// Brings the margins of the later rows up to date with the pull of step i.
INLINE void pull_later_margins(const Triple *triple, Track *track, int i) {
  REPEAT(later, TRIPLE - 1 - i) {
    const int k = i + 1 + later;
    add_multiple(&AT(track->margins[k], 0), &AT(track->pulls[i], 0),
                 triple->products[i][k], VECTORS);
  }
}

// Gives the lanes patched at step i the margins of their own rows.
KERNEL void patch_margins(const Triple *triple, Track *track, int i,
                          const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      double margin = 0;
      for (int j = 0; j < triple->d; j++) {
        margin += track->stored[j].lane[lane] * x[j];
      }
      for (int k = 0; k < i; k++) {
        margin += track->pulls[k].lane[lane] *
                  row_product(triple->rows[k], x, triple->d);
      }
      track->margins[i].lane[lane] = margin;
    }
  }
}

// Moves those lanes along their own rows at once, and not along the shared one.
KERNEL void patch_pulls(const Triple *triple, Track *track, int i,
                        const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const double pull = track->pulls[i].lane[lane];
      track->pulls[i].lane[lane] = 0;
      for (int j = 0; j < triple->d; j++) {
        track->stored[j].lane[lane] += pull * x[j];
      }
      for (int k = i + 1; k < TRIPLE; k++) {
        track->margins[k].lane[lane] +=
            pull * row_product(triple->rows[k], x, triple->d);
      }
    }
  }
}

#endif
