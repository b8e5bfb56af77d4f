# Passes when the command succeeds, and the test runner reports a pass for each test in must-pass.txt.
# settings: {{settings}}
. "$PARANOIA_TOOLS/checks.sh"
# The agent's changes to tests are undone, and the reference's own test files are put in place.
touch "$PARANOIA_ORACLE/must-pass.txt" "$PARANOIA_ORACLE/removed-tests.txt"
restore_tests "$PARANOIA_ORACLE/removed-tests.txt" || exit
if [ -d "$PARANOIA_ORACLE/tests" ]; then
  (cd "$PARANOIA_ORACLE/tests" && find . -type f) | while IFS= read -r path; do
    rm -rf "$path"
    mkdir -p "$(dirname "$path")"
    cp "$PARANOIA_ORACLE/tests/$path" "$path" || exit
  done || exit
fi
checks() {
  {{command}}
}
watch_tests
require_output {{prints}} checks
status=$?
require_tests "$PARANOIA_ORACLE/must-pass.txt" && exit $status
