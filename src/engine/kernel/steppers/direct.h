// One dense row a step on a linear model, for what margin.h does not take:
// candidates, and several outputs. Every step passes over the weights, and
// takes the next row's margins on the way. On a small model that is twice as
// fast as layered.h.
#ifndef SGD_KERNEL_STEPPERS_DIRECT_H
#define SGD_KERNEL_STEPPERS_DIRECT_H

#include "factors.h"
#include "kernel/outputs.h"
#include "optimizers.h"

#include <string.h>

static const char *const direct_covers[] = {ROW_FEATURES, "weight decay",
                                            "averaging", "candidates", NULL};

// Plain steps on a larger model are faster by the page.
KERNEL bool direct_suits(const Plan *plan) {
  const bool can_share_pages =
      !plan->update.average && !plan->candidates.decays;
  return is_linear(&plan->model) && !plan->source.table.starts &&
         plan->bounds.replicates == 0 &&
         (!can_share_pages || plan->model.size <= 100);
}

// Room for the lanes' patched rows, at this visit and the next.
KERNEL size_t direct_memory(const Plan *plan) {
  return 2 * sizeof(Lanes) * plan->model.d;
}

// A visit's rows: one `shared` by all lanes, or else each lane's `own`.
typedef struct {
  Lanes y, weight, offset;
  const double *shared;
  Lanes *own;
} Inputs;

INLINE void read_visit(const Block *block, const Visit *visit, Inputs *inputs) {
  const int d = block->model.d;
  inputs->shared = visit->patches ? NULL : visit->row.x;
  fill(&inputs->y, visit->row.y);
  fill(&inputs->weight, visit->row.weight);
  fill(&inputs->offset, visit->row.offset);
  for (int j = 0; visit->patches && j < d; j++) {
    fill(&inputs->own[j], visit->row.x[j]);
  }
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const Row *row = patch->row.x ? &patch->row : &visit->row;
      inputs->y.lane[lane] = row->y;
      inputs->offset.lane[lane] = row->offset;
      inputs->weight.lane[lane] = patch->row.weight; // 0 if it is skipped
      for (int j = 0; j < d; j++) {
        inputs->own[j].lane[lane] = row->x[j];
      }
    }
  }
}

// Constants, so that each form of pass is compiled apart.
typedef struct {
  bool is_shared, is_next_shared, averages;
} PassForm;

INLINE Vector input_at(const double *shared, const Lanes *own, bool is_shared,
                       int j, int v) {
  if (is_shared) {
    return splat(shared[j]);
  }
  return AT(own[j], v);
}

// For one output: w <- keep w + multiple x, and then its margin at the next
// rows. Stores are what a pass waits for, so only every second one `averages`:
// it adds w to `sum` as it was before and as it is after.
INLINE void direct_pass(PassForm form, int d, const Lanes *keep,
                        const Lanes *multiple, const Inputs *now,
                        const Inputs *next, Lanes *w, Lanes *sum,
                        Lanes *margin) {
  const double *const shared[] = {now->shared, next->shared};
  const Lanes *const own[] = {now->own, next->own};
  for (int first = 0; first < VECTORS; first += TILE) {
    Vector keeps[TILE];
    Vector multiples[TILE];
    Vector margins[TILE] = {{0}};
    REPEAT(v, TILE) {
      keeps[v] = AT(*keep, first + v);
      multiples[v] = AT(*multiple, first + v);
    }
    for (int j = 0; j < d; j++) {
      Vector old[TILE];
      Vector moved[TILE];
      REPEAT(v, TILE) {
        old[v] = AT(w[j], first + v);
        moved[v] = keeps[v] * old[v] +
                   multiples[v] * input_at(shared[0], own[0], form.is_shared, j,
                                           first + v);
        margins[v] += moved[v] * input_at(shared[1], own[1],
                                          form.is_next_shared, j, first + v);
      }
      REPEAT(v, TILE * form.averages) {
        AT(sum[j], first + v) += old[v] + moved[v];
      }
      REPEAT(v, TILE) { AT(w[j], first + v) = moved[v]; }
    }
    REPEAT(v, TILE) { AT(*margin, first + v) = margins[v]; }
  }
}

// The multiples follow the margins in the block's work.
INLINE void direct_passes(Block *block, PassForm form, const Lanes *keep,
                          const Inputs *now, const Inputs *next) {
  const int d = block->model.d;
  const int outputs = block->model.outputs;
  for (size_t k = 0; k < (size_t)outputs; k++) {
    direct_pass(form, d, keep, &block->work[outputs + k], now, next,
                block->weights + k * d,
                form.averages ? block->mean + k * d : NULL, &block->work[k]);
  }
}

INLINE void choose_pass(Block *block, bool averages, const Lanes *keep,
                        const Inputs *now, const Inputs *next) {
  if (now->shared && next->shared) {
    direct_passes(block, (PassForm){true, true, averages}, keep, now, next);
  } else if (now->shared) {
    direct_passes(block, (PassForm){true, false, averages}, keep, now, next);
  } else if (next->shared) {
    direct_passes(block, (PassForm){false, true, averages}, keep, now, next);
  } else {
    direct_passes(block, (PassForm){false, false, averages}, keep, now, next);
  }
}

KERNEL void direct_step(Block *block, const Visit *visits, int count) {
  const Model *model = &block->model;
  Lanes *multiples = block->work + model->outputs;
  Inputs inputs[2];
  inputs[0].own = block->memory;
  inputs[1].own = inputs[0].own + model->d;
  mean_to_sum(block);
  // A pass that moves nothing takes the first margins.
  Move move;
  fill(&move.keep, 1);
  memset(multiples, 0, model->outputs * sizeof(Lanes));
  read_visit(block, visits, inputs);
  choose_pass(block, false, &move.keep, inputs, inputs);
  for (int i = 0; i < count; i++) {
    Inputs *now = &inputs[i % 2];
    Inputs *next = i + 1 < count ? &inputs[1 - i % 2] : now;
    if (next != now) {
      read_visit(block, &visits[i + 1], next);
    }
    next_move(block, &visits[i], &move);
    add_offsets(model, &now->offset, block->work);
    model->head->slope(model, block->work, &now->y, multiples);
    EACH_VECTOR(v) { AT(now->weight, v) *= -AT(move.rate, v); }
    weigh_lanes(multiples, model->outputs, &now->weight);
    if (block->mean && i % 2) {
      choose_pass(block, true, &move.keep, now, next);
    } else {
      choose_pass(block, false, &move.keep, now, next);
    }
  }
  if (block->mean) {
    const double share = 1 / (double)block->updates;
    combine(block->mean, share, count % 2 * share, block->weights, model->size);
  }
}

#endif
