// The arithmetic on lanes. kernel/ holds one source for it, which is compiled
// once for each instruction set.
#ifndef SGD_PLAN_KERNEL_H
#define SGD_PLAN_KERNEL_H

#include "support/entries.h"
#include "update.h"

typedef struct {
  const char *name;
  const Architecture *architectures; // each table ends with an unnamed entry
  const Head *heads;
  const Activation *activations;
  const Optimizer *optimizers;
  const Stepper *steppers;
  const Operation *operations;
  const struct Sweeper *sweeper;
  const struct AdjointKernel *adjoint;
  void (*dot)(const Lanes *w, const double *x, int count, Lanes *sum);
  // Adds `factor` times the head's loss at these outputs.
  void (*add_value)(const Model *model, const Lanes *out, double y,
                    double factor, Lanes *sum);
} Kernel;

#endif
