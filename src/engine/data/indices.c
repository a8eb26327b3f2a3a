#include "indices.h"

#include <string.h>

Indices indices_new(const Sampling *sampling, Allocate allocate) {
  Indices indices = {.sampling = sampling,
                     .rng = random_new(allocate),
                     .members = random_new(allocate),
                     .spare_members = random_new(allocate)};
  if (sampling->kind != SAMPLING_UNIFORM) {
    indices.order = allocate(sampling->n, sizeof(int));
  }
  return indices;
}

void indices_start(Indices *indices, StreamKey key, Purpose purpose) {
  random_seed(&indices->rng, key, purpose);
  random_seed(&indices->members, key,
              purpose == STREAM_INDICES ? STREAM_MEMBERS
                                        : STREAM_OTHER_MEMBERS);
  random_seed(&indices->spare_members, key, STREAM_SPARE_MEMBERS);
  indices->visited = 0;
  for (int i = 0; indices->order && i < indices->sampling->n; i++) {
    indices->order[i] = i;
  }
}

void indices_copy(Indices *to, const Indices *from) {
  gsl_rng_memcpy(&to->rng, &from->rng);
  gsl_rng_memcpy(&to->members, &from->members);
  gsl_rng_memcpy(&to->spare_members, &from->spare_members);
  to->visited = from->visited;
  if (from->order) {
    memcpy(to->order, from->order, from->sampling->n * sizeof(int));
  }
}

// Shuffles as it goes, so that an epoch has no pause at its start.
static void draw_without_replacement(Indices *indices, int *positions,
                                     int count) {
  const int n = indices->sampling->n;
  const bool reshuffles = indices->sampling->kind == SAMPLING_RESHUFFLE;
  const int unplaced = indices->sampling->kind == SAMPLING_ALL ? 0 : n;
  const int first = (int)(indices->visited % n);
  // All sources are drawn before any swap, so that cache misses overlap.
  for (int i = 0, at = first; i < count; i++, at = at + 1 == n ? 0 : at + 1) {
    const bool moves = reshuffles || indices->visited + i < unplaced;
    positions[i] = moves ? random_source(&indices->rng, at, n) : at;
    __builtin_prefetch(indices->order + positions[i]);
  }
  for (int i = 0, at = first; i < count; i++, at = at + 1 == n ? 0 : at + 1) {
    positions[i] = swap_into(indices->order, at, positions[i]);
  }
}

void indices_draw(Indices *indices, int *positions, int count) {
  const Sampling *sampling = indices->sampling;
  if (sampling->given) {
    for (int i = 0; i < count; i++) {
      positions[i] = sampling->given[indices->visited + i] - 1;
    }
  } else if (sampling->kind == SAMPLING_UNIFORM) {
    for (int i = 0; i < count; i++) {
      positions[i] = random_below(&indices->rng, sampling->n);
    }
  } else {
    draw_without_replacement(indices, positions, count);
  }
  indices->visited += count;
}
