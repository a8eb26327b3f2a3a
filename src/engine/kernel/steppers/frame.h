// On a linear model, a step adds a multiple of its row to the weights, to the
// velocity and to the mean of the iterates. All else that it does is to scale
// the three and add them to each other, and that is kept in a few factors:
//
//   velocity = fade * V
//   weights  = scale * shrink * W + carry * V
//   mean     = M + from_weights * W + from_velocity * V
//
// W, V and M are tracks. `shrink` is projection's, and only without a velocity.
#ifndef SGD_KERNEL_STEPPERS_FRAME_H
#define SGD_KERNEL_STEPPERS_FRAME_H

#include "pass.h"

// A pull is divided by the factors, and the terms above then cancel. So before
// a factor is this far from 1, all are multiplied into the tracks.
#define LEAST_FACTOR 0x1p-7

typedef struct {
  bool has_velocity, averages, projects, clips;
} Variant;

typedef struct {
  Track weights, velocity, mean;
  Lanes shrink, inverse_shrink;
  Lanes from_weights, from_velocity;
  Lanes square; // of the weights' norm, if they are projected
  double fade, scale, carry;
  Triple triple;
} Frame;

KERNEL void reset_factors(Frame *frame) {
  frame->fade = frame->scale = 1;
  frame->carry = 0;
  fill(&frame->shrink, 1);
  fill(&frame->inverse_shrink, 1);
  fill(&frame->from_weights, 0);
  fill(&frame->from_velocity, 0);
}

// For `count` entries of the three tracks: stored ones, pulls or margins.
KERNEL void multiply_in(const Frame *frame, Variant variant, Lanes *weights,
                        Lanes *velocity, Lanes *mean, int count) {
  if (variant.averages) {
    add_product(mean, &frame->from_weights, weights, count);
  }
  if (variant.averages && variant.has_velocity) {
    add_product(mean, &frame->from_velocity, velocity, count);
  }
  if (variant.has_velocity) {
    combine(weights, frame->scale, frame->carry, velocity, count);
    combine(velocity, frame->fade, 0, velocity, count);
  } else {
    Lanes factor;
    outer(&frame->scale, 1, &frame->shrink, &factor);
    rescale(weights, count, &factor);
  }
}

KERNEL void apply_factors(Frame *frame, Variant variant) {
  Track *w = &frame->weights;
  Track *v = &frame->velocity;
  Track *m = &frame->mean;
  multiply_in(frame, variant, w->stored, v->stored, m->stored, frame->triple.d);
  multiply_in(frame, variant, w->pulls, v->pulls, m->pulls, TRIPLE);
  multiply_in(frame, variant, w->margins, v->margins, m->margins, TRIPLE);
  reset_factors(frame);
}

INLINE void advance_tracks(Frame *frame, Variant variant, const Visit *visits,
                           int count) {
  if (variant.projects || variant.clips) {
    next_triple(&frame->triple, visits, count, true);
  } else {
    next_triple(&frame->triple, visits, count, false);
  }
  pass_over_track(&frame->triple, &frame->weights, count, true);
  if (variant.has_velocity) {
    pass_over_track(&frame->triple, &frame->velocity, count, true);
  }
  if (variant.averages) {
    pass_over_track(&frame->triple, &frame->mean, count, false);
  }
}

// The weights' product with row i of the triple.
INLINE Vector frame_margin(const Frame *frame, Variant variant, int i, int v) {
  Vector margin = frame->scale * AT(frame->weights.margins[i], v);
  if (variant.projects) {
    margin *= AT(frame->shrink, v);
  }
  if (variant.has_velocity) {
    margin += frame->carry * AT(frame->velocity.margins[i], v);
  }
  return margin;
}

// The part of an update that needs no gradient.
INLINE void coast(Frame *frame, Variant variant, const LinearRule *rule,
                  double step_size, double keep) {
  frame->scale *= keep;
  if (variant.has_velocity) {
    frame->carry =
        keep * frame->carry - step_size * rule->of_velocity * frame->fade;
    frame->fade *= rule->momentum;
  }
  if (frame->scale < LEAST_FACTOR ||
      (variant.has_velocity && frame->fade < LEAST_FACTOR)) {
    apply_factors(frame, variant);
  }
}

// Adds `gradient` times row i to the velocity, and `rate` times that to the
// weights, leaving the mean as it is.
INLINE void set_pulls(Frame *frame, Variant variant, int i,
                      const Lanes *gradient, double rate) {
  const double to_velocity = variant.has_velocity ? 1 / frame->fade : 0;
  const double to_weights =
      (variant.has_velocity ? rate - frame->carry * to_velocity : rate) /
      frame->scale;
  EACH_VECTOR(v) {
    Vector pull = to_weights * AT(*gradient, v);
    if (variant.projects) {
      pull *= AT(frame->inverse_shrink, v);
    }
    AT(frame->weights.pulls[i], v) = pull;
    Vector moved = AT(frame->from_weights, v) * pull;
    if (variant.has_velocity) {
      AT(frame->velocity.pulls[i], v) = to_velocity * AT(*gradient, v);
      moved += AT(frame->from_velocity, v) * AT(frame->velocity.pulls[i], v);
    }
    if (variant.averages) {
      AT(frame->mean.pulls[i], v) = -moved;
    }
  }
}

// Brings the weights, whose `square` is up to date, within the radius.
INLINE void project(Frame *frame, Variant variant, double radius) {
  const double limit = radius * radius;
  Bits is_outside = {0};
  EACH_VECTOR(v) { is_outside |= (Bits)(AT(frame->square, v) > limit); }
  if (!any_lane(is_outside)) {
    return;
  }
  Bits is_small = {0};
  EACH_VECTOR(v) {
    // An overflow gives NaN here, and not weights of zero.
    const Vector excess = at_least(AT(frame->square, v) * (1 / limit), 1);
    const Vector factor = inverse_root(excess);
    AT(frame->shrink, v) *= factor;
    AT(frame->inverse_shrink, v) *= excess * factor;
    AT(frame->square, v) = SMALLER(splat(limit), AT(frame->square, v));
    is_small |= (Bits)(AT(frame->shrink, v) < LEAST_FACTOR);
  }
  if (any_lane(is_small)) {
    apply_factors(frame, variant);
  }
}

// Adds `share` of the weights to the mean.
INLINE void add_to_mean(Frame *frame, double share) {
  EACH_VECTOR(v) {
    AT(frame->from_weights, v) += share * frame->scale * AT(frame->shrink, v);
    AT(frame->from_velocity, v) += share * frame->carry;
  }
}

#endif
