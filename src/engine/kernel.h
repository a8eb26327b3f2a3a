// The arithmetic on lanes. kernel/ holds one source for it, which is compiled
// once for each instruction set.
#ifndef SGD_KERNEL_H
#define SGD_KERNEL_H

#include "bounds/sweep.h"
#include "update.h"

// Windows does not align the stack for AVX registers. Defining
// SGD_PORTABLE_ONLY leaves out the other kernels, for a quicker build.
#if defined(__x86_64__) && !defined(_WIN32) && !defined(SGD_PORTABLE_ONLY)
#define SGD_HAS_AVX_KERNELS
#endif

typedef struct {
  const char *name;
  const Architecture *architectures; // each table ends with an unnamed entry
  const Head *heads;
  const Activation *activations;
  const Optimizer *optimizers;
  const Stepper *steppers;
  const Operation *operations;
  const Sweeper *sweeper;
  const struct AdjointKernel *adjoint;
  void (*dot)(const Lanes *w, const double *x, int count, Lanes *sum);
  // Adds `factor` times the head's loss at these outputs.
  void (*add_value)(const Model *model, const Lanes *out, double y,
                    double factor, Lanes *sum);
} Kernel;

// The kernels that this CPU can run, fastest first, and then NULL.
const Kernel *kernel_at(int index);
bool stepper_accepts(const Stepper *stepper, const Plan *plan);

// The entry of that name, or NULL, in a table whose entries begin with one.
#define FIND_ENTRY(table, name) find_entry(table, sizeof *(table), name)
const void *find_entry(const void *table, size_t entry_size, const char *name);

#endif
