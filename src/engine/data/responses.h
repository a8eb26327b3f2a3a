// Reads a dataset's rows without their predictors, one row to a lane, so that a
// head can take LANES different rows in one call.
#ifndef SGD_DATA_RESPONSES_H
#define SGD_DATA_RESPONSES_H

#include "dataset.h"

// A row's weight is its own, divided by the size of its group.
typedef struct {
  Lanes y, offset, weight;
} Responses;

// The next row to read: a position of the dataset, and a row of its group.
typedef struct {
  int position, member;
} Cursor;

// Reads from the cursor, which must be before position `end`, and moves it on.
// Lanes that are left over repeat the last row, with a weight of 0.
static inline void read_responses(const Dataset *dataset, Cursor *cursor,
                                  int end, Responses *rows) {
  Row row = {0};
  for (int lane = 0; lane < LANES; lane++) {
    rows->weight.lane[lane] = 0;
    if (cursor->position < end) {
      const int example = dataset_example(dataset, cursor->position);
      const int size = example_size(&dataset->table, example);
      row = table_row(&dataset->table, example, cursor->member);
      rows->weight.lane[lane] = row.weight / size;
      if (++cursor->member == size) {
        *cursor = (Cursor){cursor->position + 1, 0};
      }
    }
    rows->y.lane[lane] = row.y;
    rows->offset.lane[lane] = row.offset;
  }
}

#endif
