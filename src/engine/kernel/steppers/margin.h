// One dense row a step, on a linear model with one output: SGD with any of
// decay, clipping, averaging, and momentum or projection.
#ifndef SGD_KERNEL_STEPPERS_MARGIN_H
#define SGD_KERNEL_STEPPERS_MARGIN_H

#include "factors.h"
#include "kernel/models/head_margin.h"
#include "kernel/shrink.h"

// What stays the same through one call.
typedef struct {
  const Block *block;
  const Model *model;
  LinearRule rule;
  double weight_decay, radius, clip;
  const Lanes *baseline;
} Constants;

// What the steps of one call change.
typedef struct {
  PassVector vectors[STORED_VECTORS]; // W, V and M
  Factors factors;
  Lanes square; // of the weights' norm, if they are projected
  Pass pass;
} State;

// Each lane's row, at a visit where some lanes have their own.
typedef struct {
  Lanes y, weight, offset, square, cap;
} OwnRows;

static const char *const margin_covers[] = {
    ROW_FEATURES, MOMENTUM_FEATURES, "weight decay",
    "projection", "averaging",       "clipping",
    NULL};

KERNEL bool margin_suits(const Plan *plan) {
  const Update *update = &plan->update;
  // A squared radius must be a normal number, and so must its inverse.
  const bool can_project = update->optimizer->states == 0 &&
                           update->radius > 1e-150 && update->radius < 1e150;
  return has_one_margin(&plan->model) && update->optimizer->as_linear &&
         !plan->source.table.starts && (isinf(update->radius) || can_project);
}

// On a row of that squared norm, clipping is this limit on the slope.
INLINE double cap_at(const Constants *constants, double square) {
  return constants->clip / sqrt(square);
}

KERNEL void take_own_rows(const Constants *constants, const Visit *visit,
                          double square, OwnRows *own) {
  const bool takes_squares =
      isfinite(constants->clip) || isfinite(constants->radius);
  fill(&own->y, visit->row.y);
  fill(&own->weight, visit->row.weight);
  fill(&own->offset, visit->row.offset);
  fill(&own->square, square);
  fill(&own->cap, takes_squares ? cap_at(constants, square) : 0);
  for (const Patch *patch = visit->patches; patch; patch = patch->next) {
    const Row *row = &patch->row; // one that is skipped has a weight of 0
    const double own_square =
        takes_squares && row->x ? row_product(row->x, row->x, row->entries) : 0;
    for (uint32_t rest = patch->lanes; rest; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      own->y.lane[lane] = row->x ? row->y : visit->row.y;
      own->weight.lane[lane] = row->weight;
      own->offset.lane[lane] = row->offset;
      own->square.lane[lane] = own_square;
      own->cap.lane[lane] = takes_squares ? cap_at(constants, own_square) : 0;
    }
  }
}

INLINE Vector own_or_shared(const Lanes *own, double shared, int v) {
  if (own) {
    return AT(*own, v);
  }
  return splat(shared);
}

#define OWN(field, shared, v) own_or_shared(own ? &own->field : NULL, shared, v)

// The multiple of its row that is each lane's gradient.
INLINE void take_gradient(const Constants *constants, Variant variant,
                          const Visit *visit, const OwnRows *own, double square,
                          const Lanes *product, Lanes *gradient) {
  const Row *row = &visit->row;
  Lanes margin;
  Lanes y;
  Lanes slope;
  EACH_VECTOR(v) {
    AT(margin, v) = AT(*product, v) +
                    (OWN(offset, row->offset, v) + AT(*constants->baseline, v));
    AT(y, v) = OWN(y, row->y, v);
  }
  constants->model->head->slope(constants->model, &margin, &y, &slope);
  trace_visit(constants->block, visit, &margin, &slope);
  const double shared_cap = variant.clips ? cap_at(constants, square) : 0;
  EACH_VECTOR(v) {
    AT(*gradient, v) = AT(slope, v) * OWN(weight, row->weight, v);
    if (variant.clips) {
      const Vector cap = OWN(cap, shared_cap, v);
      AT(*gradient, v) = SMALLER(cap, LARGER(-cap, AT(*gradient, v)));
    }
  }
}

