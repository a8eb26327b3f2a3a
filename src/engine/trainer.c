#include "trainer.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum { MOST_VISITS = 240 };

static bool is_plain(const Plan *plan) {
  const Update *update = &plan->update;
  return strcmp(plan->model.architecture->name, "linear") == 0 &&
         plan->model.outputs == 1 && plan->sampling.batch_size == 1 &&
         update->momentum == 0 && !update->average && isinf(update->radius) &&
         isinf(update->clip);
}

Trainer trainer_new(const Plan *plan, const Dataset *dataset,
                    Allocate allocate) {
  const size_t size = plan->model.size;
  Block block = {.model = &plan->model,
                 .update = &plan->update,
                 .weights = allocate(size, sizeof(Lanes)),
                 .work =
                     allocate(model_work_size(&plan->model), sizeof(Lanes))};
  if (!is_plain(plan)) {
    block.velocity = allocate(size, sizeof(Lanes));
    block.mean = allocate(size, sizeof(Lanes));
    block.batch = allocate(size, sizeof(Lanes));
    block.gradient = allocate(size, sizeof(Lanes));
    block.patched = allocate(size, sizeof(Lanes));
  }
  return (Trainer){.plan = plan,
                   .dataset = dataset,
                   .indices = indices_new(&plan->sampling, allocate),
                   .block = block,
                   .step = is_plain(plan) ? plan->kernel->fast_step
                                          : plan->kernel->general_step,
                   .visits = allocate(MOST_VISITS, sizeof(Visit)),
                   .first_patch = allocate(plan->source.n, sizeof(uint8_t)),
                   .rng = random_new(allocate)};
}

void trainer_start(Trainer *trainer, StreamKey key, Purpose stream) {
  const Model *model = &trainer->plan->model;
  double (*spread)(const Model *, int) = model->architecture->initial_spread;
  Block *block = &trainer->block;
  random_seed(&trainer->rng, key, STREAM_WEIGHTS);
  for (int j = 0; j < model->size; j++) {
    const double weight =
        spread ? gsl_ran_gaussian_ziggurat(&trainer->rng, spread(model, j)) : 0;
    for (int lane = 0; lane < LANES; lane++) {
      block->weights[j].lane[lane] = weight;
    }
    if (block->mean) {
      block->mean[j] = block->weights[j];
      block->velocity[j] = (Lanes){{0}};
    }
  }
  block->updates = 0;
  trainer->done = 0;
  trainer->twin_count = 0;
  while (trainer->patch_count > 0) {
    trainer->first_patch[trainer->patch_positions[--trainer->patch_count]] = 0;
  }
  indices_start(&trainer->indices, key, stream);
}

static Patch *patches_at(Trainer *trainer, int position) {
  const int first = trainer->first_patch[position];
  return first ? &trainer->patches[first - 1] : NULL;
}

static void add_patch(Trainer *trainer, int position, int lane, Row row) {
  Patch *patch = patches_at(trainer, position);
  while (patch && patch->row.x != row.x) {
    patch = patch->next;
  }
  if (!patch) {
    patch = &trainer->patches[trainer->patch_count];
    *patch = (Patch){.row = row, .next = patches_at(trainer, position)};
    trainer->patch_positions[trainer->patch_count++] = position;
    trainer->first_patch[position] = (uint8_t)trainer->patch_count;
  }
  patch->lanes |= 1U << (unsigned)lane;
}

Row trainer_replacement(const Trainer *trainer, int k) {
  const Source *source = &trainer->plan->source;
  if (trainer->plan->pairing == PAIRING_SKIP) {
    return (Row){NULL, 0};
  }
  const int held_out = source->table.count - source->n;
  return dataset_row(trainer->dataset,
                     source->n + (trainer->first_twin + k) % held_out);
}

// Every sampling treats positions alike, so a fixed pair may differ at any of
// them. It moves by a swap: to overwrite a row would change the dataset.
static void move_pair(Trainer *trainer, int k, int position) {
  const Plan *plan = trainer->plan;
  const int home = plan->pair_position;
  add_patch(trainer, position, base_lane(plan, k),
            dataset_row(trainer->dataset, home));
  if (position != home) {
    const Row displaced = dataset_row(trainer->dataset, position);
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
    if (plan->pairing == PAIRING_SWAP) {
      move_pair(trainer, k, position);
    }
  }
}

static void note_hit(Trainer *trainer, int position, int64_t update) {
  for (int k = 0; k < trainer->twin_count; k++) {
    Twin *twin = &trainer->twins[k];
    if (twin->position == position && twin->first_hit == 0) {
      twin->first_hit = update;
    }
  }
}

static void prepare_visits(Trainer *trainer, const Schedule *schedule,
                           int count) {
  const Sampling *sampling = &trainer->plan->sampling;
  const bool notes_hits = trainer->plan->report == REPORT_TWINS;
  int64_t visited = trainer->indices.visited;
  int64_t done = trainer->done;
  int64_t batch_start = sampling_visits(sampling, done);
  int64_t batch_end = sampling_visits(sampling, done + 1);
  int positions[MOST_VISITS];
  indices_draw(&trainer->indices, positions, count);
  for (int i = 0; i < count; i++) {
    Visit *visit = &trainer->visits[i];
    *visit = (Visit){.row = dataset_row(trainer->dataset, positions[i]),
                     .patches = patches_at(trainer, positions[i])};
    if (notes_hits && visit->patches) {
      note_hit(trainer, positions[i], done + 1);
    }
    if (++visited == batch_end) {
      visit->step_size = schedule_size(schedule, ++done);
      visit->batch_rows = (int)(batch_end - batch_start);
      batch_start = batch_end;
      batch_end = sampling_visits(sampling, done + 1);
    }
  }
  trainer->done = done;
}

bool trainer_advance(Trainer *trainer, Schedule *schedule, int64_t until) {
  const Plan *plan = trainer->plan;
  until = schedule_reach(schedule, trainer->done, until);
  if (until == trainer->done) {
    return false;
  }
  const int64_t left =
      sampling_visits(&plan->sampling, until) - trainer->indices.visited;
  const int most = rows_at_once(&plan->model, MOST_VISITS);
  const int count = left < most ? (int)left : most;
  prepare_visits(trainer, schedule, count);
  trainer->step(&trainer->block, trainer->visits, count);
  return true;
}
