// Plain SGD on a linear model with one output. Each pass over the weights both
// applies one row and takes the next row's margins. Weight decay is the same in
// all lanes, so it is kept as one factor: the true weights are scale * w.
#ifndef SGD_KERNEL_STEP_FAST_H
#define SGD_KERNEL_STEP_FAST_H

#include "vector.h"

// w += x * pull; margin = next'w.
INLINE void update_and_dot(Lanes *w, int d, const double *x, const Lanes *pull,
                           const double *next, Lanes *margin) {
  for (int tile = 0; tile < VECTORS; tile += TILE) {
    Vector factor[TILE];
    Vector total[TILE] = {{0}};
    EACH_IN_TILE(v) { factor[v] = AT(*pull, tile + v); }
    for (int j = 0; j < d; j++) {
      const double now = x[j];
      const double then = next[j];
      EACH_IN_TILE(v) {
        const Vector weight = AT(w[j], tile + v) + factor[v] * now;
        AT(w[j], tile + v) = weight;
        total[v] += weight * then;
      }
    }
    EACH_IN_TILE(v) { AT(*margin, tile + v) = total[v]; }
  }
}

// Gives the patched lanes their own rows' margin and response.
KERNEL void patch_margins(const Lanes *w, int d, const Patch *patch,
                          Lanes *margin, Lanes *y) {
  for (; patch; patch = patch->next) {
    for (uint32_t rest = patch->lanes; rest && patch->row.x; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      double sum = 0;
      for (int j = 0; j < d; j++) {
        sum += w[j].lane[lane] * patch->row.x[j];
      }
      margin->lane[lane] = sum;
      y->lane[lane] = patch->row.y;
    }
  }
}

// Updates the patched lanes along their own rows, and not along the shared one.
KERNEL void patch_weights(Lanes *w, int d, const Patch *patch, Lanes *pull) {
  for (; patch; patch = patch->next) {
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const double factor = pull->lane[lane];
      for (int j = 0; patch->row.x && j < d; j++) {
        w[j].lane[lane] += factor * patch->row.x[j];
      }
      pull->lane[lane] = 0;
    }
  }
}

KERNEL void apply_scale(Lanes *w, int d, double scale) {
  Lanes factor;
  fill(&factor, scale);
  rescale(w, d, &factor);
}

KERNEL void fast_step(Block *block, const Visit *visits, int count) {
  const Model *model = block->model;
  const double decay = block->update->weight_decay;
  const int d = model->d;
  Lanes *w = block->weights;
  Lanes margin;
  Lanes y;
  Lanes pull;
  double scale = 1;

  dot(w, visits[0].row.x, d, &margin);
  for (int i = 0; i < count; i++) {
    const Visit *visit = &visits[i];
    fill(&y, visit->row.y);
    if (visit->patches) {
      patch_margins(w, d, visit->patches, &margin, &y);
    }
    EACH_VECTOR(v) { AT(margin, v) *= scale; }
    model->head->slope(model, &margin, &y, &pull);

    scale *= 1 - visit->step_size * decay;
    if (scale < 1e-20) { // too small to divide by; steps can even turn it over
      apply_scale(w, d, scale);
      scale = 1;
    }
    const double rate = -visit->step_size / scale;
    EACH_VECTOR(v) { AT(pull, v) *= rate; }
    if (visit->patches) {
      patch_weights(w, d, visit->patches, &pull);
    }
    const Visit *next = i + 1 < count ? visit + 1 : visit;
    update_and_dot(w, d, visit->row.x, &pull, next->row.x, &margin);
  }
  if (scale != 1) {
    apply_scale(w, d, scale);
  }
}

#endif
