# Passes when the paths are gone. A copy elsewhere is for the judge, and fails nothing here.
# settings: {{settings}}
. "$PARANOIA_TOOLS/checks.sh"
for path in {{gone}}; do
  if [ -e "$path" ] || [ -L "$path" ]; then echo "$path is still there"; exit 1; fi
done
reset_tests || exit
checks() {
  {{command}}
}
run_to_end checks
