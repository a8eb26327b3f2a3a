// One example's effect on the intercept-only fit.
#ifndef SGD_BASELINE_WITHOUT_H
#define SGD_BASELINE_WITHOUT_H

#include "fit.h"

// How each output's baseline in a lane would change, were that lane to lose one
// of its examples. With no closed form that is to first order, and needs a head
// with a `curve` and a lane with no exchanges.
void baseline_without(BaselineFit *fit, int lane, int example, double *changes);

#endif
