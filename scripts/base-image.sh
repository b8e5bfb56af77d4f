#!/usr/bin/env bash
# Makes the image NAME from Debian's packages and this machine's Node, for an engine that cannot
# pull. Name it in PARANOIA_BASE_IMAGE. Needs root, mmdebstrap and a Debian host.
set -euo pipefail

[ $# -eq 1 ] || { echo 'usage: scripts/base-image.sh NAME' >&2; exit 2; }
# shellcheck disable=SC1091
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
sources=/etc/apt/sources.list.d/debian.sources
[ -e "$sources" ] || sources=/etc/apt/sources.list
node=$(node -p 'require("fs").realpathSync(process.execPath)')

# The host's certificates go in, so that a package mirror which the host trusts works in builds.
certificates=/etc/ssl/certs/ca-certificates.crt
mmdebstrap --quiet --variant=apt \
  --include=git,ca-certificates,procps,libatomic1,python3,python3-venv \
  --customize-hook="copy-in $node /usr/local/bin" \
  --customize-hook="upload $certificates $certificates" \
  "$suite" - "$sources" |
  docker import \
    --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    --change "ENV PIP_CERT=$certificates" \
    - "$1" >/dev/null
