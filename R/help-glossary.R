#' Symbols, statements, words and references
#'
#' Where each symbol and statement of Zhang et al. (2021), which these pages
#' call *the paper*, is found in the package, and what the package's own words
#' mean.
#'
#' @section Two numberings:
#' The package numbers statements as the preprint of February 2021 does. The
#' published version (Zhang et al. 2022) gives the numbers 5, 6 and 7 to other
#' theorems, so wherever a statement has a second name these pages add it, as in
#' "`r with_published("Theorem 9")`". Definitions, and the theorems up to the
#' fourth, have the same number in both. "2021 only" means that a statement is
#' not in the published main text; its supplement was not consulted.
#'
#' `r paste(statements_section(), collapse = "\n")`
#'
#' [stability_audit()] has the evidence, which is about the statements of 2021.
#' The published version replaces Proposition 1, restricts Theorem 3 to a
#' compact set, and drops the factor `log(n)` from two upper bounds. Those two
#' forms are the bounds whose names begin `zhang2022_`.
#'
#' @section Settings:
#' | symbol | meaning | argument |
#' |---|---|---|
#' | `n` | training rows | `n` |
#' | `d` | columns | `d` in [problem_gaussian()] |
#' | `T`, `t` | updates | `steps` or `epochs`; the column `step` |
#' | `alpha_t`, or `a_t` here | the step size at update `t` | `step_size` |
#' | `a` | steps relative to `1 / beta` | `a` in the [constructions] |
#' | `b` | steps `b / t` | `step_size = schedule_inverse(b)` |
#' | `mu` | the weight of the penalty `mu w'w / 2` | `weight_decay` |
#' | `t_0`, `t_k` | a step by which twins part | `by` in [hitting_times()] |
#' | `A` | the matrix of equation 1 | `A` in [problem_quadratic()] |
#' | `D` | the scales of the columns | `scales` in [rayleigh_gaussian()] |
#'
#' *Uniform sampling SGD* is `sampling = "uniform"`. *Permutation SGD* is
#' `"permutation"` or `"reshuffle"`, which agree during the first epoch.
#'
#' @section Results:
#' | symbol | meaning | where |
#' |---|---|---|
#' | `S`, `S'` | twin datasets (Definition 5) | [twin_datasets()] |
#' | `w_t`, `w'_t` | their weights | `w` and `w_twin` from [coupled_sgd()] |
#' | `Delta_t` | `w_t - w'_t` | `w - w_twin` |
#' | `delta_t` | the mean norm of `Delta_t` | the measure `divergence` |
#' | `epsilon_stab` | Definition 6 | estimated from below by `stability` |
#' | `epsilon_stab` with a hat | Definition 7 | `average_stability` |
#' | `GE` | the generalization error | `generalization_gap` |
#' | `f(w; S)` | the empirical risk | `train_loss` |
#' | `xi_S` | Definition 8, for a dataset | [rayleigh_quotient()] |
#' | `xi` | Definition 8, for a distribution | [rayleigh_gaussian()] |
#'
#' The constants `L`, `beta`, `gamma`, `rho` (Definitions 1 to 4), `R`, `xi` and
#' `zeta` are columns of [stability_bounds()], described in
#' [sgdstability-bounds].
#'
#' @section The package's own words:
#' * *Twins* are two runs with the same start and the same sequence of rows, on
#'   datasets that differ in one row.
#' * An *example* is what a twin replaces: a row or, with `group`, a group.
#' * A *hit* is a step that draws the row in which the twin datasets differ.
#' * A *replicate* is one random sequence of rows and, unless the pair is fixed,
#'   one random dataset. Standard errors are taken across replicates.
#' * A *setting* is one combination of the training arguments.
#' * A *probe* is a row at which `stability` compares the twins' losses.
#' * A *construction* is a fixed pair of datasets built to attain a bound.
#' * The *baseline* is the model that has an intercept alone.
#' * A *gross* row is one whose gradient or loss dwarfs the rest: see
#'   [sgdstability-errors].
#' * A bound's *status* says whether it is proved. Its *verdict* says whether
#'   one run agrees with it.
#'
#' @section One row, or a new sample:
#' Two numbers say how far a prediction moves, and they answer different
#' questions.
#'
#' | number | from | what changes |
#' |---|---|---|
#' | `prediction_change` | [sgd_stability()], `glance()` | one training row |
#' | `mean_change` | [prediction_stability()] | the whole sample, or the seed |
#'
#' In the first, the setting and the sequence of rows stay as they were. In the
#' second, all that was learnt from the data is learnt again.
#'
#' @references
#' Bassily, R., Feldman, V., Guzman, C. and Talwar, K. (2020). Stability of
#' stochastic gradient descent on nonsmooth convex losses. arXiv:2006.06914.
#'
#' Bu, Y., Zou, S. and Veeravalli, V. V. (2020). Tightening mutual information
#' based bounds on generalization error. *IEEE Journal on Selected Areas in
#' Information Theory*, 1, 121-130.
#'
#' Hardt, M., Recht, B. and Singer, Y. (2016). Train faster, generalize better:
#' stability of stochastic gradient descent. *International Conference on
#' Machine Learning*, 1225-1234. Theorems are numbered as on arXiv.
#'
#' Kuzborskij, I. and Lampert, C. (2018). Data-dependent stability of stochastic
#' gradient descent. *International Conference on Machine Learning*, 2815-2824.
#'
#' Lei, Y. and Ying, Y. (2020). Fine-grained analysis of stability and
#' generalization for stochastic gradient descent. *International Conference on
#' Machine Learning*.
#'
#' Zhang, Y., Zhang, W., Bald, S., Pingali, V., Chen, C. and Goswami, M. (2021).
#' Stability of SGD: tightness analysis and improved bounds. arXiv:2102.05274,
#' version of 11 February 2021.
#'
#' Zhang, Y., Zhang, W., Bald, S., Pingali, V., Chen, C. and Goswami, M. (2022).
#' Stability of SGD: tightness analysis and improved bounds. *Uncertainty in
#' Artificial Intelligence*, PMLR 180, 2364-2373.
#' @name sgdstability-glossary
NULL
