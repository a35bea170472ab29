#!/usr/bin/env bash
# Usage: image.sh build -t NAME [OPTION...] CONTEXT
# Like `docker build`, but needs no daemon and no registry, uses the host's compiler cache, and leaves a docker-archive.
#   ARCHIVE  where; by default build/images/LAST-PART-OF-NAME.tar
#   BASES    registry, debian (made from the host's mirror), or auto: those used last, or else the first that works
#   HAPROXY  the series
#   LIBRARY  where the official images are
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
images=$root/build/images
series=${HAPROXY:-3.4}
library=${LIBRARY:-docker.io/library}
bases=${BASES:-auto}

say() { echo "image: $*" >&2; }
die() { say "$@"; exit 1; }
buildah() { "$root/scripts/buildah.sh" "$@"; }
id_of() { buildah images --quiet --no-trunc "$1" 2>/dev/null; }

[[ ${1:-} == build && ${2:-} == -t && $# -ge 4 ]] || die "usage: $0 build -t NAME [OPTION...] CONTEXT"
[[ $bases =~ ^(auto|registry|debian)$ ]] || die "BASES is '$bases': choose from auto, registry, debian"
name=$3
shift 3
short=${name##*/}
archive=${ARCHIVE:-$images/${short%%:*}.tar}

mkdir -p "$images" "$(dirname "$archive")"
exec 9>"$images/lock"
flock 9
scratch=$(mktemp -d -p "$images")
trap 'rm -rf "$scratch"' EXIT
# Proxies and the like, for apt inside a build. They are mounted, so that they stay out of the image.
if command -v apt-config >/dev/null; then
  apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until
fi >"$scratch/apt.conf"

registry_bases() {
  local base
  build_base=$library/gcc:16
  haproxy_base=$library/haproxy:$series
  for base in "$build_base" "$haproxy_base"; do
    buildah pull --quiet --policy missing "$base" >/dev/null || return
  done
}

# The host's own release, since the compiler cache applies only to the same compiler and headers.
bootstrap_debian() {
  local release container
  # shellcheck source=/dev/null
  release=$(. /etc/os-release && [[ $ID == debian ]] && echo "$VERSION_CODENAME") || die "Debian bases need a Debian host"
  [[ $(apt-get indextargets 'Label: Debian') ]] || die "apt knows no Debian mirror: run apt-get update"
  say "bootstrapping Debian $release"
  apt-get indextargets --format 'deb $''(REPO_URI) $''(RELEASE) main' 'Origin: Debian' 'Identifier: Packages' | sort -u |
    mmdebstrap --quiet --variant=apt --include=ca-certificates --aptopt="$scratch/apt.conf" \
      --dpkgopt='path-exclude=/usr/share/'{man,info,locale,doc}'/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
      --dpkgopt=force-unsafe-io --customize-hook='rm "$''1/etc/apt/apt.conf.d/99mmdebstrap"' \
      "$release" "$scratch/debian.tar" -
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$scratch/debian.tar" /
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" "$build_base" >/dev/null
}

debian_bases() {
  local haproxy=$root/.tools/haproxy-$series/haproxy recipe=$root/scripts/haproxy.Containerfile
  [[ -x $haproxy ]] || "$root/scripts/unpack_haproxy.sh" "$root/.tools" "$series"
  build_base=localhost/debian:base
  haproxy_base=localhost/haproxy:$series-$(cat "$haproxy" "$recipe" | sha256sum | cut -c-8)
  [[ $(id_of "$build_base") ]] || bootstrap_debian
  [[ $(id_of "$haproxy_base") ]] && return
  "$root/scripts/relocate.sh" "$haproxy" "$scratch/haproxy"
  buildah build --quiet --pull-never --network host -f "$recipe" -t "$haproxy_base" "$scratch/haproxy" >/dev/null
}

# Debian has neither in the versions needed.
lend_compiler_and_cmake() {
  local cmake prefix
  cmake=$(realpath "$(command -v cmake)")
  mkdir "$scratch/bin"
  ln -s "$cmake" "$scratch/bin/cmake"
  cp --dereference --preserve=mode,timestamps "$(command -v c++)" "$scratch/bin/c++"
  for prefix in "${cmake%/bin/*}" "$(realpath "$(c++ -print-search-dirs | sed -n 's/^install: //p')/../../../..")"; do
    [[ $prefix != /usr ]] || die "BASES=debian needs GCC and CMake in folders of their own, not in /usr"
    options+=(--volume "$prefix:$prefix:ro")
  done
  options+=(--volume "$scratch/bin:/usr/local/bin:ro")
}

[[ $bases == auto && -e $images/bases ]] && bases=$(<"$images/bases")
if [[ $bases != debian ]] && registry_bases; then
  bases=registry
else
  [[ $bases != registry ]] || die "cannot pull from $library; BASES=debian needs no registry"
  bases=debian
  debian_bases
fi
echo "$bases" >"$images/bases"
say "BASES=$bases: $build_base and $haproxy_base"

options=(
  --layers --pull-never --network host --volume "$scratch/apt.conf:/etc/apt/apt.conf.d/99host:ro"
  --build-arg "BUILD_BASE=$build_base" --build-arg "HAPROXY_BASE=$haproxy_base"
)
for variable in LANG LC_ALL; do
  [[ ! -v $variable ]] || options+=(--build-arg "$variable=${!variable}")
done
if cache=$(ccache --get-config cache_dir 2>/dev/null); then
  mkdir -p "$cache"
  options+=(--volume "$cache:/root/.cache/ccache")
fi
log=${archive%.tar}.log
say "building $name; the log is $log"
: >"$log"
build() { buildah build "${options[@]}" "$@" &>>"$log" || die "failed:"$'\n'"$(tail -n 40 "$log")"; }
if [[ $bases == debian ]]; then
  # One security update that the host lacks would make every compile a miss. Within a release, its headers fit the
  # newer libraries. They are mounted only once the stage `tools` has installed its own.
  "$root/scripts/setup.sh" build
  lend_compiler_and_cmake
  build --target tools "$@"
  options+=(--volume /usr/include:/usr/include:ro)
fi
build --iidfile "$scratch/id" -t "$name" "$@"

built="$name $(<"$scratch/id")"
if [[ -e $archive && $(cat "$archive.id" 2>/dev/null) == "$built" ]]; then
  say "$archive is up to date"
else
  buildah push --quiet "$name" "docker-archive:$scratch/image.tar:$name"
  mv "$scratch/image.tar" "$archive"
  echo "$built" >"$archive.id"
  say "wrote $archive"
fi
