# sqrt(a^2 + b^2) in the shape of `a`, with no overflow in the squares.
hypot <- function(a, b) {
  a[] <- Mod(complex(real = a, imaginary = b))
  a
}

clamp <- function(x, low, high) {
  min(max(x, low), high)
}
