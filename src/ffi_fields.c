#include "ffi.h"

#include <R_ext/Memory.h>
#include <R_ext/Utils.h>
#include <limits.h>
#include <string.h>

// R_NilValue if the list has no such field.
SEXP field(SEXP list, const char *name) {
  require(TYPEOF(list) == VECSXP, name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) {
      return VECTOR_ELT(list, i);
    }
  }
  return R_NilValue;
}

static SEXP typed_field(SEXP list, const char *name, int type,
                        R_xlen_t length) {
  SEXP value = field(list, name);
  require((int)TYPEOF(value) == type && Rf_xlength(value) == length, name);
  return value;
}

double field_number(SEXP list, const char *name, double low, double high) {
  const int type = TYPEOF(field(list, name)) == INTSXP ? INTSXP : REALSXP;
  const double number = Rf_asReal(typed_field(list, name, type, 1));
  require(number >= low && number <= high, name);
  return number;
}

int field_int(SEXP list, const char *name, int low, int high) {
  return (int)field_number(list, name, low, high);
}

bool field_flag(SEXP list, const char *name) {
  return LOGICAL(typed_field(list, name, LGLSXP, 1))[0] == 1;
}

const char *field_string(SEXP list, const char *name) {
  return CHAR(STRING_ELT(typed_field(list, name, STRSXP, 1), 0));
}

// The index of the field among `choices`, which end with NULL.
int field_choice(SEXP list, const char *name, const char *const *choices) {
  const char *choice = field_string(list, name);
  int index = 0;
  while (choices[index] && strcmp(choices[index], choice) != 0) {
    index++;
  }
  require(choices[index] != NULL, name);
  return index;
}

const double *field_doubles(SEXP list, const char *name, R_xlen_t length) {
  return length ? REAL_RO(typed_field(list, name, REALSXP, length)) : NULL;
}

const double *optional_doubles(SEXP list, const char *name, R_xlen_t length) {
  return field(list, name) == R_NilValue ? NULL
                                         : field_doubles(list, name, length);
}

// Numbers from 1 to n, or NULL if the field is absent.
const int *field_positions(SEXP list, const char *name, R_xlen_t length,
                           int n) {
  if (field(list, name) == R_NilValue) {
    return NULL;
  }
  const int *positions = INTEGER_RO(typed_field(list, name, INTSXP, length));
  for (R_xlen_t i = 0; i < length; i++) {
    require(positions[i] >= 1 && positions[i] <= n, name);
  }
  return positions;
}

SEXP field_function(SEXP list, const char *name) {
  SEXP function = field(list, name);
  require(Rf_isFunction(function), name);
  return function;
}

const Kernel *field_kernel(SEXP plan) {
  const char *name = field_string(plan, "kernel");
  int index = 0;
  while (kernel_at(index) && strcmp(kernel_at(index)->name, name) != 0) {
    index++;
  }
  require(kernel_at(index) != NULL, "kernel");
  return kernel_at(index);
}

uint32_t field_seed(SEXP list) {
  return (uint32_t)field_int(list, "seed", -INT_MAX, INT_MAX);
}

// Increasing numbers of updates, none below `least`.
const int64_t *field_steps(SEXP list, const char *name, double least,
                           int *count) {
  const R_xlen_t length = Rf_xlength(field(list, name));
  require(length >= 1 && length <= MOST_ROWS, name);
  const double *values = field_doubles(list, name, length);
  int64_t *steps = allocate_in_r(length, sizeof(int64_t));
  for (R_xlen_t i = 0; i < length; i++) {
    require(values[i] >= least && values[i] <= LONGEST_RUN, name);
    steps[i] = (int64_t)values[i];
    least = (double)steps[i] + 1;
  }
  *count = (int)length;
  return steps;
}

void *allocate_in_r(size_t count, size_t size) {
  char *memory = R_alloc(count * size + 2 * (size_t)CACHE_LINE, 1);
  memory += CACHE_LINE - (uintptr_t)memory % CACHE_LINE;
  // The system can take seconds to supply gigabytes, so stay interruptible.
  const size_t piece = (size_t)1 << 24U;
  size_t cleared = 0;
  for (; count * size - cleared > piece; cleared += piece) {
    memset(memory + cleared, 0, piece);
    R_CheckUserInterrupt();
  }
  memset(memory + cleared, 0, count * size - cleared);
  return memory;
}
