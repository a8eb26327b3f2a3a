# The backward pass does not cover a preconditioner. But such training ends at
# the optimum, where Newton's method says what each example does.

# The columns of simulate_influence(), with no noise.
influence_at_optimum <- function(study, positions) {
  problem <- study$problem
  loss <- problem$loss
  baseline <- study$setting$baseline
  ridge <- new_ridge(problem, baseline)
  decay <- study$setting$weight_decay
  optimum <- find_optimum(ridge, decay, ridge_point(ridge, 0, decay), 0.01)
  left_out <- leave_each_out(ridge, optimum, wants_changes = TRUE)
  changes <- left_out$changes[positions, , drop = FALSE]
  losses <- function(outputs) {
    table <- ridge$table
    example_means(table, row_losses(loss, outputs, table$y))[positions]
  }
  rows <- data.frame(
    is_hit = 1, divergence = sqrt(rowSums(changes^2)),
    loss = losses(optimum$outputs), leverage = 0, reach = 0
  )
  rows$loss_change <- losses(left_out$outputs) - rows$loss
  if (!is.null(study$test)) {
    test <- new_ridge(replace(problem, "source", list(study$test)), baseline)
    slope <- ridge_point(test, optimum$w, 0)$loss_gradient
    rows$test_loss_change <- c(changes %*% slope)
  }
  target <- study$target
  if (!is.null(target$direction)) {
    rows$target_change <- c(changes %*% target$direction)
  } else if (!is.null(target)) {
    own <- model_outputs(loss, c(optimum$w), target$row, baseline)
    x <- dense_rows(target$row, 1)
    moves <- changes %*% kronecker(diag(loss$outputs), x)
    outputs <- rbind(own, sweep(moves, 2, c(own), `+`))
    predicted <- head_of(loss)$mean(outputs)[, target$output]
    rows$target_change <- predicted[-1] - predicted[[1]]
  }
  rows[paste0(names(rows), "_std_error")] <- 0
  rows
}
