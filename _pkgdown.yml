template:
  bootstrap: 5

reference:
  - title: Measure stability
    contents:
      - sgd_stability
      - print.sgd_stability
      - plot.sgd_stability
      - row_influence
      - plot.sgd_row_influence
      - coupled_sgd
      - twin_datasets
  - title: Problems
    contents:
      - problem_data
      - problem_gaussian
      - constructions
      - problem_quadratic
  - title: Losses and training
    contents:
      - losses
      - loss_custom
      - schedule_inverse
      - sgd_control
  - title: The paper
    contents:
      - stability_bounds
      - stability_table
      - plot.sgd_table
      - stability_audit
      - hitting_times
      - rayleigh_quotient
      - rayleigh_gaussian
  - title: Topics
    contents:
      - starts_with("sgdstability-")
