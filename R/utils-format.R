# "name(a = 1, b = 2)", or the bare name if there are no parameters.
format_label <- function(name, parameters) {
  if (length(parameters) == 0) {
    return(name)
  }
  paste0(name, "(", format_parameters(parameters), ")")
}

# Leaves out the parameters that have their `implied` value.
label_without <- function(name, parameters, implied) {
  is_implied <- function(key) identical(parameters[[key]], implied[[key]])
  format_label(name, parameters[!vapply(names(parameters), is_implied, NA)])
}

format_parameters <- function(parameters, digits = 7) {
  values <- vapply(parameters, format_vector, "", digits = digits)
  toString(paste(names(parameters), "=", values))
}

format_vector <- function(values, digits = 7) {
  text <- vapply(values, format, "", digits = digits)
  if (length(text) == 1) text else paste0("c(", toString(text), ")")
}

# Five hex digits. Labels are saved, so they must not hang on a library's hash.
short_hash <- function(text) {
  mix <- function(hash, byte) (hash * 257 + byte) %% 1048573
  sprintf("%05x", Reduce(mix, as.integer(charToRaw(enc2utf8(text))), 0))
}

format_count <- function(x) {
  format(x, big.mark = ",", scientific = any(x >= 1e15), trim = TRUE)
}

squish <- function(text) {
  gsub("\\s+", " ", text)
}

wrap_line <- function(text) {
  strwrap(text, getOption("width"), exdent = 2)
}
