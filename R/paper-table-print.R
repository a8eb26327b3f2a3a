loss_class_titles <- c(
  strongly_convex = "Strongly convex", convex = "Convex",
  nonconvex = "Non-convex", nonconvex_average = "Non-convex, avg."
)

source_marks <- c(hardt2016 = "[H]", kuzborskij2018 = "[K]", zhang2021 = "*")
table_key <- "[H] Hardt et al. (2016), [K] Kuzborskij and Lampert (2018),
  * Zhang et al. (2021)."

#' @export
print.sgd_table <- function(x, ...) {
  if (nrow(x) == 0 || !all(table_names %in% names(x))) {
    return(NextMethod())
  }
  rows <- as.data.frame(x)
  # A band is one line of the paper's table. Some columns have two upper bounds.
  rank <- stats::ave(
    seq_len(nrow(rows)), rows$side, rows$loss_class,
    FUN = seq_along
  )
  bands <- split(rows, list(rank, rows$side != "upper"), drop = TRUE)
  cells <- rbind(
    c("Step", "a/beta", "a/beta", "a/(beta t)", "b/t"),
    c("Loss", loss_class_titles),
    do.call(rbind, lapply(bands, format_band))
  )
  writeLines(c(
    "<sgd_table> Table 1 of Zhang et al. (2021), with exponents of (T, n)", "",
    format_cells(cells), "",
    wrap_line(paste(
      table_key, "z is zeta. 'exact' is the fit to exact values on the same
      grid. Caveats are in the note column."
    ))
  ))
  invisible(x)
}

format_band <- function(rows) {
  side <- c(upper = "Upper", lower = "Lower")[[rows$side[[1]]]]
  rows <- rows[match(names(loss_class_titles), rows$loss_class), ]
  pair <- function(prefix, digits = 2) {
    values <- rows[paste0(prefix, c("_t", "_n"))]
    # Adding 0 turns the -0 that rounding leaves into 0.
    text <- lapply(values, function(x) {
      sprintf("%.*f", digits, round(x, digits) + 0)
    })
    ifelse(is.na(values[[1]]), "", paste0(text[[1]], ", ", text[[2]]))
  }
  order <- paste(rows$bound, source_marks[rows$source])
  cells <- rbind(
    "", ifelse(is.na(rows$source), "", order),
    pair("claimed"), pair("fitted"), pair("std_error", 4), pair("exact"),
    pair("limit"), ifelse(is.na(rows$verdict), "", rows$verdict)
  )
  labels <- c("claimed", "fitted", "+-", "exact", "limit", "verdict")
  cbind(c("", side, labels), cells)
}
