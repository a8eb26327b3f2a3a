// xi_S of each replicate's training rows: the least non-zero eigenvalue of
// X'X / n (Definition 8 and Remark 1 of Zhang et al. 2021).
#ifndef SGD_RAYLEIGH_RAYLEIGH_H
#define SGD_RAYLEIGH_RAYLEIGH_H

#include "plan/kernel.h"
#include "support/crew.h"

typedef struct Rayleigh Rayleigh;

// Item i is replicate i + 1 of `seed`. It writes xi_S to results[2 i]: 0 if all
// rows are zero, NaN if their squares overflow. If it took some eigenvalue for
// zero, it writes the most that this could be to the next entry.
Rayleigh *rayleigh_new(const Kernel *kernel, const Source *source,
                       uint32_t seed, double *results, Allocate allocate);
extern const Job rayleigh_job;

#endif
