#' @rdname sgd_fit-methods
#' @export
residuals.sgd_fit <- function(object, type = "response", ...) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  loss <- fit$problem$loss
  if (loss$outputs > 2) {
    stop_sgd(
      "result",
      c(
        "A model of more than two classes has no residuals.",
        i = "{.fn augment} gives each row's {.var .loss}."
      ),
      call = call
    )
  }
  family <- head_of(loss)$family
  others <- if (!is.null(family)) c("deviance", "pearson", "working")
  types <- c("response", others)
  type <- check_choice(complete_type(type, types), types, arg = "type")
  rows <- observed_and_fitted(fit)
  gap <- rows$y - rows$mean
  switch(type,
    response = gap,
    working = gap / family()$variance(rows$inner),
    pearson = gap * sqrt(rows$weight / family()$variance(rows$inner)),
    deviance = sign(gap) *
      sqrt(pmax(family()$dev.resids(rows$y, rows$inner, rows$weight), 0))
  )
}

# For each row that was trained on, its `y`, averaged over its examples, and
# their total `weight`; its fitted `mean`; and that again, but kept `inner`, off
# the edge of its range, as glm() keeps it.
observed_and_fitted <- function(fit) {
  loss <- fit$problem$loss
  table <- training_table(fit)
  y <- table$y
  # Classes are coded -1 and +1, and a head with a link predicts their chance.
  if (loss$response == "binary" && !identical(head_of(loss)$mean, identity)) {
    y <- (y + 1) / 2
  }
  weights <- table$weights %||% rep(1, length(y))
  mean <- stats::fitted(fit)
  if (is.matrix(mean)) {
    mean <- mean[, 2]
  }
  list(
    y = row_means(y, table$rows), weight = c(rowsum(weights, table$rows)),
    mean = mean, inner = keep_inner(mean, head_of(loss)$family)
  )
}

keep_inner <- function(mean, family) {
  if (!is.null(family)) family()$linkinv(family()$linkfun(mean))
}
