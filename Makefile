# Every target first installs what it needs and lacks. See docs/development.md.

VERSION := $(shell sed -n 's/^Version: //p' DESCRIPTION)
TARBALL := sgdstability_$(VERSION).tar.gz
# Folders are listed too, since removing a file changes only its folder.
SOURCES := DESCRIPTION NAMESPACE configure configure.win cleanup .Rbuildignore \
  $(shell find R src man $(wildcard inst) ! -name '*.o' ! -name '*.so')
C_FILES := $(shell find src tools $(wildcard bench) -name '*.[ch]')

# A bare machine has no locale, and the tests use accented names.
export LANG ?= C.UTF-8

SETUP := sh tools/setup.sh
# $(call using,BUILD) COMMAND runs the command against build/BUILD.
using = R_LIBS="$(CURDIR)/build/$(1)$${R_LIBS:+:$$R_LIBS}"
# $(call run_tests,BUILD) runs the package's tests against it.
run_tests = $(call using,$(1)) Rscript tools/test.R tests/testthat '$(FILTER)'
# $(call tidy,FOLDER,FLAGS) runs clang-tidy on the folder's C files.
tidy = find $(1) -name '*.c' | xargs -P 2 -I FILE clang-tidy --quiet FILE -- \
  $(2) -fopenmp -Isrc/engine $(GSL_CFLAGS) \
  -isystem "$$(Rscript -e 'cat(R.home("include"))')"

.PHONY: help demo test test-long vignettes check check-quick lint format \
  document test-configure test-examples test-install test-portable sanitize \
  bench bench-beside figure clean
.NOTPARALLEL:
.SECONDARY:

## help: list these targets
help:
	@sed -n 's/^## /make /p' Makefile

## demo: install, and print two examples
demo: setup-build build/source/$(TARBALL)
	@$(SETUP) r MASS
	R CMD INSTALL build/source/$(TARBALL) >build/demo.log 2>&1 || \
	  { cat build/demo.log; exit 1; }
	@Rscript tools/demo.R

## test: run the tests
test: setup-test build/optimised/installed
	@$(call run_tests,optimised)

## test-long: before a release, run the sweeps in full and lint every kernel
test-long: setup-lint build/optimised/installed
	@SGDSTABILITY_FULL_SWEEPS=true $(call run_tests,optimised)
	$(call tidy,src/engine/kernel,)

## vignettes: install with vignettes
vignettes: setup-vignettes build/release/$(TARBALL)
	R CMD INSTALL build/release/$(TARBALL)

# The two checks that ask remote servers are off, so any note is a failure.
# Debugging symbols would take the installed size past the 5 MB that draws one.
# The manual's default typewriter font would cost 1 GB of LaTeX packages.
## check: run R CMD check --as-cran
check: setup-check build/release/$(TARBALL)
	cd build/release && _R_CHECK_CRAN_INCOMING_REMOTE_=false \
	  _R_CHECK_CRAN_INCOMING_CHECK_FILE_URIS_=true \
	  _R_CHECK_SYSTEM_CLOCK_=false R_RD4PDF=times,hyper \
	  _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB='strip --strip-debug' \
	  R CMD check --as-cran $(CHECK_FLAGS) $(TARBALL)
	grep -x 'Status: OK' build/release/sgdstability.Rcheck/00check.log

# Building the tarball has just run the vignettes, `make test` runs the tests,
# and `make test-examples` the examples that need a suggested package.
## check-quick: the same, less what other targets run
check-quick: export R_CHECK_ENVIRON = $(CURDIR)/tools/imports-only.env
check-quick: CHECK_FLAGS = --no-tests --no-vignettes
check-quick: check

