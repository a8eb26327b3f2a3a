// Random streams: one for each replicate and purpose, never for each thread.
#ifndef SGD_DATA_RANDOM_H
#define SGD_DATA_RANDOM_H

#include "support/lanes.h"

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef enum {
  STREAM_DATASET,
  STREAM_INDICES,
  STREAM_OTHER_INDICES,
  STREAM_TWINS,
  STREAM_WEIGHTS,
  STREAM_MEMBERS,
  STREAM_OTHER_MEMBERS,
  STREAM_NOISE,
  STREAM_OTHER_NOISE,
  STREAM_SPARE_MEMBERS,
  STREAM_RULE,
  STREAM_OTHER_RULE,
  PURPOSES
} Purpose;

typedef struct {
  uint32_t seed;
  uint32_t replicate;
} StreamKey;

gsl_rng random_new(Allocate allocate);
void random_seed(const gsl_rng *rng, StreamKey key, Purpose purpose);

// Uniform on 0 to bound - 1, by the multiply-and-reject method of Lemire
// (2019). gsl_rng_uniform_int() divides twice a draw, which a step would feel.
static inline int random_below(const gsl_rng *rng, uint32_t bound) {
  uint64_t product = (uint64_t)rng->type->get(rng->state) * bound;
  if ((uint32_t)product < bound) {
    const uint32_t excess = (0U - bound) % bound;
    while ((uint32_t)product < excess) {
      product = (uint64_t)rng->type->get(rng->state) * bound;
    }
  }
  return (int)(product >> 32U);
}

// A step of a Fisher-Yates shuffle fills order[at] from order[at..count). This
// is where it takes from.
static inline int random_source(const gsl_rng *rng, int at, int count) {
  return at + random_below(rng, count - at);
}

// Takes that step, and returns what it placed.
static inline int swap_into(int *order, int at, int from) {
  const int chosen = order[from];
  order[from] = order[at];
  order[at] = chosen;
  return chosen;
}

#endif
