// The sums behind the bound `linear_optimizer`: see R/theory-linear.R.
#include "engine/bounds/sector.h"
#include "ffi.h"

#include <R_ext/Utils.h>
#include <math.h>

enum { MOST_UPDATES = 10000000 };

static LinearSystem unpack_system(SEXP list, int updates) {
  LinearSystem system = {
      .states = field_int(list, "states", 1, MOST_LINEAR_STATES),
      .gradients = field_int(list, "gradients", 1, MOST_LINEAR_STATES)};
  const R_xlen_t update =
      (R_xlen_t)system.gradients * system.states * (system.states + 2);
  system.repeats = Rf_xlength(field(list, "coefficients")) == update;
  system.coefficients = field_doubles(
      list, "coefficients", system.repeats ? update : update * updates);
  return system;
}

// For each of the increasing updates in `record`, the bound on the divergence
// in units of 2 L / n. The Hessians lie within `radius` of `middle`, and a
// batch holds `rows` of the `n` examples.
SEXP ffi_sector(SEXP list) {
  int count = 0;
  const int64_t *record = field_steps(list, "record", 1, &count);
  require(record[count - 1] <= MOST_UPDATES, "record");
  const int last = (int)record[count - 1];
  const double n = field_number(list, "n", 1, INFINITY);
  const double share = field_number(list, "rows", 1, n) / n;
  const Sector sector = {field_number(list, "middle", -INFINITY, INFINITY),
                         field_number(list, "radius", 0, INFINITY)};
  SectorSearch search = sector_search_new(unpack_system(list, last), last,
                                          R_CheckUserInterrupt, allocate_in_r);
  SEXP sums = PROTECT(Rf_allocVector(REALSXP, count));
  double *sum = REAL(sums);
  for (int i = count - 1; i >= 0; i--) {
    const int updates = (int)record[i];
    const double ceiling = n * saturated_sum(&search, updates, share);
    sum[i] = isfinite(sector.radius)
                 ? sector_sum(&search, updates, sector, ceiling)
                 : ceiling;
  }
  UNPROTECT(1);
  return sums;
}
