// The copies of the kernel, one for each instruction set.
#ifndef SGD_KERNEL_KERNELS_H
#define SGD_KERNEL_KERNELS_H

#include "plan/kernel.h"

// Windows does not align the stack for AVX registers. Defining
// SGD_PORTABLE_ONLY leaves out the other kernels, for a quicker build.
#if defined(__x86_64__) && !defined(_WIN32) && !defined(SGD_PORTABLE_ONLY)
#define SGD_HAS_AVX_KERNELS
#endif

// The kernels that this CPU can run, fastest first, and then NULL.
const Kernel *kernel_at(int index);

#endif
