#include "kernel.h"

#include <string.h>

extern const Kernel kernel_baseline, kernel_avx2, kernel_avx512;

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
  usable[count++] = &kernel_baseline;
  return index < count ? usable[index] : NULL;
}

const Architecture *kernel_architecture(const Kernel *kernel,
                                        const char *name) {
  const Architecture *entry = kernel->architectures;
  while (entry->name && strcmp(entry->name, name) != 0) {
    entry++;
  }
  return entry->name ? entry : NULL;
}

const Head *kernel_head(const Kernel *kernel, const char *name) {
  const Head *entry = kernel->heads;
  while (entry->name && strcmp(entry->name, name) != 0) {
    entry++;
  }
  return entry->name ? entry : NULL;
}
