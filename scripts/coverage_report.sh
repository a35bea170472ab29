#!/usr/bin/env bash
# Usage: coverage_report.sh BUILD
# Merges BUILD/profiles, prints the coverage of src/ and writes BUILD/html.
set -euo pipefail

build=$1
llvm-profdata-19 merge --sparse "$build"/profiles/*.profraw --output "$build/merged.profdata"

inputs=(--instr-profile "$build/merged.profdata" "$build/tactile")
for program in "$build"/*_test; do
  inputs+=(--object "$program")
done
llvm-cov-19 show --format html --output-dir "$build/html" "${inputs[@]}" --sources src
llvm-cov-19 report --show-region-summary=false "${inputs[@]}" --sources src
echo "Line by line: $build/html/index.html"
