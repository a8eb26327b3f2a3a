#' Your own data
#'
#' Turns a data frame, or a matrix and a response, into a problem for
#' [sgd_stability()] and [row_influence()]. Giving either of them a formula and
#' `data`, or a matrix and a response, calls one of these with its defaults.
#'
#' Each replicate splits the rows at random into `n` training rows, 80% by
#' default, and held-out rows, which give the replacements and the test loss.
#' With `row` and `replacement` it is that one fixed pair of twins, trained on
#' all rows. The default is 20 epochs.
#'
#' @section Columns:
#' The encoding is learnt once, from the rows of `data`, and serves all runs, a
#' `replacement` and new rows alike. So does a summary in a term, as in
#' `I(x - mean(x))`. Only retraining, as by [prediction_stability()], learns it
#' again.
#'
#' | column | becomes |
#' |---|---|
#' | any factor, text, logical | 0/1 columns against the first level |
#' | date, time, time difference | a number |
#' | matrix, `poly()`, interaction | columns, as in [lm()] |
#' | constant, or with one level | nothing; a message names it |
#'
#' `options("contrasts")` has no effect, and unused levels are left out. Text is
#' put in alphabetical order, the same in every locale. Spaces around a label
#' are ignored, and a blank label is a missing value. Rows with a missing value
#' are dropped, with a message. Without an intercept, the first constant column
#' that is not zero is kept to serve as one.
#'
#' These are refused, since they would be misread:
#'
#' * infinite values, a column with no values, and rows of totals or subtotals;
#' * terms such as `(1 | id)`, and `x^2` outside `I()`;
#' * text that holds numbers or dates, that is mostly distinct, or whose labels
#'   differ only in form or seem to mean "missing". Write `factor(x)` in the
#'   formula if they are labels as they stand.
#'
#' A factor of over 12 levels, unless it is ordered, is refused likewise if it
#' has words among numbers, holds dates or is mostly distinct. Other doubtful
#' labels in a factor draw a warning, as does a predictor that is a row number
#' or a copy of the response. Numbers with an unknown class are used as they
#' are, with a message.
#'
#' @section Response:
#' A response with two distinct values is a classification: its second level, or
#' larger value, is the positive class. A loss for numbers takes a numeric
#' response as it is, and two labels as 0 and 1. The response is never
#' standardized.
#'
#' Unless you name the `loss`, counts with the log of an exposure as their
#' offset get the Poisson loss, and proportions with their totals as `weights`
#' get the logistic loss, as successes and failures: see Counts. To keep such
#' weights as weights, write `weights = I(w)`. Numbers that would be two classes
#' but for a few strays, such as -99, are refused.
#'
#' @section Weights, groups and offsets:
#' `weights` are scaled to mean 1, and multiply a row's loss and gradient. A row
#' of weight 0 is dropped, as is one whose weight or group is missing.
#' Unequal whole weights are refused as ambiguous if the response has classes
#' and most patterns of predictors stand under several, as in a table of
#' frequencies. Write `counts = w` or, if each row is one example, `weights =
#' I(w)`.
#'
#' With `group`, the example is a group of rows, such as one patient's visits,
#' and its loss is the mean over those rows. Splits, twins, influence and `n`
#' count groups. A step draws a group and then one of its rows; a full batch
#' weighs groups equally. An epoch is `n` draws, so the default number of epochs
#' is multiplied by the mean size of a group.
#'
#' A `replacement` takes the place of `row` in that row's group, so the twins
#' differ in one group. It has that row's weight, unless it has the columns from
#' which `weights` is computed.
#'
#' `offset()` in a formula is added to the margin, as in [glm()]. It is refused
#' for softmax, and so for more than two classes. Standardizing ignores weights
#' and groups.
#'
#' @section Counts:
#' A row with a count of `k` is `k` examples, and the result is that of the
#' table with that row written `k` times: splits can part them, and
#' standardizing, [poly()] and `n` count them all. So use `counts`, and not
#' `weights`, for a table of frequencies. A count of 0 or `NA` drops its row.
#' Counts cannot be used with `group`, and a `replacement` takes the place of
#' one example of its `row`.
#'
#' A response `cbind(successes, failures)` means the same, with the two classes
#' `"failure"` and `"success"`. Each row's successes are written first.
#'
#' @section Sparse matrices:
#' A sparse `x` from the Matrix package stays sparse, even when it is
#' standardized. At any one setting it gives the result of its dense copy, but
#' [sgd_fit()] may search the two differently. Memory for the data is
#' in proportion to its non-zeros. So is the time of a step for linear and
#' softmax models under SGD, with or without weight decay, minibatches, momentum
#' and averaging. Any other step (Adam, a custom optimizer, noise, clipping,
#' projection or a network) takes time in proportion to the number of weights,
#' as does each recorded step. See [sgdstability-limits] for the largest sizes.
#'
#' @param formula A two-sided formula, as for [lm()]. The model has an intercept
#'   unless the formula drops it.
#' @param data A data frame.
#' @param ... Must be empty.
#' @param loss A loss: see [losses]. `NULL` picks one to suit the response.
#' @param standardize Whether to apply [scale()] to the encoded columns: centred
#'   and divided by the standard deviation or, without an intercept, only
#'   divided by the root mean square. The replacement does not count towards
#'   either. Weights and divergence are on this scale.
#' @param row The number of the row that is replaced, counted in your data
#'   before any row is dropped.
#' @param replacement The row that takes its place. For `problem_data()`, a data
#'   frame with one row. For `problem_matrix()`, `list(x = , y = )`; a one-row
#'   data frame with the columns of `x`, and `y`; or `ncol(x)` numbers, to
#'   replace `x` alone.
#' @param weights,group A weight for each row, and a label for its group. With
#'   a formula they are looked for in `data` first, as [glm()] looks for
#'   `weights`. A column that is named as the weights, or that `group` uses, is
#'   left out of `.`; one in an expression such as `1 / x` stays. With a matrix
#'   they are vectors.
#' @param counts How many examples each row stands for: whole numbers, which are
#'   looked for as `weights` are. See [problem_data()].
#' @inherit constructions return
#' @family problems
#' @export
#' @examples
#' problem_data(Species ~ ., iris)
#'
#' # What if the fifth car had been recorded as twice as heavy?
#' heavy <- transform(mtcars[5, ], wt = 2 * wt)
#' pair <- problem_data(mpg ~ wt + hp, mtcars, row = 5, replacement = heavy)
#' sgd_stability(pair, seed = 1)
#'
#' # Each chick was weighed up to 12 times
#' problem_data(weight ~ Time + Diet, ChickWeight, group = Chick)
#'
#' # 2,201 people, in 32 rows
#' problem_data(Survived ~ ., as.data.frame(Titanic), counts = Freq)
#' problem_data(cbind(ncases, ncontrols) ~ agegp + alcgp, esoph)
#'
#' problem_matrix(as.matrix(mtcars[c("wt", "hp")]), mtcars$am, loss = "hinge")
problem_data <- function(formula, data, ..., loss = NULL, standardize = TRUE,
                         row = NULL, replacement = NULL, weights = NULL,
                         group = NULL, counts = NULL) {
  check_dots_empty()
  check_supplied(formula)
  check_supplied(data)
  roles <- enquo_roles()
  new_data_problem(
    formula, data, loss, roles,
    standardize = standardize, row = row, replacement = replacement,
    call = current_env()
  )
}
