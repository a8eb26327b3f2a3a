// What every stepper does to a model's outputs, and to the slopes in them.
#ifndef SGD_KERNEL_OUTPUTS_H
#define SGD_KERNEL_OUTPUTS_H

#include "vector.h"

// A weight of 0 gives 0, even where the slope is not a number.
INLINE void weigh_lanes(Lanes *slopes, int count, const Lanes *weights) {
  for (int k = 0; k < count; k++) {
    EACH_VECTOR(v) {
      const Vector weight = AT(*weights, v);
      AT(slopes[k], v) =
          CHOOSE(weight != 0, weight * AT(slopes[k], v), splat(0));
    }
  }
}

// Adds the offsets, and any baseline, to a model's outputs.
INLINE void add_offsets(const Model *model, const Lanes *offsets,
                        Lanes *outputs) {
  for (int k = 0; k < model->outputs; k++) {
    EACH_VECTOR(v) {
      Vector offset = AT(*offsets, v);
      if (model->baseline) {
        offset += AT(model->baseline[k], v);
      }
      AT(outputs[k], v) += offset;
    }
  }
}

// The same where all lanes have one row.
INLINE void add_offset(const Model *model, double offset, Lanes *outputs) {
  if (model->baseline || offset != 0) {
    Lanes offsets;
    fill(&offsets, offset);
    add_offsets(model, &offsets, outputs);
  }
}

#endif
