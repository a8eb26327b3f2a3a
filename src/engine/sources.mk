# Shared by Makevars and Makevars.win. R finds no sources in subfolders.
SGD_OBJECTS = ffi_bounds.o ffi_columns.o ffi_custom_loss.o \
  ffi_custom_problem.o ffi_draws.o ffi_fields.o ffi_model.o ffi_plan.o \
  ffi_rayleigh.o ffi_simulate.o ffi_source.o init.o engine/adjoint.o \
  engine/certifier.o engine/crew.o engine/curvature.o engine/dataset.o \
  engine/generators.o engine/gross.o engine/indices.o engine/kernel.o \
  engine/lazy.o engine/leave_out.o engine/ledger.o engine/random.o \
  engine/rayleigh.o engine/replicate.o engine/report.o engine/scorer.o \
  engine/snapshot.o engine/survey.o engine/tape.o engine/trainer.o \
  engine/tridiagonal.o engine/twins.o engine/kernel/avx2.o \
  engine/kernel/avx512.o engine/kernel/baseline.o

SGD_HEADERS = ffi.h engine/adjoint.h engine/certifier.h engine/crew.h \
  engine/curvature.h engine/dataset.h engine/gross.h engine/indices.h \
  engine/kernel.h engine/lanes.h engine/lazy.h engine/leave_out.h \
  engine/ledger.h engine/model.h engine/plan.h engine/platform.h \
  engine/random.h engine/rayleigh.h engine/replicate.h engine/report.h \
  engine/row_algebra.h engine/rows.h engine/schedule.h engine/scorer.h \
  engine/snapshot.h engine/survey.h engine/sweep.h engine/tape.h \
  engine/trainer.h engine/tridiagonal.h engine/twins.h engine/update.h \
  engine/kernel/adjoint.h engine/kernel/chain.h engine/kernel/elementary.h \
  engine/kernel/frame.h engine/kernel/group.h engine/kernel/head_margin.h \
  engine/kernel/head_softmax.h engine/kernel/lazy.h engine/kernel/model_box.h \
  engine/kernel/model_layers.h engine/kernel/model_quadratic.h \
  engine/kernel/optimizers.h engine/kernel/page.h engine/kernel/page_slopes.h \
  engine/kernel/product.h engine/kernel/roles.h engine/kernel/secants.h \
  engine/kernel/shrink.h engine/kernel/step_general.h \
  engine/kernel/step_layered.h engine/kernel/step_margin.h \
  engine/kernel/step_sparse.h engine/kernel/sweep.h engine/kernel/table.h \
  engine/kernel/vector.h

all: $(SHLIB)

$(SGD_OBJECTS): $(SGD_HEADERS)
