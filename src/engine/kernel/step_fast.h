// Plain SGD on a linear model with one output.
//
// A step that rewrote the weights would wait on memory, so steps go in groups.
// One pass over the weights applies the last group's updates and takes the next
// group's margins. Within a group, a step that adds pull * x to the weights adds
// pull * x'z to the margin of a later row z, which needs no weights at all.
//
// Weight decay is the same in all lanes, so it is kept as one factor: the true
// weights are scale * w.
#ifndef SGD_KERNEL_STEP_FAST_H
#define SGD_KERNEL_STEP_FAST_H

#include "vector.h"

// A pass keeps 2 * GROUP * SPAN vectors in registers: AVX-512 has 32, others 16.
#ifndef GG
#define GG (VECTOR_BYTES == 64 ? 4 : 2)
#endif
#ifndef SS
#define SS 2
#endif
enum { GROUP = GG, SPAN = SS, PREFETCH_AHEAD = 8 };

typedef struct {
  Lanes margins[GROUP];
  Lanes pulls[GROUP]; // not yet applied to the weights
  const double *rows[GROUP];
  Lanes *w;
  int d;
  double scale;
} Group;

// Applies the group's pulls, and moves it on to the rows of `visits`. A short
// group is filled with copies of its first row, whose pulls stay 0.
INLINE void next_group(Group *group, const Visit *visits, int count) {
  const double *last[GROUP];
  const double *next[GROUP];
  REPEAT(i, GROUP) {
    last[i] = group->rows[i];
    next[i] = group->rows[i] = visits[i < count ? i : 0].row.x;
  }
  Lanes *w = group->w;
  const int d = group->d;
  for (int first = 0; first < VECTORS; first += SPAN) {
    Vector pulls[GROUP][SPAN];
    Vector margins[GROUP][SPAN];
    REPEAT(i, GROUP) REPEAT(v, SPAN) {
      pulls[i][v] = AT(group->pulls[i], first + v);
      margins[i][v] = splat(0);
    }
    for (int j = 0; j < d; j++) {
      Vector weights[SPAN];
      REPEAT(v, SPAN) { weights[v] = AT(w[j], first + v); }
      REPEAT(i, GROUP) REPEAT(v, SPAN) {
        weights[v] += pulls[i][v] * last[i][j];
      }
      REPEAT(i, GROUP) REPEAT(v, SPAN) {
        margins[i][v] += weights[v] * next[i][j];
      }
      REPEAT(v, SPAN) { AT(w[j], first + v) = weights[v]; }
    }
    REPEAT(i, GROUP) REPEAT(v, SPAN) {
      AT(group->margins[i], first + v) = margins[i][v];
      AT(group->pulls[i], first + v) = splat(0);
    }
  }
}

// Rows are short and unaligned, so they take narrower vectors than lanes do.
enum { ROW_WIDTH = WIDTH < 4 ? WIDTH : 4 };
typedef double RowVector
    __attribute__((vector_size(ROW_WIDTH * sizeof(double)), aligned(8)));

INLINE double add_up(RowVector parts, const double *a, const double *b, int j, int d) {
  double sum = parts[0] + parts[1];
  if (ROW_WIDTH == 4) sum += parts[2 % ROW_WIDTH] + parts[3 % ROW_WIDTH];
  for (; j < d; j++) {
    sum += a[j] * b[j];
  }
  return sum;
}

KERNEL double row_product(const double *a, const double *b, int d) {
  RowVector parts = {0};
  int j = 0;
  for (; j + ROW_WIDTH <= d; j += ROW_WIDTH) {
    parts += *(const RowVector *)(a + j) * *(const RowVector *)(b + j);
  }
  return add_up(parts, a, b, j, d);
}

