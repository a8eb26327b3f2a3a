// Datasets that put a gross example where it matters.
//
// A few examples can decide a mean through events that most replicates lack:
// being one of a twin's two examples, being held out, or being visited just
// before a recorded step. With `plan->gross`, a run draws one such example and
// moves it. Each mean is then the sum of two runs' weighted values.
//
// GROSS_HELD holds the example out, as every twin's replacement. A pair of
// twins differs in two examples, and no measure changes if they trade places,
// so this meets a pair N (p[a] + p[b]) / 2 times as often as chance does, for N
// examples drawn with probabilities p. Each run takes its share of that pair,
// and of the base run likewise, by the balance heuristic of Veach and Guibas
// (1995).
//
// GROSS_VISITED takes the place of an ordinary random split. In half of the
// replicates it moves the example to a position that is drawn as a twin's is,
// and it weights all of them by the ratio of the densities, which is at most 2.
#ifndef SGD_TRAINING_GROSS_H
#define SGD_TRAINING_GROSS_H

#include "twins.h"

// Call once the twins are picked: moves the example and reweights the twins.
void gross_arrange(TwinPicker *picker, Dataset *dataset);

// The weight of the arranged base run: over both runs its mean is 1. For a
// measure that treats two index streams alike, `other` has read the second.
// Otherwise it is `picker`.
double gross_base_weight(const TwinPicker *picker, const TwinPicker *other,
                         const Dataset *dataset);

#endif
