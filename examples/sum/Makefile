# README.md describes the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.PHONY: build manifests install run image deploy undeploy

NAME := sum-controller
IMG ?= $(NAME):dev
# Tactile comes from the repository TACTILE_GIT, or else from the checkout around this folder.
# With neither, `build` uses an installed one, found through CMAKE_PREFIX_PATH.
TACTILE_TAG ?= $(if $(TACTILE_GIT),$(firstword $(shell git ls-remote $(TACTILE_GIT) HEAD)))
CHECKOUT := $(if $(TACTILE_GIT),,$(if $(wildcard ../../src/kube),$(abspath ../..)))
BUILD_TYPE ?= Release
CONTAINER_TOOL ?= docker
DEPLOYMENT = build/$(NAME) manifests --image $(IMG) $(if $(CA_FILE),--ca-file $(CA_FILE))

build:
	cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) \
	  -DTACTILE_GIT=$(TACTILE_GIT)$(CHECKOUT) -DTACTILE_TAG=$(TACTILE_TAG) -DFETCHCONTENT_SOURCE_DIR_TACTILE=$(CHECKOUT)
	cmake --build build

manifests: build
	build/$(NAME) manifests > build/manifests.yaml

install: manifests
	kubectl apply --server-side -f build/manifests.yaml
	kubectl wait --for=condition=Established -f build/manifests.yaml

run: build
	build/$(NAME) run $(ARGS)

image:
	@test -n "$(TACTILE_GIT)$(CHECKOUT)" || { echo "set TACTILE_GIT to Tactile's repository" >&2; exit 1; }
	rm -rf build/context build/clone
	mkdir -p build/context/{tactile,app}
ifdef TACTILE_GIT
	git clone --quiet $(TACTILE_GIT) build/clone
	git -C build/clone checkout --quiet $(TACTILE_TAG)
endif
	tar -C $(or $(CHECKOUT),build/clone) --exclude=build -c CMakeLists.txt cmake examples library scripts src \
	  | tar -x -C build/context/tactile
	tar --exclude=./build --exclude=./.git -c . | tar -x -C build/context/app
	$(CONTAINER_TOOL) build -t $(IMG) -f Containerfile $(BUILD_ARGS) build/context

deploy: build
	$(DEPLOYMENT) | kubectl apply --server-side -f -

undeploy: build
	$(DEPLOYMENT) | kubectl delete --ignore-not-found -f -
