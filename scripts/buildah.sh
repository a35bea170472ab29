#!/usr/bin/env bash
# Usage: buildah.sh ARGUMENT...
# Runs buildah with all of its state in build/images/buildah.
set -euo pipefail

state=$(cd "$(dirname "$0")/.." && pwd)/build/images/buildah
mkdir -p "$state"/{tmp,networks}
printf '[network]\nnetwork_config_dir = "%s"\n' "$state/networks" >"$state/containers.conf"
export CONTAINERS_CONF=$state/containers.conf TMPDIR=$state/tmp XDG_DATA_HOME=$state BUILDAH_ISOLATION=chroot
buildah=(buildah --root "$state/storage" --runroot "$state/run" "$@")
((EUID == 0)) || exec "${buildah[@]}"

# No option moves root's cache of blob locations out of /var/lib/containers.
covered=/var/lib/containers
[[ -d $covered ]] || covered=/var/lib
# shellcheck disable=SC2016
exec unshare --mount sh -c 'mount -t tmpfs tmpfs "$0" && exec "$@"' "$covered" "${buildah[@]}"
