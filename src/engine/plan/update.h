// The update of a block of lanes: what it is made of, and who carries it out.
//
//   g <- the batch's mean of clipped gradients, plus noise
//   w <- project((1 - a decay) w - a optimizer(g))
#ifndef SGD_PLAN_UPDATE_H
#define SGD_PLAN_UPDATE_H

#include "formulas/rule.h"
#include "model.h"

#include <math.h>

typedef struct Plan Plan;

enum { MOST_VISITS = 240, NO_EXAMPLE = -1 };

// Some lanes see another row at one training position.
typedef struct Patch {
  uint32_t lanes; // a bit for each
  Row row;
  struct Patch *next; // at the same position
} Patch;

typedef struct {
  Row row;
  const Patch *patches;
  double step_size; // of the update that this visit completes, if any
  int batch_rows;   // rows in that update; 0 if the batch goes on
} Visit;

// What lanes 0 and 1 of a model with one margin met at a visit: the margin with
// its offset, and the loss's slope there, before the row's weight and clipping.
typedef struct {
  double margin[2], slope[2];
} Trace;

// LANES runs of SGD.
typedef struct {
  Lanes step_factors, decays; // each lane's; only candidates differ in them
  const Plan *plan;
  Model model; // the plan's, with the baselines of these lanes
  Lanes *weights;
  Lanes *state; // the optimizer's vectors, one after another
  Lanes *mean;  // of the iterates, if they are averaged
  Lanes *work;  // the model's
  void *memory; // the stepper's; zeros when a run starts
  gsl_rng rng;  // draws the initial weights
  Normals noise;
  RuleRun *rule; // if the optimizer is a user's
  // Whether that rule is waiting for the last batch's gradient at another
  // point, which stands in `weights` meanwhile.
  bool is_revisiting;
  int64_t updates;
  Trace *trace;        // NULL, or an entry for each of `visits`
  const Visit *visits; // the array that the stepper is given
} Block;

// The numbers of one update.
typedef struct {
  Lanes keep;               // 1 - a decay
  Lanes rate;               // a
  const double *parameters; // the optimizer's
  int64_t number;           // from 1
  double share;             // 1 / the rows in the batch
  double corrections[2];    // for the optimizer to set
} Move;

// An optimizer that is linear in the gradient g, with one state vector v:
//   w <- keep w - a (of_velocity v + of_gradient g), and v <- momentum v + g.
typedef struct {
  double momentum, of_velocity, of_gradient;
} LinearRule;

typedef struct {
  const char *name;
  int parameters;
  int states;             // vectors that it keeps, each the size of the model
  bool is_rule;           // a user's, whose plan gives the states
  bool is_preconditioned; // by a matrix that its plan gives
  bool needs_all_weights; // in one call of `apply`
  void (*adjust)(Move *move, Block *block); // once an update; may be NULL
  // Updates `count` weights from `first` on, given the sum of their gradients.
  void (*apply)(const Move *move, Block *block, int first, int count,
                const Lanes *sum);
  LinearRule (*as_linear)(const double *parameters); // NULL if it is not
} Optimizer;

typedef struct {
  const Optimizer *optimizer;
  const double *parameters;
  const Rule *rule;             // NULL unless the optimizer is a user's
  const double *preconditioner; // symmetric, a row a weight; or NULL
  double weight_decay, radius, clip, noise;
  bool average;
} Update;

// One way to run updates. All that accept a plan agree on it, to rounding.
typedef struct {
  const char *name;
  // The features that it acts on, ending with NULL. Any other passes it by.
  const char *const *covers;
  // Whether it suits the model, and those features together; NULL for always.
  bool (*suits)(const Plan *plan);
  size_t (*memory)(const Plan *plan); // in bytes; NULL for none
  void (*step)(Block *block, const Visit *visits, int count);
  // Brings `weights` and `mean` up to date; NULL if `step` leaves them so.
  void (*settle)(Block *block);
  // The weights that a visit touches; NULL if that is all of them.
  int (*visit_cost)(const Plan *plan);
} Stepper;

// Features that take nothing of a stepper but to read its rows and its block.
#define ROW_FEATURES                                                           \
  "weights", "groups", "an offset", "a given start", "a baseline start"
#define BATCH_FEATURES "minibatches", "full batches"
#define MOMENTUM_FEATURES "momentum", "Nesterov momentum"
#define RULE_FEATURE "a custom optimizer"
#define REVISIT_FEATURE "an optimizer that calls gradient()"

static inline void trace_visit(const Block *block, const Visit *visit,
                               const Lanes *margin, const Lanes *slope) {
  if (block->trace) {
    block->trace[visit - block->visits] = (Trace){
        {margin->lane[0], margin->lane[1]}, {slope->lane[0], slope->lane[1]}};
  }
}

#endif
