#!/usr/bin/env bash
# Installs what is missing for the given jobs: build, test, lint, bench, image, cluster, conformance, chaos, sanitize
# (default: build test lint).
# GCC 16 and Python 3.15 are yours to provide. System packages come from apt on Debian 12 and 13; everything
# else goes into .tools/.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
haproxy_series=(3.0 3.4)
kubernetes_version=1.34
traefik_version=3
helm_version=4

debian=$(
  # shellcheck source=/dev/null
  . /etc/os-release 2>/dev/null && [[ $ID == debian && ${VERSION_ID:-} =~ ^1[23]$ ]] && echo "$VERSION_ID"
) || true
boost=
[[ $debian == 12 ]] && boost=1.81

# Each entry is a Debian package and what it has to provide: a command or a <header>.
build_needs=(
  "libc6-dev=<stdio.h>" binutils=strip ninja-build=ninja pkg-config=pkg-config
  "libboost$boost-dev=<boost/unordered/unordered_flat_map.hpp>" "libboost-json$boost-dev=<boost/json.hpp>"
  "libcurl4-openssl-dev=<curl/curl.h>" "libssl-dev=<openssl/ssl.h>" "libyaml-dev=<yaml.h>" "libre2-dev=<re2/re2.h>"
  "libfmt-dev=<fmt/core.h>" "libcli11-dev=<CLI/CLI.hpp>"
  "libgtest-dev=<gtest/gtest.h>" "libgmock-dev=<gmock/gmock.h>" "prometheus-cpp-dev=<prometheus/registry.h>"
  "libmimalloc-dev=<mimalloc.h>"
)
test_needs=(git=git iproute2=ip curl=curl openssl=openssl)
[[ -n ${KUBEBUILDER_ASSETS:-} ]] || test_needs+=(etcd-server=etcd)
lint_needs=(git=git clang-format-22=clang-format-22 clang-tidy-22=clang-tidy-22 shellcheck=shellcheck
  lua-check=luacheck)
image_needs=(buildah=buildah mmdebstrap=mmdebstrap patchelf=patchelf git=git)
cluster_needs=(
  containerd=containerd runc=runc containernetworking-plugins=/usr/lib/cni/bridge catatonit=catatonit nftables=nft
  iptables=iptables
)
# An existing cluster needs none of them, and Debian's containerd would displace the one of Docker's own packages.
[[ -z ${TEST_KUBECONFIG:-} ]] || cluster_needs=()
# Worth having where apt can provide them, but no job stops for their lack elsewhere.
debian_extras=(ca-certificates ccache mold dpkg-dev file)

say() { echo "setup: $*" >&2; }
die() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    die "sudo is missing; run this as root: $*"
  fi
}

provided() {
  case $1 in
    \<*) echo "#if !__has_include($1)"$'\n#error\n#endif' | c++ -E -x c++ - &>/dev/null ;;
    *) has "$1" ;;
  esac
}

