// The arithmetic on lanes. kernel/ holds one source for it, which is compiled
// once for each instruction set.
#ifndef SGD_KERNEL_H
#define SGD_KERNEL_H

#include "model.h"

// Windows does not align the stack for AVX registers.
#if defined(__x86_64__) && !defined(_WIN32)
#define SGD_HAS_AVX_KERNELS
#endif

// Some lanes see another row at one training position.
typedef struct Patch {
  uint32_t lanes; // a bit for each
  Row row;
  struct Patch *next; // at the same position
} Patch;

typedef struct {
  Row row;
  const Patch *patches;
  double step_size; // of the update that this visit completes, if any
  int batch_rows;   // rows in that update; 0 if the batch goes on
} Visit;

typedef struct {
  double weight_decay, radius, momentum, clip;
  bool average;
} Update;

// LANES runs of SGD. Only `weights` and `work` are used by the fast step.
typedef struct {
  const Model *model;
  const Update *update;
  Lanes *weights, *velocity, *mean;
  Lanes *batch, *gradient, *patched; // the batch's sum, and two rows' scratch
  Lanes *work;
  int64_t updates;
  bool is_mid_batch;
} Block;

typedef void (*Step)(Block *block, const Visit *visits, int count);

typedef struct {
  const char *name;
  const Architecture *architectures; // both end with an unnamed entry
  const Head *heads;
  Step general_step;
  Step fast_step; // plain SGD, with or without decay, on one linear output
  void (*dot)(const Lanes *w, const double *x, int count, Lanes *sum);
  void (*loss)(const Model *model, const Lanes *w, Row row, Lanes *work,
               Lanes *value);
} Kernel;

// The kernels that this CPU can run, fastest first, and then NULL.
const Kernel *kernel_at(int index);
const Architecture *kernel_architecture(const Kernel *kernel, const char *name);
const Head *kernel_head(const Kernel *kernel, const char *name);

#endif
