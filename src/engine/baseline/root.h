// The search for an output at which a summed loss stops falling and starts to
// rise. The caller evaluates the slope at `at` and reports it, until `is_done`.
//
// Nothing is known of the loss's scale: the root may be the mean response, its
// logarithm or its inverse, and the slope may overflow or underflow far away.
#ifndef SGD_BASELINE_ROOT_H
#define SGD_BASELINE_ROOT_H

#include <stdbool.h>

// An end of the interval that holds the root. Until it is known it is infinite,
// and its slope is NaN.
typedef struct {
  double at, slope;
} End;

typedef struct {
  double at;
  End low, high;
  double stride; // the next move, while an end is not known
  int direction; // of that move: -1 or 1
  int strides, narrowings;
  int last_side; // the end that moved last: -1 for `low`, 1 for `high`, or 0
  bool is_done;
  bool is_found; // otherwise the loss has no least point, and `at` stands in
} RootSearch;

// `scale` is the size of a typical response.
RootSearch root_start(double guess, double scale);
// `slope` is a sum of terms, and `size` the sum of their absolute values.
void root_report(RootSearch *search, double slope, double size);

#endif
