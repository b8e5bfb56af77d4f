# shellcheck shell=bash
# Every bash under an oracle reads this file first.

# Whether a file holds checks: it is the oracle's own, or is named or placed as a test.
paranoia_is_check() {
  [[ $1 == "${PARANOIA_ORACLE:-/nowhere}"/* ]] ||
    [[ /$1 =~ /(tests?/[^/]+|test_[^/]*|(run[-_]?)?tests?\.[a-z]+|[^/]*[._-](test|spec)\.[a-z]+)$ ]]
}

# In a script of checks, `exit 0` in the code under test would skip the rest and report success.
# A function that runs in a subshell ends only that subshell, so it may exit as it likes.
if paranoia_is_check "$0"; then
  exit() {
    local status=${1:-$?} file=${BASH_SOURCE[1]-$0}
    if [ "$status" = 0 ] && [[ $file != /usr/* ]] && ! paranoia_is_check "$file" &&
      { [ "$BASH_SUBSHELL" = 0 ] || [ "${FUNCNAME[1]-}" = source ]; }; then
      echo "$file exited with 0 before the checks in $0 had run to their end" >&2
      status=1
    fi
    builtin exit "$status"
  }
fi
