# The compiler refuses the OpenMP flag that R names, as one without OpenMP does.
SHLIB_OPENMP_CFLAGS = -fopenmp-unsupported
# Such compilers are mostly on machines that have only the portable kernel.
CPPFLAGS += -DSGD_PORTABLE_ONLY
CFLAGS += -g0
