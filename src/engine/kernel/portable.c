// Two doubles a vector, which every 64-bit CPU has: vector.h's defaults.
#include "table.h"

const Kernel kernel_portable = KERNEL_TABLE("baseline");
