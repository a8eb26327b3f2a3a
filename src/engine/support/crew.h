// Threads that work through numbered items in slices of time, so that the main
// thread regains control often. An item's result never depends on the thread
// that takes it, or on where the slices fall.
#ifndef SGD_SUPPORT_CREW_H
#define SGD_SUPPORT_CREW_H

#include <stdbool.h>

typedef enum {
  WORK_GOES_ON,
  WORK_WAITS, // for the main thread
  WORK_DONE
} WorkState;

typedef struct {
  void (*start)(void *worker, int item);
  WorkState (*advance)(void *worker); // returns within milliseconds
} Job;

typedef struct {
  void *worker;
  bool is_busy;
} Member;

typedef struct {
  Job job;
  Member *members;
  int size;
  int items;
  int taken;
  // The job calls foreign code, which may jump out and never return. Such a
  // crew has one member, and leaves the thread's state alone.
  bool calls_out;
} Crew;

// The one place that decides how many threads to use.
int crew_size(int threads, int items);

// Works for about `seconds`, and says whether every item is done.
bool crew_work(Crew *crew, double seconds);

#endif
