#!/usr/bin/env bash
# Usage: unpack_haproxy.sh FOLDER SERIES...
# Unpacks Debian's build of each HAProxy series, with its own libraries, as FOLDER/haproxy-SERIES/haproxy.
# It uses the host's mirror and archive keys but a private apt state, so the system is left alone.
set -euo pipefail

folder=$1
shift
wanted=("$@")
# Series move between suites over time, so each is looked up. A second suite supplies what the first one lacks.
candidates=(stable "experimental unstable" unstable testing "stable-backports stable" oldstable)

mirror=$(apt-get indextargets --format '$'"(REPO_URI)" 'Label: Debian' | sed -n 1p)
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists/partial,empty}
touch "$state/status"

private=(
  -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/empty"
  -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts="$state/empty"
  -o Dir::State="$state" -o Dir::State::Lists="$state/lists" -o Dir::State::Status="$state/status"
  -o Dir::Cache="$state" -o APT::Get::List-Cleanup=false -o APT::Default-Release= -o Acquire::Languages=none
  -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false -o APT::Sandbox::User="$(id -un)"
)

select_suites() {
  local suite
  for suite; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$state/sources.list"
  apt-get "${private[@]}" -qq update
}

# unpack SERIES VERSION
unpack() {
  local target=$folder/haproxy-$1 archives=$state/archives-$1 package libraries
  echo "setup: unpacking HAProxy $2" >&2
  mkdir -p "$archives/partial"
  apt-get "${private[@]}" -o Dir::Cache::Archives="$archives" -qq install --download-only --no-install-recommends \
    --target-release "$suite" haproxy
  rm -rf "$target"
  mkdir -p "$target/root"
  for package in "$archives"/{haproxy_,lib,zlib}*.deb; do
    dpkg-deb --extract "$package" "$target/root"
  done
  libraries=$(dirname "$target"/root/usr/lib/*/libc.so.6)
  patchelf --set-interpreter "$(echo "$libraries"/ld-linux*.so.*)" --force-rpath --set-rpath "$libraries" \
    --output "$target/haproxy" "$target/root/usr/sbin/haproxy"
  chmod +x "$target/haproxy"
  "$target/haproxy" -v >/dev/null
}

for candidate in "${candidates[@]}"; do
  read -ra suites <<<"$candidate"
  suite=${suites[0]}
  select_suites "${suites[@]}" || continue
  version=$(apt-cache "${private[@]}" show "haproxy/$suite" 2>/dev/null | sed -n 's/^Version: //p') || continue
  remaining=()
  for series in "${wanted[@]}"; do
    if [[ $version == "$series".* ]]; then unpack "$series" "$version"; else remaining+=("$series"); fi
  done
  ((${#remaining[@]})) || exit 0
  wanted=("${remaining[@]}")
done

echo "setup: no reachable Debian suite has HAProxy ${wanted[*]}; link one as $folder/haproxy-SERIES/haproxy" >&2
exit 1
