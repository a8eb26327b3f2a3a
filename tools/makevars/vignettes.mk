# R CMD build compiles the package only to run the vignettes, and then drops it.
CFLAGS += -g0
