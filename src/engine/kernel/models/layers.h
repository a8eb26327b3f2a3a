// Linear models and networks: a linear model is a network with no hidden layer.
#ifndef SGD_KERNEL_MODELS_LAYERS_H
#define SGD_KERNEL_MODELS_LAYERS_H

#include "kernel/elementary.h"
#include "page.h"

#include <string.h>

KERNEL void tanh_apply(Lanes *units, int count) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) { AT(units[k], v) = vector_tanh(AT(units[k], v)); }
  }
}

KERNEL void tanh_backward(const Lanes *units, int count, Lanes *slopes) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) {
      AT(slopes[k], v) *= 1 - AT(units[k], v) * AT(units[k], v);
    }
  }
}

KERNEL void relu_apply(Lanes *units, int count) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) { AT(units[k], v) = at_least(AT(units[k], v), 0); }
  }
}

KERNEL void relu_backward(const Lanes *units, int count, Lanes *slopes) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) {
      AT(slopes[k], v) =
          CHOOSE(AT(units[k], v) > 0, AT(slopes[k], v), splat(0));
    }
  }
}

INLINE size_t unit_weights(const Layer *layer, int unit) {
  return layer->first_weight + (size_t)unit * layer->inputs;
}

// The first layer's units, in time for the row's stored values alone.
KERNEL void sparse_forward(const Model *model, const Lanes *w, const Row *row,
                           Lanes *units) {
  for (int k = 0; k < model->layers[0].units; k++, w += model->d) {
    row_dot(w, row, &units[k]);
    if (model->shift) {
      Lanes product;
      if (model->shift_products) {
        product = model->shift_products[k];
      } else {
        dot(w, model->shift, model->d, &product);
      }
      combine(&units[k], 1, -1, &product, 1);
    }
  }
}

KERNEL void layers_forward(const Model *model, const Lanes *w, const Row *rows,
                           int count, Lanes *work) {
  const double *x[MOST_PAGE_ROWS];
  const Page page = {
      .model = model, .rows = rows, .x = x, .work = work, .count = count};
  for (int r = 0; r < count; r++) {
    x[r] = rows[r].x;
    if (rows->columns) {
      sparse_forward(model, w, &rows[r], entry_at(page_units(page, 0), 0, r));
    }
  }
  if (!rows->columns) {
    layer_forward(page, w, 0);
  }
  finish_forward(page, w);
}

// Writes the layer's gradient, and the slopes in its inputs.
KERNEL void layer_backward(const Layer *layer, const Lanes *w,
                           const Lanes *inputs, const Lanes *slopes,
                           double weight, Lanes *input_slopes,
                           Lanes *gradient) {
  const int bias = layer->inputs - 1;
  memset(input_slopes, 0, bias * sizeof(Lanes));
  for (int k = 0; k < layer->units; k++) {
    const size_t at = unit_weights(layer, k);
    Lanes slope;
    outer(&weight, 1, &slopes[k], &slope);
    for (int j = 0; j < bias; j++) {
      EACH_VECTOR(v) {
        AT(gradient[at + j], v) = AT(slope, v) * AT(inputs[j], v);
        AT(input_slopes[j], v) += AT(slope, v) * AT(w[at + j], v);
      }
    }
    gradient[at + bias] = slope;
  }
}

KERNEL void first_layer_backward(const Model *model, const Row *row,
                                 const Lanes *slopes, double weight,
                                 Lanes *gradient) {
  for (int k = 0; k < model->layers[0].units; k++, gradient += model->d) {
    Lanes slope;
    outer(&weight, 1, &slopes[k], &slope);
    if (!row->columns) {
      outer(row->x, model->d, &slope, gradient);
      continue;
    }
    for (int j = 0; j < model->d; j++) {
      const double entry = model->shift ? -model->shift[j] : 0;
      outer(&entry, 1, &slope, &gradient[j]);
    }
    add_row(gradient, row, &slope);
  }
}

// Leaves the outputs and their unweighted slopes in `work`.
KERNEL void layers_gradient(const Model *model, const Lanes *w, const Row *row,
                            Lanes *work, Lanes *gradient) {
  Lanes y;
  fill(&y, row->y);
  layers_forward(model, w, row, 1, work);
  model->head->slope(model, work, &y, work + model->outputs);
  // It enters once, at the last layer.
  double weight = row->weight * (is_linear(model) ? 1 : model->output_scale);
  for (int layer = model->depth - 1; layer > 0; layer--) {
    const Lanes *inputs = layer_units(model, work, layer - 1);
    Lanes *input_slopes = layer_slopes(model, work, layer - 1);
    layer_backward(&model->layers[layer], w, inputs,
                   layer_slopes(model, work, layer), weight, input_slopes,
                   gradient);
    model->activation->backward(inputs, model->layers[layer - 1].units,
                                input_slopes);
    weight = 1;
  }
  first_layer_backward(model, row, layer_slopes(model, work, 0), weight,
                       gradient);
}

KERNEL void add_value(const Model *model, const Lanes *out, double y,
                      double factor, Lanes *sum) {
  Lanes response;
  Lanes value;
  fill(&response, y);
  model->head->value(model, out, &response, &value);
  add_multiple(&AT(*sum, 0), &AT(value, 0), factor, VECTORS);
}

KERNEL double network_sd(const Model *model, int index) {
  const Layer *layer = &model->layers[model->depth - 1];
  while (index < layer->first_weight) {
    layer--;
  }
  return 1 / sqrt(layer->inputs);
}

#endif
