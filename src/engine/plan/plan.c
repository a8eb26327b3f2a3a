#include "plan.h"

const char *uncovered_feature(const Plan *plan, const char *const *covers) {
  for (const char *const *feature = plan->features; *feature; feature++) {
    if (!FIND_ENTRY(covers, *feature)) {
      return *feature;
    }
  }
  return NULL;
}

bool stepper_accepts(const Stepper *stepper, const Plan *plan) {
  return !uncovered_feature(plan, stepper->covers) &&
         (!stepper->suits || stepper->suits(plan));
}
