#include "random.h"

// The combined Tausworthe generator of L'Ecuyer (1996, 1999): a full 32 bits a
// draw, and a state too small to push weights out of the cache.
gsl_rng random_new(Allocate allocate) {
  return (gsl_rng){.type = gsl_rng_taus2,
                   .state = allocate(1, gsl_rng_taus2->size)};
}

// A bijection of 32-bit words that scatters neighbours.
static uint32_t scatter(uint32_t word) {
  word = (word ^ (word >> 16U)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13U)) * 0xC2B2AE35U;
  return word ^ (word >> 16U);
}

// GSL takes 32 bits of seed, so random seeds would collide. Instead a run
// counts its streams from an origin, and no two of them can be equal. Origins
// are multiples of 2^32 / golden ratio, which keeps nearby seeds far apart:
// seeds 1 to 200 share no stream even at a million replicates each.
void random_seed(const gsl_rng *rng, StreamKey key, Purpose purpose) {
  const uint32_t origin = key.seed * 0x9E3779B9U;
  gsl_rng_set(rng, scatter(origin + key.replicate * PURPOSES + purpose));
}