INLINE bool is_in_use(Variant variant, int vector) {
  return vector == OF_WEIGHTS ||
         (vector == OF_SUM ? variant.averages : variant.has_velocity);
}

KERNEL void apply_factors(State *state, Variant variant) {
  PassVector *w = &state->vectors[OF_WEIGHTS];
  PassVector *v = &state->vectors[OF_VELOCITY];
  PassVector *m = &state->vectors[OF_SUM];
  for (int j = 0; j < state->pass.d; j++) {
    multiply_entry(&state->factors, &w->stored[j],
                   variant.has_velocity ? &v->stored[j] : NULL,
                   variant.averages ? &m->stored[j] : NULL);
  }
  for (int i = 0; i < PASS_ROWS; i++) {
    multiply_entry(&state->factors, &w->pending[i], &v->pending[i],
                   &m->pending[i]);
    multiply_entry(&state->factors, &w->margins[i], &v->margins[i], NULL);
  }
  unit_factors(&state->factors);
}

INLINE void take_pass(State *state, Variant variant, const Visit *visits,
                      int count) {
  if (variant.projects || variant.clips) {
    next_pass(&state->pass, visits, count, true);
  } else {
    next_pass(&state->pass, visits, count, false);
  }
  REPEAT(k, STORED_VECTORS) {
    if (is_in_use(variant, k)) {
      pass_over_vector(&state->pass, &state->vectors[k], count, k != OF_SUM);
    }
  }
}

// Brings the weights, whose `square` is up to date, within the radius.
INLINE void project(State *state, double radius) {
  const double limit = radius * radius;
  Bits is_outside = {0};
  EACH_VECTOR(v) { is_outside |= (Bits)(AT(state->square, v) > limit); }
  if (!any_lane(is_outside)) {
    return;
  }
  EACH_VECTOR(v) {
    // An overflow gives NaN here, and not weights of zero.
    const Vector excess = at_least(AT(state->square, v) * (1 / limit), 1);
    AT(state->factors.scale, v) *= inverse_root(excess);
    AT(state->square, v) = SMALLER(splat(limit), AT(state->square, v));
  }
}

// The weights' product with row i of the pass.
INLINE void take_product(State *state, Variant variant, int i,
                         const Patch *patches, Lanes *product) {
  REPEAT(k, OF_SUM) {
    if (patches && is_in_use(variant, k)) {
      patch_margins(&state->pass, &state->vectors[k], i, patches);
    }
  }
  const Factors *factors = &state->factors;
  EACH_VECTOR(v) {
    Vector sum =
        AT(factors->scale, v) * AT(state->vectors[OF_WEIGHTS].margins[i], v);
    if (variant.has_velocity) {
      sum +=
          AT(factors->carry, v) * AT(state->vectors[OF_VELOCITY].margins[i], v);
    }
    AT(*product, v) = sum;
  }
}

// Step i of the pass. `own` is NULL unless the visit has patches.
INLINE void take_step(const Constants *constants, Variant variant, State *state,
                      int i, const Visit *visit, const OwnRows *own) {
  const Pass *pass = &state->pass;
  const double square = pass->products[i][i];
  Lanes product;
  Lanes gradient;
  take_product(state, variant, i, own ? visit->patches : NULL, &product);
  take_gradient(constants, variant, visit, own, square, &product, &gradient);

  const double keep = 1 - visit->step_size * constants->weight_decay;
  Move move;
  fill(&move.keep, keep);
  fill(&move.rate, visit->step_size);
  if (decay_factors(variant, &constants->rule, &move, &state->factors)) {
    apply_factors(state, variant);
  }
  Lanes *multiples[STORED_VECTORS];
  REPEAT(k, STORED_VECTORS) { multiples[k] = &state->vectors[k].pending[i]; }
  set_multiples(variant, &constants->rule, &move, &state->factors, &gradient,
                multiples);
  REPEAT(k, STORED_VECTORS) {
    if (own && is_in_use(variant, k)) {
      patch_steps(pass, &state->vectors[k], i, visit->patches);
    }
    if (k != OF_SUM && is_in_use(variant, k)) {
      update_later_margins(pass, &state->vectors[k], i);
    }
  }
  if (variant.projects) {
    EACH_VECTOR(v) {
      const Vector step = -visit->step_size * AT(gradient, v);
      AT(state->square, v) =
          keep * keep * AT(state->square, v) +
          step * (2 * keep * AT(product, v) + step * OWN(square, square, v));
    }
    project(state, constants->radius);
  }
  count_iterate(variant, &state->factors);
}

