#include "seats.h"

static void add_patch(Trainer *trainer, int position, int lane, int example) {
  Patch *patch = patches_at(trainer, position);
  while (patch && patch->row.example != example) {
    patch = patch->next;
  }
  if (!patch) {
    patch = &trainer->patches[trainer->patch_count];
    *patch =
        (Patch){.row = example == NO_EXAMPLE
                           ? (Row){.example = NO_EXAMPLE}
                           : table_row(&trainer->dataset->table, example, 0),
                .next = patches_at(trainer, position)};
    trainer->exchanges[trainer->patch_count++] = (Exchange){position, patch};
    trainer->first_patch[position] = (uint8_t)trainer->patch_count;
  }
  patch->lanes |= 1U << (unsigned)lane;
}

int trainer_removed(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  if (plan->lanes == LANES_SWAP) {
    return plan->originals[trainer->first_twin + k] - 1;
  }
  return dataset_example(trainer->dataset, trainer->twins[k].position);
}

int trainer_replacement(const Trainer *trainer, int k) {
  const Plan *plan = trainer->plan;
  if (plan->lanes == LANES_SKIP) {
    return NO_EXAMPLE;
  }
  if (plan->lanes == LANES_SWAP) {
    return plan->replacements[trainer->first_twin + k] - 1;
  }
  const int spare = twin_spare(plan, trainer->first_twin + k);
  return dataset_example(trainer->dataset, plan->source.n + spare);
}

// Every sampling treats positions alike, so a fixed pair may differ at any of
// them. It moves by a swap: to overwrite a row would change the dataset.
static void move_pair(Trainer *trainer, int k, int position) {
  const Plan *plan = trainer->plan;
  const int home = plan->homes[trainer->first_twin + k] - 1;
  add_patch(trainer, position, base_lane(plan, k), trainer_removed(trainer, k));
  if (position != home) {
    const int displaced = dataset_example(trainer->dataset, position);
    add_patch(trainer, home, base_lane(plan, k), displaced);
    add_patch(trainer, home, twin_lane(plan, k), displaced);
  }
}

void trainer_seat(Trainer *trainer, Twin *twins, int first) {
  const Plan *plan = trainer->plan;
  const int left = plan->twins - first;
  trainer->twins = twins + first;
  trainer->first_twin = first;
  trainer->twin_count =
      left < twins_per_block(plan) ? left : twins_per_block(plan);
  for (int k = 0; k < trainer->twin_count; k++) {
    const int position = trainer->twins[k].position;
    add_patch(trainer, position, twin_lane(plan, k),
              trainer_replacement(trainer, k));
    if (plan->lanes == LANES_SWAP) {
      move_pair(trainer, k, position);
    }
  }
}
