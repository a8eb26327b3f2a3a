// A long column that repeats itself, held as its pieces. To R it is an ordinary
// vector (ALTREP), which is written out only when something asks for all of it
// at once. Nothing of this is saved: serializing writes the ordinary vector.
#include "ffi.h"

#include <R_ext/Altrep.h>
#include <limits.h>

// The first datum is a list of these; the second is the vector, once written.
// Piece k is recycled to fill the positions from ENDS[k - 1] up to ENDS[k].
enum { PIECES, ENDS, LAST_PIECE, FIELDS };

static R_altrep_class_t logicals, integers, doubles, strings;

static SEXP column_field(SEXP column, int which) {
  return VECTOR_ELT(R_altrep_data1(column), which);
}

static R_xlen_t column_length(SEXP column) {
  SEXP ends = column_field(column, ENDS);
  return (R_xlen_t)REAL(ends)[XLENGTH(ends) - 1];
}

// The first piece that ends after `position`.
static int find_piece(const double *ends, int count, double position) {
  int low = 0;
  for (int high = count - 1; low < high;) {
    const int middle = low + (high - low) / 2;
    if (ends[middle] > position) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// The vector that holds element `*index`, which becomes its place there.
static SEXP locate(SEXP column, R_xlen_t *index) {
  if (R_altrep_data2(column) != R_NilValue) {
    return R_altrep_data2(column);
  }
  SEXP pieces = column_field(column, PIECES);
  const double *ends = REAL(column_field(column, ENDS));
  const double position = (double)*index;
  // Most reading is in order, so the last piece is tried first.
  int *k = INTEGER(column_field(column, LAST_PIECE));
  if (position >= ends[*k] || (*k > 0 && position < ends[*k - 1])) {
    *k = find_piece(ends, LENGTH(pieces), position);
  }
  SEXP piece = VECTOR_ELT(pieces, *k);
  *index = (*index - (*k > 0 ? (R_xlen_t)ends[*k - 1] : 0)) % XLENGTH(piece);
  return piece;
}

static int logical_element(SEXP column, R_xlen_t index) {
  SEXP holder = locate(column, &index);
  return LOGICAL_ELT(holder, index);
}

static int integer_element(SEXP column, R_xlen_t index) {
  SEXP holder = locate(column, &index);
  return INTEGER_ELT(holder, index);
}

static double double_element(SEXP column, R_xlen_t index) {
  SEXP holder = locate(column, &index);
  return REAL_ELT(holder, index);
}

static SEXP string_element(SEXP column, R_xlen_t index) {
  SEXP holder = locate(column, &index);
  return STRING_ELT(holder, index);
}

static SEXP written_out(SEXP column) {
  if (R_altrep_data2(column) != R_NilValue) {
    return R_altrep_data2(column);
  }
  const R_xlen_t length = column_length(column);
  const SEXPTYPE type = TYPEOF(column);
  SEXP whole = PROTECT(Rf_allocVector(type, length));
  for (R_xlen_t i = 0; i < length; i++) {
    if (type == LGLSXP) {
      SET_LOGICAL_ELT(whole, i, logical_element(column, i));
    } else if (type == INTSXP) {
      SET_INTEGER_ELT(whole, i, integer_element(column, i));
    } else if (type == REALSXP) {
      SET_REAL_ELT(whole, i, double_element(column, i));
    } else {
      SET_STRING_ELT(whole, i, string_element(column, i));
    }
  }
  R_set_altrep_data2(column, whole);
  UNPROTECT(1);
  return whole;
}

static void *column_data(SEXP column, Rboolean is_writable) {
  (void)is_writable;
  return (void *)DATAPTR_RO(written_out(column));
}

static const void *column_data_if_written(SEXP column) {
  SEXP whole = R_altrep_data2(column);
  return whole == R_NilValue ? NULL : DATAPTR_RO(whole);
}

static void set_string_element(SEXP column, R_xlen_t index, SEXP value) {
  PROTECT(value);
  SET_STRING_ELT(written_out(column), index, value);
  UNPROTECT(1);
}

static R_altrep_class_t column_class(int type) {
  switch (type) {
  case LGLSXP:
    return logicals;
  case INTSXP:
    return integers;
  case REALSXP:
    return doubles;
  default:
    require(type == STRSXP, "pieces");
    return strings;
  }
}

// `pieces` are vectors of one type, and `ends` their cumulative recycled sizes.
SEXP ffi_column(SEXP pieces, SEXP ends) {
  require(TYPEOF(pieces) == VECSXP && XLENGTH(pieces) > 0, "pieces");
  require(TYPEOF(ends) == REALSXP && XLENGTH(ends) == XLENGTH(pieces), "ends");
  const int type = TYPEOF(VECTOR_ELT(pieces, 0));
  const R_altrep_class_t kind = column_class(type);
  double start = 0;
  for (int k = 0; k < LENGTH(pieces); k++) {
    SEXP piece = VECTOR_ELT(pieces, k);
    require(TYPEOF(piece) == type && XLENGTH(piece) > 0, "pieces");
    require(REAL(ends)[k] > start && REAL(ends)[k] <= INT_MAX, "ends");
    start = REAL(ends)[k];
  }
  SEXP fields = PROTECT(Rf_allocVector(VECSXP, FIELDS));
  SET_VECTOR_ELT(fields, PIECES, pieces);
  SET_VECTOR_ELT(fields, ENDS, ends);
  SET_VECTOR_ELT(fields, LAST_PIECE, Rf_ScalarInteger(0));
  SEXP column = R_new_altrep(kind, fields, R_NilValue);
  UNPROTECT(1);
  return column;
}

void register_columns(DllInfo *dll) {
  logicals = R_make_altlogical_class("logical_column", "sgdstability", dll);
  integers = R_make_altinteger_class("integer_column", "sgdstability", dll);
  doubles = R_make_altreal_class("double_column", "sgdstability", dll);
  strings = R_make_altstring_class("string_column", "sgdstability", dll);
  R_set_altlogical_Elt_method(logicals, logical_element);
  R_set_altinteger_Elt_method(integers, integer_element);
  R_set_altreal_Elt_method(doubles, double_element);
  R_set_altstring_Elt_method(strings, string_element);
  R_set_altstring_Set_elt_method(strings, set_string_element);

  const R_altrep_class_t kinds[] = {logicals, integers, doubles, strings};
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
    R_set_altrep_Length_method(kinds[k], column_length);
    R_set_altvec_Dataptr_method(kinds[k], column_data);
    R_set_altvec_Dataptr_or_null_method(kinds[k], column_data_if_written);
  }
}
