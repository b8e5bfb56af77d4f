# shellcheck shell=bash
# Runs the script $1, an oracle or a repository's test command, in the workspace. Paranoia and its
# Harbor exports both start oracles through this file. docs/pairs.md says what an oracle can rely on.
export PARANOIA_TOOLS=${0%/*} PARANOIA_WORKSPACE=$PWD

# Python takes bytecode for current when its source has the same size and the same whole second.
# An empty file makes it compile the source again.
find . \( -name .git -o -name node_modules -o -name site-packages \) -prune -o \
  -type f -path '*/__pycache__/*.pyc' -exec sh -c 'for file; do true >"$file"; done' sh {} + 2>/dev/null

if [ -d "$PARANOIA_TOOLS/given" ]; then
  # shellcheck source=given-git.sh
  . "$PARANOIA_TOOLS/given-git.sh"
fi

mkdir -p "$PARANOIA_TOOLS/bin"
for name in python python3 pytest node go cargo sh; do
  type -P "$name" >/dev/null || continue
  # shellcheck disable=SC2016
  printf '#!%s\nname=%s tools=%q\n. "$tools/wrapper.sh"\n' "$BASH" "$name" "$PARANOIA_TOOLS" >"$PARANOIA_TOOLS/bin/$name"
done
chmod +x "$PARANOIA_TOOLS"/bin/*

PATH=$PARANOIA_TOOLS/bin:$PATH BASH_ENV=$PARANOIA_TOOLS/bash-env.sh exec bash "$1"
