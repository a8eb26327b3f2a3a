// The optimizer that runs a user's rule (formulas/rule.h).
#ifndef SGD_KERNEL_STEPPERS_RULE_H
#define SGD_KERNEL_STEPPERS_RULE_H

#include "kernel/shrink.h"

INLINE Space *rule_inputs(const Machine *machine) {
  return machine->spaces + machine->program->spaces - RULE_INPUTS;
}

KERNEL void rule_adjust(Move *move, Block *block) {
  RuleRun *run = block->rule;
  EACH_VECTOR(v) {
    AT(run->a, v) = AT(move->rate, v);
    AT(run->decay, v) = AT(move->rate, v) * AT(block->decays, v);
    AT(run->old_squares, v) =
        move->number > 1 ? AT(run->new_squares, v) : splat(0);
    AT(run->new_squares, v) = splat(0);
  }
  run->t = (double)move->number;
  normals_draw(&run->normals);
  Space *inputs = rule_inputs(&run->machine);
  inputs[INPUT_G] = lanes_space(run->g);
  inputs[INPUT_A] = lanes_space(&run->a);
  inputs[INPUT_T] = shared_space(&run->t);
  inputs[INPUT_DECAY] = lanes_space(&run->decay);
  machine_run(run->machine, block->plan->update.rule->scalars);
}

INLINE void take_mean(const Move *move, const Lanes *sum, int count,
                      Lanes *mean) {
  const double share = move->share;
  for (int j = 0; j < count; j++) {
    EACH_VECTOR(v) { AT(mean[j], v) = share * AT(sum[j], v); }
  }
}

// Shows the program the vectors from weight `first` on.
INLINE void aim_rule(const Block *block, size_t first) {
  const RuleRun *run = block->rule;
  Space *spaces = run->machine.spaces + SPACE_RESULT;
  spaces[0] = lanes_space(block->weights + first);
  for (size_t i = 0; i < (size_t)block->plan->update.optimizer->states; i++) {
    spaces[1 + i] = lanes_space(block->state + i * block->model.size + first);
  }
  const Normals *normals = &run->normals;
  if (normals->values) {
    rule_inputs(&run->machine)[INPUT_NORMAL] =
        shared_space(normals->values + first);
  }
}

// Looks at `count` new weights, and the `gradients` that they were made from.
// An overflow also ends in NaN, but only by way of huge weights or gradients.
KERNEL void watch_for_nan(const Block *block, const Lanes *weights,
                          const Lanes *gradients, int count) {
  const double ordinary_square = 1e60;
  RuleRun *run = block->rule;
  Lanes squares;
  squared_norms(weights, count, &squares);
  Bits has_nan = {0};
  EACH_VECTOR(v) {
    AT(run->new_squares, v) += AT(squares, v);
    has_nan |= ~(Bits)(AT(squares, v) >= 0);
  }
  if (!any_lane(has_nan)) {
    return;
  }
  Lanes slopes;
  squared_norms(gradients, count, &slopes);
  for (int lane = 0; lane < LANES; lane++) {
    const double inputs =
        run->old_squares.lane[lane] + slopes.lane[lane] + run->a.lane[lane];
    if (isnan(squares.lane[lane]) && inputs < ordinary_square) {
      *block->plan->update.rule->gave_nan = true;
    }
  }
}

KERNEL void rule_apply_pieces(const Move *move, Block *block, int first,
                              int count, const Lanes *sum) {
  const Rule *rule = block->plan->update.rule;
  const Instruction *instructions = rule->program.instructions;
  const Space *spaces = block->rule->machine.spaces;
  for (int done = 0; done < count; done += rule->piece) {
    const int size = smaller(rule->piece, count - done);
    take_mean(move, sum + done, size, block->rule->g);
    aim_rule(block, first + done);
    for (int i = rule->scalars; i < rule->program.count; i++) {
      instructions[i].loop(&instructions[i], spaces, size);
    }
    watch_for_nan(block, block->weights + first + done, block->rule->g, size);
  }
}

// At gradient(v) it pauses, with v standing in for the block's weights, and the
// trainer gives the stepper the batch again. That `sum` then takes v's place.
KERNEL void rule_apply_whole(const Move *move, Block *block, int first,
                             int count, const Lanes *sum) {
  RuleRun *run = block->rule;
  const Program *program = run->machine.program;
  const Space *spaces = run->machine.spaces;
  if (block->is_revisiting) {
    take_mean(move, sum, count, block->weights);
    block->weights = (Lanes *)spaces[SPACE_RESULT].at;
    block->is_revisiting = false;
  } else {
    take_mean(move, sum, count, run->g);
    aim_rule(block, first);
    run->next = 0;
  }
  while (run->next < program->count && !block->is_revisiting) {
    const Instruction *next = &program->instructions[run->next++];
    next->loop(next, spaces, next->count);
    if (next->asks_gradient) {
      block->weights = result_of(next, spaces);
      block->is_revisiting = true;
    }
  }
  if (!block->is_revisiting) {
    watch_for_nan(block, block->weights, run->g, count);
  }
}

#endif
