# What the response, the weights and the offset mean together. Where that is
# clear it decides the default loss, and where it is not the data is refused.

# Whether the response decides the head of `loss`.
picks_head <- function(loss) {
  is.null(loss) || model_of(loss)$any_head
}

# How a response stands for successes and failures: as two "columns", as
# "proportions" with their totals as weights, or (NULL) not at all.
tally_kind <- function(y, input, loss) {
  if (is_tallies(y) && nrow(y) == input$size) {
    return("columns")
  }
  takes_classes <- picks_head(loss) || loss$response == "binary"
  totals <- if (takes_classes && !input$are_weights) input$roles$weights
  is_number <- is.numeric(y) && NCOL(y) == 1 && length(y) == length(totals)
  if (is_number && are_proportions(as.double(y), totals)) "proportions"
}

are_proportions <- function(y, totals) {
  is_known <- !is.na(y + totals) & totals > 0
  y <- y[is_known]
  totals <- totals[is_known]
  if (any(y < 0 | y > 1) || all(y %in% 0:1) || !all(is_whole(totals))) {
    return(FALSE)
  }
  # A proportion may have been rounded for print, to two decimals or more.
  decimals <- 2 + rowSums(!is_whole(outer(y, 10^(2:6))))
  all(abs(y - round(y * totals) / totals) <= 0.501 / 10^decimals)
}

# A refusal that follows from reading a response as proportions says so, since
# the user wrote no counts.
explain_proportions <- function(encoding, expr) {
  withCallingHandlers(expr, sgdstability_error = function(refusal) {
    if (identical(encoding$tallies, "proportions")) {
      refusal$body <- c(
        refusal$body,
        i = "The response was read as proportions, with `weights` as totals.",
        i = "If they are only weights, write `weights = I(w)`."
      )
      stop(refusal)
    }
  })
}

# A tally_kind(), "exposure" or NULL: what decides the default loss, if the
# number of the response's values does not.
response_form <- function(y, offset, encoding, loss) {
  if (!is.null(encoding$tallies)) {
    return(encoding$tallies)
  }
  may_be_rate <- picks_head(loss) && !is.null(offset) && holds_counts(y)
  if (may_be_rate && is_log_exposure(offset, y, encoding$terms)) "exposure"
}

holds_counts <- function(y) {
  is.numeric(y) && NCOL(y) == 1 && all(y >= 0 & is_whole(y)) && any(y > 1)
}

# A logarithm that was taken beforehand shows itself too: the counts follow a
# multiple of its exponential more closely than they follow it.
is_log_exposure <- function(offset, y, terms) {
  code <- term_variables(terms)[attr(terms, "offset")]
  if (any(c("log", "log1p") %in% unlist(lapply(code, called_names)))) {
    return(TRUE)
  }
  exposure <- exp(offset - max(offset))
  as_rate <- y - exposure * sum(y) / sum(exposure)
  !all(is_whole(offset)) && stats::var(as_rate) < stats::var(y - offset)
}

# A table of frequencies has each pattern of predictors under several classes.
# A row with a weight is one example, which a split holds out whole, so there
# the held-out class would always be the one that training had not seen.
check_not_frequencies <- function(frame, input, call) {
  could_count <- !input$are_weights && is.null(input$examples) &&
    is.null(input$roles$group)
  if (could_count && are_frequencies(input$roles$weights, frame)) {
    stop_sgd(
      "data",
      c(
        "{.arg weights} may be the counts of a table: they are whole numbers,
         and the same predictors stand under several classes.",
        i = "If a row stands for that many examples, write {.code counts =}.",
        i = "If it is one example, write {.code weights = I(w)}."
      ),
      call = call
    )
  }
}

are_frequencies <- function(weights, frame) {
  is_unequal <- length(unique(weights[which(weights > 0)])) > 1
  if (!is_unequal || !all(is_whole(weights), na.rm = TRUE)) {
    return(FALSE)
  }
  patterns <- row_patterns(frame[-1], length(weights))
  is_new_class <- !duplicated(row_patterns(list(patterns, frame[[1]])))
  mean(tabulate(patterns[is_new_class]) > 1) > 1 / 2
}

# Numbers the distinct rows of some columns, from 1.
row_patterns <- function(columns, size = NROW(columns[[1]])) {
  number <- function(keys) match(keys, unique(keys))
  Reduce(function(patterns, column) {
    if (NCOL(column) > 1 || is_sparse(column)) {
      # Unequal rows as good as never have the same such sum.
      mixed <- column %*% sqrt(seq_len(ncol(column)) + pi)
      column <- signif(as.vector(mixed), 13)
    }
    number(as.double(patterns) * size + number(as.vector(column)))
  }, columns, rep(1L, size))
}

# A response that would be two classes, but for a few other values, would get a
# loss that nobody meant. It has `count` values.
check_two_classes <- function(y, count, name, replaced, call) {
  if (!count %in% 3:5) {
    return(invisible())
  }
  tally <- tally_values(y, length(y) - replaced)
  strays <- if (sum(tally$counts > 0) == 2) {
    paste("the replacement's", describe_value(tally$values[tally$counts == 0]))
  } else if (!is.factor(y) && length(stray_numbers(tally))) {
    format_tally(tally, stray_numbers(tally), most = 3)
  }
  if (!is.null(strays)) {
    stop_sgd(
      "data",
      c(
        "The response {.var {name}} would be two classes, but for {strays}.",
        i = "Correct that or, if it is meant, name the {.arg loss}."
      ),
      call = call
    )
  }
}

# The values that are rare, or that are codes such as -99; or NULL.
stray_numbers <- function(tally) {
  counts <- tally$counts
  sizes <- abs(tally$values)
  far <- which(sizes > 4 * sort(sizes)[[2]])
  is_code <- length(far) == length(sizes) - 2 && min(counts[-far]) >= 3 &&
    sum(counts[far]) < sum(counts) / 2 && all(sizes[-far] %in% 0:2)
  if (is_code) {
    return(far)
  }
  rare <- order(-counts)[-(1:2)]
  most <- min(max(2, 0.03 * sum(counts)), min(counts[-rare]) / 4)
  # Counts of a rare event are numbers. Under Poisson's law, their 0s and 1s say
  # how many 2s to expect.
  twos <- counts[[2]]^2 / (2 * counts[[1]])
  are_counts <- all(tally$values %in% 0:4, 0:1 %in% tally$values) &&
    stats::ppois(sum(counts[-(1:2)]), twos) > 0.001
  if (sum(counts[rare]) <= most && !are_counts) rare
}
