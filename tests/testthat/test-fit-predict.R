frame <- fit_frame()

test_that("a long decreasing schedule reaches glm()'s coefficients", {
  cases <- list(
    squared = list(amount ~ size + kind + offset(exposure), gaussian()),
    logistic = list(sick ~ size + kind + offset(exposure / 2), binomial()),
    poisson = list(count ~ size + kind + offset(log(exposure)), poisson())
  )
  for (loss in names(cases)) {
    formula <- cases[[loss]][[1]]
    first <- if (loss == "poisson") 0.001 else 0.02
    fit <- quick_fit(
      formula, frame,
      loss = loss, weights = weight, epochs = 2000,
      step_size = function(t) first * 1e-4^(t / 160000)
    )
    exact <- glm(formula, cases[[loss]][[2]], frame, weights = weight)
    expect_identical(names(coef(fit)), names(coef(exact)))
    errors <- (coef(fit) - coef(exact)) / sqrt(diag(vcov(exact)))
    expect_lt(max(abs(errors)), 0.01)
    expect_equal(predict(fit), predict(exact), tolerance = 1e-3)
    expect_equal(
      predict(fit, frame[5:9, ], "response"),
      predict(exact, frame[5:9, ], "response"),
      tolerance = 1e-3
    )
    expect_true(fit$converged)
  }
})

test_that("coefficients are in the data's units, for every linear loss", {
  x <- model.matrix(~ size + kind, frame)
  own <- loss_custom(\(margin, y) (margin - y)^2, \(margin, y) 2 * (margin - y))
  fits <- list(
    quick_fit(amount ~ size + kind, frame, loss = loss_huber(2)),
    quick_fit(amount ~ size + kind, frame, loss = own, epochs = 2),
    quick_fit(sick ~ size + kind, frame, loss = "hinge"),
    quick_fit(sick ~ size + kind, frame, loss = "sigmoid"),
    quick_fit(grade ~ size + kind, frame),
    quick_fit(amount ~ size + kind, frame, control = sgd_control(4, 0.5, TRUE))
  )
  for (fit in fits) {
    expect_equal(predict(fit, frame), drop(x %*% coef(fit)))
  }
  plain <- quick_fit(count ~ 0 + size, frame)
  expect_equal(unname(predict(plain)), frame$size * coef(plain)[["size"]])
})

test_that("a column that was constant has a coefficient of NA", {
  frame$same <- 7
  fit <- suppressMessages(quick_fit(amount ~ same + size, frame))
  expect_identical(
    is.na(coef(fit)), c("(Intercept)" = FALSE, same = TRUE, size = FALSE)
  )
  expect_equal(coef(fit)[-2], coef(quick_fit(amount ~ size, frame)))
})

test_that("a network's predictions are its coefficients' forward pass", {
  x <- model.matrix(~ size + kind, frame)
  for (activation in c("tanh", "relu")) {
    loss <- loss_network(3:2, activation = activation)
    fit <- quick_fit(grade ~ size + kind, frame, loss = loss)
    model <- reference_network("softmax", 3:2, activation)
    losses <- vapply(seq_len(nrow(x)), function(i) {
      model$value(coef(fit), x[i, ], as.integer(frame$grade[[i]]) - 1)
    }, 1)
    chances <- predict(fit, frame, "response")
    expect_equal(-log(chances[cbind(seq_len(nrow(x)), frame$grade)]), losses)
  }
})

test_that("types give links, probabilities and classes", {
  fit <- quick_fit(sick ~ size, frame)
  link <- predict(fit)
  expect_equal(predict(fit, type = "response"), plogis(link))
  expect_identical(
    predict(fit, type = "class"), factor(ifelse(link > 0, "yes", "no"))
  )
  fit <- quick_fit(grade ~ size, frame)
  chances <- predict(fit, type = "response")
  expect_equal(chances, proportions(exp(predict(fit)), 1))
  expect_identical(
    as.character(predict(fit, type = "class")),
    levels(frame$grade)[max.col(chances)]
  )
  fit <- quick_fit(amount ~ size, frame)
  expect_refusal(predict(fit, type = "class"), "`type`", "argument")
  expect_refusal(predict(fit, new_data = frame), "new_data", "argument")
})

test_that("new data is encoded as the training data was", {
  for (response in c("amount", "grade")) {
    fit <- quick_fit(reformulate("poly(size, 2) + kind", response), frame)
    all <- as.matrix(predict(fit))
    at <- function(rows) as.matrix(predict(fit, rows))
    expect_equal(at(frame[7, c("kind", "size")]), all[7, , drop = FALSE])
    expect_equal(at(droplevels(frame[c(5, 2), ])), all[c(5, 2), , drop = FALSE])
    expect_identical(nrow(at(frame[0, ])), 0L)
    gaps <- frame[1:3, ]
    gaps$size[[1]] <- gaps$kind[[3]] <- NA
    expect_equal(at(gaps), all[1:3, , drop = FALSE] * c(NA, 1, NA))
    expect_true(all(is.na(at(gaps[1, ]))))
  }
  expect_identical(
    unname(is.na(predict(fit, gaps, "class"))), c(TRUE, FALSE, TRUE)
  )
  expect_refusal(predict(fit, data.frame(size = 1, kind = "z")), "kind")
  expect_refusal(predict(fit, frame["kind"]), "size")
})

test_that("the rows that were trained on keep their order and names", {
  frame$size[[4]] <- NA
  rownames(frame) <- paste0("r", seq_len(nrow(frame)))
  frame$site <- rep_len(1:20, nrow(frame))
  suppressMessages({
    plain <- quick_fit(amount ~ size, frame)
    grouped <- quick_fit(amount ~ size, frame, group = site)
  })
  expect_equal(predict(plain), predict(plain, frame)[-4])
  expect_equal(predict(grouped), predict(grouped, frame)[-4])
})

test_that("a sparse matrix gives the fit of its dense copy", {
  skip_if_not_installed("Matrix")
  x <- model.matrix(~ kind + factor(weight), frame)[, -1]
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (loss in list("softmax", loss_network(2))) {
    dense_fit <- quick_fit(problem_matrix(x, frame$grade, loss = loss))
    sparse_fit <- quick_fit(problem_matrix(sparse, frame$grade, loss = loss))
    expect_equal(coef(sparse_fit), coef(dense_fit))
    expect_equal(predict(sparse_fit, sparse), predict(dense_fit))
    expect_equal(predict(sparse_fit, x[, 5:1]), predict(dense_fit, sparse))
  }
})

test_that("fitted values and residuals add up to the response", {
  frame$size[[4]] <- NA
  frame$site <- rep_len(1:20, nrow(frame))
  fit <- suppressMessages(quick_fit(amount ~ size, frame, group = site))
  expect_equal(fitted(fit), predict(fit, frame, "response")[-4])
  expect_equal(unname(fitted(fit) + residuals(fit)), frame$amount[-4])
  classifier <- quick_fit(grade ~ kind, frame)
  expect_refusal(residuals(classifier), "no residuals", "result")
})
