#include "kernels.h"

extern const Kernel kernel_portable, kernel_avx2, kernel_avx512;

const Kernel *kernel_at(int index) {
  const Kernel *usable[3];
  int count = 0;
#ifdef SGD_HAS_AVX_KERNELS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    usable[count++] = &kernel_avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable[count++] = &kernel_avx2;
  }
#endif
  usable[count++] = &kernel_portable;
  return index < count ? usable[index] : NULL;
}
