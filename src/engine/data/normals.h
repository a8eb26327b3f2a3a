// A vector of standard normal numbers that is drawn anew for each update. All
// lanes share it, unless they are independent runs.
#ifndef SGD_DATA_NORMALS_H
#define SGD_DATA_NORMALS_H

#include "random.h"

#include <stdbool.h>

typedef struct {
  double *values; // `width` numbers for each of `size` entries; NULL if unused
  gsl_rng *rngs;
  int size, width;
} Normals;

Normals normals_new(int size, bool is_shared, Allocate allocate);
// These two do nothing to normals that are unused.
void normals_start(const Normals *normals, StreamKey key, Purpose purpose);
void normals_draw(const Normals *normals);

#endif
