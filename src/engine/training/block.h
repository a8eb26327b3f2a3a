// The memory of a Block (plan/update.h), and its state before the first update.
#ifndef SGD_TRAINING_BLOCK_H
#define SGD_TRAINING_BLOCK_H

#include "plan/plan.h"

Block block_new(const Plan *plan, const Visit *visits, Allocate allocate);
// `stream` is the run's index stream, each of which has noise of its own.
void block_start(Block *block, StreamKey key, Purpose stream);

#endif
