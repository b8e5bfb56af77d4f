# Passes when the command succeeds and prints the text.
# settings: {{settings}}
. "$PARANOIA_TOOLS/checks.sh"
reset_tests || exit
checks() {
  {{command}}
}
require_output {{prints}} checks
