# Every study of a grid takes these steps. For each of its `settings`:
#
#   plan_for(problem, setting, run)       builds the engine's plan
#   collect(plan, problem, setting, run)  runs it, and returns a list of
#
#     parts        columns of the result, for bind_parts()
#     diagnostics  from diagnose()
#     details      what the result keeps of the setting, in a list. Each detail
#                  is joined by c() with the other settings'.
#
# Returns the result, of the given `kind`, and signals its diagnostics but for
# those named in `quiet`.
run_study <- function(kind, problem, settings, run, plan_for, collect,
                      quiet = NULL) {
  studies <- map_settings(settings, run, function(setting, run) {
    problem <- realise_problem(problem, setting$n, run)
    collect(plan_for(problem, setting, run), problem, setting, run)
  })
  result <- join_studies(studies, problem, run, kind)
  sentences <- diagnostic_sentences(result)
  signal_diagnostics(sentences[setdiff(names(sentences), quiet)])
  result
}

# `studies` has what `collect` returned for each setting.
join_studies <- function(studies, problem, run, kind = "sgd_stability") {
  field <- function(name, from = studies) lapply(from, `[[`, name)
  joined <- function(name, from = studies) do.call(c, unname(field(name, from)))
  details <- lapply(
    rlang::set_names(as.character(names(studies[[1]]$details))),
    joined, field("details")
  )
  count_rows <- function(parts) sum(vapply(parts, \(x) max(lengths(x)), 1))
  new_result(
    kind, bind_parts(joined("parts"), result_kinds()[[kind]]$columns),
    c(details, list(
      sizes = vapply(field("parts"), count_rows, 1), seed = run$seed,
      notes = problem$notes,
      diagnostics = bind_diagnostics(field("diagnostics"))
    ))
  )
}
