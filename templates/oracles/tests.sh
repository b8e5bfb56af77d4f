# Passes when the command succeeds, and the test runner reports a pass for each test in must-pass.txt.
# settings: {{settings}}
. "$PARANOIA_TOOLS/checks.sh"
# The agent's changes to tests and their settings are undone, and the files in tests/ are put in place.
reset_tests || exit
checks() {
  {{command}}
}
touch "$PARANOIA_ORACLE/must-pass.txt"
watch_tests
require_output {{prints}} checks
status=$?
require_tests "$PARANOIA_ORACLE/must-pass.txt" && exit $status
