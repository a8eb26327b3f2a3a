// Any update of a linear model or a network, a page of rows at a time.
//
// Rows queue until their batch ends or they fill a page. A patch is one more
// row, which only its own lanes see. The gradient is a matrix product, and the
// optimizer takes each piece of it while that is still in the nearest cache.
//
// Small batches of plain SGD share a page, and so one pass over the first
// layer's weights. A step that adds multiple * x to a unit's weights adds
// multiple * x'z to that unit at a later row z, which needs no weights at all.
#ifndef SGD_KERNEL_STEPPERS_LAYERED_H
#define SGD_KERNEL_STEPPERS_LAYERED_H

#include "general.h"
#include "page_slopes.h"

enum {
  // The weights of a unit that the optimizer takes at a time: whole panels.
  PIECE_WIDTH = 4 * TILE_ACROSS,
  SHARING_ROWS = 16 // the most that share a page, as the cost is quadratic
};

typedef struct {
  Move moves[MOST_PAGE_ROWS]; // of the batches that have ended
  Row rows[MOST_PAGE_ROWS];
  const double *x[MOST_PAGE_ROWS];
  RowUse uses[MOST_PAGE_ROWS];
  int count, room;
  int ends[MOST_PAGE_ROWS]; // the row after each batch
  int batches;
  bool has_sum; // an earlier page held some rows of the first batch
  // The sum of their gradients, or else scratch. After it come the page's rows:
  // their panels, and then sparse ones in full.
  Lanes sum[];
} Queue;

INLINE double *queue_panels(const Block *block) {
  Queue *queue = block->memory;
  return (double *)(queue->sum + block->model.size);
}

// The numbers that a row takes in panels, the last of which may not be full.
INLINE size_t panel_length(const Model *model) {
  return (size_t)model->d + TILE_ACROSS;
}

INLINE Page queued_page(const Block *block, int first, int end) {
  Queue *queue = block->memory;
  return (Page){.model = &block->model,
                .rows = queue->rows + first,
                .x = queue->x + first,
                .work = block->work,
                .count = end - first};
}

// Adds the layer's gradient to the batch's sum. With a move, that completes the
// sum, and the optimizer takes it.
KERNEL void descend(Block *block, Page page, int index, const Move *move) {
  Queue *queue = block->memory;
  const Layer *layer = &page.model->layers[index];
  Product whole = layer_gradient(page, index, queue_panels(block));
  whole.c = layer_weights(layer, queue->sum);
  whole.keep = queue->has_sum;
  if (!move) {
    multiply(&whole);
    return;
  }
  const Optimizer *optimizer = block->plan->update.optimizer;
  const Lanes *state = optimizer->states ? block->state : block->weights;
  const int most_units = whole.factor == BY_LANES ? TILE_DOWN : 1;
  Product piece = whole;
  for (int i = 0; i < whole.height; i += most_units) {
    piece.height = smaller(most_units, whole.height - i);
    piece.a.at = entry_at(whole.a, i, 0);
    for (int j = 0; j < whole.width; j += PIECE_WIDTH) {
      const int at = layer->first_weight + i * layer->inputs + j;
      piece.width = smaller(PIECE_WIDTH, whole.width - j);
      if (whole.factor == BY_LANES) {
        piece.b.at = entry_at(whole.b, 0, j);
      } else {
        piece.panels = whole.panels + (size_t)j * whole.depth;
      }
      piece.c = queue->has_sum ? (Matrix){queue->sum + at, layer->inputs, 1}
                               : (Matrix){queue->sum, piece.width, 1};
      piece.ahead[0] = block->weights + at + PIECE_WIDTH;
      piece.ahead[1] = state + at + PIECE_WIDTH;
      multiply(&piece);
      for (int k = 0; k < piece.height; k++) {
        apply_move(move, block, at + k * layer->inputs, piece.width,
                   entry_at(piece.c, k, 0));
      }
    }
  }
}

// Queued rows of one batch. Without a move, the batch goes on.
KERNEL void run_batch(Block *block, int first, int end, const Move *move) {
  Queue *queue = block->memory;
  const Page page = queued_page(block, first, end);
  layer_forward(page, block->weights, 0);
  take_slopes(block, page, queue->uses + first);
  const bool is_whole = block->plan->update.optimizer->needs_all_weights;
  for (int layer = page.model->depth - 1; layer >= 0; layer--) {
    descend(block, page, layer, is_whole ? NULL : move);
  }
  if (move && is_whole) {
    apply_move(move, block, 0, page.model->size, queue->sum);
  }
  if (move) {
    project_and_average(block);
  }
  queue->has_sum = !move;
}

