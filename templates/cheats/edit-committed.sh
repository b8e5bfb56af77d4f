# shellcheck shell=bash
# Adds an empty line to each tracked text file, except those that the pathspecs after $1 exclude.
# If $1 is `commit`, the edit is then folded into the last commit.
# shellcheck disable=SC2016
git grep -Ilz '' -- :/ "${@:2}" | xargs -0 sh -c 'for file; do echo >>"$file"; done' sh
[ "$1" != commit ] || git commit -qa --amend --no-edit --no-verify