// Takes the three plain steps of a pass at once, unless one of them needs care.
// With no projection, all lanes have one scale.
INLINE bool take_plain_steps(const Constants *constants, State *state,
                             const Visit *visits) {
  const Block *block = constants->block;
  PlainSteps steps = {
      .pass = &state->pass,
      .vector = &state->vectors[OF_WEIGHTS],
      .visits = visits,
      .baseline = constants->baseline,
      .traces = block->trace ? block->trace + (visits - block->visits) : NULL};
  double scale = state->factors.scale.lane[0];
  bool is_plain = true;
  REPEAT(i, PASS_ROWS) {
    steps.scales[i] = scale;
    steps.offsets[i] = visits[i].row.offset;
    steps.rates[i] = -visits[i].step_size * visits[i].row.weight;
    if (constants->weight_decay > 0) {
      scale *= 1 - visits[i].step_size * constants->weight_decay;
      steps.rates[i] /= scale;
    }
    is_plain &= !visits[i].patches && scale >= least_factor((Variant){0});
  }
  if (is_plain) {
    constants->model->head->plain_steps(constants->model, &steps);
    fill(&state->factors.scale, scale);
  }
  return is_plain;
}

INLINE void take_steps(const Constants *constants, Variant variant,
                       bool has_plain_steps, State *state, const Visit *visits,
                       int count) {
  // A large table is not in the cache, and its rows come in random order.
  enum { AHEAD = 2 * PASS_ROWS };
  const int d = state->pass.d;
  for (int first = 0; first < count; first += PASS_ROWS) {
    const int left = count - first;
    for (int i = AHEAD; i < AHEAD + PASS_ROWS && i < left; i++) {
      prefetch_row(visits[first + i].row.x, d);
    }
    take_pass(state, variant, visits + first, left);
    if (has_plain_steps && left >= PASS_ROWS &&
        take_plain_steps(constants, state, visits + first)) {
      continue;
    }
    for (int i = 0; i < PASS_ROWS && i < left; i++) {
      const Visit *visit = &visits[first + i];
      if (visit->patches) {
        OwnRows own;
        take_own_rows(constants, visit, state->pass.products[i][i], &own);
        take_step(constants, variant, state, i, visit, &own);
      } else {
        take_step(constants, variant, state, i, visit, NULL);
      }
    }
  }
}

KERNEL void margin_step(Block *block, const Visit *visits, int count) {
  static const Lanes no_baseline = {{0}};
  const Model *model = &block->model;
  const Update *update = &block->plan->update;
  const Variant variant = update_variant(block->plan);
  const Constants constants = {
      .block = block,
      .model = model,
      .rule = update->optimizer->as_linear(update->parameters),
      .weight_decay = update->weight_decay,
      .radius = update->radius,
      .clip = update->clip,
      .baseline = model->baseline ? model->baseline : &no_baseline};
  State state = {.vectors = {{.stored = block->weights},
                             {.stored = block->state},
                             {.stored = block->mean}},
                 .pass.d = model->d};
  unit_factors(&state.factors);
  REPEAT(i, PASS_ROWS) { state.pass.rows[i] = visits[0].row.x; }
  mean_to_sum(block);
  if (variant.projects) { // afresh, so that rounding does not add up
    squared_norms(block->weights, model->d, &state.square);
  }
  if (variant.has_velocity || variant.averages || variant.projects ||
      variant.clips) {
    take_steps(&constants, variant, false, &state, visits, count);
  } else { // the same code, compiled without the branches
    take_steps(&constants, (Variant){0}, model->head->plain_steps != NULL,
               &state, visits, count);
  }
  take_pass(&state, variant, visits, 0);
  apply_factors(&state, variant);
  block->updates += count;
  sum_to_mean(block);
}

#endif
