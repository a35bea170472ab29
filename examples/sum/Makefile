# README.md describes the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.PHONY: build manifests install run image deploy

NAME := sum-controller
IMG ?= $(NAME):dev
# Tactile's repository. Without one, `build` uses an installed Tactile, found through CMAKE_PREFIX_PATH.
TACTILE_GIT ?= $(if $(wildcard ../../src/kube),$(abspath ../..))
TACTILE_TAG ?= $(if $(TACTILE_GIT),$(firstword $(shell git ls-remote $(TACTILE_GIT) HEAD)))
COMPILER ?= clang++-19
BUILD_TYPE ?= Release
CONTAINER_TOOL ?= docker

build:
	cmake -S . -B build -G Ninja -DCMAKE_CXX_COMPILER=$(COMPILER) -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) \
	  -DTACTILE_GIT=$(TACTILE_GIT) -DTACTILE_TAG=$(TACTILE_TAG)
	cmake --build build

manifests: build
	build/$(NAME) manifests > build/manifests.yaml

install: manifests
	kubectl apply --server-side -f build/manifests.yaml
	kubectl wait --for=condition=Established -f build/manifests.yaml

run: build
	build/$(NAME) run $(ARGS)

image:
	@test -n "$(TACTILE_GIT)" || { echo "set TACTILE_GIT to Tactile's repository" >&2; exit 1; }
	rm -rf build/context
	git clone --quiet $(TACTILE_GIT) build/context/tactile
	git -C build/context/tactile checkout --quiet $(TACTILE_TAG)
	mkdir build/context/app
	tar --exclude=./build --exclude=./.git -c . | tar -x -C build/context/app
	$(CONTAINER_TOOL) build -f Containerfile -t $(IMG) $(BUILD_ARGS) build/context

deploy: build
	build/$(NAME) manifests --image $(IMG) | kubectl apply --server-side -f -
