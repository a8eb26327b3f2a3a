// A program is a user's formula as a list of instructions, which R compiles
// (R/compile-program.R) and ffi_program.c checks. Its values are vectors, and
// each of their elements has a number for every lane.
#ifndef SGD_FORMULAS_PROGRAM_H
#define SGD_FORMULAS_PROGRAM_H

#include "support/lanes.h"

#include <stdbool.h>

// Where values are. The result is followed by whatever else the program writes,
// and then by its inputs.
enum { SPACE_CONSTANTS, SPACE_REGISTERS, SPACE_RESULT };

typedef struct {
  double *at;
  ptrdiff_t width; // numbers to an element: LANES, or 1 that all lanes share
} Space;

typedef struct {
  int space, offset;
  int step; // to the next element: 1, or 0 to recycle the only one
} Operand;

// The entries of a constant matrix: element `to` gains `by` times `from`.
typedef struct {
  const int *to, *from;
  const double *by;
  int count;
} Terms;

enum { MOST_OPERANDS = 4 };

typedef struct Instruction Instruction;
typedef void (*Loop)(const Instruction *self, const Space *spaces, int count);

struct Instruction {
  Loop loop;
  int count;                       // elements
  Operand operands[MOST_OPERANDS]; // the result, and then the arguments
  Terms terms;
  bool asks_gradient; // at the point that it leaves in its result
};

// `shapes` has a letter for each operand. 'e' has `count` elements or, if it is
// an argument, may have one. 's' has one, and 't' is read through the terms.
typedef struct {
  const char *name;
  const char *shapes;
  Loop loop;
} Operation;

typedef struct {
  const Instruction *instructions;
  int count;
  const double *constants;
  int registers, spaces;
  int cost; // elements that it goes through
} Program;

// A program, with the memory in which one thread runs it.
typedef struct {
  const Program *program;
  Space *spaces;
} Machine;

// A NULL program gives a machine that is never run.
static inline Machine machine_new(const Program *program, Allocate allocate) {
  Machine machine = {.program = program};
  if (program) {
    machine.spaces = allocate(program->spaces, sizeof(Space));
    machine.spaces[SPACE_CONSTANTS] = (Space){(double *)program->constants, 1};
    machine.spaces[SPACE_REGISTERS] =
        (Space){allocate(program->registers, sizeof(Lanes)), LANES};
  }
  return machine;
}

// No instruction writes to an input, so these may drop the `const`.
static inline Space lanes_space(const Lanes *lanes) {
  return (Space){(double *)lanes, LANES};
}

static inline Space shared_space(const double *numbers) {
  return (Space){(double *)numbers, 1};
}

static inline Lanes *result_of(const Instruction *instruction,
                               const Space *spaces) {
  const Operand *result = instruction->operands;
  return (Lanes *)spaces[result->space].at + result->offset;
}

// Runs the first `count` instructions.
static inline void machine_run(Machine machine, int count) {
  const Instruction *next = machine.program->instructions;
  for (const Instruction *end = next + count; next < end; next++) {
    next->loop(next, machine.spaces, next->count);
  }
}

#endif
