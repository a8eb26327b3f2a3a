// The slopes of the losses of a page's rows, in every unit of the model. A
// layer's gradient at a row is its slopes times its inputs.
#ifndef SGD_KERNEL_STEPPERS_PAGE_SLOPES_H
#define SGD_KERNEL_STEPPERS_PAGE_SLOPES_H

#include "kernel/models/page.h"
#include "kernel/shrink.h"
#include "pass.h"
#include "visit_rows.h"

KERNEL void output_slopes(const Model *model, const Row *row, Lanes *work) {
  Lanes y;
  fill(&y, row->y);
  model->head->slope(model, work, &y, work + model->outputs);
}

// Lanes that do not see the row get 0, even where their slope is not a number.
KERNEL void weigh_slopes(Lanes *slopes, int count, double weight,
                         uint32_t lanes) {
  Lanes factors;
  for (unsigned lane = 0; lane < LANES; lane++) {
    factors.lane[lane] = lanes >> lane & 1U ? weight : 0;
  }
  weigh_lanes(slopes, count, &factors);
}

INLINE Vector sum_of_squares(const Lanes *values, int count, int v) {
  Vector sum = {0};
  for (int k = 0; k < count; k++) {
    sum += AT(values[k], v) * AT(values[k], v);
  }
  return sum;
}

// The norm of an outer product is the product of the two norms.
KERNEL void clip_slopes(Page row, double limit) {
  const Model *model = row.model;
  const double row_square = row_product(*row.x, *row.x, model->d);
  Lanes squares = {{0}};
  for (int index = 0; index < model->depth; index++) {
    const Layer *layer = &model->layers[index];
    const Lanes *slopes = layer_slopes(model, row.work, index);
    EACH_VECTOR(v) {
      Vector inputs = splat(row_square);
      if (index > 0) {
        inputs = 1 + sum_of_squares(layer_units(model, row.work, index - 1),
                                    layer->inputs - 1, v);
      }
      AT(squares, v) += sum_of_squares(slopes, layer->units, v) * inputs;
    }
  }
  if (shrink_factors(&squares, limit)) {
    for (int index = 0; index < model->depth; index++) {
      rescale(layer_slopes(model, row.work, index), model->layers[index].units,
              &squares);
    }
  }
}

// Starts from the first layer's units.
INLINE void take_slopes(const Block *block, Page page, const RowUse *uses) {
  const Model *model = page.model;
  finish_forward(page, block->weights);
  for (int r = 0; r < page.count; r++) {
    Lanes *work = page_part(page, r, r + 1).work;
    output_slopes(model, &page.rows[r], work);
    if (block->trace) {
      trace_row(block, uses[r], work);
    }
    const double weight = page.rows[r].weight * uses[r].share;
    if (weight != 1 || uses[r].lanes != UINT32_MAX) {
      weigh_slopes(work + model->outputs, model->outputs, weight,
                   uses[r].lanes);
    }
  }
  page_backward(page, block->weights);
  const double clip = block->plan->update.clip;
  for (int r = 0; isfinite(clip) && r < page.count; r++) {
    clip_slopes(page_part(page, r, r + 1), clip * uses[r].share);
  }
}

#endif
