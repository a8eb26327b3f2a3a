// An optimizer that is a program: the rule of optimizer_custom().
#ifndef SGD_FORMULAS_RULE_H
#define SGD_FORMULAS_RULE_H

#include "data/normals.h"
#include "program.h"

// Its result is the weights. The states follow that space, and then these, in
// the order of `rule_inputs` in R. Those up to INPUT_NORMAL are vectors.
enum { INPUT_G, INPUT_NORMAL, INPUT_A, INPUT_T, INPUT_DECAY, RULE_INPUTS };

typedef struct {
  Program program;
  // A rule that treats each weight alone takes at most `piece` of them at a
  // time, after its first `scalars` instructions have run once for the update.
  // Any other needs all the weights at once, and has 0 for both.
  int piece, scalars;
  bool is_random, asks_gradient;
  // Any thread sets this when the rule makes NaN of ordinary numbers, and the
  // main thread reports it.
  _Atomic bool *gave_nan;
} Rule;

// What a block keeps to run one.
typedef struct {
  Lanes a, decay; // the step size, and its product with the weight decay
  // The squared norm of the weights before this update, and of those that it
  // has made so far.
  Lanes old_squares, new_squares;
  double t;
  Machine machine;
  Normals normals;
  Lanes *g;
  int next; // where it goes on after a pause for a gradient
} RuleRun;

#endif
