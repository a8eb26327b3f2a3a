# Prints two calls and their results, as a console would.
library(sgdstability)

withAutoprint({
  sgd_stability("convex", n = 100, steps = 1000, seed = 1)
  sgd_stability(type ~ ., data = MASS::Pima.tr, seed = 1)
}, spaced = TRUE)

writeLines(c(
  "", "Start at ?sgd_stability. `make vignettes` installs the longer guides."
))
