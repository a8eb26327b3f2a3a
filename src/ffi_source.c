// Unpacks tables of rows, and the sources that hold or generate them.
#include "ffi.h"

#include <string.h>

static SEXP typed_slot(SEXP matrix, const char *name, int type) {
  SEXP slot = Rf_getAttrib(matrix, Rf_install(name));
  require((int)TYPEOF(slot) == type, "x");
  return slot;
}

// `matrix` is a dgCMatrix with a column for each of the table's rows.
static void unpack_sparse(SEXP matrix, R_xlen_t rows, Table *table) {
  SEXP values = typed_slot(matrix, "x", REALSXP);
  SEXP columns = typed_slot(matrix, "i", INTSXP);
  SEXP starts = typed_slot(matrix, "p", INTSXP);
  const R_xlen_t entries = Rf_xlength(values);
  require(Rf_xlength(columns) == entries && Rf_xlength(starts) == rows + 1,
          "x");
  static const double nothing = 0; // an empty row must not look skipped
  table->x = entries ? REAL_RO(values) : &nothing;
  table->columns = INTEGER_RO(columns);
  table->starts = INTEGER_RO(starts);
  require(table->starts[0] == 0 && table->starts[rows] == entries, "x");
  for (R_xlen_t i = 0; i < rows; i++) {
    require(table->starts[i] <= table->starts[i + 1], "x");
  }
  for (R_xlen_t i = 0; i < entries; i++) {
    require(table->columns[i] >= 0 && table->columns[i] < table->d, "x");
  }
}

static void unpack_groups(SEXP list, Table *table) {
  const int rows = table->count;
  const R_xlen_t count = Rf_xlength(field(list, "group_ends"));
  table->group_ends = field_positions(list, "group_ends", count, rows);
  if (table->group_ends) {
    require(count >= 1 && table->group_ends[count - 1] == rows, "group_ends");
    table->count = (int)count;
    for (int i = 0; i < table->count; i++) {
      require(example_size(table, i) > 0, "group_ends");
    }
  }
}

Table unpack_table(SEXP list, int d) {
  const R_xlen_t rows = Rf_xlength(field(list, "y"));
  require(rows <= MOST_ROWS, "y");
  Table table = {.y = field_doubles(list, "y", rows),
                 .weights = optional_doubles(list, "weights", rows),
                 .offsets = optional_doubles(list, "offset", rows),
                 .count = (int)rows,
                 .d = d};
  if (Rf_isS4(field(list, "x"))) {
    unpack_sparse(field(list, "x"), rows, &table);
    table.shift = optional_doubles(list, "shift", d);
  } else {
    table.x = field_doubles(list, "x", rows * d);
  }
  unpack_groups(list, &table);
  return table;
}

Source unpack_source(SEXP list) {
  static const char *const orderings[] = {"fixed", "shuffled", "folds", NULL};
  const int d = field_int(list, "d", 1, MOST_ROWS);
  Source source = {.n = field_int(list, "n", 1, MOST_ROWS)};
  if (field(list, "generator") == R_NilValue) {
    source.table = unpack_table(list, d);
    source.ordering = field_choice(list, "ordering", orderings);
    require(source.n + (source.ordering == ORDER_FOLDS) <= source.table.count,
            "n");
    return source;
  }
  const char *name = field_string(list, "generator");
  const Generator *generator = generator_find(name);
  if (strcmp(name, custom_generator.name) == 0) {
    generator = &custom_generator;
    source.context = field_function(list, "draw");
  }
  require(generator && (generator->d == 0 || generator->d == d), "generator");
  source.generator = generator;
  source.parameters = field_doubles(list, "parameters",
                                    generator->parameters +
                                        generator->parameters_per_column * d);
  source.table = (Table){
      .count = source.n + field_int(list, "held_out", 0, MOST_ROWS), .d = d};
  return source;
}
