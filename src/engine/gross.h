// Twins for the few examples that would otherwise be met too seldom.
//
// A pair of twins differs in two examples, a and b, and no measure of the pair
// changes if they trade places. When a table has gross examples, a replicate
// trains its twins a second time, with one replacement for all, drawn with the
// probabilities `plan->gross`. That round meets a pair N (gross[a] + gross[b])
// / 2 times as often as the first, so dividing the twins' weights in both
// rounds by one plus this ratio leaves their sum unbiased: the balance
// heuristic of Veach and Guibas (1995).
#ifndef SGD_GROSS_H
#define SGD_GROSS_H

#include "twins.h"

// Call once the twins are picked, before the first round.
void gross_share_weights(TwinPicker *picker, const Dataset *dataset);
// Moves a gross example to the first held-out position, and gives it to every
// twin.
void gross_start_round(TwinPicker *picker, Dataset *dataset);

#endif