apt_install() {
  local installed package absent=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} \n' "$@" 2>/dev/null) || true
  for package; do
    [[ $'\n'$installed == *$'\n'"installed $package "* ]] || absent+=("$package")
  done
  ((${#absent[@]})) || return 0

  say "installing ${absent[*]}"
  as_root apt-get -qq update || say "some package lists could not be updated"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${absent[@]}" >/dev/null
  # These packages start system-wide services, and the tests run their own.
  for package in "${absent[@]}"; do
    [[ $package == etcd-server || $package == containerd ]] || continue
    if [[ -d /run/systemd/system ]]; then
      as_root systemctl disable --now "${package%-server}"
    elif [[ -x /etc/init.d/${package%-server} ]]; then
      as_root invoke-rc.d "${package%-server}" stop
    fi
  done
}

system_packages() {
  if [[ $debian ]]; then
    apt_install "${@%%=*}" "${debian_extras[@]}"
    return
  fi
  local need what missing=()
  for need; do
    what=${need#*=}
    provided "$what" && continue
    missing+=("$what (Debian: ${need%%=*})")
  done
  ((${#missing[@]} == 0)) ||
    die "only Debian 12 and 13 are set up automatically. Please install:$(printf '\n  %s' "${missing[@]}" | sort -u)"
}

python_packages() {
  local venv=$tools/venv wanted
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 15))' || die "python3 must be Python 3.15 or later"
  wanted=$(echo "$venv"; python3 --version; cat "$root/requirements.txt")
  [[ -x $venv/bin/python && $(cat "$venv/installed" 2>/dev/null) == "$wanted" ]] && return
  say "installing Python packages"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement "$root/requirements.txt"
  echo "$wanted" >"$venv/installed"
}

# Debian's own is too old.
cmake_program() {
  [[ $(cmake --version 2>/dev/null) =~ version\ (4\.([4-9]|[1-9][0-9])|[5-9]) ]] && return
  system_packages pipx=pipx
  as_root env PIPX_HOME=/opt/pipx PIPX_BIN_DIR=/usr/local/bin pipx install 'cmake>=4.4'
}

# conda_forge PREFIX SPEC...
conda_forge() {
  local prefix=$1
  shift
  say "installing $* from conda-forge"
  rm -rf "$prefix"
  if has micromamba; then
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$prefix" "$@" >/dev/null
  else
    "$tools/venv/bin/python" "$root/scripts/conda_install.py" "$prefix" "$@"
  fi
}

# conda_program NAME SPEC
conda_program() { [[ -x $tools/$1/bin/$1 ]] || conda_forge "$tools/$1" "$2"; }

kubernetes() {
  local program
  if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
    for program in etcd kube-apiserver kubectl; do
      [[ -x $KUBEBUILDER_ASSETS/$program ]] || die "KUBEBUILDER_ASSETS ($KUBEBUILDER_ASSETS) holds no $program"
    done
  elif [[ ! -x $tools/kubernetes/bin/kube-apiserver || ! -x $tools/kubernetes/bin/kubectl ]]; then
    conda_forge "$tools/kubernetes" "kubernetes-server=$kubernetes_version" "kubernetes-client=$kubernetes_version"
  fi
}

haproxy() {
  local series binary missing=()
  for series in "${haproxy_series[@]}"; do
    binary=$tools/haproxy-$series/haproxy
    [[ $("$binary" -v 2>/dev/null) == "HAProxy version $series"[.-]* ]] || missing+=("$series")
  done
  ((${#missing[@]})) || return 0
  [[ $debian ]] || die "please link HAProxy ${missing[*]} (with OpenSSL, PCRE2 and Lua) as $tools/haproxy-SERIES/haproxy"

  apt_install patchelf debian-archive-keyring
  [[ $(apt-get indextargets 'Label: Debian') ]] || as_root apt-get -qq update
  "$root/scripts/unpack_haproxy.sh" "$tools" "${missing[@]}"
}

# Runs `go` in the module of the conformance suite, whose go.mod names the Gateway API's version.
suite_go() {
  local PATH=$PATH:$tools/go/bin
  has go || conda_forge "$tools/go" go-nocgo >&2
  CGO_ENABLED=0 go -C "$root/tests/conformance/suite" "$@"
}

# gateway_module LINK MODULE
gateway_module() {
  local link=$tools/gateway-api/$1
  [[ -d $link && $(readlink "$link") == *@$(awk -v name="$2" '$1 == name { print $2 }' "$root/tests/conformance/suite/go.mod") ]] && return
  say "fetching $2"
  suite_go mod download "$2"
  mkdir -p "$tools/gateway-api"
  ln -sfn "$(suite_go list -m -f '{{.Dir}}' "$2")" "$link"
}

conformance_suite() {
  gateway_module conformance sigs.k8s.io/gateway-api/conformance
  suite_go test -c -o "$tools/gateway-api/bin/suite"
  suite_go build -o "$tools/gateway-api/bin/echo" sigs.k8s.io/gateway-api-conformance-images/echo-basic
}

(($#)) || set -- build test lint
needs=()
for job; do
  case $job in
    build) needs+=("${build_needs[@]}") ;;
    test) needs+=("${test_needs[@]}") ;;
    bench) needs+=("${test_needs[@]}" wrk=wrk) ;;
    lint) needs+=("${lint_needs[@]}") ;;
    image) needs+=("${image_needs[@]}") ;;
    cluster) needs+=("${test_needs[@]}" "${image_needs[@]}" "${cluster_needs[@]}") ;;
    chaos) needs+=("${test_needs[@]}" nftables=nft) ;;
    sanitize) needs+=(clang-22=clang++-22 libclang-rt-22-dev=clang++-22 llvm-22=llvm-symbolizer-22) ;;
    conformance) ;;
    *) die "unknown job '$job': choose from build, test, lint, bench, image, cluster, conformance, chaos, sanitize" ;;
  esac
done

# `make -j` may start several at once.
mkdir -p "$tools"
exec 9>"$tools/setup.lock"
flock 9

system_packages "${needs[@]}"
for job; do
  case $job in build) cmake_program ;; esac
  case $job in test | bench | lint | image | cluster | chaos | sanitize) python_packages ;; esac
  case $job in test | bench | image | cluster | chaos) haproxy ;; esac
  case $job in test | bench | cluster | chaos) kubernetes ;; esac
  case $job in test | lint | cluster) conda_program helm "kubernetes-helm=$helm_version" ;; esac
  case $job in test) conda_program prometheus prometheus ;; esac
  case $job in bench) conda_program traefik "traefik=$traefik_version" ;; esac
  case $job in cluster) conda_program coredns coredns ;; esac
  case $job in test | bench | cluster) gateway_module api sigs.k8s.io/gateway-api ;; esac
  case $job in lint) suite_go mod download ;; esac
  case $job in conformance) conformance_suite ;; esac
done
