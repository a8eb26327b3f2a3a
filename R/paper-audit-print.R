#' @export
lay_out.sgd_audit <- function(x, # nolint: object_name_linter.
                              max_rows, figures) {
  at <- match(x$statement, rownames(paper_statements))
  if (anyNA(at) || is.unsorted(at)) {
    return(NULL)
  }
  rows <- plain_frame(x)
  standing <- factor(statement_standing(rows$statement), standings)
  lines <- format_cells(audit_cells(rows))
  sections <- Map(
    function(at, title) {
      count <- length(unique(rows$statement[at]))
      c("", sprintf("%s (%d)", title, count), lines[1 + at])
    },
    split(seq_len(nrow(rows)), standing, drop = TRUE),
    audit_titles[sort(unique(standing))]
  )
  rows <- rows[order(standing), ]
  list(lines = c(
    wrap_line("<sgd_audit> Zhang et al., as numbered in 2021 and as published"),
    "", lines[[1]], unlist(sections), "",
    wrap_line(
      "Standard errors are in brackets; other values are exact. The case and
       quantity columns say what was tried, and ?stability_audit explains the
       rest. A dash marks what is not in the published main text."
    ),
    format_repairs(rows[rows$verdict %in% "violated", ])
  ))
}

audit_titles <- c(
  "Hold as printed", "Hold once a misprint, constant or condition is corrected",
  "Fail in their rate"
)

audit_cells <- function(rows) {
  number <- function(x) sprintf("%.4g", x)
  error <- ifelse(rows$std_error %in% 0, "", sprintf(" (%.1g)", rows$std_error))
  rbind(
    c("2021", "2022", "printed", "observed", "verdict", "severity"),
    cbind(
      rows$statement, replace(rows$published, is.na(rows$published), "-"),
      paste(rows$relation, number(rows$printed)),
      paste0(number(rows$observed), error), rows$verdict,
      replace(rows$severity, is.na(rows$severity), "")
    )
  )
}

format_repairs <- function(rows) {
  rows <- rows[!duplicated(rows$statement), ]
  if (nrow(rows)) {
    c("", wrap_line(paste0(with_published(rows$statement), ". ", rows$note)))
  }
}
