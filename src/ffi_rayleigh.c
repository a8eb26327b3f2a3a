#include "engine/rayleigh/rayleigh.h"
#include "ffi.h"

#include <R_ext/Utils.h>
#include <limits.h>

enum { MOST_EIGENVALUES = 10000 };

// xi_S of the first replicates of `plan`: list(kernel, source, seed). `chunk`
// is list(count, threads). Returns a column of two numbers for each.
SEXP ffi_rayleigh(SEXP plan, SEXP chunk) {
  const Kernel *kernel = field_kernel(plan);
  const Source source = unpack_source(field(plan, "source"));
  const uint32_t seed = field_seed(plan);
  const int count = field_int(chunk, "count", 1, MOST_ROWS);
  const int threads = field_int(chunk, "threads", 1, INT_MAX);
  require(source.n <= MOST_EIGENVALUES || source.table.d <= MOST_EIGENVALUES,
          "source");
  require(source.generator != &custom_generator, "source"); // needs R's thread

  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, 2, count));
  Crew crew = {
      .job = rayleigh_job, .size = crew_size(threads, count), .items = count};
  crew.members = allocate_in_r(crew.size, sizeof(Member));
  for (int i = 0; i < crew.size; i++) {
    crew.members[i].worker =
        rayleigh_new(kernel, &source, seed, REAL(result), allocate_in_r);
  }
  while (!crew_work(&crew, SLICE_SECONDS)) {
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return result;
}
