// The update for any model and every variant:
//   v <- momentum v + the batch's mean of clipped gradients
//   w <- project((1 - a decay) w - a v)
#ifndef SGD_KERNEL_STEP_GENERAL_H
#define SGD_KERNEL_STEP_GENERAL_H

#include "shrink.h"

// Each lane's gradient at the row that it sees.
KERNEL void visit_gradient(const Block *block, const Visit *visit,
                           Lanes *gradient) {
  const Model *model = block->model;
  const Architecture *architecture = model->architecture;
  architecture->gradient(model, block->weights, visit->row, block->work,
                         gradient);
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    const bool is_skipped = !patch->row.x;
    if (!is_skipped) {
      architecture->gradient(model, block->weights, patch->row, block->work,
                             block->patched);
    }
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      for (int j = 0; j < model->size; j++) {
        gradient[j].lane[lane] = is_skipped ? 0 : block->patched[j].lane[lane];
      }
    }
  }
  shrink_to_ball(gradient, model->size, block->update->clip);
}

KERNEL void apply_batch(Block *block, double step_size, int rows) {
  const Update *update = block->update;
  const int size = block->model->size;
  const double keep = 1 - step_size * update->weight_decay;
  if (update->momentum > 0) {
    combine(block->velocity, update->momentum, 1. / rows, block->batch, size);
    combine(block->weights, keep, -step_size, block->velocity, size);
  } else {
    combine(block->weights, keep, -step_size / rows, block->batch, size);
  }
  shrink_to_ball(block->weights, size, update->radius);
  if (update->average) {
    const double share = 1 / (double)++block->updates;
    combine(block->mean, 1 - share, share, block->weights, size);
  }
}

KERNEL void general_step(Block *block, const Visit *visits, int count) {
  for (const Visit *visit = visits; visit < visits + count; visit++) {
    if (block->is_mid_batch) {
      visit_gradient(block, visit, block->gradient);
      combine(block->batch, 1, 1, block->gradient, block->model->size);
    } else {
      visit_gradient(block, visit, block->batch);
    }
    block->is_mid_batch = visit->batch_rows == 0;
    if (!block->is_mid_batch) {
      apply_batch(block, visit->step_size, visit->batch_rows);
    }
  }
}

#endif
