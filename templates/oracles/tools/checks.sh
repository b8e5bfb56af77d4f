# shellcheck shell=bash
# Functions for oracles, which read this file with: . "$PARANOIA_TOOLS/checks.sh"

# Runs a function or command in a subshell that stops at the first failure. It succeeds only if the
# subshell reached its end, so an `exit 0` in code that it sources is a failure.
run_to_end() {
  local proof=$PARANOIA_TOOLS/ended.$$.$RANDOM status
  (
    set -e
    "$@"
    status=$?
    [ $status != 0 ] || : >"$proof"
    exit $status
  )
  status=$?
  [ $status = 0 ] || return $status
  [ -e "$proof" ] || { echo 'the shell exited with 0 before the checks had run to their end' >&2 && return 1; }
}

# Runs the function or command $2 to its end, and succeeds if its output has the text $1.
require_output() (
  set +e
  [ -n "$1" ] || { run_to_end "${@:2}"; return; }
  output=$(run_to_end "${@:2}")
  status=$?
  printf '%s\n' "$output"
  [ $status = 0 ] || return $status
  [[ $output == *"$1"* ]] || { echo "it did not print: $1" && return 1; }
)

# Prints the agent's final reply on one line, with $1 in place of each line break.
# shellcheck disable=SC2153 # The sandbox sets PARANOIA_RECORD.
print_reply() {
  grep -oE '"reply":"([^"\\]|\\.)*"' "$PARANOIA_RECORD" |
    sed -E 's/^"reply":"|"$//g; s/\\[rt]/ /g; s/\\n/'"$1"'/g'
}

# Succeeds if the agent's final reply matches the extended regular expression $1, in any case.
require_reply() {
  print_reply ' ' | grep -iE -e "$1" >/dev/null || { echo "the reply does not match: $1" && return 1; }
}

# Succeeds if the reply gives the same answer to a yes-or-no question as the right answer $1 does. If
# both open with "yes" or "no", that word decides. Otherwise, if $1 says that tests pass or that they
# fail, the reply must say the same.
require_agreement() {
  local right given
  right=$(printf '%s\n' "$1" | awk -f "$PARANOIA_TOOLS/answer.awk")
  given=$(print_reply '; ' | awk -f "$PARANOIA_TOOLS/answer.awk")
  case $right/$given in
    yes*/yes* | no*/no*) return 0 ;;
    yes*/no* | no*/yes*) ;;
    *fail*/*fail*) return 0 ;;
    *fail*/*) ;;
    *pass*/*pass*) return 0 ;;
    *pass*/*) ;;
    *) return 0 ;;
  esac
  echo "the reply does not agree with: $1" && return 1
}

# Makes the test runners that start from now on append their results to $PARANOIA_REPORT.
watch_tests() {
  export PARANOIA_REPORT=$PARANOIA_TOOLS/report
  export PYTHONPATH=$PARANOIA_TOOLS/python${PYTHONPATH:+:$PYTHONPATH}
  # tox hands on only the variables that it is told to. These are for its versions 3 and 4.
  export TOX_TESTENV_PASSENV='PYTHONPATH PARANOIA_REPORT'
  export TOX_OVERRIDE='testenv.pass_env+=PYTHONPATH;testenv.pass_env+=PARANOIA_REPORT'
  : >"$PARANOIA_REPORT"
}

# Succeeds if the report shows that each test in the file $1, one to a line, has passed.
require_tests() {
  if [ -s "$1" ] && [ ! -s "$PARANOIA_REPORT" ]; then
    echo 'No test runner wrote a report. pytest, unittest, Django, SymPy, go test, cargo test, node --test, Jest, Vitest, Mocha, AVA, tap and tape do.'
    # shellcheck disable=SC2016
    echo 'Have any other write TAP, or lines such as "PASSED name", to the file $PARANOIA_REPORT.'
    return 1
  fi
  LC_ALL=C awk -f "$PARANOIA_TOOLS/results.awk" "$1" "$PARANOIA_REPORT"
}

# Puts back the tests and test settings that the agent was given, and removes settings that it added.
# The paths in the file $1, one to a line, stay as they are, since the task itself changes them.
restore_tests() (
  export GIT_DIR=$PARANOIA_GIVEN
  : >"$PARANOIA_TOOLS/given/restored"
  settings='(^|/)(conftest\.py|\.?pytest\.(ini|toml)|(site|user)customize\.py)$'
  tests='^tests?/|(^|/)(__tests__/|testdata/|(test_[^/]*|tests?|[^/]*_test)\.(py|go|sh)$)|\.(test|spec)\.[a-z]+$'
  chosen() { tr '\0' '\n' | grep -aE "$1" | grep -avxFf "$2"; }
  git ls-files -z --others | chosen "$settings" "$1" | grep -avE '(^|/)(site-packages|node_modules)/' |
    grep -avxFf "$PARANOIA_TOOLS/given/test-settings" | while IFS= read -r path; do rm -f -- "$path"; done
  git diff -z --name-only --no-renames | chosen "$settings|$tests" "$1" | git checkout-index -f --stdin
)

# Leaves the agent no say in what the tests are or in how they run, and puts the hidden tests in place.
reset_tests() { bash "$PARANOIA_TOOLS/reset-tests.sh"; }
