# Passes when the command succeeds and prints the text.
# settings: {{settings}}
expected={{prints}}
output=$(
  set -e
  {{command}}
)
status=$?
printf '%s\n' "$output"
[ $status = 0 ] || exit $status
[[ $output == *"$expected"* ]] || { echo "it did not print: $expected"; exit 1; }
