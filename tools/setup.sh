#!/bin/sh
# Installs what is missing, and says so.
#
#   setup.sh system NAME...   Debian packages
#   setup.sh r NAME...        R packages, or DESCRIPTION fields that list them
#
# R packages come from Debian, and from CRAN where that fails or is too old.

set -eu

main() {
  kind=$1
  shift
  missing=$("missing_$kind" "$@")
  [ -n "$missing" ] || return 0
  echo "Installing what is missing: $missing"
  "install_$kind" "$missing" "$@" || true
  missing=$("missing_$kind" "$@")
  [ -n "$missing" ] || return 0
  echo "Could not install: $missing" >&2
  echo "Install these yourself (see docs/development.md) and try again." >&2
  return 1
}

missing_system() {
  for package; do
    is_present "$package" >/dev/null 2>&1 || echo "$package"
  done | xargs
}

# Looks for what a package provides, so a copy from elsewhere counts.
is_present() {
  case $1 in
    r-base-dev) command -v Rscript && $(R CMD config CC) --version ;;
    libgsl-dev) command -v gsl-config || pkg-config gsl ;;
    devscripts) command -v checkbashisms ;;
    texlive-latex-base) command -v pdflatex ;;
    texlive-latex-recommended) kpsewhich booktabs.sty ;;
    texlive-fonts-recommended) kpsewhich ptmr8t.tfm ;;
    lib* | python3-*) dpkg -s "$1" | grep 'ok installed' ;;
    *) command -v "$1" ;;
  esac
}

missing_r() {
  Rscript tools/r-packages.R missing "$@"
}

install_r() {
  # Debian's R packages serve only Debian's R.
  if [ "$(R RHOME)" = /usr/lib/R ]; then
    install_system "$(echo "$1" | tr '[:upper:]' '[:lower:]' |
      sed 's/[^ ][^ ]*/r-cran-&/g')" || true
  fi
  shift
  Rscript tools/r-packages.R install "$@"
}

# Installs those of the packages in $1 that apt has.
install_system() {
  command -v apt-get >/dev/null || return 1
  as_root apt-get update -qq || true
  known=
  for package in $1; do
    if apt-cache show "$package" 2>/dev/null | grep -q '^Version'; then
      known="$known $package"
    fi
  done
  # shellcheck disable=SC2086 # One word for each package.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-remove \
    --no-install-recommends -o DPkg::Lock::Timeout=300 $known
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

main "$@"
