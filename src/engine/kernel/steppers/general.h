// The update for any model and every variant, with each gradient written out.
#ifndef SGD_KERNEL_STEPPERS_GENERAL_H
#define SGD_KERNEL_STEPPERS_GENERAL_H

#include "kernel/shrink.h"
#include "optimizers.h"

#include <string.h>

// The batch's sum of gradients comes first, and then scratch for three more.
enum { BATCH_SUM, VISIT_GRADIENT, PATCH_GRADIENT, MEMBER_GRADIENT, GRADIENTS };

typedef struct {
  bool is_mid_batch;
  Lanes gradients[]; // and then each lane's row, for own_gradients()
} General;

static const char *const general_covers[] = {
    ROW_FEATURES,       BATCH_FEATURES,
    MOMENTUM_FEATURES,  "weight decay",
    "projection",       "averaging",
    "clipping",         "Adam",
    "gradient noise",   "candidates",
    RULE_FEATURE,       REVISIT_FEATURE,
    "a preconditioner", NULL};

KERNEL size_t general_memory(const Plan *plan) {
  const size_t count = visits_whole_groups(plan) ? GRADIENTS : MEMBER_GRADIENT;
  const Model *model = &plan->model;
  const size_t rows = model->architecture->own_gradients ? model->d : 0;
  return sizeof(General) + (count * model->size + rows) * sizeof(Lanes);
}

INLINE Lanes *general_gradient(const Block *block, size_t which) {
  General *general = block->memory;
  return general->gradients + which * block->model.size;
}

KERNEL void clipped_gradient(const Block *block, const Row *row,
                             Lanes *gradient) {
  const Model *model = &block->model;
  model->architecture->gradient(model, block->weights, row, block->work,
                                gradient);
  shrink_to_ball(gradient, model->size, block->plan->update.clip);
}

// The gradient at a row or, if it stands for its group, the mean over that.
KERNEL void example_gradient(const Block *block, const Row *row,
                             Lanes *gradient) {
  const Plan *plan = block->plan;
  clipped_gradient(block, row, gradient);
  const Table *table = &plan->source.table;
  const int size =
      visits_whole_groups(plan) ? example_size(table, row->example) : 1;
  for (int i = 1; i < size; i++) {
    Lanes *next = general_gradient(block, MEMBER_GRADIENT);
    const Row member = table_row(table, row->example, i);
    clipped_gradient(block, &member, next);
    combine(gradient, i / (i + 1.), 1 / (i + 1.), next, plan->model.size);
  }
}

// One pass for all the lanes, however many patches the visit has.
KERNEL void patched_gradients(const Block *block, const Visit *visit,
                              Lanes *gradient) {
  const Model *model = &block->model;
  Lanes *x = general_gradient(block, MEMBER_GRADIENT);
  for (int j = 0; j < model->d; j++) {
    fill(&x[j], visit->row.x[j]);
  }
  uint32_t skipped = 0;
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    if (!patch->row.x) {
      skipped |= patch->lanes;
      continue;
    }
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      for (int j = 0; j < model->d; j++) {
        x[j].lane[__builtin_ctz(rest)] = patch->row.x[j];
      }
    }
  }
  model->architecture->own_gradients(model, block->weights, x, gradient);
  for (; skipped; skipped &= skipped - 1) {
    for (int j = 0; j < model->size; j++) {
      gradient[j].lane[__builtin_ctz(skipped)] = 0;
    }
  }
  shrink_to_ball(gradient, model->size, block->plan->update.clip);
}

// Each lane's gradient at the row that it sees.
KERNEL void visit_gradient(const Block *block, const Visit *visit,
                           Lanes *gradient) {
  if (visit->patches && block->model.architecture->own_gradients) {
    patched_gradients(block, visit, gradient);
    return;
  }
  const int size = block->model.size;
  example_gradient(block, &visit->row, gradient);
  Lanes seen[2] = {block->work[0], block->work[1]};
  Lanes *patched = general_gradient(block, PATCH_GRADIENT);
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    const bool is_skipped = !patch->row.x;
    if (!is_skipped) {
      example_gradient(block, &patch->row, patched);
    }
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      for (int j = 0; j < size; j++) {
        gradient[j].lane[lane] = is_skipped ? 0 : patched[j].lane[lane];
      }
      REPEAT(i, 2) { seen[i].lane[lane] = block->work[i].lane[lane]; }
    }
  }
  trace_visit(block, visit, &seen[0], &seen[1]);
}

// What follows the optimizer in an update.
KERNEL void project_and_average(Block *block) {
  if (block->is_revisiting) {
    return;
  }
  const Update *update = &block->plan->update;
  const int size = block->model.size;
  shrink_to_ball(block->weights, size, update->radius);
  if (update->average) {
    const double share = 1 / (double)block->updates;
    combine(block->mean, 1 - share, share, block->weights, size);
  }
}

// A searched dataset is mostly copies of one row, and a formula's gradient
// depends on the row's values alone.
INLINE bool has_same_gradient(const Block *block, const Visit *a,
                              const Visit *b) {
  return block->model.formula && !block->model.head && !a->patches &&
         !b->patches &&
         memcmp(a->row.x, b->row.x, block->model.d * sizeof(double)) == 0;
}

KERNEL void general_step(Block *block, const Visit *visits, int count) {
  const int size = block->model.size;
  General *general = block->memory;
  Lanes *sum = general_gradient(block, BATCH_SUM);
  Lanes *gradient = general_gradient(block, VISIT_GRADIENT);
  const Visit *held = NULL; // the visit of this batch that `gradient` is for
  for (const Visit *visit = visits; visit < visits + count; visit++) {
    if (!general->is_mid_batch) {
      visit_gradient(block, visit, sum);
      held = NULL;
    } else {
      if (!held || !has_same_gradient(block, held, visit)) {
        visit_gradient(block, visit, gradient);
        held = visit;
      }
      combine(sum, 1, 1, gradient, size);
    }
    general->is_mid_batch = visit->batch_rows == 0;
    if (!general->is_mid_batch) {
      Move move;
      next_move(block, visit, &move);
      apply_move(&move, block, 0, size, sum);
      project_and_average(block);
    }
  }
}

#endif
