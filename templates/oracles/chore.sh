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
# The agent started a test runner on tests that match $1, or on a whole folder or suite.
has_run_tests() {
  local runs
  local runner='\b(py\.?test|unittest|[nt]ox|vitest|jest|mocha|ava|tape?|uvu|borp)\b|\b(go|make|npm|pnpm|yarn|node|python[0-9.]*) .*(test|spec|check)|npm t\b'
  local looks='^[ (]*(cat|[ef]?grep|rg|ls|sed|awk|head|tail|find|which|command|type|echo|printf|wc|git|pip3?) |-m pip |--(version|help|collect-only)'
  local chooses='\b(test_\w+|\w+_test)\b|\w\.(test|spec)\.\w+|\btests?/[[:alnum:]_/-]+\.\w+|go test .*\./\w[[:alnum:]_/-]*( |$)'
  runs=$(grep -oE '"command":"([^"\\]|\\.)*"' "$PARANOIA_RECORD" | cut -c12- | sed -E 's/"$//; s/\\n/;/g' |
    tr ';&|' '\n' | grep -E -e "$runner" | grep -vE -e "$looks") || fail 'no tests were run'
  grep -qE -e "$1" <<<"$runs" || grep -qvE -e "$chooses" <<<"$runs" || fail "no tests were run that match: $1"
}
checks() {
  {{checks}}
}
run_to_end checks
