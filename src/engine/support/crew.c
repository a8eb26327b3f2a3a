#include "crew.h"

#include "lanes.h"
#include "platform.h"

int crew_size(int threads, int items) {
  return smaller(threads, smaller(usable_cores(), items));
}

static bool take_item(Crew *crew, Member *member) {
  int item = 0;
  OPENMP(omp atomic capture)
  item = crew->taken++;
  if (item < crew->items) {
    crew->job.start(member->worker, item);
    member->is_busy = true;
  }
  return member->is_busy;
}

static void work_until(Crew *crew, Member *member, double deadline) {
  while (member->is_busy || take_item(crew, member)) {
    const WorkState state = crew->job.advance(member->worker);
    if (state == WORK_DONE) {
      member->is_busy = false;
    }
    if (state == WORK_WAITS || seconds_now() >= deadline) {
      return;
    }
  }
}

static void work_without_denormals(Crew *crew, int index, double deadline) {
  const unsigned state = denormals_flush();
  work_until(crew, &crew->members[index], deadline);
  denormals_restore(state);
}

bool crew_work(Crew *crew, double seconds) {
  const double deadline = seconds_now() + seconds;
  if (crew->calls_out) {
    work_until(crew, &crew->members[0], deadline);
  } else if (crew->size == 1) {
    work_without_denormals(crew, 0, deadline);
  } else {
    // GNU OpenMP keeps idle threads for its outermost region, and in a forked
    // child waits for them forever. A nested region starts threads of its own.
    OPENMP(omp parallel num_threads(1) default(none)
               firstprivate(crew, deadline))
    OPENMP(omp parallel for num_threads(crew->size) schedule(static, 1)
           default(none) firstprivate(crew, deadline))
    for (int i = 0; i < crew->size; i++) {
      work_without_denormals(crew, i, deadline);
    }
  }
  // A member that finds nothing left still counts itself.
  crew->taken = smaller(crew->taken, crew->items);
  bool is_done = crew->taken == crew->items;
  for (int i = 0; i < crew->size; i++) {
    is_done = is_done && !crew->members[i].is_busy;
  }
  return is_done;
}
