// Unpacks a loss, and what a plan says of the model's start.
#include "ffi.h"

#include <string.h>

enum { MOST_LAYERS = 1000 };

// A linear model has no `hidden`, and so one layer.
static void unpack_layers(SEXP loss, Model *model) {
  const R_xlen_t count = Rf_xlength(field(loss, "hidden"));
  require(count < MOST_LAYERS, "hidden");
  const double *hidden = field_doubles(loss, "hidden", count);
  Layer *layers = allocate_in_r(count + 1, sizeof(Layer));
  Layer next = {.inputs = model->d};
  for (R_xlen_t i = 0; i <= count; i++) {
    const double units = i < count ? hidden[i] : model->outputs;
    require(units >= 1 &&
                next.first_weight + units * next.inputs <= MOST_WEIGHTS,
            "hidden");
    next.units = (int)units;
    layers[i] = next;
    next.first_weight += next.units * next.inputs;
    next.first_unit += next.units;
    next.inputs = next.units + 1;
  }
  model->layers = layers;
  model->depth = (int)count + 1;
  model->size = next.first_weight;
}

static void unpack_head(SEXP loss, const Kernel *kernel, Model *model) {
  const char *head = field_string(loss, "head");
  model->head = strcmp(head, custom_head.name) == 0
                    ? &custom_head
                    : FIND_ENTRY(kernel->heads, head);
  require(model->head && (model->outputs > 1) == model->head->has_many_outputs,
          "head");
  model->parameters =
      field_doubles(loss, "parameters", model->head->parameters);
}

static void unpack_layered(SEXP plan, const Kernel *kernel, Model *model) {
  SEXP loss = field(plan, "loss");
  model->outputs = field_int(loss, "outputs", 1, MOST_WEIGHTS);
  model->is_binary = strcmp(field_string(loss, "response"), "binary") == 0;
  unpack_layers(loss, model);
  unpack_head(loss, kernel, model);
  const ClosedForm form = model->head->closed_form;
  require(form == FORM_NONE || model->is_binary == (form == FORM_LOG_ODDS),
          "response");
  if (!is_linear(model)) {
    model->activation =
        FIND_ENTRY(kernel->activations, field_string(loss, "activation"));
    require(model->activation != NULL, "activation");
    const double *scale = optional_doubles(loss, "output_scale", 1);
    model->output_scale = scale ? *scale : 1;
  }
}

Model unpack_model(SEXP plan, const Kernel *kernel, const Table *table) {
  SEXP loss = field(plan, "loss");
  const char *name = field_string(loss, "model");
  const bool is_custom = strcmp(name, custom_architecture.name) == 0;
  const bool is_formula = strcmp(name, "formula") == 0;
  Model model = {
      .architecture = is_custom ? &custom_architecture
                                : FIND_ENTRY(kernel->architectures, name),
      .d = table->d,
      .size = is_custom || is_formula ? field_int(loss, "size", 1, MOST_WEIGHTS)
                                      : table->d,
      .outputs = 1,
      .shift = table->shift,
      .context = loss};
  require(model.architecture && model.size <= MOST_WEIGHTS, "model");
  require(!is_custom || !table->columns, "x");
  require(!is_formula || !table->group_ends, "group_ends");
  if (model.architecture->forward) {
    unpack_layered(plan, kernel, &model);
  } else if (model.architecture->needs_eigenvalues) {
    model.eigenvalues = field_doubles(loss, "eigenvalues", model.d);
    model.trim = field_number(loss, "trim", 0, INFINITY);
  }
  if (is_formula || (model.head && strcmp(model.head->name, "formula") == 0)) {
    unpack_formula_loss(loss, kernel, &model);
  }
  model.initial_weights = optional_doubles(plan, "initial_weights", model.size);
  return model;
}

Model unpack_lone_head(SEXP job) {
  Model model = unpack_model(job, field_kernel(job), &(Table){.d = 1});
  require(model.head != NULL, "head");
  if (model.formula) {
    model.formula =
        formula_loss_copy(model.formula, model.size, model.d, allocate_in_r);
  }
  return model;
}

// Of the generators, only "gaussian_classes" has classes, which are 0 and 1.
void require_classes(const Model *model, const Source *source) {
  const Table *table = &source->table;
  if (model->outputs == 1) {
    return;
  }
  if (source->generator) {
    require(source->generator == generator_find("gaussian_classes"),
            "generator");
    return;
  }
  for (int i = 0; i < example_start(table, table->count); i++) {
    require(table->y[i] >= 0 && table->y[i] < model->outputs, "y");
  }
}
