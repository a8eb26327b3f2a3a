// The most flops that one core can do: independent fused multiply-adds on
// registers, at the widest vectors that -march=native allows.
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));
enum { CHAINS = 12, WIDTH = VECTOR_BYTES / sizeof(double) };

// `value` goes in and comes out, so that nothing can be computed in advance.
void fma_peak(const int *rounds, double *value, double *flops) {
  const Vector factor = *value - (Vector){0};
  Vector chains[CHAINS];
  for (int k = 0; k < CHAINS; k++) {
    chains[k] = factor * (double)k;
  }
  for (int round = 0; round < *rounds; round++) {
    _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; k++) {
      chains[k] = chains[k] * factor + factor;
    }
  }
  for (int k = 0; k < CHAINS; k++) {
    *value += chains[k][0];
  }
  *flops = 2.0 * WIDTH * CHAINS * *rounds;
}
