#include "bent_loss.h"

#include <stdbool.h>

void bent_loss_start(BentLoss *loss, double origin, double slope,
                     double lipschitz) {
  loss->origin = origin;
  loss->slope = slope;
  loss->lipschitz = lipschitz;
  for (int i = 0; i < 2; i++) {
    Side *side = &loss->sides[i];
    side->direction = i == 0 ? 1 : -1;
    side->covered = 0;
    side->slope = side->direction * slope;
    side->count = 0;
  }
}

// Whether a bend that starts where the side ends only lengthens its last one.
static bool continues_last_bend(const Side *side, double curvature) {
  if (side->count == 0) {
    return false;
  }
  const Bend *last = &side->bends[side->count - 1];
  return last->curvature == curvature &&
         last->width == side->covered - last->from;
}

// The bend ends early if its slope reaches `limit`, and is left out if the side
// has no room for it.
static void add_bend(Side *side, double until, double curvature, double limit) {
  if (!continues_last_bend(side, curvature)) {
    if (side->count == MOST_BENDS) {
      return;
    }
    side->bends[side->count++] = (Bend){
        .from = side->covered, .curvature = curvature, .slope = side->slope};
  }
  Bend *bend = &side->bends[side->count - 1];
  const double widest = (limit - bend->slope) / curvature;
  const bool is_cut = until - bend->from >= widest;
  bend->width = is_cut ? widest : until - bend->from;
  side->slope = is_cut ? limit : bend->slope + curvature * bend->width;
}

static void cover_side(Side *side, double until, double curvature,
                       double lipschitz) {
  if (until > side->covered) {
    const double limit = copysign(lipschitz, curvature);
    if (curvature != 0 && side->slope != limit) {
      add_bend(side, until, curvature, limit);
    }
    side->covered = until;
  }
}

void bent_loss_cover(BentLoss *loss, const double points[2], double between,
                     double elsewhere) {
  const bool is_in_order = points[0] < points[1];
  const double low = points[!is_in_order] - loss->origin;
  const double high = points[is_in_order] - loss->origin;
  cover_side(&loss->sides[0], low, elsewhere, loss->lipschitz);
  cover_side(&loss->sides[0], high, between, loss->lipschitz);
  cover_side(&loss->sides[1], -high, elsewhere, loss->lipschitz);
  cover_side(&loss->sides[1], -low, between, loss->lipschitz);
}
