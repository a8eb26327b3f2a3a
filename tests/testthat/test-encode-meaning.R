test_that("a table of counts is refused as weights, however it is written", {
  titanic <- as.data.frame(Titanic)
  coded <- transform(
    titanic,
    Sex = unclass(Sex) - 1, Survived = Survived == "Yes"
  )
  for (data in list(titanic, coded, subset(titanic, Freq > 0))) {
    expect_refusal(problem_data(Survived ~ ., data, weights = Freq), "counts =")
  }
  x <- model.matrix(~ Class + Sex + Age, titanic)[, -1]
  on_matrix <- function(w) problem_matrix(x, titanic$Survived, weights = w)
  expect_refusal(on_matrix(titanic$Freq), "counts =")
  expect_refusal(problem_data(Sat ~ ., MASS::housing, weights = Freq), "I\\(w")

  weighted <- suppressMessages(list(
    problem_data(Survived ~ ., titanic, weights = I(Freq)),
    on_matrix(I(titanic$Freq)), on_matrix(titanic$Freq / 7)
  ))
  shares <- titanic$Freq[titanic$Freq > 0]
  for (problem in weighted) {
    expect_equal(problem$source$weights, shares / mean(shares))
  }
  expect_silent(problem_data(am ~ wt, mtcars, weights = carb))
  expect_silent(problem_data(breaks ~ wool, warpbreaks, weights = 1:54))
})

test_that("as counts, the table gives glm()'s chances", {
  titanic <- as.data.frame(Titanic)
  fit <- sgd_fit(Survived ~ Sex, titanic, counts = Freq, seed = 1)
  women <- predict(fit, data.frame(Sex = "Female"), "response")
  expect_equal(unname(women), 344 / 470, tolerance = 0.02)
})

test_that("counts with an exposure get the Poisson loss", {
  skip_if_not_installed("MASS")
  claims <- transform(MASS::Insurance, size = log(Holders))
  written <- Claims ~ District + Group + Age + offset(log(Holders))
  for (formula in c(written, Claims ~ District + Group + Age + offset(size))) {
    problem <- expect_silent(problem_data(formula, claims))
    expect_output(print(problem), "poisson because Claims holds counts")
  }
  exact <- glm(written, poisson, claims)
  for (loss in list(NULL, loss_network(2))) {
    fit <- sgd_fit(written, claims, loss = loss, seed = 1)
    expect_equal(fitted(fit), fitted(exact), tolerance = 0.1)
  }

  loss_of <- function(...) problem_data(...)$loss$name
  expect_identical(loss_of(written, claims, loss = "squared"), "squared")
  expect_identical(loss_of(mpg ~ wt + offset(log(hp)), mtcars), "squared")
  expect_identical(loss_of(am ~ wt + offset(log(hp)), mtcars), "logistic")
  scores <- data.frame(x = sin(1:20), before = 1:20 + 0.5, after = 1:20 + 1:2)
  expect_identical(loss_of(after ~ x + offset(before), scores), "squared")
})

test_that("proportions with their totals are successes and failures", {
  cases <- transform(esoph, n = ncases + ncontrols)
  cases$p <- cases$ncases / cases$n
  expected <- problem_data(cbind(ncases, ncontrols) ~ agegp, cases)
  problems <- expect_silent(list(
    problem_data(p ~ agegp, cases, weights = n),
    problem_data(ncases / n ~ agegp, cases, weights = ncases + ncontrols),
    problem_data(round(p, 2) ~ agegp, cases, weights = n, loss = "logistic")
  ))
  for (problem in problems) {
    expect_equal(problem$source, expected$source)
    expect_equal(
      encode_newdata(problem, cases[1:20, ], TRUE),
      encode_newdata(expected, cases[1:20, ], TRUE)
    )
  }
  expect_output(print(problems[[1]]), "logistic because p holds proportions")
  expect_equal(
    augment.sgd_fit(quick_fit(problems[[1]], epochs = 2), newdata = cases),
    augment.sgd_fit(quick_fit(expected, epochs = 2), newdata = cases)
  )

  count <- function(y, w = cases$n, ...) {
    length(problem_matrix(sin(1:88), y, weights = w, ...)$source$y)
  }
  expect_identical(count(cases$p), 975L)
  expect_identical(count(cases$p, I(cases$n)), 88L)
  expect_identical(count(cases$p, loss = "squared"), 88L)
  expect_identical(count(sqrt(cases$p)), 88L)
  expect_identical(count((cases$p > 0) + 0), 88L)
})

test_that("the print says that two columns are successes and failures", {
  problem <- problem_data(cbind(ncases, ncontrols) ~ agegp, esoph)
  expect_output(print(problem), "ncontrols\\) holds successes and failures")
})

test_that("a refusal of proportions says how to keep their weights", {
  data <- data.frame(x = sin(1:12), n = 20, site = 1:4, p = 1:12 / 20)
  refused <- alist(
    problem_data(p ~ x, data, weights = n, group = site),
    problem_data(p ~ x, data, weights = n, row = 1, replacement = data[2, ]),
    problem_data(p ~ x, data, weights = n * 1e6)
  )
  for (code in refused) {
    expect_error(eval(code), "weights = I", class = "sgdstability_error")
    code$weights <- call("I", code$weights)
    expect_identical(eval(code)$loss$name, "squared")
  }
})

test_that("large weights do not make proportions of any fraction", {
  data <- data.frame(x = 1:12, people = 1e5 + 1:12, index = sin(1:12)^2)
  problem <- problem_data(index ~ x, data, weights = people)
  expect_identical(problem$loss$name, "squared")
  expect_true(are_proportions(signif(1:12 / 131, 3), rep(131, 12)))
})

test_that("small counts are not taken for two classes with strays", {
  withr::local_seed(1)
  is_refused <- replicate(1000, {
    y <- rpois(sample(c(20, 50, 100), 1), runif(1, 0.1, 1))
    length(unique(y)) > 2 && length(stray_numbers(tally_values(y, length(y))))
  })
  expect_lt(mean(is_refused), 0.01)
  mistyped <- rep(0:2, c(140, 59, 1))
  expect_refusal(problem_matrix(sin(1:200), mistyped), "but for 2")
})
