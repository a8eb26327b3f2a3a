#include "../kernel.h"

#ifdef SGD_HAS_AVX_KERNELS
#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#include "table.h"

const Kernel kernel_avx512 = KERNEL_TABLE("avx512");
#endif
