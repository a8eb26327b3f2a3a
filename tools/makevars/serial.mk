# The compiler refuses the OpenMP flag that R names, as one without OpenMP does.
SHLIB_OPENMP_CFLAGS = -fopenmp-unsupported
