// The optimizers, as PyTorch defines them, with decoupled weight decay.
#ifndef SGD_KERNEL_STEPPERS_OPTIMIZERS_H
#define SGD_KERNEL_STEPPERS_OPTIMIZERS_H

#include "kernel/elementary.h"
#include "rule.h"

// Starts the block's next update, unless its batch is only being revisited.
INLINE void next_move(Block *block, const Visit *visit, Move *move) {
  const Update *update = &block->plan->update;
  EACH_VECTOR(v) {
    AT(move->rate, v) = visit->step_size * AT(block->step_factors, v);
    AT(move->keep, v) = 1 - AT(move->rate, v) * AT(block->decays, v);
  }
  move->parameters = update->parameters;
  move->share = 1. / visit->batch_rows;
  if (block->is_revisiting) {
    return;
  }
  move->number = ++block->updates;
  if (update->optimizer->adjust) {
    update->optimizer->adjust(move, block);
  }
  if (block->noise.values) {
    normals_draw(&block->noise);
  }
}

// Hands the optimizer `count` weights from `first` on. `sum` is that of their
// gradients over the batch, and gains the noise.
INLINE void apply_move(const Move *move, Block *block, int first, int count,
                       Lanes *sum) {
  const Update *update = &block->plan->update;
  if (block->noise.values && !block->is_revisiting) {
    const double size = update->noise / move->share;
    for (int j = 0; j < count; j++) {
      const double term = size * block->noise.values[first + j];
      EACH_VECTOR(v) { AT(sum[j], v) += term; }
    }
  }
  update->optimizer->apply(move, block, first, count, sum);
}

// Copies, which no store to a weight can touch, and so can stay in registers.
typedef struct {
  Vector keep[VECTORS], rate[VECTORS];
} Rates;

INLINE Rates move_rates(const Move *move, double factor) {
  Rates rates;
  EACH_VECTOR(v) {
    rates.keep[v] = AT(move->keep, v);
    rates.rate[v] = factor * AT(move->rate, v);
  }
  return rates;
}

KERNEL void sgd_apply(const Move *move, Block *block, int first, int count,
                      const Lanes *sum) {
  const Rates rates = move_rates(move, move->share);
  Lanes *w = block->weights + first;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) {
      AT(w[j], v) = rates.keep[v] * AT(w[j], v) - rates.rate[v] * AT(sum[j], v);
    }
  }
}

KERNEL LinearRule sgd_rule(const double *parameters) {
  (void)parameters;
  return (LinearRule){.of_gradient = 1};
}

// v <- momentum v + g, and then a step along v or, looking ahead, along
// g + momentum v.
INLINE void momentum_apply(const Move *move, Block *block, int first, int count,
                           const Lanes *sum, bool looks_ahead) {
  const Rates rates = move_rates(move, 1);
  const double share = move->share;
  const double momentum = move->parameters[0];
  Lanes *w = block->weights + first;
  Lanes *velocity = block->state + first;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) {
      const Vector g = share * AT(sum[j], v);
      const Vector next = momentum * AT(velocity[j], v) + g;
      Vector direction = next;
      if (looks_ahead) {
        direction = g + momentum * next;
      }
      AT(velocity[j], v) = next;
      AT(w[j], v) = rates.keep[v] * AT(w[j], v) - rates.rate[v] * direction;
    }
  }
}

KERNEL void heavy_ball_apply(const Move *move, Block *block, int first,
                             int count, const Lanes *sum) {
  momentum_apply(move, block, first, count, sum, false);
}

KERNEL LinearRule heavy_ball_rule(const double *parameters) {
  return (LinearRule){parameters[0], parameters[0], 1};
}

KERNEL void nesterov_apply(const Move *move, Block *block, int first, int count,
                           const Lanes *sum) {
  momentum_apply(move, block, first, count, sum, true);
}

KERNEL LinearRule nesterov_rule(const double *parameters) {
  const double momentum = parameters[0];
  return (LinearRule){momentum, momentum * momentum, 1 + momentum};
}

// Kingma and Ba (2015). The parameters are beta1, beta2 and epsilon.
KERNEL void adam_adjust(Move *move, Block *block) {
  (void)block;
  const double t = (double)move->number;
  move->corrections[0] = 1 / (1 - pow(move->parameters[0], t));
  move->corrections[1] = 1 / sqrt(1 - pow(move->parameters[1], t));
}

KERNEL void adam_apply(const Move *move, Block *block, int first, int count,
                       const Lanes *sum) {
  const Rates rates = move_rates(move, move->corrections[0]);
  const double correction = move->corrections[1];
  const double beta1 = move->parameters[0];
  const double beta2 = move->parameters[1];
  const double epsilon = move->parameters[2];
  const double to_mean = (1 - beta1) * move->share;
  const double to_square = (1 - beta2) * move->share * move->share;
  Lanes *w = block->weights + first;
  Lanes *means = block->state + first;
  Lanes *squares = means + block->model.size;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) {
      const Vector g = AT(sum[j], v);
      const Vector mean = beta1 * AT(means[j], v) + to_mean * g;
      const Vector square = beta2 * AT(squares[j], v) + to_square * g * g;
      AT(means[j], v) = mean;
      AT(squares[j], v) = square;
      AT(w[j], v) =
          rates.keep[v] * AT(w[j], v) -
          rates.rate[v] * (mean / (vector_root(square) * correction + epsilon));
    }
  }
}

// Nesterov's update along P (g + decay w), for a matrix P. It multiplies the
// decay too, so the update still ends at the optimum of ridge regression. The
// momentum grows from 0, or the first gradients would carry it far past that.
KERNEL void preconditioned_apply(const Move *move, Block *block, int first,
                                 int count, const Lanes *sum) {
  (void)first;
  const double *matrix = block->plan->update.preconditioner;
  const double t = (double)move->number;
  const double before = fmin(move->parameters[0], (t - 2) / (t + 1));
  const double momentum = fmin(move->parameters[0], (t - 1) / (t + 2));
  Lanes *w = block->weights;
  Lanes *velocity = block->state;
  Lanes *gradient = velocity + count;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) {
      AT(gradient[j], v) =
          move->share * AT(sum[j], v) + AT(block->decays, v) * AT(w[j], v);
    }
  }
  for (int j = 0; j < count; j++) {
    Lanes g;
    dot(gradient, matrix + (size_t)j * count, count, &g);
    EACH_VECTOR(v) {
      AT(velocity[j], v) = before * AT(velocity[j], v) + AT(g, v);
      AT(w[j], v) -=
          AT(move->rate, v) * (AT(g, v) + momentum * AT(velocity[j], v));
    }
  }
}

static const Optimizer optimizers[] = {
    {"sgd", .apply = sgd_apply, .as_linear = sgd_rule},
    {"momentum", .parameters = 1, .states = 1, .apply = heavy_ball_apply,
     .as_linear = heavy_ball_rule},
    {"nesterov", .parameters = 1, .states = 1, .apply = nesterov_apply,
     .as_linear = nesterov_rule},
    {"adam", .parameters = 3, .states = 2, .adjust = adam_adjust,
     .apply = adam_apply},
    {"preconditioned", .parameters = 1, .states = 2, .is_preconditioned = true,
     .needs_all_weights = true, .apply = preconditioned_apply},
    {"rule_in_pieces", .is_rule = true, .adjust = rule_adjust,
     .apply = rule_apply_pieces},
    {"whole_rule", .is_rule = true, .needs_all_weights = true,
     .adjust = rule_adjust, .apply = rule_apply_whole},
    {0}};

#endif
