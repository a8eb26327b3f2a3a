// A linear model or a network on a page of rows at once: each layer is one
// matrix product, so its weights are read once for all the rows.
#ifndef SGD_KERNEL_MODELS_PAGE_H
#define SGD_KERNEL_MODELS_PAGE_H

#include "kernel/outputs.h"
#include "product.h"

typedef struct {
  const Model *model;
  const Row *rows;
  const double *const *x; // all d values of each, even if it is sparse
  Lanes *work;            // row_work_size() for each
  int count;
} Page;

INLINE Page page_part(Page page, int first, int end) {
  page.work += first * row_work_size(page.model);
  page.count = end - first;
  page.rows += first;
  page.x += first;
  return page;
}

// Where one row's work holds the units of a layer, and the loss's slopes there.
// A hidden layer's units are followed by a 1, for the next layer's biases.
INLINE Lanes *layer_units(const Model *model, Lanes *work, int layer) {
  if (layer == model->depth - 1) {
    return work;
  }
  return work +
         2 * ((size_t)model->outputs + model->layers[layer].first_unit + layer);
}

INLINE Lanes *layer_slopes(const Model *model, Lanes *work, int layer) {
  return layer_units(model, work, layer) + model->layers[layer].units +
         (layer < model->depth - 1);
}

// The same, with a column for each row of the page.
INLINE Matrix page_units(Page page, int layer) {
  return (Matrix){layer_units(page.model, page.work, layer), 1,
                  row_work_size(page.model)};
}

INLINE Matrix page_slopes(Page page, int layer) {
  return (Matrix){layer_slopes(page.model, page.work, layer), 1,
                  row_work_size(page.model)};
}

// What a layer reads. The first has none of these, and reads the page's rows.
INLINE Matrix page_inputs(Page page, int layer) {
  return layer ? page_units(page, layer - 1) : (Matrix){0};
}

INLINE Matrix layer_weights(const Layer *layer, const Lanes *w) {
  return (Matrix){(Lanes *)w + layer->first_weight, layer->inputs, 1};
}

// The layer's units, before their activation.
INLINE void layer_forward(Page page, const Lanes *w, int index) {
  const Layer *layer = &page.model->layers[index];
  multiply(&(Product){.c = page_units(page, index),
                      .a = layer_weights(layer, w),
                      .b = page_inputs(page, index),
                      .height = layer->units,
                      .width = page.count,
                      .depth = layer->inputs,
                      .factor = index ? BY_LANES : BY_COLUMNS,
                      .columns = page.x});
}

// The layer's gradient, summed over the page. The caller says where it goes,
// and lends the room for panels of the page's rows.
INLINE Product layer_gradient(Page page, int index, double *panels) {
  const Layer *layer = &page.model->layers[index];
  const bool is_shared = index == 0;
  if (is_shared) {
    fill_panels(panels, page.x, page.count, layer->inputs);
  }
  return (Product){.a = page_slopes(page, index),
                   .b = transposed(page_inputs(page, index)),
                   .height = layer->units,
                   .width = layer->inputs,
                   .depth = page.count,
                   .factor = is_shared ? BY_PANELS : BY_LANES,
                   .panels = panels};
}

// The outputs of a network, or the slopes in them, times its output scale.
INLINE void scale_outputs(Page page, Matrix values) {
  const Model *model = page.model;
  if (is_linear(model) || model->output_scale == 1) {
    return;
  }
  for (int r = 0; r < page.count; r++) {
    for (int k = 0; k < model->outputs; k++) {
      EACH_VECTOR(v) { AT(*entry_at(values, k, r), v) *= model->output_scale; }
    }
  }
}

// From the first layer's units on to the outputs.
INLINE void finish_forward(Page page, const Lanes *w) {
  const Model *model = page.model;
  for (int layer = 1; layer < model->depth; layer++) {
    const Matrix inputs = page_units(page, layer - 1);
    const int count = model->layers[layer - 1].units;
    for (int r = 0; r < page.count; r++) {
      model->activation->apply(entry_at(inputs, 0, r), count);
      fill(entry_at(inputs, count, r), 1);
    }
    layer_forward(page, w, layer);
  }
  const Matrix outputs = page_units(page, model->depth - 1);
  scale_outputs(page, outputs);
  for (int r = 0; r < page.count; r++) {
    add_offset(model, page.rows[r].offset, entry_at(outputs, 0, r));
  }
}

// From the slopes in the outputs back to those in the first layer's units.
INLINE void page_backward(Page page, const Lanes *w) {
  const Model *model = page.model;
  scale_outputs(page, page_slopes(page, model->depth - 1));
  for (int index = model->depth - 1; index > 0; index--) {
    const Layer *layer = &model->layers[index];
    const Matrix inputs = page_units(page, index - 1);
    const Matrix slopes = page_slopes(page, index - 1);
    multiply(&(Product){.c = slopes,
                        .a = transposed(layer_weights(layer, w)),
                        .b = page_slopes(page, index),
                        .height = layer->inputs - 1,
                        .width = page.count,
                        .depth = layer->units});
    for (int r = 0; r < page.count; r++) {
      model->activation->backward(entry_at(inputs, 0, r), layer->inputs - 1,
                                  entry_at(slopes, 0, r));
    }
  }
}

#endif
