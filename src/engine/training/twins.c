#include "twins.h"

#include <string.h>

enum { VISITS_AT_ONCE = 2048 };

TwinPicker picker_new(const Plan *plan, Allocate allocate) {
  TwinPicker picker = {.plan = plan,
                       .twins = allocate(plan->twins, sizeof(Twin)),
                       .rng = random_new(allocate)};
  if (plan->importance.count > 0) {
    picker.count = plan->placing == PLACE_TOGETHER ? 1 : plan->twins;
    picker.chances = allocate(plan->source.n, sizeof(double));
  }
  if (plan->band_ends) {
    picker.is_ranked = allocate(plan->source.n, sizeof(bool));
  }
  return picker;
}

// The number of visits before a segment of the importance.
static int64_t segment_start(const Plan *plan, int segment) {
  return segment == 0 ? 0
                      : sampling_visits(&plan->sampling,
                                        plan->importance.ends[segment - 1]);
}

// Which of `count` equal parts of [0, 1) holds `fraction`.
static int64_t part_of(double fraction, int64_t count) {
  const int64_t part = (int64_t)(fraction * (double)count);
  return part < count ? part : count - 1;
}

// Systematic sampling: evenly spaced points, from one random offset, fall first
// along time and then along the rows. Spacing them in time gives every recorded
// step its share of the twins, which points along the rows would not.
static void place_by_importance(TwinPicker *picker) {
  const Plan *plan = picker->plan;
  const Importance *importance = &plan->importance;
  const double offset = gsl_rng_uniform(&picker->rng);
  double below = 0;
  int k = 0;
  for (int segment = 0; segment < importance->count; segment++) {
    const double mass = importance->masses[segment];
    for (; k < picker->count && (k + offset) / picker->count < below + mass;
         k++) {
      const double fraction = ((k + offset) / picker->count - below) / mass;
      const int64_t start = segment_start(plan, segment);
      const int64_t length = segment_start(plan, segment + 1) - start;
      picker->twins[k] = (Twin){.visit = start + part_of(fraction, length)};
    }
    below += mass;
  }
  const int n = plan->source.n;
  for (; k < picker->count; k++) {
    const double fraction =
        ((k + offset) / picker->count - below) / (1 - below);
    picker->twins[k] =
        (Twin){.position = (int)part_of(fraction, n), .visit = -1};
  }
  for (int i = 0; i < n; i++) {
    picker->chances[i] = (1 - below) / n;
  }
}

// If one twin's rank is early in its band, the next twin's is as late in its
// own. Where divergence changes steadily with rank, their two errors then
// cancel.
static void draw_ranks(TwinPicker *picker) {
  const Plan *plan = picker->plan;
  const int n = plan->source.n;
  double fraction = 0;
  for (int k = 0, start = 0; k < plan->twins; start = plan->band_ends[k++]) {
    const int size = plan->band_ends[k] - start;
    fraction = k % 2 ? 1 - fraction : gsl_rng_uniform(&picker->rng);
    picker->twins[k] = (Twin){.visit = start + part_of(fraction, size),
                              .weight = (double)size / n};
  }
  memset(picker->is_ranked, 0, n * sizeof(bool));
  picker->ranked = 0;
}

static void rank_position(TwinPicker *picker, int position) {
  if (!picker->is_ranked[position]) {
    picker->is_ranked[position] = true;
    while (picker->placed < picker->plan->twins &&
           picker->twins[picker->placed].visit <= picker->ranked) {
      picker->twins[picker->placed++].position = position;
    }
    picker->ranked++;
  }
}

// Rows that are never visited rank last.
static bool read_ranks(TwinPicker *picker, Indices *indices) {
  const Plan *plan = picker->plan;
  const int64_t left =
      sampling_visits(&plan->sampling, last_step(plan)) - indices->visited;
  const int count = left < VISITS_AT_ONCE ? (int)left : VISITS_AT_ONCE;
  int positions[VISITS_AT_ONCE];
  indices_draw(indices, positions, count);
  for (int i = 0; i < count; i++) {
    rank_position(picker, positions[i]);
  }
  for (int i = 0; count == left && i < plan->source.n; i++) {
    rank_position(picker, i);
  }
  return picker->placed == plan->twins;
}

void picker_start(TwinPicker *picker, StreamKey key) {
  const Plan *plan = picker->plan;
  picker->segment = 0;
  picker->placed = 0;
  random_seed(&picker->rng, key, STREAM_TWINS);
  if (picker->chances) {
    place_by_importance(picker);
    return;
  }
  if (picker->is_ranked) {
    draw_ranks(picker);
    return;
  }
  for (int k = 0; k < plan->twins; k++) {
    const int position = plan->placing == PLACE_GIVEN
                             ? plan->positions[k] - 1
                             : random_below(&picker->rng, plan->source.n);
    picker->twins[k] = (Twin){.position = position, .weight = 1. / plan->twins};
  }
}

// Reads on within the current segment, and returns the number of visits read.
static int read_segment(TwinPicker *picker, Indices *indices) {
  const Plan *plan = picker->plan;
  const int64_t first = indices->visited;
  const int64_t start = segment_start(plan, picker->segment);
  const int64_t end = segment_start(plan, picker->segment + 1);
  const int count =
      end - first < VISITS_AT_ONCE ? (int)(end - first) : VISITS_AT_ONCE;
  const double chance =
      plan->importance.masses[picker->segment] / (double)(end - start);

  int positions[VISITS_AT_ONCE];
  indices_draw(indices, positions, count);
  for (int i = 0; i < count; i++) {
    picker->chances[positions[i]] += chance;
  }
  for (; picker->placed < picker->count; picker->placed++) {
    Twin *twin = &picker->twins[picker->placed];
    if (twin->visit < first || twin->visit >= first + count) {
      break;
    }
    twin->position = positions[twin->visit - first];
  }
  picker->segment += indices->visited == end;
  return count;
}

bool picker_read(TwinPicker *picker, Indices *indices) {
  const Plan *plan = picker->plan;
  if (!picker->chances) {
    return !picker->is_ranked || read_ranks(picker, indices);
  }
  for (int read = 0; picker->segment < plan->importance.count;) {
    if (read >= VISITS_AT_ONCE) {
      return false;
    }
    read += read_segment(picker, indices);
  }
  for (int k = 0; k < plan->twins; k++) {
    Twin *twin = &picker->twins[k];
    if (k >= picker->count) {
      *twin = picker->twins[0];
    }
    twin->weight =
        1 / (picker->chances[twin->position] * plan->source.n * plan->twins);
  }
  // The measured bounds of a fixed pair follow its first twin alone.
  if (plan->lanes == LANES_SWAP && plan->report == REPORT_MEASURES) {
    Twin *other = &picker->twins[random_below(&picker->rng, plan->twins)];
    const Twin first = picker->twins[0];
    picker->twins[0] = *other;
    *other = first;
  }
  return true;
}
