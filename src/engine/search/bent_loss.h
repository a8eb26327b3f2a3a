// A loss of one weight that is straight but for a few bends, which are
// stretches of constant curvature. It is built outwards from an origin, so a
// new bend never changes the slope at a point that has been covered.
#ifndef SGD_BENT_LOSS_H
#define SGD_BENT_LOSS_H

#include <math.h>

enum { MOST_BENDS = 32 }; // on each side of the origin

// Distances and slopes are taken away from the origin.
typedef struct {
  double from, width, curvature;
  double slope; // at `from`
} Bend;

typedef struct {
  double direction; // 1 to the right of the origin, and -1 to the left
  double covered;   // the distance up to which the loss is settled
  double slope;     // there
  int count;
  Bend bends[MOST_BENDS];
} Side;

typedef struct {
  double origin, slope; // the slope at the origin
  double lipschitz;     // which no slope may pass
  Side sides[2];        // right, and then left
} BentLoss;

// A straight line, of which only the origin is settled.
void bent_loss_start(BentLoss *loss, double origin, double slope,
                     double lipschitz);
// Settles the loss as far as two points. What was not yet settled has one
// curvature `between` them, and another `elsewhere`.
void bent_loss_cover(BentLoss *loss, const double points[2], double between,
                     double elsewhere);

static inline int bent_loss_count(const BentLoss *loss) {
  return loss->sides[0].count + loss->sides[1].count;
}

static inline double bent_loss_slope(const BentLoss *loss, double w) {
  const Side *side = &loss->sides[w < loss->origin];
  const double distance = fabs(w - loss->origin);
  for (int i = side->count - 1; i >= 0; i--) {
    const Bend *bend = &side->bends[i];
    const double past = distance - bend->from;
    if (past > 0) {
      const double inside = past < bend->width ? past : bend->width;
      return side->direction * (bend->slope + bend->curvature * inside);
    }
  }
  return loss->slope;
}

#endif
