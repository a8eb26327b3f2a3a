#' @keywords internal
#' @importFrom rlang %||% .data caller_arg caller_env current_env
#' @useDynLib sgdstability, .registration = TRUE
"_PACKAGE"
