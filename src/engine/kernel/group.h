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

typedef struct {
  const double *rows[GROUP];
  const double *last_rows[GROUP];
  double products[GROUP][GROUP]; // rows[i]'rows[k], for i <= k
  int d;
} Group;

// A vector that moves along the rows: stored + the sum of pulls[i] * rows[i].
typedef struct {
  Lanes margins[GROUP]; // its product with each row, as that row's step comes
  Lanes pulls[GROUP];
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

// Moves on to the rows of `visits`, filling a short group up with the first.
// The products are taken in one loop, so that their sums overlap.
INLINE void next_group(Group *group, const Visit *visits, int count,
                       bool takes_squares) {
  const double **rows = group->rows;
  REPEAT(i, GROUP) {
    group->last_rows[i] = rows[i];
    rows[i] = visits[i < count ? i : 0].row.x;
  }
  RowPart parts[GROUP][GROUP] = {{{0}}};
  for (int j = 0; j + ROW_WIDTH <= group->d; j += ROW_WIDTH) {
    REPEAT(k, GROUP) {
      REPEAT(i, k + takes_squares) {
        parts[i][k] += part_product(rows[i], rows[k], j);
      }
    }
  }
  REPEAT(k, GROUP) {
    REPEAT(i, k + takes_squares) {
      group->products[i][k] =
          finish_product(parts[i][k], rows[i], rows[k], group->d);
    }
  }
}

// For SPAN vectors from `first`: applies the pulls along the last rows, and
// takes the margins of the group's own.
INLINE void pass_over_span(const Group *group, Track *track, int first,
                           bool takes_margins) {
  const double *last[GROUP];
  const double *next[GROUP];
  Vector pulls[GROUP][SPAN];
  Vector margins[GROUP][SPAN] = {{{0}}};
  REPEAT(i, GROUP) {
    last[i] = group->last_rows[i];
    next[i] = group->rows[i];
    REPEAT(v, SPAN) { pulls[i][v] = AT(track->pulls[i], first + v); }
  }
  Lanes *w = track->stored;
  const int d = group->d;
  for (int j = 0; j < d; j++) {
    Vector weights[SPAN];
    REPEAT(v, SPAN) { weights[v] = AT(w[j], first + v); }
    REPEAT(i, GROUP) { add_multiple(weights, pulls[i], last[i][j], SPAN); }
    REPEAT(i, GROUP * takes_margins) {
      add_multiple(margins[i], weights, next[i][j], SPAN);
    }
    REPEAT(v, SPAN) { AT(w[j], first + v) = weights[v]; }
  }
  REPEAT(i, GROUP * takes_margins) {
    REPEAT(v, SPAN) { AT(track->margins[i], first + v) = margins[i][v]; }
  }
}

// Follows next_group(), whose `count` it takes.
INLINE void pass_over_track(const Group *group, Track *track, int count,
                            bool takes_margins) {
  for (int first = 0; first < VECTORS; first += SPAN) {
    pass_over_span(group, track, first, takes_margins);
  }
  for (int i = count; i < GROUP; i++) {
    fill(&track->pulls[i], 0);
  }
}

// Brings the margins of the later rows up to date with the pull of step i.
INLINE void pull_later_margins(const Group *group, Track *track, int i) {
  REPEAT(later, GROUP - 1 - i) {
    const int k = i + 1 + later;
    add_multiple(&AT(track->margins[k], 0), &AT(track->pulls[i], 0),
                 group->products[i][k], VECTORS);
  }
}

// Gives the lanes patched at step i the margins of their own rows.
KERNEL void patch_margins(const Group *group, Track *track, int i,
                          const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      double margin = 0;
      for (int j = 0; j < group->d; j++) {
        margin += track->stored[j].lane[lane] * x[j];
      }
      for (int k = 0; k < i; k++) {
        margin += track->pulls[k].lane[lane] *
                  row_product(group->rows[k], x, group->d);
      }
      track->margins[i].lane[lane] = margin;
    }
  }
}

// Moves those lanes along their own rows at once, and not along the shared one.
KERNEL void patch_pulls(const Group *group, Track *track, int i,
                        const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const double pull = track->pulls[i].lane[lane];
      track->pulls[i].lane[lane] = 0;
      for (int j = 0; j < group->d; j++) {
        track->stored[j].lane[lane] += pull * x[j];
      }
      for (int k = i + 1; k < GROUP; k++) {
        track->margins[k].lane[lane] +=
            pull * row_product(group->rows[k], x, group->d);
      }
    }
  }
}

#endif