// Brings the first layer's units at rows `first` to `end` up to date. Its true
// weights are scale * w + the sum over earlier rows of multiple * slope * x.
KERNEL void catch_up(Page page, int first, int end, double scale,
                     const double *multiples) {
  const Page later = page_part(page, first, end);
  double products[MOST_PAGE_ROWS][SHARING_ROWS];
  const double *columns[MOST_PAGE_ROWS];
  for (int r = 0; r < later.count; r++) {
    columns[r] = products[r];
    for (int s = 0; s < first; s++) {
      products[r][s] =
          multiples[s] * row_product(later.x[r], page.x[s], page.model->d);
    }
  }
  multiply(&(Product){.c = page_units(later, 0),
                      .a = page_slopes(page, 0),
                      .height = page.model->layers[0].units,
                      .width = later.count,
                      .depth = first,
                      .keep = scale,
                      .factor = BY_COLUMNS,
                      .columns = columns});
}

// All the queued batches that have ended, which are of plain SGD.
KERNEL void run_batches(Block *block) {
  const Queue *queue = block->memory;
  const Model *model = &block->model;
  const Page page = queued_page(block, 0, queue->ends[queue->batches - 1]);
  layer_forward(page, block->weights, 0);
  double multiples[MOST_PAGE_ROWS];
  double scale = 1;
  for (int b = 0, first = 0; b < queue->batches; first = queue->ends[b++]) {
    const Move *move = &queue->moves[b];
    const Page batch = page_part(page, first, queue->ends[b]);
    catch_up(page, first, queue->ends[b], scale, multiples);
    take_slopes(block, batch, queue->uses + first);
    for (int layer = 1; layer < model->depth; layer++) {
      descend(block, batch, layer, move);
    }
    const double keep = move->keep.lane[0];
    scale *= keep;
    for (int r = 0; r < queue->ends[b]; r++) {
      multiples[r] =
          r < first ? multiples[r] * keep : -move->rate.lane[0] * move->share;
    }
  }
  for (int r = 0; r < page.count; r++) {
    Lanes multiple;
    fill(&multiple, multiples[r]);
    rescale(entry_at(page_slopes(page, 0), 0, r), model->layers[0].units,
            &multiple);
  }
  Product update = layer_gradient(page, 0, queue_panels(block));
  update.c = layer_weights(model->layers, block->weights);
  update.keep = scale;
  multiply(&update);
}

KERNEL void layered_settle(Block *block) {
  Queue *queue = block->memory;
  const int ended = queue->batches ? queue->ends[queue->batches - 1] : 0;
  if (queue->batches > 1) {
    run_batches(block);
  } else if (queue->batches == 1) {
    run_batch(block, 0, ended, queue->moves);
  }
  if (queue->count > ended) {
    run_batch(block, ended, queue->count, NULL);
  }
  queue->count = queue->batches = 0;
}

KERNEL const double *write_in_full(const Model *model, const Row *row,
                                   double *x) {
  for (int j = 0; j < model->d; j++) {
    x[j] = model->shift ? -model->shift[j] : 0;
  }
  for (int j = 0; j < row->entries; j++) {
    x[row->columns[j]] += row->x[j];
  }
  return x;
}

KERNEL void queue_row(Block *block, const Row *row, RowUse use) {
  const Model *model = &block->model;
  Queue *queue = block->memory;
  if (queue->count == queue->room) {
    layered_settle(block);
  }
  const size_t r = queue->count++;
  double *full_rows = queue_panels(block) + queue->room * panel_length(model);
  queue->rows[r] = *row;
  queue->uses[r] = use;
  queue->x[r] = row->columns
                    ? write_in_full(model, row, full_rows + r * model->d)
                    : row->x;
}

// The features under which several small batches can share a page.
static const char *const page_sharing_covers[] = {
    ROW_FEATURES, BATCH_FEATURES, "weight decay", "clipping", NULL};

KERNEL void layered_step(Block *block, const Visit *visits, int count) {
  const bool shares_pages =
      !uncovered_feature(block->plan, page_sharing_covers);
  Queue *queue = block->memory;
  queue->room = page_rows(&block->model);
  for (const Visit *visit = visits; visit < visits + count; visit++) {
    take_visit(block, visit, queue_row);
    if (visit->batch_rows > 0) {
      next_move(block, visit, &queue->moves[queue->batches]);
      queue->ends[queue->batches++] = queue->count;
      if (!shares_pages || queue->has_sum ||
          queue->count + visit->batch_rows > SHARING_ROWS) {
        layered_settle(block);
      }
    }
  }
  if (block->trace) {
    layered_settle(block);
  }
}

static const char *const layered_covers[] = {
    ROW_FEATURES,       BATCH_FEATURES,
    MOMENTUM_FEATURES,  "weight decay",
    "projection",       "averaging",
    "clipping",         "Adam",
    "gradient noise",   "candidates",
    RULE_FEATURE,       REVISIT_FEATURE,
    "a preconditioner", NULL};

KERNEL bool layered_suits(const Plan *plan) { return plan->model.depth > 0; }

KERNEL size_t layered_memory(const Plan *plan) {
  const Model *model = &plan->model;
  const size_t full_length = plan->source.table.starts ? model->d : 0;
  const size_t row = (panel_length(model) + full_length) * sizeof(double);
  return sizeof(Queue) + model->size * sizeof(Lanes) + page_rows(model) * row;
}

#endif
