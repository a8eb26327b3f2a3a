#' @keywords internal
#' @importFrom rlang %||% .data caller_arg caller_env current_env enquo
#' @useDynLib sgdstability, .registration = TRUE
"_PACKAGE"
