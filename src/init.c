#include "ffi.h"

#include <R_ext/Visibility.h>

// Casting through void (*)(void) tells the compiler that the change is meant.
#define ROUTINE(name, arguments)                                               \
  { #name, (DL_FUNC)(void (*)(void))(name), arguments }

static const R_CallMethodDef routines[] = {ROUTINE(ffi_simulate, 2),
                                           ROUTINE(ffi_indices, 2),
                                           ROUTINE(ffi_dataset, 2),
                                           ROUTINE(ffi_rayleigh, 2),
                                           ROUTINE(ffi_kernels, 0),
                                           ROUTINE(ffi_describe, 1),
                                           ROUTINE(ffi_backward_obstacle, 1),
                                           ROUTINE(ffi_column, 2),
                                           ROUTINE(ffi_summarise, 1),
                                           ROUTINE(ffi_encode, 1),
                                           ROUTINE(ffi_squares, 1),
                                           ROUTINE(ffi_logistic_excess, 1),
                                           ROUTINE(ffi_evaluate, 2),
                                           ROUTINE(ffi_intercept, 1),
                                           ROUTINE(ffi_head_values, 1),
                                           ROUTINE(ffi_sector, 1),
                                           ROUTINE(ffi_sketch, 2),
                                           {NULL, NULL, 0}};

void attribute_visible R_init_sgdstability(DllInfo *dll) {
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  register_columns(dll);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
