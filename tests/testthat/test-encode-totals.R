test_that("a row of totals is refused, wherever it stands", {
  cars <- mtcars[c("mpg", "wt", "hp")]
  for (totals in list(colSums(cars), signif(colSums(cars), 4))) {
    for (at in c(1, 12, 33)) {
      rows <- rbind(cars, Total = totals)[append(1:32, 33, at - 1), ]
      pattern <- sprintf("Row %d .*\"Total\"", at)
      expect_refusal(problem_data(mpg ~ wt + hp, rows), pattern)
      expect_refusal(problem_matrix(rows[-1], rows$mpg), pattern)
    }
  }
  fit <- sgd_fit(mpg ~ wt + hp, rows[-33, ], seed = 1)
  expect_equal(coef(fit)[["wt"]], -3.58, tolerance = 0.1)
  expect_refusal(row_influence(fit, test = rows), "Row 33 of `test`")
  expect_refusal(problem_data(mpg ~ ., rbind(rows, colMeans(cars))), "Row 33")
  rows$hp[[33]] <- mean(cars$hp)
  expect_refusal(problem_data(mpg ~ ., rows), "Row 33")

  breaks <- transform(warpbreaks[1:2], wool = paste(wool))
  breaks[55, ] <- list(sum(breaks$breaks), "Total")
  expect_refusal(problem_data(breaks ~ wool, breaks), "Row 55")
})

test_that("other summaries beside a row of totals do not hide it", {
  cars <- mtcars[c("mpg", "wt", "hp")]
  mean <- colMeans(cars)
  total <- colSums(cars)
  refuses <- function(row, ...) {
    expect_refusal(problem_data(mpg ~ ., rbind(...)), paste("Row", row))
  }
  refuses(34, cars, mean, total)
  refuses(35, cars, mean, sapply(cars, sd), total)
  refuses(1, total, mean, cars)
  refuses(1, total, cars, total)
})

test_that("subtotals are refused, below their rows or above them", {
  blocks <- split(mtcars[c("mpg", "wt", "hp")], mtcars$cyl)
  below <- do.call(rbind, lapply(blocks, \(rows) rbind(rows, colSums(rows))))
  above <- do.call(rbind, lapply(blocks, \(rows) rbind(colSums(rows), rows)))
  grand <- colSums(below) / 2
  expect_refusal(problem_data(mpg ~ ., below), "Rows 12, 20, and 35")
  expect_refusal(problem_data(mpg ~ wt, rbind(below, grand)), "12, 20, and 35")
  expect_refusal(problem_matrix(above[-1], above$mpg), "Rows 1, 13, and 21")
})

test_that("ordinary numbers are not taken for totals", {
  withr::local_seed(1)
  draws <- list(
    function(n) rpois(n, 1), function(n) sample(-2:2, n, TRUE), rcauchy,
    function(n) round(rlnorm(n, 1, 2)), function(n) c(scale(rnorm(n))),
    function(n) 2^seq_len(n)
  )
  found <- replicate(3000, {
    n <- sample(c(6, 12, 30), 1)
    columns <- lapply(sample(draws, 2), function(draw) draw(n))
    check_no_totals(list(columns = columns), "data", NULL)
  })
  expect_null(unlist(found))
})
