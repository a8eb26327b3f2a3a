#include "lazy_model.h"

LazyModel lazy_over(const Model *model, Centre centre, int width, void *stored,
                    void *spare) {
  return (LazyModel){.stored = stored,
                     .sums = spare,
                     .shifted =
                         (double *)spare + (size_t)model->outputs * width,
                     .scale = 1,
                     .centre = centre,
                     .width = width,
                     .outputs = model->outputs,
                     .d = model->d};
}

LazyModel lazy_new(const Model *model, Centre centre, int width,
                   Allocate allocate) {
  const size_t number = width * sizeof(double);
  return lazy_over(model, centre, width, allocate(model->size, number),
                   allocate(model->outputs, 2 * number));
}

void lazy_start(LazyModel *lazy) {
  const double *shift = lazy->centre.shift;
  lazy->scale = 1;
  for (int k = 0; shift && k < lazy->outputs; k++) {
    const int first = k * lazy->width;
    for (int lane = 0; lane < lazy->width; lane++) {
      lazy->sums[first + lane] = lazy->shifted[first + lane] = 0;
    }
    for (int j = 0; j < lazy->d; j++) {
      for (int lane = 0; lane < lazy->width; lane++) {
        lazy->shifted[first + lane] += shift[j] * lazy_stored(lazy, k, j)[lane];
      }
    }
  }
}

void lazy_settle(LazyModel *lazy) {
  for (int k = 0; k < lazy->outputs; k++) {
    const double *sums = lazy->sums + (size_t)k * lazy->width;
    for (int j = 0; j < lazy->d; j++) {
      const double shift = lazy->centre.shift ? lazy->centre.shift[j] : 0;
      double *stored = lazy_stored(lazy, k, j);
      for (int lane = 0; lane < lazy->width; lane++) {
        stored[lane] = lazy->scale * (stored[lane] - shift * sums[lane]);
      }
    }
  }
  lazy_start(lazy);
}
