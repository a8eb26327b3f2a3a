// What a replicate draws, for R to look at.
#include "ffi.h"

#include <R_ext/Utils.h>
#include <limits.h>
#include <string.h>

// The dataset of `chunk`: list(seed, first). Returns list(x, y), with a column
// of x for each example, the training rows first; or for a table, list(order).
SEXP ffi_dataset(SEXP source, SEXP chunk) {
  const Source unpacked = unpack_source(source);
  const StreamKey key = {field_seed(chunk),
                         field_int(chunk, "first", 0, MOST_ROWS)};
  Dataset dataset = dataset_new(&unpacked, allocate_in_r);
  dataset_start(&dataset, key);
  while (!dataset_draw(&dataset)) {
    R_CheckUserInterrupt();
  }

  const Table *table = &dataset.table;
  const char *names[] = {"x", "y", "order", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  if (unpacked.generator) {
    SEXP x = SET_VECTOR_ELT(result, 0,
                            Rf_allocMatrix(REALSXP, table->d, table->count));
    memcpy(REAL(x), table->x, Rf_xlength(x) * sizeof(double));
    SEXP y = SET_VECTOR_ELT(result, 1, Rf_allocVector(REALSXP, table->count));
    memcpy(REAL(y), table->y, Rf_xlength(y) * sizeof(double));
  } else {
    int *order = INTEGER(
        SET_VECTOR_ELT(result, 2, Rf_allocVector(INTSXP, table->count)));
    for (int i = 0; i < table->count; i++) {
      order[i] = 1 + (dataset.order ? dataset.order[i] : i);
    }
  }
  UNPROTECT(1);
  return result;
}

static void attach_members(SEXP visits, const char *name, Indices *indices,
                           double (*draw)(Indices *indices)) {
  SEXP members = PROTECT(Rf_allocVector(REALSXP, Rf_xlength(visits)));
  for (R_xlen_t i = 0; i < Rf_xlength(visits); i++) {
    REAL(members)[i] = draw(indices);
  }
  Rf_setAttrib(visits, Rf_install(name), members);
  UNPROTECT(1);
}

// The positions, from 1, that replicate `first` of `chunk` visits. With groups,
// the attribute "members" has the number in [0, 1) that picks each visit's row,
// and "spare_members" the one that would pick it in a held-out replacement.
SEXP ffi_indices(SEXP plan, SEXP chunk) {
  Plan unpacked;
  unpack_plan(plan, &unpacked);
  const int64_t count =
      sampling_visits(&unpacked.sampling, last_step(&unpacked));
  require(count <= MOST_ROWS, "record");
  const StreamKey key = {unpacked.seed,
                         field_int(chunk, "first", 1, MOST_ROWS)};
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)count));
  int *positions = INTEGER(result);
  Indices indices = indices_new(&unpacked.sampling, allocate_in_r);
  indices_start(&indices, key, STREAM_INDICES);
  indices_draw(&indices, positions, (int)count);
  for (int64_t i = 0; i < count; i++) {
    positions[i]++;
  }
  if (unpacked.source.table.group_ends && !visits_whole_groups(&unpacked)) {
    attach_members(result, "members", &indices, indices_member);
    if (unpacked.lanes == LANES_REPLACE) {
      attach_members(result, "spare_members", &indices, indices_spare_member);
    }
  }
  UNPROTECT(1);
  return result;
}
