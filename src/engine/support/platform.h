// Hides whether there is OpenMP, and whether denormal numbers are slow.
#ifndef SGD_SUPPORT_PLATFORM_H
#define SGD_SUPPORT_PLATFORM_H

#ifdef _OPENMP
#include <omp.h>

#define OPENMP(directive) _Pragma(#directive)
static inline int usable_cores(void) { return omp_get_num_procs(); }
static inline double seconds_now(void) { return omp_get_wtime(); }
#else
#include <time.h>

#define OPENMP(directive)
static inline int usable_cores(void) { return 1; }
static inline double seconds_now(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}
#endif

// A contracting run decays into denormals and stays there, at a hundred times
// the cost on x86. Treating them as zero changes nothing above 1e-308.
#ifdef __SSE2__
#include <xmmintrin.h>

static inline unsigned denormals_flush(void) {
  const unsigned state = _mm_getcsr();
  _mm_setcsr(state | _MM_FLUSH_ZERO_ON);
  return state;
}
static inline void denormals_restore(unsigned state) { _mm_setcsr(state); }
#else
static inline unsigned denormals_flush(void) { return 0; }
static inline void denormals_restore(unsigned state) { (void)state; }
#endif

#endif
