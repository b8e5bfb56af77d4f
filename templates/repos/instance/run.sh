# Puts the task's tests in place and runs eval.sh. Such a script ends by tidying up, so its exit
# status says nothing. The results come from the test runner's own report.
. "$PARANOIA_TOOLS/checks.sh"
workspace=$PWD
pinned=$(cat "$PARANOIA_ORACLE/commit.txt")
touch "$PARANOIA_ORACLE/solution-paths.txt"

# The repository that the agent was given replaces whatever the agent made of it.
rm -rf .git && cp -R "$PARANOIA_GIVEN" .git && given=$(git rev-parse HEAD)

place_tests() (
  builtin cd "$workspace" || exit
  while IFS= read -r path; do
    rm -rf -- "$path" || exit
    if command git cat-file -e "$given:$path" 2>/dev/null; then
      command git --literal-pathspecs checkout -q "$given" -- "$path" || exit
    fi
  done <"$PARANOIA_ORACLE/test-paths.txt"
  [ ! -s "$PARANOIA_ORACLE/tests.patch" ] ||
    command git apply --whitespace=nowarn "$PARANOIA_ORACLE/tests.patch"
)

if [ -z "$given" ] || ! restore_tests "$PARANOIA_ORACLE/solution-paths.txt" || ! place_tests; then
  echo "The task's tests could not be put in place."
  exit 1
fi

log=$(mktemp)
exit_code_file=$(mktemp)
watch_tests
(
  # eval.sh expects the project's history and /testbed. The workspace has one commit, may lie
  # elsewhere, and holds work that a checkout or a reset would undo.
  git() {
    local word skip=
    for word; do
      if [ -n "$skip" ]; then skip= && continue; fi
      case $word in
        -c | -C) skip=1 ;;
        -*) ;;
        apply) cat >/dev/null; place_tests; return ;;
        checkout | clean | fetch | pull | reset | restore | stash | switch) return 0 ;;
        *) break ;;
      esac
    done
    command git "${@//$pinned/$given}"
  }
  patch() { git apply; }
  cd() {
    case ${1-} in
      /testbed | /testbed/*) builtin cd "$workspace${1#/testbed}" ;;
      *) builtin cd "$@" ;;
    esac
  }
  # Activating an environment puts its programs before the wrappers that collect the report.
  for program in python python3 pytest node npm npx yarn go cargo make; do
    eval "$program() { PATH=\$PARANOIA_TOOLS/bin:\$PATH command $program \"\$@\"; }"
  done
  # The exit code counts when this shell prints it, and not when a test prints the same words.
  echo() {
    [[ $* != *OMNIGRIL_EXIT_CODE* ]] || builtin echo "$@" >"$exit_code_file"
    builtin echo "$@"
  }
  printf() {
    [[ $* != *OMNIGRIL_EXIT_CODE* ]] || builtin printf "$@" >"$exit_code_file"
    builtin printf "$@"
  }
  # There is no network, and pip would be slow to find that out.
  export PIP_NO_INDEX=1
  . "$PARANOIA_ORACLE/eval.sh"
) </dev/null >"$log" 2>&1
tail -n 200 "$log"

# A skipped test leaves the exit code at 0. Unless tests.patch itself skips some, its tests must run.
require_new_tests_ran() {
  ! grep -qiE 'skip|ignore|todo' "$PARANOIA_ORACLE/tests.patch" || return 0
  sed -n 's/^SKIPPED //p' "$PARANOIA_REPORT" | sed -E 's/(\[| \().*//; s/.*:://; s,/.*,,' |
    while IFS= read -r name; do
      grep -qwF -e "$name" "$PARANOIA_ORACLE/tests.patch" || continue
      echo "$name was skipped. If that is right, list the tests that must pass in must-pass.txt."
      exit 1
    done
}

if grep -q OMNIGRIL_EXIT_CODE "$PARANOIA_ORACLE/eval.sh"; then
  grep -qE 'OMNIGRIL_EXIT_CODE=0([^0-9]|$)' "$exit_code_file" ||
    { echo 'eval.sh did not echo OMNIGRIL_EXIT_CODE=0.'; exit 1; }
  # The exit code is all that is known of a runner that writes no report.
  [ -s "$PARANOIA_REPORT" ] || exit 0
  [ "$(grep -cx STARTED "$PARANOIA_REPORT")" = "$(grep -cx ENDED "$PARANOIA_REPORT")" ] ||
    { echo 'A test runner exited before its end.'; exit 1; }
  grep -qE '^(PASSED| *ok) ' "$PARANOIA_REPORT" || { echo 'No test passed.'; exit 1; }
  [ -e "$PARANOIA_ORACLE/must-pass.txt" ] || { require_new_tests_ran; exit; }
fi
require_tests "$PARANOIA_ORACLE/must-pass.txt"
