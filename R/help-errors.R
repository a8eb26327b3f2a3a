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
#' `p` is weighted by `1 / (n p)`. The estimate is unbiased whatever the
#' placing, and every number still comes from running SGD.
#'
#' Twins in one replicate are correlated, so `std_error` is taken across
#' replicates only, and the interval is Student's. Rows of one result share
#' their replicates, and so their errors are correlated too.
#'
#' @section When to doubt an estimate:
#' * A warning says when fewer than 10 twins effectively carry the divergence at
#'   some step: the squared sum of their terms, over the sum of their squares.
#'   The recorded steps share the twins, so recording fewer helps.
#' * If no twin has parted, `std_error` is `NA` rather than 0, unless the
#'   replacement equals the row that it replaces. It is also `NA` with one
#'   replicate.
#' * `stability` is the largest of up to 128 means, and its error is that of the
#'   largest. This biases it slightly upwards, by about a standard error when
#'   several probes are level.
#' * On your own data the error is that of the simulation, for this table of
#'   rows. It does not include how the table would vary between samples.
#' * A warning also says when runs overflow, or when the mean loss at the probes
#'   passes 10 times its initial value.
#'
#' @name sgdstability-errors
NULL
