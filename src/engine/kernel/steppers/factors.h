// On a linear model, an update adds a multiple of its row to the weights, to
// the velocity and to the sum of the iterates. All else that it does is to
// scale the three and add them to each other. So that is kept in a few factors,
// and the stored vectors W, V and M change only along rows:
//
//   velocity            = fade V
//   weights             = scale W + carry V
//   sum of the iterates = M + from_weights W + from_velocity V
//
// These terms cancel as `scale` or `fade` nears 0. Before that costs digits,
// the factors must be multiplied into W, V and M, and start again.
#ifndef SGD_KERNEL_STEPPERS_FACTORS_H
#define SGD_KERNEL_STEPPERS_FACTORS_H

#include "kernel/vector.h"

enum { OF_WEIGHTS, OF_VELOCITY, OF_SUM, STORED_VECTORS };

// What an update has beside its step. Where these are constants, the compiler
// drops the branches on them.
typedef struct {
  bool has_velocity, averages, projects, clips;
  bool has_own_scales; // the lanes differ in `scale`
} Variant;

typedef struct {
  Lanes scale, carry, from_weights, from_velocity;
  double fade;
} Factors;

INLINE Variant update_variant(const Plan *plan) {
  const Update *update = &plan->update;
  return (Variant){.has_velocity = update->optimizer->states > 0,
                   .averages = update->average,
                   .projects = isfinite(update->radius),
                   .clips = isfinite(update->clip),
                   .has_own_scales =
                       isfinite(update->radius) || plan->candidates.decays};
}

INLINE void unit_factors(Factors *factors) {
  fill(&factors->scale, 1);
  fill(&factors->carry, 0);
  fill(&factors->from_weights, 0);
  fill(&factors->from_velocity, 0);
  factors->fade = 1;
}

// With the weights alone nothing can cancel, and only their range matters.
INLINE double least_factor(Variant variant) {
  return variant.has_velocity || variant.averages ? 0x1p-10 : 1e-100;
}

// The part of an update that needs no gradient. Says whether the factors must
// now be multiplied in.
INLINE bool decay_factors(Variant variant, const LinearRule *rule,
                          const Move *move, Factors *factors) {
  Bits is_small = {0};
  EACH_VECTOR(v) {
    AT(factors->scale, v) *= AT(move->keep, v);
    is_small |= (Bits)(AT(factors->scale, v) < least_factor(variant));
  }
  if (variant.has_velocity) {
    const double along = rule->of_velocity * factors->fade;
    EACH_VECTOR(v) {
      AT(factors->carry, v) =
          AT(move->keep, v) * AT(factors->carry, v) - AT(move->rate, v) * along;
    }
    factors->fade *= rule->momentum;
  }
  return any_lane(is_small) || factors->fade < least_factor(variant);
}

// The rest of the update. For a gradient that is `slope` times a row, these are
// the multiples of that row to add to W, V and M. They leave the sum of the
// earlier iterates as it is.
INLINE void set_multiples(Variant variant, const LinearRule *rule,
                          const Move *move, const Factors *factors,
                          const Lanes *slope, Lanes *const *multiples) {
  const double unfade = variant.has_velocity ? 1 / factors->fade : 0;
  const double unscale = 1 / factors->scale.lane[0];
  const double along = -rule->of_gradient;
  EACH_VECTOR(v) {
    Vector rate = along * AT(move->rate, v);
    Vector to_velocity = {0};
    if (variant.has_velocity) {
      rate -= unfade * AT(factors->carry, v);
      to_velocity = unfade * AT(*slope, v);
      AT(*multiples[OF_VELOCITY], v) = to_velocity;
    }
    // In this order, the division need not wait for the slope.
    if (variant.has_own_scales) {
      rate /= AT(factors->scale, v);
    } else {
      rate *= unscale;
    }
    const Vector to_weights = rate * AT(*slope, v);
    AT(*multiples[OF_WEIGHTS], v) = to_weights;
    if (variant.averages) {
      AT(*multiples[OF_SUM], v) = -AT(factors->from_weights, v) * to_weights -
                                  AT(factors->from_velocity, v) * to_velocity;
    }
  }
}

// Adds the weights, as they now are, to the sum of the iterates.
INLINE void count_iterate(Variant variant, Factors *factors) {
  if (variant.averages) {
    EACH_VECTOR(v) {
      AT(factors->from_weights, v) += AT(factors->scale, v);
      AT(factors->from_velocity, v) += AT(factors->carry, v);
    }
  }
}

// Multiplies the factors into one entry of W, V and M. The last two are NULL if
// they are not in use.
INLINE void multiply_entry(const Factors *factors, Lanes *weights,
                           Lanes *velocity, Lanes *sum) {
  EACH_VECTOR(v) {
    const Vector w = AT(*weights, v);
    Vector speed = {0};
    if (velocity) {
      speed = AT(*velocity, v);
      AT(*velocity, v) = factors->fade * speed;
    }
    if (sum) {
      AT(*sum, v) += AT(factors->from_weights, v) * w +
                     AT(factors->from_velocity, v) * speed;
    }
    AT(*weights, v) = AT(factors->scale, v) * w + AT(factors->carry, v) * speed;
  }
}

// While a stepper works, the block's `mean` may hold the sum of the iterates.
INLINE void mean_to_sum(const Block *block) {
  if (block->mean) {
    combine(block->mean, (double)block->updates, 0, block->mean,
            block->model.size);
  }
}

INLINE void sum_to_mean(const Block *block) {
  if (block->mean) {
    combine(block->mean, 1 / (double)block->updates, 0, block->mean,
            block->model.size);
  }
}

#endif
