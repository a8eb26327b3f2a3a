template:
  bootstrap: 5

reference:
  - title: Measure stability
    contents:
      - sgd_stability
      - print.sgd_stability
      - plot.sgd_stability
      - tidy.sgd_stability
      - coupled_sgd
      - twin_datasets
  - title: Fit a model, and find the rows that harm it
    contents:
      - sgd_fit
      - predict.sgd_fit
      - plot.sgd_fit
      - tidy.sgd_fit
      - best_setting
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
  - title: Bounds, conjectures and rates
    contents:
      - stability_bounds
      - plot.sgd_bounds
      - stability_rates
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
