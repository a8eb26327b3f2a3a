// A vector of standard normal numbers that is drawn anew for each update. All
// lanes share it.
#ifndef SGD_DATA_NORMALS_H
#define SGD_DATA_NORMALS_H

#include "random.h"
#include <gsl/gsl_randist.h>

typedef struct {
  double *values; // NULL if they are not used, and then `size` is 0
  int size;
  gsl_rng rng;
} Normals;

static inline Normals normals_new(int size, Allocate allocate) {
  return (Normals){allocate(size, sizeof(double)), size, random_new(allocate)};
}

static inline void normals_start(const Normals *normals, StreamKey key,
                                 Purpose purpose) {
  if (normals->values) {
    random_seed(&normals->rng, key, purpose);
  }
}

static inline void normals_draw(const Normals *normals) {
  for (int j = 0; j < normals->size; j++) {
    normals->values[j] = gsl_ran_gaussian_ziggurat(&normals->rng, 1);
  }
}

#endif
