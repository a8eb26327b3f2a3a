// The runs of a replicate see the same row at almost every step, so they are
// trained side by side: each weight is stored once for each of LANES runs.
#ifndef SGD_SUPPORT_LANES_H
#define SGD_SUPPORT_LANES_H

#include <stddef.h>
#include <stdint.h>

enum { LANES = 32, CACHE_LINE = 64 };

typedef struct {
  _Alignas(CACHE_LINE) double lane[LANES];
} Lanes;

static inline Lanes same_lanes(double value) {
  Lanes lanes;
  for (int lane = 0; lane < LANES; lane++) {
    lanes.lane[lane] = value;
  }
  return lanes;
}

// A bit for each of the first `count` lanes.
static inline uint32_t first_lanes(unsigned count) {
  return (uint32_t)(((uint64_t)1 << count) - 1);
}

static inline int smaller(int a, int b) { return a < b ? a : b; }

// Asks for memory that is needed soon. The hardware follows a long stretch by
// itself once it has seen the start.
static inline __attribute__((always_inline)) void prefetch(const void *start,
                                                           size_t bytes) {
  const char *memory = start;
  for (size_t at = 0; at < bytes && at < (size_t)16 * CACHE_LINE;
       at += CACHE_LINE) {
    __builtin_prefetch(memory + at, 0, 2);
  }
}

// The same for a row, which need not start at the start of a cache line.
static inline __attribute__((always_inline)) void prefetch_row(const double *x,
                                                               int entries) {
  prefetch(x, (entries - 1) * sizeof(double) + CACHE_LINE);
}

// Returns zeroed memory on cache lines of its own, or does not return. The
// caller of the engine owns it, so a run can be abandoned at any point.
typedef void *(*Allocate)(size_t count, size_t size);

#endif
