#' What the error bars are worth
#'
#' One twin pair's divergence is heavy-tailed. Under decaying steps it comes
#' from rare early visits to the replaced row, and under strong contraction from
#' rare late ones. A plain mean over random pairs usually misses those, and its
#' interval is then too low and too narrow.
#'
#' @section Weighted twins:
#' Each replicate draws its sequence of rows first. Most of its twins are then
#' placed at rows that are visited when a visit matters, and the rest at random.
#' A twin whose row had probability `p` is weighted by `1 / (n p)`. A
#' [problem_custom()] with no `smoothness` may have a kink, where the first
#' visit can decide everything. Unless something contracts the runs, its twins
#' are spread over the order of first visits instead, and weighted to match. The
#' estimate is unbiased whatever the placing, and every number still comes from
#' running SGD.
#'
#' Twins in one replicate are correlated, so `std_error` is taken across
#' replicates only, and the interval is Student's. Rows of one result share
#' their replicates, and so their errors are correlated too.
#'
#' @section Gross rows:
#' An outlying response or predictor, or a rare level, can decide a measure
#' through an event that no replicate contains: the row is replaced, held out,
#' or visited just before a recorded step. So [sgd_stability()] looks for such
#' *gross* rows in your data first. After one short run it scores each row by
#' its gradient and its loss, and asks whether a few scores dwarf the rest. With
#' `group`, it scores groups.
#'
#' If they do, a replicate is made of several runs, in which a gross row is held
#' out as the replacement, or moved to a visit that matters. Weights undo both,
#' so the estimates are unbiased, and are of your data with those rows in it.
#' This is about two to five times the work. [row_influence()] shows which rows
#' they are, and [loss_huber()] limits the effect of an outlying response.
#'
#' @section When to doubt an estimate:
#' In three cases the replicates have probably missed what decides the mean. A
#' warning says so, `conf_high` is `Inf`, and the print says "at least". For a
#' measure that can be negative, `conf_low` is `-Inf` too.
#'
#' * Effectively fewer than 10 twins carry the divergence at a step. `conf_low`
#'   is then that of a Poisson count of so many (Fay and Feuer 1997). Raise
#'   `replicates` or `twins`.
#' * The divergences at the last step have a heavy tail, by a Pareto fit to the
#'   largest (Zhang and Stephens 2009; Vehtari et al. 2024). The true mean may
#'   be many times the estimate. This is tested only from 100 replicates up, and
#'   can miss a tail that no replicate has reached.
#' * There are gross rows, and fewer than 50 replicates. Raise `replicates`.
#'
#' In the last two, [stability_bounds()] gives no verdict that rests on the
#' estimate.
#'
#' @section Other limits:
#' * [row_influence()] estimates every row, and so cannot place its twins. Under
#'   steps `1 / t`, or a large constant step, a row matters only if it is among
#'   the first or the last few drawn. Its errors are then `NA`, and a warning
#'   says how many replicates are needed.
#' * If no twin has parted, `std_error` is `NA` rather than 0, unless the
#'   replacement equals the row that it replaces. It is also `NA` with one
#'   replicate.
#' * `stability` is the largest of the probes' means, and its error is that of
#'   the largest. This biases it slightly upwards, by about a standard error
#'   when several probes are level.
#' * On your own data the error is that of the simulation, for this table of
#'   rows. It does not include how the table would vary between samples. That is
#'   what [prediction_stability()] measures. The held-out losses of [sgd_fit()]
#'   have errors between examples, and so include it too.
#' * A warning also says when runs overflow, or when the mean loss at the probes
#'   passes 10 times its initial value.
#'
#' @name sgdstability-errors
NULL
