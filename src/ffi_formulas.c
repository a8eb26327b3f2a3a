// Unpacks the losses and the optimizers that are formulas.
#include "ffi.h"

#include <string.h>

enum { MOST_STATES = 10000 };

static const char *const derivative_names[DERIVATIVES] = {"value", "gradient",
                                                          "curvature"};

void unpack_formula_loss(SEXP loss, const Kernel *kernel, Model *model) {
  FormulaLoss *formula = allocate_in_r(1, sizeof(FormulaLoss));
  SEXP programs = field(loss, "programs");
  const bool is_curved =
      model->head && field(programs, "curvature") != R_NilValue;
  for (int of = OF_VALUE; of <= OF_GRADIENT + is_curved; of++) {
    const Layout layout = layout_new(1, LOSS_SPACES - SPACE_VARIABLE, 1);
    if (!model->head) {
      layout.sizes[SPACE_RESULT] = of == OF_VALUE ? 1 : model->size;
      layout.sizes[SPACE_VARIABLE] = model->size;
      layout.sizes[SPACE_GIVEN] = model->d;
    }
    Program *program = allocate_in_r(1, sizeof(Program));
    *program =
        unpack_program(field(programs, derivative_names[of]), kernel, layout);
    formula->machines[of].program = program;
    model->formula_cost += program->cost;
  }
  if (!model->head) {
    formula->lipschitz =
        field_number(field(loss, "stated"), "lipschitz", 0, INFINITY);
  } else if (!is_curved) {
    Head *head = allocate_in_r(1, sizeof(Head));
    *head = *model->head;
    head->curve = NULL;
    model->head = head;
  }
  model->formula = formula;
}

static SEXP numbers_to_r(const double *numbers, int count) {
  SEXP vector = Rf_allocVector(REALSXP, count);
  memcpy(REAL(vector), numbers, count * sizeof(double));
  return vector;
}

void report_fault(const Model *model) {
  if (model->formula && model->formula->fault.is_found) {
    const Fault *fault = &model->formula->fault;
    const int size = fault->of == OF_VALUE ? 1 : model->size;
    SEXP w = PROTECT(numbers_to_r(fault->w, model->size));
    SEXP z = PROTECT(numbers_to_r(fault->z, model->d));
    SEXP result = PROTECT(numbers_to_r(fault->result, size));
    refuse_result(model->context, derivative_names[fault->of], w, z, result);
    UNPROTECT(3);
  }
}

void report_rule_fault(const Plan *plan) {
  if (plan->update.rule && *plan->update.rule->gave_nan) {
    refuse_result(plan->model.context, "optimizer", R_NilValue, R_NilValue,
                  R_NilValue);
  }
}

// A piece may be cut short, and its vectors are not there yet for the scalars.
static void check_operand(const Rule *rule, int instruction, Operand operand) {
  const int inputs = rule->program.spaces - RULE_INPUTS;
  require(rule->is_random || operand.space != inputs + INPUT_NORMAL, "rule");
  if (rule->piece && operand.space >= SPACE_RESULT &&
      operand.space <= inputs + INPUT_NORMAL) {
    require(instruction >= rule->scalars && operand.offset == 0, "rule");
  }
}

void unpack_rule(SEXP list, const Kernel *kernel, int size, Update *update) {
  Optimizer *optimizer = allocate_in_r(1, sizeof(Optimizer));
  *optimizer = *update->optimizer;
  optimizer->states = field_int(list, "states", 0, MOST_STATES);
  Rule *rule = allocate_in_r(1, sizeof(Rule));
  rule->gave_nan = allocate_in_r(1, sizeof(*rule->gave_nan));
  rule->is_random = field_flag(list, "is_random");
  if (!optimizer->needs_all_weights) {
    rule->piece = field_int(list, "piece", 1, MOST_WEIGHTS);
  }
  Layout layout = layout_new(1 + optimizer->states, RULE_INPUTS,
                             rule->piece ? rule->piece : size);
  for (int i = INPUT_NORMAL + 1; i < RULE_INPUTS; i++) {
    layout.sizes[layout.first_input + i] = 1;
  }
  layout.point_size = rule->piece ? 0 : size;
  rule->program = unpack_program(field(list, "program"), kernel, layout);
  if (rule->piece) {
    rule->scalars = field_int(list, "scalars", 0, rule->program.count);
  }
  for (int i = 0; i < rule->program.count; i++) {
    const Instruction *instruction = &rule->program.instructions[i];
    rule->asks_gradient |= instruction->asks_gradient;
    require(
        !rule->piece || i < rule->scalars ||
            (instruction->count == rule->piece && !instruction->terms.count),
        "rule");
    for (int k = 0; k < MOST_OPERANDS; k++) {
      check_operand(rule, i, instruction->operands[k]);
    }
  }
  update->optimizer = optimizer;
  update->rule = rule;
}
