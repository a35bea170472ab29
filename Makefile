# docs/development.md describes the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:

SETUP := $(addprefix setup-,build test lint bench image cluster conformance chaos sanitize)
CONFIGURE := $(addprefix configure-,release debug coverage address thread fuzz)
.PHONY: build image sum-image deb unit e2e test test-cluster conformance test-all chaos soak fuzz test-address test-thread lint format coverage demo demo-shell bench clean $(SETUP) $(CONFIGURE)

JOBS ?= $(shell nproc)
SIZES ?= 100 1000 5000 20000
SAMPLES ?= 100
SUMS ?= 1000
AGENTS ?= 50
PLOT ?= build/delays.svg
REPORT ?= build/conformance.yaml
SEED ?= 1
FAULTS ?= 216
MINUTES ?= 45
FUZZ_SECONDS ?= 600
ROUTES ?= 5000
SOAK_MINUTES ?= 20
HAPROXY ?= 3.4
IMAGE ?= localhost/tactile:dev

VENV := .tools/venv/bin
PYTHON := PYTHONPATH=tests $(VENV)/python
CTEST := ctest --output-on-failure --no-tests=error --parallel $(JOBS) --test-dir
NINJA := ninja -j $(JOBS) -C
VERSION = $(shell sed -n 's/^project(tactile VERSION \([^ ]*\).*)$$/\1/p' CMakeLists.txt)
CPP_FILES = $(shell find src tests examples -name build -prune -o -name '*.[ch]pp' -print)

options_release := -DCMAKE_BUILD_TYPE=Release
options_debug := -DCMAKE_BUILD_TYPE=Debug
options_coverage := -DCMAKE_BUILD_TYPE=Debug -DTACTILE_COVERAGE=ON
# Only clang has libFuzzer. It takes GCC's standard library, whose loops it can't always unroll as asked.
sanitizing = -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer -Wno-pass-failed \
  $(addprefix -fsanitize=,$(1)) -fno-sanitize-recover=all --gcc-install-dir=$(dir $(shell g++ -print-libgcc-file-name))"
options_address = $(call sanitizing,address undefined)
options_thread = $(call sanitizing,thread)
options_fuzz = $(options_address) -DTACTILE_FUZZ=ON

build: configure-release
	$(NINJA) build/release tactile sum-controller
	ln -sf release/tactile release/examples/sum/sum-controller build/

# The script reads BASES and HAPROXY.
image: setup-image
	ARCHIVE=build/images/tactile.tar scripts/image.sh build -t $(IMAGE) --build-arg VERSION=$(VERSION) .

sum-image: setup-image
	$(MAKE) -C examples/sum image CONTAINER_TOOL=../../scripts/image.sh

deb: build
	cpack --config build/release/CPackConfig.cmake -B build/deb

unit: setup-test configure-debug
	$(NINJA) build/debug
	$(CTEST) build/debug

e2e: setup-test build
	$(NINJA) build/release note-controller render-cases
	$(VENV)/pytest $(ARGS)

# The unit tests share the optimised build here, so that the tree is compiled once.
test: setup-test build
	$(NINJA) build/release
	$(CTEST) build/release
	$(VENV)/pytest

# Debian's bases keep the tests independent of any registry. `build` comes first to fill the compiler cache.
test-cluster: export BASES := debian
test-cluster: setup-cluster build image sum-image
	$(VENV)/pytest tests/cluster $(ARGS)

conformance: export BASES := debian
conformance: setup-cluster setup-conformance build image
	$(PYTHON) -m conformance $(REPORT) $(ARGS)

test-all: test test-cluster conformance

chaos: setup-chaos build
	$(PYTHON) -m chaos --seed $(SEED) --faults $(FAULTS) --minutes $(MINUTES) --kinds $(KINDS)

soak: setup-bench build
	@$(PYTHON) -m bench.soak --routes $(ROUTES) --minutes $(SOAK_MINUTES) --series $(HAPROXY)

# A report fails the run even if it comes from a program whose end no test looks at.
test-address test-thread: REPORTS = $(CURDIR)/build/$*/reports
test-address test-thread: export ASAN_OPTIONS = log_path=$(REPORTS)/report
test-address test-thread: export UBSAN_OPTIONS = $(ASAN_OPTIONS):print_stacktrace=1
test-address test-thread: export TSAN_OPTIONS = $(ASAN_OPTIONS)
# These two run to the real limits, which would take many minutes. `fuzz` reaches its smaller ones.
test-address test-thread: export GTEST_FILTER = -Limits.NoBuiltInMakesRoomForAHugeNumber:Limits.RunawayTemplatesAreStopped
test-address test-thread: test-%: setup-test setup-sanitize configure-%
	$(NINJA) build/$*
	rm -rf $(REPORTS) && mkdir $(REPORTS)
	status=0; $(CTEST) build/$* || status=1; \
	  TACTILE=build/$*/tactile $(VENV)/pytest -m 'not optimised' $(ARGS) || status=1; \
	  ! grep -r '' $(REPORTS) && exit $$status

fuzz: setup-sanitize configure-fuzz
	$(NINJA) build/fuzz fuzzers
	$(PYTHON) -m fuzz build/fuzz --seconds $(FUZZ_SECONDS) --jobs $(JOBS) --targets $(TARGETS)

lint: setup-lint configure-release
	clang-format-22 --dry-run --Werror $(CPP_FILES)
	$(VENV)/ruff format --check
	$(VENV)/ruff check
	$(VENV)/mypy
	shellcheck .ci/run scripts/*.sh
	luacheck --quiet --std lua54 --max-line-length 160 --read-globals core filter Map Regex -- library/*/files/*.lua.j2
	CGO_ENABLED=0 PATH="$$PATH:$(CURDIR)/.tools/go/bin" go -C tests/conformance/suite vet
	.tools/helm/bin/helm lint --strict charts/tactile
	printf '%s\n' $(filter %.cpp,$(CPP_FILES)) | xargs -n 1 -P $(JOBS) clang-tidy-22 --quiet -p build/release 2>&1 \
	  | sed '/^[0-9]* warnings\? generated\.$$/d'

format: setup-lint
	clang-format-22 -i $(CPP_FILES)
	$(VENV)/ruff check --fix-only
	$(VENV)/ruff format

coverage: setup-test configure-coverage
	$(NINJA) build/coverage
	find build/coverage -name '*.gcda' -delete
	$(CTEST) build/coverage
	TACTILE=build/coverage/tactile $(VENV)/pytest
	mkdir -p build/coverage/html
	$(VENV)/gcovr -j $(JOBS) --filter src/ --txt --html-nested build/coverage/html/index.html build/coverage

demo: setup-test build
	@$(PYTHON) -m demo

demo-shell: setup-test build
	@$(PYTHON) -m demo --shell

bench: setup-bench build
	@$(PYTHON) -m bench $(SIZES) --samples $(SAMPLES) --sums $(SUMS) --agents $(AGENTS) --plot $(PLOT) --parts $(PARTS)

# Without root, the images' files belong to subordinate users.
clean:
	rm -rf build 2>/dev/null || buildah unshare rm -rf build

$(SETUP): setup-%:
	@scripts/setup.sh $*

$(CONFIGURE): configure-%: setup-build
	@test -e build/$*/build.ninja || cmake -S . -B build/$* -G Ninja $(options_$*)
	@ninja --quiet -C build/$* build.ninja
