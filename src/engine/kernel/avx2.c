#include "kernels.h"

#ifdef SGD_HAS_AVX_KERNELS
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma")))
#define LARGER _mm256_max_pd
#define SMALLER _mm256_min_pd
#define SQUARE_ROOT _mm256_sqrt_pd
#define ANY_BIT(bits) _mm256_movemask_pd((__m256d)(bits))
#include "table.h"

const Kernel kernel_avx2 = KERNEL_TABLE("avx2");
#endif
