// Turns the index stream into visits, with the rows that differ patched in, and
// hands them to the stepper.
#ifndef SGD_TRAINING_VISITS_H
#define SGD_TRAINING_VISITS_H

#include "trainer.h"

// Trains for a bounded time towards update `until`. Returns false if it cannot
// go on until the schedule's window is filled. The models can be read once
// `done` has reached `until`.
bool trainer_advance(Trainer *trainer, Schedule *schedule, int64_t until);
// As trainer_advance(), but only draws `visits`, and returns how many.
int trainer_draw(Trainer *trainer, Schedule *schedule, int64_t until);

#endif
