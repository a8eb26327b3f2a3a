// A model is an architecture, which maps a row to outputs, and a head, which
// maps outputs to a loss. Both are tables of functions over a block of lanes.
#ifndef SGD_MODEL_H
#define SGD_MODEL_H

#include "dataset.h"

typedef struct Model Model;

// `out` and `slope` have one entry for each output. Lanes may differ in y.
typedef struct {
  const char *name;
  int parameters;
  bool has_many_outputs;
  void (*value)(const Model *model, const Lanes *out, const Lanes *y,
                Lanes *value);
  void (*slope)(const Model *model, const Lanes *out, const Lanes *y,
                Lanes *slope);
  // To the response scale, in place; NULL if the outputs are on it already.
  void (*respond)(const Model *model, Lanes *out);
} Head;

// `w` and `gradient` have model->size entries, `work` has model_work_size().
typedef struct {
  const char *name;
  // Leaves the outputs at the start of `work`; NULL if there is no head.
  void (*forward)(const Model *model, const Lanes *w, const double *x,
                  Lanes *work);
  void (*gradient)(const Model *model, const Lanes *w, Row row, Lanes *work,
                   Lanes *gradient);
  // Lane a's loss minus lane b's; NULL to subtract the head's two values.
  double (*loss_gap)(const Model *model, const Lanes *w, int a, int b, Row row);
  // The standard deviation of an initial weight; NULL to start from zero.
  double (*initial_spread)(const Model *model, int index);
} Architecture;

struct Model {
  const Architecture *architecture;
  const Head *head;
  int d, hidden, outputs;
  int size;                  // the number of weights
  const double *parameters;  // the head's
  const double *eigenvalues; // of the quadratic's diagonal A
  double trim;               // sqrt(w'Aw) beyond which it continues linearly
  void *context;             // for a head from outside the engine
};

// The outputs, their slopes, and the hidden units.
static inline size_t model_work_size(const Model *model) {
  return 2 * (size_t)model->outputs + model->hidden;
}

#endif
