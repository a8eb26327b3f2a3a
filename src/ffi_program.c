// Unpacks the programs that R/compile-program.R makes. Whatever passes these
// checks reads and writes only inside its spaces.
#include "ffi.h"

#include <R_ext/Utils.h>
#include <limits.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 1000000, MOST_REGISTERS = 10000000 };

// Numbers from 0 to below `end`.
static const int *field_indices(SEXP list, const char *name, R_xlen_t length,
                                int end) {
  SEXP value = field(list, name);
  require(TYPEOF(value) == INTSXP && Rf_xlength(value) == length, name);
  const int *indices = INTEGER_RO(value);
  for (R_xlen_t i = 0; i < length; i++) {
    require(indices[i] >= 0 && indices[i] < end, name);
  }
  return indices;
}

static Terms unpack_terms(SEXP list, int to_end, int from_end) {
  const R_xlen_t count = Rf_xlength(field(list, "by"));
  require(count <= INT_MAX, "by");
  return (Terms){field_indices(list, "to", count, to_end),
                 field_indices(list, "from", count, from_end),
                 field_doubles(list, "by", count), (int)count};
}

static Instruction unpack_instruction(SEXP list, const Kernel *kernel,
                                      Layout layout) {
  const Operation *operation =
      FIND_ENTRY(kernel->operations, field_string(list, "operation"));
  require(operation != NULL, "operation");
  const int operands = (int)strlen(operation->shapes);
  const int *spaces = field_indices(list, "spaces", operands, layout.spaces);
  const int *offsets = field_indices(list, "offsets", operands, INT_MAX);
  const int *lengths = field_indices(list, "lengths", operands, INT_MAX);
  Instruction instruction = {.loop = operation->loop,
                             .count = field_int(list, "count", 1, MOST_ROWS),
                             .asks_gradient =
                                 strcmp(operation->name, "gradient") == 0};
  require(spaces[0] != SPACE_CONSTANTS && spaces[0] < layout.first_input,
          "spaces");
  for (int i = 0; i < operands; i++) {
    const int length = lengths[i];
    require(length >= 1 && length <= layout.sizes[spaces[i]] - offsets[i],
            "offsets");
    instruction.operands[i] = (Operand){spaces[i], offsets[i], length > 1};
    const char shape = operation->shapes[i];
    if (shape == 't') {
      instruction.terms =
          unpack_terms(list, lengths[0], length > 1 ? length : INT_MAX);
    } else {
      require(length == (shape == 'e' ? instruction.count : 1) ||
                  (i > 0 && length == 1),
              "lengths");
    }
  }
  require(!instruction.asks_gradient || instruction.count == layout.point_size,
          "operation");
  return instruction;
}

Layout layout_new(int outputs, int inputs, int size) {
  const int spaces = SPACE_RESULT + outputs + inputs;
  const Layout layout = {.sizes = allocate_in_r(spaces, sizeof(int)),
                         .spaces = spaces,
                         .first_input = SPACE_RESULT + outputs};
  for (int i = SPACE_RESULT; i < spaces; i++) {
    layout.sizes[i] = size;
  }
  return layout;
}

Program unpack_program(SEXP list, const Kernel *kernel, Layout layout) {
  SEXP steps = field(list, "instructions");
  const R_xlen_t count = Rf_xlength(steps);
  require(TYPEOF(steps) == VECSXP && count <= MOST_INSTRUCTIONS,
          "instructions");
  const R_xlen_t constants = Rf_xlength(field(list, "constants"));
  require(constants <= INT_MAX, "constants");
  layout.sizes[SPACE_CONSTANTS] = (int)constants;
  layout.sizes[SPACE_REGISTERS] =
      field_int(list, "registers", 0, MOST_REGISTERS);
  Instruction *instructions = allocate_in_r(count, sizeof(Instruction));
  double cost = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    instructions[i] = unpack_instruction(VECTOR_ELT(steps, i), kernel, layout);
    cost += (double)instructions[i].count + instructions[i].terms.count;
  }
  return (Program){.instructions = instructions,
                   .count = (int)count,
                   .constants = field_doubles(list, "constants", constants),
                   .registers = layout.sizes[SPACE_REGISTERS],
                   .spaces = layout.spaces,
                   .cost = (int)fmin(cost, MOST_ROWS)};
}

// Lanes past the last column repeat it.
static void fill_lanes(SEXP matrix, int first, Space space) {
  const size_t rows = Rf_nrows(matrix);
  const double *columns[LANES];
  for (int lane = 0; lane < space.width; lane++) {
    columns[lane] =
        REAL_RO(matrix) + rows * smaller(first + lane, Rf_ncols(matrix) - 1);
  }
  for (size_t j = 0; j < rows; j++) {
    for (int lane = 0; lane < space.width; lane++) {
      space.at[j * space.width + lane] = columns[lane][j];
    }
  }
}

// Eight elements at a time, which fill a line of the cache in each column.
static void read_lanes(const Lanes *lanes, int size, int columns, double *to) {
  for (int first = 0; first < size; first += 8) {
    for (int lane = 0; lane < columns; lane++) {
      for (int j = first; j < smaller(first + 8, size); j++) {
        to[(size_t)lane * size + j] = lanes[j].lane[lane];
      }
    }
  }
}

// Runs a `program` of list(kernel, program, size, points). Each of `inputs` is
// a matrix with a column for each point, or one for all, and so is the result.
SEXP ffi_evaluate(SEXP list, SEXP inputs) {
  require(TYPEOF(inputs) == VECSXP && Rf_xlength(inputs) < 100, "inputs");
  const int size = field_int(list, "size", 1, MOST_WEIGHTS);
  const int points = field_int(list, "points", 0, INT_MAX - LANES);
  const Layout layout = layout_new(1, (int)Rf_xlength(inputs), size);
  for (int i = layout.first_input; i < layout.spaces; i++) {
    SEXP input = VECTOR_ELT(inputs, i - layout.first_input);
    require(TYPEOF(input) == REALSXP && Rf_isMatrix(input) &&
                (Rf_ncols(input) == points || Rf_ncols(input) == 1),
            "inputs");
    layout.sizes[i] = Rf_nrows(input);
  }
  const Program program =
      unpack_program(field(list, "program"), field_kernel(list), layout);
  const Machine machine = machine_new(&program, allocate_in_r);
  for (int i = SPACE_RESULT; i < layout.spaces; i++) {
    const bool is_shared =
        i > SPACE_RESULT &&
        Rf_ncols(VECTOR_ELT(inputs, i - layout.first_input)) == 1;
    const int width = is_shared ? 1 : LANES;
    machine.spaces[i] =
        (Space){allocate_in_r(layout.sizes[i], width * sizeof(double)), width};
  }
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, size, points));
  for (int first = 0; first < points; first += LANES) {
    for (int i = layout.first_input; i < layout.spaces; i++) {
      fill_lanes(VECTOR_ELT(inputs, i - layout.first_input), first,
                 machine.spaces[i]);
    }
    machine_run(machine, program.count);
    read_lanes((const Lanes *)machine.spaces[SPACE_RESULT].at, size,
               smaller(LANES, points - first),
               REAL(result) + (size_t)first * size);
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return result;
}
