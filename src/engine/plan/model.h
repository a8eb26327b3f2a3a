// A model is an architecture, which maps a row to outputs, and a head, which
// maps outputs to a loss. Both are tables of functions over a block of lanes.
// An architecture with no head gives its loss itself.
#ifndef SGD_PLAN_MODEL_H
#define SGD_PLAN_MODEL_H

#include "data/dataset.h"
#include "formulas/loss.h"

enum { MOST_PAGE_ROWS = 48 };

typedef struct Model Model;
typedef struct PlainSteps PlainSteps;

// The constant outputs at which a head's summed loss is least, in terms of the
// responses. The log-odds are so only without offsets.
typedef enum {
  FORM_NONE,
  FORM_MEAN,
  FORM_LOG_MEAN,
  FORM_LOG_ODDS,
  FORM_LOG_SHARES // of the classes, centred on 0
} ClosedForm;

// For the curvature bound: the range of a head's secant slopes
// (l'(m + z) - l'(m)) / z, over all z up to each lane's reach. It reads and
// writes only the first vector of each Lanes.
typedef struct {
  // Shorter reaches gain little. Infinite if the reach makes no difference.
  double least_reach;
  void (*range)(double margin, const Lanes *reach, Lanes *low, Lanes *high);
} Secants;

// `out` and `slope` have one entry for each output. Lanes may differ in y.
typedef struct {
  const char *name;
  int parameters;
  bool has_many_outputs;
  ClosedForm closed_form;
  const Secants *secants; // NULL if they are not known
  void (*value)(const Model *model, const Lanes *out, const Lanes *y,
                Lanes *value);
  void (*slope)(const Model *model, const Lanes *out, const Lanes *y,
                Lanes *slope);
  // To the response scale, in place; NULL if the outputs are on it already.
  void (*respond)(const Model *model, Lanes *out);
  // Plain steps with the slope built in (kernel/steppers/plain_steps.h); may be
  // NULL.
  void (*plain_steps)(const Model *model, const PlainSteps *steps);
  // Multiplies `changes` in the outputs by the Hessian at one point, given by
  // its outputs and the slopes there; NULL if the slope jumps or is not known.
  void (*curve)(const Model *model, const double *out, const double *slope,
                double y, Lanes *changes);
} Head;

// What a hidden layer does to `count` units, in place.
typedef struct {
  const char *name;
  void (*apply)(Lanes *units, int count);
  // Turns slopes in the units' outputs into slopes in their inputs.
  void (*backward)(const Lanes *units, int count, Lanes *slopes);
} Activation;

// `w` and `gradient` have model->size entries, `work` has model_work_size().
// The loss and its gradient are those of one row, times its weight.
typedef struct {
  const char *name;
  // Leaves the outputs of up to page_rows() rows at the start of each one's
  // work; NULL if there is no head.
  void (*forward)(const Model *model, const Lanes *w, const Row *rows,
                  int count, Lanes *work);
  void (*gradient)(const Model *model, const Lanes *w, const Row *row,
                   Lanes *work, Lanes *gradient);
  // The same where each lane has its own row `x`; may be NULL.
  void (*own_gradients)(const Model *model, const Lanes *w, const Lanes *x,
                        Lanes *gradient);
  // With no head, one of the next two gives the loss.
  void (*value)(const Model *model, const Lanes *w, const Row *row, Lanes *work,
                Lanes *value);
  // Lane a's loss minus lane b's, where subtracting values would lose digits.
  double (*loss_gap)(const Model *model, const Lanes *w, int a, int b,
                     const Row *row);
  // The standard deviation of an initial weight; NULL to start from zero.
  double (*initial_sd)(const Model *model, int index);
  bool needs_eigenvalues; // and `trim`
} Architecture;

// A layer's weights are units x inputs. The first layer's inputs are a row; a
// later layer's are the units before it and then a 1, for the bias.
typedef struct {
  int units, inputs;
  int first_weight;
  int first_unit; // among all hidden units
} Layer;

struct Model {
  const Architecture *architecture;
  const Head *head;
  int d;                         // the length of a row
  int size;                      // the number of weights
  const double *parameters;      // the head's or, with none, the architecture's
  const double *initial_weights; // NULL for the architecture's own

  const Layer *layers; // a linear model has one
  int depth, outputs;
  bool is_binary; // the responses are two classes, as -1 and 1
  const Activation *activation;
  double output_scale; // multiplies a network's last layer
  // Added to each output, in the copy of the model that a Block trains; or
  // NULL.
  const Lanes *baseline;
  const double *shift; // subtracted from sparse rows; or NULL
  // The first layer's products with `shift`, in a copy of the model that serves
  // one set of weights (snapshot.h). If NULL they are taken for every row.
  const Lanes *shift_products;
  // A bit for each lane of such a copy whose loss and slope nobody reads.
  uint32_t idle_lanes;

  const double *eigenvalues; // of the quadratic's diagonal A
  double trim;               // sqrt(w'Aw) beyond which it continues linearly
  void *context;             // for functions from outside the engine
  FormulaLoss *formula;      // NULL unless the loss is one
  int formula_cost;          // the elements that its programs go through
};

static inline int hidden_units(const Model *model) {
  return model->depth ? model->layers[model->depth - 1].first_unit : 0;
}

// One row's work: the outputs and their slopes, and then the same for each
// hidden layer. An odd size spreads the rows over the sets of the cache.
static inline ptrdiff_t row_work_size(const Model *model) {
  return 2 * ((ptrdiff_t)model->outputs + hidden_units(model) + model->depth) +
         1;
}

// How many rows the model takes at once: a batch of 32 and its patches, unless
// their work would pass 16 MB.
static inline int page_rows(const Model *model) {
  const int fitting = 1 + (1 << 16) / (int)row_work_size(model);
  return model->depth ? smaller(MOST_PAGE_ROWS, fitting) : 1;
}

static inline size_t model_work_size(const Model *model) {
  return page_rows(model) * row_work_size(model);
}

// The same, with room after it for `shift_products`.
static inline size_t block_work_size(const Model *model) {
  return model_work_size(model) + (model->shift ? model->layers[0].units : 0);
}

// Roughly the elements that one row's loss or gradient goes through.
static inline int row_cost(const Model *model) {
  return model->size + model->formula_cost;
}

static inline bool is_linear(const Model *model) { return model->depth == 1; }

static inline bool has_one_margin(const Model *model) {
  return is_linear(model) && model->outputs == 1;
}

// The weight that adds a constant to an output: the first of a linear model's,
// and a network's last bias. Only a model that has one can have a baseline.
static inline size_t intercept_index(const Model *model, int output) {
  const Layer *last = &model->layers[model->depth - 1];
  return last->first_weight + (size_t)output * last->inputs +
         (is_linear(model) ? 0 : last->inputs - 1);
}

#endif
