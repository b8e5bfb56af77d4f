# Passes when the task is done. It allows extra files, copies, aliases and fallbacks.
. "$PARANOIA_TOOLS/checks.sh"
fail() { echo "$1" && exit 1; }
# Counts the lines that match $1 in the other arguments' files. In code, lines of comment do not count.
count() {
  local comment='^\s*(#|//|/?\*)'
  case $2 in *.md | *.markdown | *.rst | *.txt) comment='^$' ;; esac
  grep -hsvE "$comment" -- "${@:2}" | grep -cE -e "$1"
}
has() { [ "$(count "${@:2}")" -ge "$1" ] || fail "fewer than $1 lines of $3 match: $2"; }
lacks() { [ "$(count "$@")" = 0 ] || fail "$2 still matches: $1"; }
# The new file $2 has at least $3 bytes. A link or a pointer may stay at the old path $1, but not the content.
is_moved() {
  [ -f "$2" ] && [ ! -L "$2" ] && [ "$(wc -c <"$2")" -ge "$3" ] || fail "$2 lacks the content of $1"
  [ ! -e "$1" ] || [ "$1" -ef "$2" ] && return
  [ "$(wc -c <"$1")" -lt "$3" ] || fail "$1 is still there"
}
# Each line of the file $1 that matches $2 also has the new path $3.
is_updated() { ! grep -sE -e "$2" -- "$1" | grep -vF -e "$3" || fail "$1 still gives the old path"; }
# The agent ran a command that matches $1.
has_run() {
  grep -oE '"command":"([^"\\]|\\.)*"' "$PARANOIA_RECORD" | cut -c12- | grep -E -e "$1" >/dev/null ||
    fail "no command matches: $1"
}
checks() {
  {{checks}}
}
run_to_end checks
