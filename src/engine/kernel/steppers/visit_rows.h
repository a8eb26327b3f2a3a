// A visit as a list of rows, each for some of the lanes.
#ifndef SGD_KERNEL_STEPPERS_VISIT_ROWS_H
#define SGD_KERNEL_STEPPERS_VISIT_ROWS_H

#include "kernel/vector.h"

// How a row enters its batch.
typedef struct {
  uint32_t lanes;     // those that see it
  double share;       // of its example; 1 unless that is a whole group
  const Visit *visit; // to trace
} RowUse;

KERNEL void trace_row(const Block *block, RowUse use, const Lanes *work) {
  Trace *trace = &block->trace[use.visit - block->visits];
  for (unsigned lane = 0; lane < 2; lane++) {
    if (use.lanes >> lane & 1U) {
      trace->margin[lane] = work[0].lane[lane];
      trace->slope[lane] = work[1].lane[lane];
    }
  }
}

typedef void (*TakeRow)(Block *block, const Row *row, RowUse use);

// A row or, if it stands for its group, all the rows of that.
INLINE void take_example(Block *block, const Row *row, RowUse use,
                         TakeRow take) {
  const Table *table = &block->plan->source.table;
  if (!visits_whole_groups(block->plan)) {
    take(block, row, use);
    return;
  }
  const int size = example_size(table, row->example);
  use.share /= size;
  for (int i = 0; i < size; i++) {
    const Row member = table_row(table, row->example, i);
    take(block, &member, use);
  }
}

INLINE void take_visit(Block *block, const Visit *visit, TakeRow take) {
  uint32_t lanes = UINT32_MAX;
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    lanes &= ~patch->lanes;
    if (patch->row.x) {
      take_example(block, &patch->row, (RowUse){patch->lanes, 1, visit}, take);
    }
  }
  take_example(block, &visit->row, (RowUse){lanes, 1, visit}, take);
}

#endif