INLINE void row_products(const Group *group, double products[GROUP][GROUP]) {
  RowVector parts[GROUP][GROUP];
  const int d = group->d;
  REPEAT(i, GROUP) REPEAT(k, GROUP) { parts[i][k] = (RowVector){0}; }
  int j = 0;
  for (; j + ROW_WIDTH <= d; j += ROW_WIDTH) {
    REPEAT(i, GROUP) REPEAT(k, GROUP) {
      if (k > i) parts[i][k] += *(const RowVector *)(group->rows[i] + j) * *(const RowVector *)(group->rows[k] + j);
    }
  }
  REPEAT(i, GROUP) REPEAT(k, GROUP) {
    if (k > i) products[i][k] = add_up(parts[i][k], group->rows[i], group->rows[k], j, d);
  }
}

// Gives the lanes patched at step i their own rows' margin and response.
KERNEL void patch_margins(Group *group, int i, const Patch *patch, Lanes *y) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest && x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      double margin = 0;
      for (int j = 0; j < group->d; j++) {
        margin += group->w[j].lane[lane] * x[j];
      }
      for (int k = 0; k < i; k++) {
        margin += group->pulls[k].lane[lane] * row_product(group->rows[k], x, group->d);
      }
      group->margins[i].lane[lane] = margin;
      y->lane[lane] = patch->row.y;
    }
  }
}

// Moves those lanes along their own rows at once, and not along the shared one.
KERNEL void patch_weights(Group *group, int i, const Patch *patch) {
  for (; patch; patch = patch->next) {
    const double *x = patch->row.x;
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const double pull = group->pulls[i].lane[lane];
      group->pulls[i].lane[lane] = 0;
      for (int j = 0; x && j < group->d; j++) {
        group->w[j].lane[lane] += pull * x[j];
      }
      for (int k = i + 1; x && k < GROUP; k++) {
        group->margins[k].lane[lane] += pull * row_product(group->rows[k], x, group->d);
      }
    }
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

INLINE void take_step(const Block *block, Group *group, int i, const Visit *visit, const double *products) {
  Lanes y;
  fill(&y, visit->row.y);
  if (visit->patches) {
    patch_margins(group, i, visit->patches, &y);
  }
  Lanes *margin = &group->margins[i];
  Lanes *pull = &group->pulls[i];
  const double scale = group->scale;
  if (scale != 1) EACH_VECTOR(v) { AT(*margin, v) *= scale; }
  group->scale *= 1 - visit->step_size * block->update->weight_decay;
  Lanes slope;
  block->model->head->slope(block->model, margin, &y, &slope);
  if (group->scale < 1e-20) { // too small to divide by, or even turned over
    apply_scale(group);
  }
  const double rate = -visit->step_size / group->scale;
  EACH_VECTOR(v) { AT(*pull, v) = AT(slope, v) * rate; }
  if (visit->patches) {
    patch_weights(group, i, visit->patches);
  }
  REPEAT(k, GROUP) {
    if (k > i) { const double product = products[k]; EACH_VECTOR(v) { AT(group->margins[k], v) += AT(*pull, v) * product; } }
  }
}

KERNEL void fast_step(Block *block, const Visit *visits, int count) {
  Group group = {.w = block->weights, .d = block->model->d, .scale = 1};
  REPEAT(i, GROUP) { group.rows[i] = visits[0].row.x; }
  for (int first = 0;; first += GROUP) {
    next_group(&group, first < count ? visits + first : visits, count - first);
    if (first >= count) break;
    double products[GROUP][GROUP];
    row_products(&group, products);
    REPEAT(i, GROUP) {
      if (first + i + PREFETCH_AHEAD < count) {
        const double *x = visits[first + i + PREFETCH_AHEAD].row.x;
        for (int j = 0; j < group.d + 7 && j < 128; j += 8) __builtin_prefetch(x + j, 0, 2);
      }
      if (first + i < count) take_step(block, &group, i, &visits[first + i], products[i]);
    }
  }
  if (group.scale != 1) {
    apply_scale(&group);
  }
}

#endif