## lint: check the style of all code
lint: setup-lint build/optimised/installed
	$(call using,optimised) Rscript tools/lint.R
	Rscript tools/layers.R
	Rscript tools/layers-c.R
	Rscript tools/document.R --check
	shellcheck configure configure.win cleanup .ci/run tools/*.sh
	clang-format --dry-run --Werror $(C_FILES)
	$(call tidy,src,-DSGD_PORTABLE_ONLY)

## format: format the C code
format:
	@$(SETUP) system clang-format
	clang-format -i $(C_FILES)

## document: write man/ and NAMESPACE from the roxygen comments
document: setup-build
	@$(SETUP) r roxygen2
	Rscript tools/document.R

## figure: redraw the README's figure
figure: setup-test build/optimised/installed
	$(call using,optimised) Rscript tools/readme.R README.md \
	  man/figures/README-convex.png

## test-configure: test the configure script
test-configure: setup-test build/optimised/installed build/serial/installed
	@$(call using,optimised) Rscript tools/test.R tools/tests configure

## test-examples: run the examples that need a suggested package
test-examples: setup-test build/optimised/installed
	@$(call using,optimised) Rscript tools/test.R tools/tests examples

## test-install: install from the tarball and from git, and run the README
test-install: setup-test build/optimised/installed
	@$(SETUP) system git
	@$(SETUP) r remotes
	@$(call using,optimised) Rscript tools/test.R tools/tests install

## test-portable: run the tests with clang, and without OpenMP
test-portable: setup-clang build/clang/installed build/serial/installed
	@$(call run_tests,clang)
	@$(call run_tests,serial)

## sanitize: look for memory faults
sanitize: setup-sanitize build/optimised/installed build/sanitizers/installed
	@$(call using,optimised) Rscript tools/test.R tools/tests memory
	@export $(SANITIZERS); $(call run_tests,sanitizers)

# R itself is not instrumented, so the runtime has to be loaded before it.
# Leaks are left to valgrind.
SANITIZERS = ASAN_OPTIONS=detect_leaks=0 \
  LD_PRELOAD="$$(gcc -print-file-name=libasan.so)"
build/sanitizers/installed: INSTALL_ENV = $(SANITIZERS)

## bench: measure speed
bench: setup-build build/optimised/installed
	@$(SETUP) system python3-sklearn python3-torch libopenblas0-serial
	@$(SETUP) r Suggests glmnet kernlab
	@$(SETUP) r sgd || echo "The comparison with sgd will be left out."
	R_LIBS="$(or $(LIBRARY),$(CURDIR)/build/optimised)$${R_LIBS:+:$$R_LIBS}" \
	  Rscript bench/run.R $(PARTS)

## bench-beside: time the benchmarks in turns with the copy in LIBRARY
bench-beside: setup-test build/optimised/installed
	$(call using,optimised) Rscript bench/beside.R '$(LIBRARY)' '$(FILTER)'

## clean: remove everything that was built
clean:
	rm -rf build
	./cleanup

# Each build compiles its own copy of the sources, with the flags of
# tools/makevars/BUILD.mk if there is one, so no two share an object file.
build/%/installed: build/source/$(TARBALL) $(wildcard tools/makevars/*)
	@echo "Building $(@D)"
	@rm -rf $(@D) && mkdir $(@D)
	@$(INSTALL_ENV) MAKEFLAGS=-j2 $(if $(wildcard tools/makevars/$*.mk), \
	  R_MAKEVARS_USER="$(CURDIR)/tools/makevars/$*.mk") \
	  R CMD INSTALL -l $(@D) $< >$(@D)/install.log 2>&1 || \
	  { cat $(@D)/install.log; exit 1; }
	@touch $@

build/source/$(TARBALL): $(SOURCES)
	@mkdir -p $(@D)
	cd $(@D) && R CMD build --no-build-vignettes ../..

build/release/$(TARBALL): FORCE
	@mkdir -p $(@D)
	cd $(@D) && MAKEFLAGS=-j2 \
	  R_MAKEVARS_USER="$(CURDIR)/tools/makevars/vignettes.mk" R CMD build ../..

.PHONY: FORCE setup-build setup-test setup-vignettes setup-check setup-lint \
  setup-clang setup-sanitize

setup-build:
	@$(SETUP) system r-base-dev $(if $(GSL_CFLAGS)$(GSL_LIBS),,libgsl-dev)
	@$(SETUP) r Imports

setup-test: setup-build
	@$(SETUP) r Suggests

setup-vignettes: setup-test
	@$(SETUP) system pandoc

setup-check: setup-vignettes
	@$(SETUP) system devscripts qpdf tidy texlive-latex-base \
	  texlive-latex-recommended texlive-fonts-recommended

setup-lint: setup-test
	@$(SETUP) system clang-format clang-tidy libomp-dev shellcheck
	@$(SETUP) r lintr roxygen2

setup-clang: setup-test
	@$(SETUP) system clang libomp-dev

setup-sanitize: setup-test
	@$(SETUP) system valgrind
