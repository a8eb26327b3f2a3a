#include "dataset.h"

enum { DRAWS_AT_ONCE = 1 << 18 };

// A table is shared by all replicates, which only keep an order of its rows.
Dataset dataset_new(const Source *source, Allocate allocate) {
  const size_t count = source->table.count;
  Dataset dataset = {
      .source = source, .table = source->table, .rng = random_new(allocate)};
  if (source->generator) {
    dataset.own_x = allocate(count * source->table.d, sizeof(double));
    dataset.own_y = allocate(count, sizeof(double));
    dataset.table.x = dataset.own_x;
    dataset.table.y = dataset.own_y;
  } else if (source->ordering != ORDER_FIXED) {
    dataset.order = allocate(count, sizeof(int));
  }
  return dataset;
}

void dataset_start(Dataset *dataset, StreamKey key) {
  const int held_out = dataset->table.count - dataset->source->n;
  if (dataset->source->ordering == ORDER_FOLDS && key.replicate > 0) {
    const int folds = (dataset->table.count + held_out - 1) / held_out;
    const int fold = (int)(key.replicate - 1) % folds;
    key.replicate -= fold;
    dataset->turn = fold * held_out;
  }
  random_seed(&dataset->rng, key, STREAM_DATASET);
  const bool is_fixed = !dataset->order && !dataset->own_x;
  dataset->drawn = is_fixed ? dataset->table.count : 0;
  for (int i = 0; dataset->order && i < dataset->table.count; i++) {
    dataset->order[i] = i;
  }
}

static void reverse(int *values, int count) {
  for (int i = 0, j = count - 1; i < j; i++, j--) {
    const int value = values[i];
    values[i] = values[j];
    values[j] = value;
  }
}

// Rows are drawn in order, so a smaller n gets a subset of a larger one's rows.
bool dataset_draw(Dataset *dataset) {
  const Source *source = dataset->source;
  const int count = dataset->table.count;
  const int d = dataset->table.d;
  for (int draws = 0; draws < DRAWS_AT_ONCE && dataset->drawn < count;) {
    const int i = dataset->drawn++;
    if (dataset->order) {
      swap_into(dataset->order, i, random_source(&dataset->rng, i, count));
      draws += 1;
    } else {
      dataset->own_y[i] = source->generator->draw(
          source, &dataset->rng, i, dataset->own_x + (size_t)i * d);
      draws += d;
    }
  }
  if (dataset->drawn == count && dataset->order && dataset->turn > 0) {
    reverse(dataset->order, dataset->turn);
    reverse(dataset->order + dataset->turn, count - dataset->turn);
    reverse(dataset->order, count);
    dataset->turn = 0;
  }
  return dataset->drawn == count;
}
