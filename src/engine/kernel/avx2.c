#include "../kernel.h"

#ifdef SGD_HAS_AVX_KERNELS
#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma")))
#include "table.h"

const Kernel kernel_avx2 = KERNEL_TABLE("avx2");
#endif
