// The measures that are weighted means over a replicate's twins.
#ifndef SGD_MEASURING_MEASURES_H
#define SGD_MEASURING_MEASURES_H

#include "pairs.h"
#include "slots.h"

// The pairs, with each one's loss gap at the example that its twin goes without
// and at the replacement; zeros for a fixed pair, whose rows are probes
// already.
typedef struct {
  Pairs pairs;
  double rises[LANES], mirrors[LANES];
} Comparison;

typedef struct {
  const char *name;
  // Pair p's term in a plain weighted mean; or else a function that adds the
  // block's part to the slot. A measure of the base run has neither.
  double (*term)(const Comparison *comparison, int p);
  void (*take)(const Pairs *pairs, double *slot);
  bool is_free; // and so taken whether it is wanted or not
  bool needs_replacements, needs_outputs;
} Measure;

extern const Measure measures[]; // one for each slot, and then an unnamed one

size_t directions_width(const Plan *plan);

void report_measures(const Trainer *trainer, double *out);

#endif
