#' Table 1 for a document
#'
#' Lays out a [stability_table()] result as the paper does, with its formulas in
#' LaTeX, for [knitr::kable()]. Under each bound come the rate that it claims at
#' this `a`, the fitted rate, and the verdict.
#'
#' Markdown needs nothing more. For LaTeX, give `kable()` `escape = FALSE`; the
#' table is 14.3 cm wide in 10-point type. The attribute `"caption"` explains
#' the marks, and is valid in both.
#'
#' @param x A result of [stability_table()], or some of its rows.
#' @param ... Passed to [format.data.frame()] if `x` has been reshaped, and so
#'   has no such layout.
#' @param digits The decimals in an exponent.
#' @return A data frame of text, with a column of labels and one for each class
#'   of loss.
#' @export
#' @examplesIf rlang::is_installed("knitr")
#' cells <- format(stability_table(replicates = 100, seed = 1))
#' knitr::kable(cells)
#' knitr::kable(
#'   cells, "latex",
#'   escape = FALSE, booktabs = TRUE, caption = attr(cells, "caption"),
#'   linesep = c("\\midrule", "", "", "")
#' )
format.sgd_table <- function(x, ..., digits = 2) {
  if (!has_table_layout(x)) {
    return(NextMethod())
  }
  digits <- check_count(digits %||% 2, min = 0, max = 15, arg = "digits")
  cells <- rbind(
    c("Step size", as_latex(table_columns$step)),
    do.call(rbind, lapply(table_bands(x), band_as_latex, digits))
  )
  colnames(cells) <- c("Loss", table_columns$title)
  structure(
    as.data.frame(cells),
    caption = squish(paste(
      "Rates of stability, claimed and fitted.", source_key(x$source), limit_key
    ))
  )
}

band_as_latex <- function(rows, digits) {
  rate <- function(prefix) {
    values <- rows[paste0(prefix, c("_t", "_n"))]
    text <- lapply(values, format_decimals, digits)
    text <- sprintf("$T^{%s} n^{%s}$", text[[1]], text[[2]])
    replace(text, is.na(values[[1]]), "")
  }
  side <- rows$side[[1]]
  symbol <- c(upper = "O", lower = "\\Omega")[[side]]
  order <- sprintf("%s(%s)", symbol, brace_powers(rows$bound))
  bounds <- paste(as_latex(order), source_marks(rows$source))
  cbind(
    c(paste(side_titles[[side]], "bound"), "claimed", "fitted", "verdict"),
    rbind(
      replace(bounds, is.na(rows$source), ""), rate("claimed"), rate("fitted"),
      describe_verdicts(rows)
    )
  )
}

as_latex <- function(formulas) {
  paste0("$", gsub("zb", "\\\\zeta b", gsub("beta", "\\\\beta", formulas)), "$")
}
