#include "root.h"

#include <math.h>

#define TOLERANCE 1e-14
#define TINY 1e-300

// Stands in for infinity where the loss falls for ever, as the sigmoid does. As
// log-odds, it is a chance of 1e-13.
#define FAR_OUTPUT 30

RootSearch root_start(double guess, double scale) {
  return (RootSearch){.at = guess,
                      .low = {-INFINITY, NAN},
                      .high = {INFINITY, NAN},
                      .stride = scale > TINY ? scale / 16 : 1,
                      .direction = guess > 0 ? -1 : 1};
}

static bool changes_sign(const RootSearch *search) {
  return search->low.slope < 0 && search->high.slope > 0;
}

// A slope that is exactly 0 in every term may have underflowed, so the search
// passes over it. One that is NaN has overflowed or left the loss's domain, so
// the search goes no further.
static void move_end(RootSearch *search, double slope) {
  int side = (slope > 0) - (slope < 0);
  if (side == 0 && search->last_side == 0) {
    return;
  }
  if (side == 0) {
    const int known_side = search->low.slope < 0 ? -1 : 1;
    side = isnan(slope) ? -known_side : known_side;
  }
  End *moved = side < 0 ? &search->low : &search->high;
  End *other = side < 0 ? &search->high : &search->low;
  *moved = (End){search->at, slope == 0 ? moved->slope : slope};
  // The Illinois rule of Dowell and Jarratt (1971), which keeps false position
  // from creeping up on the root from one side.
  other->slope *= side == search->last_side ? 0.5 : 1;
  search->last_side = side;
  search->direction = -side;
}

// Strides grow ever faster, so that any double is soon reached. They stop at 0
// and start afresh, since under a link the root is near 0 at any scale.
static void stride_out(RootSearch *search) {
  const double next = search->at + search->direction * search->stride;
  if (search->at != 0 && !(next / search->at > 0)) {
    search->at = 0;
    search->stride = 1;
    search->strides = 0;
  } else if (isfinite(next)) {
    search->at = next;
    search->stride = ldexp(search->stride, 1 + search->strides++ / 8);
  } else {
    search->at = search->last_side ? search->direction * FAR_OUTPUT : 0;
    search->is_done = true;
  }
}

// The ends never differ in sign, but may differ by hundreds of digits.
static double geometric_mean(double a, double b) {
  return copysign(sqrt(fmax(fabs(a), TINY)) * sqrt(fmax(fabs(b), TINY)), a + b);
}

// False position, with a bisection now and then for a slope that jumps.
static void narrow(RootSearch *search) {
  const End low = search->low;
  const End high = search->high;
  const double width = high.at - low.at;
  if (width <= TOLERANCE * fabs(search->at) + 2 * TINY) {
    search->at = low.slope < 0 ? low.at : high.at;
    search->is_done = true;
    search->is_found = changes_sign(search);
    return;
  }
  const double next = low.at + width * (low.slope / (low.slope - high.slope));
  const bool is_slow = ++search->narrowings > 6 && search->narrowings % 2;
  const bool is_inside = next > low.at && next < high.at;
  search->at = is_inside && !is_slow ? next : geometric_mean(low.at, high.at);
}

void root_report(RootSearch *search, double slope, double size) {
  if (search->is_done) {
    return;
  }
  if (size == 0 ? changes_sign(search)
                : isfinite(size) && fabs(slope) <= TOLERANCE * size) {
    search->is_done = search->is_found = true;
    return;
  }
  move_end(search, slope);
  if (isinf(search->low.at) || isinf(search->high.at)) {
    stride_out(search);
  } else {
    narrow(search);
  }
}
