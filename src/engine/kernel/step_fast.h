// Plain SGD, with or without weight decay, on a linear model with one output.
#ifndef SGD_KERNEL_STEP_FAST_H
#define SGD_KERNEL_STEP_FAST_H

#include "group.h"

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
        margin += group->pulls[k].lane[lane] *
                  row_product(group->rows[k], x, group->d);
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
        group->margins[k].lane[lane] +=
            pull * row_product(group->rows[k], x, group->d);
      }
    }
  }
}

INLINE void take_step(const Block *block, Group *group, int i,
                      const Visit *visit) {
  Lanes y;
  fill(&y, visit->row.y);
  if (visit->patches) {
    patch_margins(group, i, visit->patches, &y);
  }
  const double decay = block->plan->update.weight_decay;
  const double scale = group->scale;
  if (decay > 0) {
    EACH_VECTOR(v) { AT(group->margins[i], v) *= scale; }
  }
  Lanes slope;
  const Model *model = &block->plan->model;
  model->head->slope(model, &group->margins[i], &y, &slope);

  trace_visit(block, visit, &group->margins[i], &slope);

  group->scale *= 1 - visit->step_size * decay;
  if (group->scale < 1e-20) { // too small to divide by, or even turned over
    apply_scale(group);
  }
  const double rate = -visit->step_size / group->scale;
  EACH_VECTOR(v) { AT(group->pulls[i], v) = AT(slope, v) * rate; }
  if (visit->patches) {
    patch_weights(group, i, visit->patches);
  }
  REPEAT(later, GROUP - 1 - i) {
    const int k = i + 1 + later;
    add_multiple(&AT(group->margins[k], 0), &AT(group->pulls[i], 0),
                 group->products[i][k], VECTORS);
  }
}

// A large table is not in the cache, and its rows come in random order. The
// hardware follows a long row by itself once it has seen the start.
INLINE void prefetch_row(const double *x, int d) {
  const int line = CACHE_LINE / sizeof(double);
  for (int j = 0; j < d && j < 16 * line; j += line) {
    __builtin_prefetch(x + j, 0, 2);
  }
  __builtin_prefetch(x + d - 1, 0, 2);
}

KERNEL bool fast_accepts(const Plan *plan) {
  const Update *update = &plan->update;
  const Table *table = &plan->source.table;
  return has_one_margin(&plan->model) && plan->sampling.batch_size == 1 &&
         update->optimizer->states == 0 && !update->average &&
         isinf(update->radius) && isinf(update->clip) && !table->starts &&
         !table->weights && !table->offsets && !plan->model.baseline &&
         !visits_whole_groups(plan);
}

KERNEL void fast_step(Block *block, const Visit *visits, int count) {
  enum { AHEAD = 2 * GROUP };
  Group group = {.w = block->weights, .d = block->plan->model.d, .scale = 1};
  REPEAT(i, GROUP) { group.rows[i] = visits[0].row.x; }
  for (int first = 0; first < count; first += GROUP) {
    next_group(&group, visits + first, count - first);
    REPEAT(i, GROUP) {
      if (first + i + AHEAD < count) {
        prefetch_row(visits[first + i + AHEAD].row.x, group.d);
      }
      if (first + i < count) {
        take_step(block, &group, i, &visits[first + i]);
      }
    }
  }
  next_group(&group, visits, 0);
  if (group.scale != 1) {
    apply_scale(&group);
  }
}

#endif
