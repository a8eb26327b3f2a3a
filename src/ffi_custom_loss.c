// A head whose functions are written in R. It runs on the main thread, and an
// error in it unwinds through the engine, which holds nothing to release.
#include "ffi.h"

#include <string.h>

static SEXP lanes_to_r(const Lanes *lanes) {
  SEXP vector = Rf_allocVector(REALSXP, LANES);
  memcpy(REAL(vector), lanes->lane, sizeof(lanes->lane));
  return vector;
}

static void call_r(const Model *model, const char *name, const Lanes *margin,
                   const Lanes *y, Lanes *result) {
  SEXP function = field_function(model->context, name);
  SEXP r_margin = PROTECT(lanes_to_r(margin));
  SEXP r_y = PROTECT(lanes_to_r(y));
  SEXP call = PROTECT(Rf_lang3(function, r_margin, r_y));
  SEXP value = PROTECT(Rf_eval(call, R_BaseEnv));
  if (!Rf_isNumeric(value) || Rf_xlength(value) != LANES) {
    Rf_errorcall(R_NilValue, "`%s` must return one number for each margin.",
                 name);
  }
  value = PROTECT(Rf_coerceVector(value, REALSXP));
  memcpy(result->lane, REAL_RO(value), sizeof(result->lane));
  UNPROTECT(5);
}

static void custom_values(const Model *model, const Lanes *margin,
                          const Lanes *y, Lanes *value) {
  call_r(model, "value", margin, y, value);
}

static void custom_slopes(const Model *model, const Lanes *margin,
                          const Lanes *y, Lanes *slope) {
  call_r(model, "gradient", margin, y, slope);
}

const Head custom_head = {
    .name = "custom", .value = custom_values, .slope = custom_slopes};
