#include "kernels.h"

#ifdef SGD_HAS_AVX_KERNELS
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define LARGER _mm512_max_pd
#define SMALLER _mm512_min_pd
#define SQUARE_ROOT _mm512_sqrt_pd
#define ROUGH_INVERSE_ROOT _mm512_rsqrt14_pd
#define ANY_BIT(bits) _mm512_test_epi64_mask((__m512i)(bits), (__m512i)(bits))
#include "table.h"

const Kernel kernel_avx512 = KERNEL_TABLE("avx512");
#endif
