// The adapter between R and the engine. Nothing from R is trusted: the R code
// words the errors that users see, and these checks keep R from crashing.
#ifndef SGD_FFI_H
#define SGD_FFI_H

#include "engine/kernel/kernels.h"
#include "engine/plan/plan.h"
#include "engine/support/crew.h"

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

// Well past the limits that the R code enforces, and safe from overflow.
enum { MOST_ROWS = 100000000, MOST_WEIGHTS = 1000000 };
#define LONGEST_RUN 1e15

// The time between two checks for an interrupt.
#define SLICE_SECONDS 0.05

// The routines.
SEXP ffi_simulate(SEXP plan, SEXP chunk);
SEXP ffi_indices(SEXP plan, SEXP chunk);
SEXP ffi_dataset(SEXP source, SEXP chunk);
SEXP ffi_rayleigh(SEXP plan, SEXP chunk);
SEXP ffi_intercept(SEXP job);
SEXP ffi_head_values(SEXP job);
SEXP ffi_sketch(SEXP plan, SEXP list);
SEXP ffi_kernels(void);
SEXP ffi_describe(SEXP plan);
SEXP ffi_backward_obstacle(SEXP plan);
SEXP ffi_evaluate(SEXP list, SEXP inputs);
SEXP ffi_summarise(SEXP list);
SEXP ffi_encode(SEXP list);
SEXP ffi_squares(SEXP matrix);
SEXP ffi_logistic_excess(SEXP list);
SEXP ffi_sector(SEXP list);
SEXP ffi_column(SEXP pieces, SEXP ends);

// ffi_columns.c: the classes of the vectors that ffi_column() makes.
void register_columns(DllInfo *dll);

// ffi_fields.c: typed fields of a named list, or an R error.
SEXP field(SEXP list, const char *name);
double field_number(SEXP list, const char *name, double low, double high);
int field_int(SEXP list, const char *name, int low, int high);
bool field_flag(SEXP list, const char *name);
const char *field_string(SEXP list, const char *name);
int field_choice(SEXP list, const char *name, const char *const *choices);
const double *field_doubles(SEXP list, const char *name, R_xlen_t length);
const double *optional_doubles(SEXP list, const char *name, R_xlen_t length);
const int *field_positions(SEXP list, const char *name, R_xlen_t length, int n);
SEXP field_function(SEXP list, const char *name);
const int64_t *field_steps(SEXP list, const char *name, double least,
                           int *count);
const Kernel *field_kernel(SEXP plan);
uint32_t field_seed(SEXP list);

static inline void require(bool holds, const char *name) {
  if (!holds) {
    Rf_error("The engine was given an invalid `%s`.", name);
  }
}

// R frees this memory when the routine returns or is interrupted.
void *allocate_in_r(size_t count, size_t size);

// ffi_plan.c
void unpack_plan(SEXP list, Plan *plan);
// All but its report, its bounds and its stepper.
void unpack_training_plan(SEXP list, Plan *plan);

// ffi_lanes.c
void unpack_lanes(SEXP list, Plan *plan);

// ffi_report.c
void unpack_report(SEXP list, Plan *plan);
SEXP slot_widths(const Plan *plan); // named by slot

// ffi_bounds.c
Bounds unpack_bounds(SEXP list, const Plan *plan);
// For the bounds of `count` replicates from `first`: NaN, number x recorded
// step x those of the replicates that take any.
SEXP allocate_bounds(const Plan *plan, int first, int count);

// ffi_source.c
Source unpack_source(SEXP list);
Table unpack_table(SEXP list, int d);

// ffi_model.c
Model unpack_model(SEXP plan, const Kernel *kernel, const Table *table);
// The head of a job's `loss`, for the main thread to call with no plan.
Model unpack_lone_head(SEXP job);
// An intercept-only fit indexes its totals by the response, if that is a class.
void require_classes(const Model *model, const Source *source);

// ffi_program.c. A layout has the elements in each of a program's spaces.
typedef struct {
  int *sizes;
  int spaces, first_input;
  int point_size; // of the v in gradient(v); 0 if that may not be called
} Layout;
Layout layout_new(int outputs, int inputs, int size); // all of that size
Program unpack_program(SEXP list, const Kernel *kernel, Layout layout);

// ffi_formulas.c
void unpack_formula_loss(SEXP loss, const Kernel *kernel, Model *model);
void unpack_rule(SEXP list, const Kernel *kernel, int size, Update *update);
void report_fault(const Model *model);    // an R error, if its formula has one
void report_rule_fault(const Plan *plan); // the same for a user's optimizer

// ffi_custom_loss.c: a head that calls the R functions in model->context.
extern const Head custom_head;

// ffi_custom_problem.c: the same for a whole loss, and for source->context.
extern const Architecture custom_architecture;
extern const Generator custom_generator;
// R words the error for a result that cannot be used, and does not return.
void refuse_result(SEXP loss, const char *name, SEXP w, SEXP z, SEXP result);

#endif
