#!/usr/bin/env bash
# Usage: relocate.sh PROGRAM ROOT
# Copies PROGRAM to ROOT/usr/local/bin, and its loader and libraries to a private folder, so that ROOT can be laid over
# any Linux. The folder is named in the program and not in the environment, which its children would inherit.
set -euo pipefail

program=$(realpath "$1")
root=$2
name=$(basename "$1")
private=/usr/local/lib/$name
loader=$(patchelf --print-interpreter "$program")

install -d "$root/usr/local/bin" "$root$private"
"$loader" --list "$program" | sed -n 's/.* => \(.*\) (0x.*/\1/p' | xargs -d '\n' install -t "$root$private" "$loader"
install "$program" "$root/usr/local/bin/$name"
# Unlike RUNPATH, RPATH also applies to the libraries' own dependencies.
patchelf --set-interpreter "$private/${loader##*/}" --force-rpath --set-rpath "$private" "$root/usr/local/bin/$name"
