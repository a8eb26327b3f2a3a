// Where rows come from, and the dataset of one replicate.
#ifndef SGD_DATA_DATASET_H
#define SGD_DATA_DATASET_H

#include "random.h"
#include "rows.h"

typedef struct Source Source;

// Writes row `index` of a dataset to x, and returns its y.
typedef struct {
  const char *name;
  int d;                     // 0 if any will do
  int parameters;            // how many it reads ...
  int parameters_per_column; // ... and how many more for each column
  double (*draw)(const Source *source, const gsl_rng *rng, int index,
                 double *x);
} Generator;

// What a replicate does to the examples of a table. With folds, consecutive
// replicates share one shuffle and take turns, until all have been held out.
typedef enum { ORDER_FIXED, ORDER_SHUFFLED, ORDER_FOLDS } Ordering;

// The first n examples of a dataset are for training; the rest are held out.
struct Source {
  Table table;                // x and y are unused with a generator
  const Generator *generator; // NULL for a table
  const double *parameters;   // the generator's
  Ordering ordering;
  int n;
  // For a generator from outside the engine. Only the main thread may draw it.
  void *context;
};

typedef struct {
  const Source *source;
  Table table;
  int *order;            // the table's example at each position, unless fixed
  double *own_x, *own_y; // the table, if generated
  int drawn;             // rows placed or generated so far
  int turn;              // how far a fold rotates the shuffled order
  gsl_rng rng;
} Dataset;

const Generator *generator_find(const char *name);

Dataset dataset_new(const Source *source, Allocate allocate);
void dataset_start(Dataset *dataset, StreamKey key);
// Does a bounded part of the draw, and says whether it is complete.
bool dataset_draw(Dataset *dataset);

static inline bool dataset_waits(const Dataset *dataset) {
  return dataset->source->context && dataset->drawn < dataset->table.count;
}

static inline int dataset_example(const Dataset *dataset, int position) {
  return dataset->order ? dataset->order[position] : position;
}

// The first row at a position, which without groups is the only one.
static inline Row dataset_row(const Dataset *dataset, int position) {
  return table_row(&dataset->table, dataset_example(dataset, position), 0);
}

#endif
