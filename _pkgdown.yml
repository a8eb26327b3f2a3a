template:
  bootstrap: 5

reference:
  - title: Measure stability
    contents:
      - sgd_stability
      - plot.sgd_stability
  - title: Any result
    contents:
      - print.sgd_result
      - plot.sgd_result
      - tidy.sgd_result
  - title: Look beyond the mean
    contents:
      - stability_draws
      - plot.sgd_draws
      - worst_pair
      - plot.sgd_worst_pair
      - worst_loss
      - plot.sgd_worst_loss
      - coupled_sgd
      - plot.sgd_coupled
      - twin_datasets
  - title: Fit a model, retrain it, and find the rows that harm it
    contents:
      - sgd_fit
      - sgd_fit-methods
      - predict.sgd_fit
      - plot.sgd_fit
      - tidy.sgd_fit
      - vcov.sgd_fit
      - best_setting
      - prediction_stability
      - summary.sgd_prediction_stability
      - plot.sgd_prediction_stability
      - row_influence
      - plot.sgd_row_influence
  - title: Problems
    contents:
      - problem_data
      - problem_gaussian
      - constructions
      - problem_box
      - problem_quadratic
      - problem_custom
  - title: Losses and training
    contents:
      - losses
      - loss_custom
      - schedule_inverse
      - sgd_control
      - optimizer_adam
      - optimizer_custom
  - title: Bounds, conjectures and rates
    contents:
      - stability_bounds
      - plot.sgd_bounds
      - stability_rates
      - plot.sgd_rates
  - title: The paper
    contents:
      - stability_table
      - format.sgd_table
      - plot.sgd_table
      - stability_audit
      - hitting_times
      - plot.sgd_hitting_times
      - rayleigh_quotient
      - rayleigh_gaussian
  - title: Topics
    contents:
      - starts_with("sgdstability-")
