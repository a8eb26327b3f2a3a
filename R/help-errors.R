#' What the error bars are worth
#'
#' One twin pair's divergence is heavy-tailed. Under decaying steps it comes
#' from rare early visits to the replaced row, and under strong contraction from
#' rare late ones. A plain mean over random pairs usually misses those, and its
#' interval is then too low and too narrow.
#'
#' @section Weighted twins:
#' Each replicate draws its sequence of rows first. Three quarters of its twins
#' are then placed at rows that are visited when a visit matters, for each
#' recorded step alike, and the rest at random. A twin whose row had probability
#' `p` is weighted by `1 / (n p)`. For a [problem_custom()] formula with a kink,
#' and no decay or strong convexity, rows are instead ranked by their first
#' visit. Each twin then takes one from a band of ranks, and is weighted by that
#' band's share of the rows. The estimate is unbiased whatever the placing, and
#' every number still comes from running SGD.
#'
#' Twins in one replicate are correlated, so `std_error` is taken across
#' replicates only, and the interval is Student's. Rows of one result share
#' their replicates, and so their errors are correlated too.
#'
#' @section Gross rows:
#' An outlying response or predictor, or a rare level, can decide a measure
#' through an event that no replicate contains: the row is replaced, held out,
#' or visited just before a recorded step. So [sgd_stability()] looks for such
#' rows in your data first. After one short run it scores each row's squared
#' gradient and its loss, as multiples of their means.
#'
#' The mean square of a score is about 2 on normal data. The table has gross
#' rows if it is above 8. For a loss of unbounded slope, 2.3 in the loss's score
#' is enough when SGD remembers under 4% of its rows, or fewer than five are
#' held out. With `group`, all this is said of groups.
#'
#' A replicate is then made of several runs, each with a gross row drawn by its
#' score. One run holds the row out and makes it every twin's replacement. The
#' others, half of the time, move it to a visit that matters for a recorded
#' step. Weights undo both, so the estimates are unbiased, and are of your data
#' with those rows in it. This is about two to five times the work.
#' [row_influence()] shows which rows they are, and [loss_huber()] limits the
#' pull of an outlying response.
#'
#' @section When to doubt an estimate:
#' In three cases the replicates have probably missed what decides the mean. A
#' warning says so, `conf_high` is `Inf`, and the print says "at least". For a
#' measure that can be negative, `conf_low` is `-Inf` too.
#'
#' * Fewer than 10 twins effectively carry the divergence at a step: the squared
#'   sum of their terms, over the sum of their squares. `conf_low` is then that
#'   of a Poisson count of so many (Fay and Feuer 1997).
#' * The divergences at the last step have a heavy tail. From 100 replicates up,
#'   a Pareto tail is fitted to the largest (Zhang and Stephens 2009). It is
#'   heavy if it holds a quarter of the mean and its shape is above 0.7 (Vehtari
#'   et al. 2024), or half of the mean and its shape is above 0.5.
#' * There are gross rows, and fewer than 50 replicates.
#'
#' In the last two, [stability_bounds()] gives no verdict that rests on the
#' estimate. Other limits are these:
#'
#' * [row_influence()] estimates every row, and so cannot place its twins. Under
#'   steps `1 / t`, or a large constant step, a row matters only if it is among
#'   the first or the last few drawn. Its errors are then `NA`, and a warning
#'   says how many replicates are needed.
#' * If no twin has parted, `std_error` is `NA` rather than 0, unless the
#'   replacement equals the row that it replaces. It is also `NA` with one
#'   replicate.
#' * `stability` is the largest of up to 129 means, and its error is that of the
#'   largest. This biases it slightly upwards, by about a standard error when
#'   several probes are level.
#' * On your own data the error is that of the simulation, for this table of
#'   rows. It does not include how the table would vary between samples.
#' * A warning also says when runs overflow, or when the mean loss at the probes
#'   passes 10 times its initial value.
#'
#' @name sgdstability-errors
NULL
