#' @keywords internal
#' @importFrom rlang %||% caller_arg caller_env current_env
#' @useDynLib sgdstability, .registration = TRUE
"_PACKAGE"
