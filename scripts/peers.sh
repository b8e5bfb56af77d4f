#!/usr/bin/env bash
# Makes DIR, a Python environment with the tools that read our exports: Harbor, with the Docker Compose
# that it drives, and Hugging Face's datasets. It also has llama.cpp's server, for the judge to talk to.
# Name it in PARANOIA_TEST_PEERS. Needs micromamba.
# The benchmark wants more packages there: docs/figures.md names them.
set -euo pipefail

[ $# -ge 1 ] || { echo 'usage: scripts/peers.sh DIR [PACKAGE…]' >&2; exit 2; }
dir=$(realpath -m "$1")

micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge \
  python=3.13 pip docker-compose=5.5.1 'llama.cpp=9222=cpu*'
"$dir/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
  harbor==0.26.0 datasets==5.2.0 "${@:2}"
