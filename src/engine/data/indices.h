// The stream of training positions that SGD visits. It can be started again and
// then repeats itself, so it is never stored.
#ifndef SGD_DATA_INDICES_H
#define SGD_DATA_INDICES_H

#include "random.h"

#include <stdbool.h>

typedef enum {
  SAMPLING_UNIFORM,
  SAMPLING_RESHUFFLE,
  SAMPLING_PERMUTATION,
  SAMPLING_ALL // gradient descent: a batch is every position, in order
} SamplingKind;

typedef struct {
  SamplingKind kind;
  int n;
  int batch_size;
  const int *given; // positions from 1, in place of random ones; or NULL
} Sampling;

typedef struct {
  const Sampling *sampling;
  int *order; // n positions, unless sampling is uniform
  int64_t visited;
  gsl_rng rng;
  // Apart, so that groups leave the positions as they are.
  gsl_rng members, spare_members;
} Indices;

Indices indices_new(const Sampling *sampling, Allocate allocate);
void indices_start(Indices *indices, StreamKey key, Purpose purpose);
void indices_copy(Indices *to, const Indices *from);
void indices_draw(Indices *indices, int *positions, int count);

// For the next visit to a group: which of its rows, as a number in [0, 1).
static inline double indices_member(Indices *indices) {
  return gsl_rng_uniform(&indices->members);
}

// The same for a group that replaces it. Were the two to share a number, the
// order of their rows would decide how alike the twins' rows are.
static inline double indices_spare_member(Indices *indices) {
  return gsl_rng_uniform(&indices->spare_members);
}

// How many rows the first `steps` updates visit. Without replacement, the last
// batch of an epoch takes the rows that are left.
static inline int64_t sampling_visits(const Sampling *sampling, int64_t steps) {
  const int64_t size = sampling->batch_size;
  if (size == 1 || sampling->kind == SAMPLING_UNIFORM) {
    return steps * size;
  }
  const int64_t epoch = (sampling->n + size - 1) / size;
  return steps / epoch * sampling->n + steps % epoch * size;
}

#endif
