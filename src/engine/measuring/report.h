// Lays out the report that a plan asks for, and writes a block's part of it.
#ifndef SGD_MEASURING_REPORT_H
#define SGD_MEASURING_REPORT_H

#include "slots.h"
#include "training/trainer.h"

typedef struct {
  const char *name;
  size_t width;
} Slot;

// Lists the slots of the plan's report, and returns their number.
int report_slots(const Plan *plan, Slot *slots);

// Adds the trainer's block to `out`, which starts as zeros.
void report_block(const Trainer *trainer, double *out);

#endif
