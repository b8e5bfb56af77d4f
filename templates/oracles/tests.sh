# Passes when the tests do. Its own copies replace whatever the agent wrote at their paths.
# settings: {{settings}}
set -e
if [ -d "$PARANOIA_ORACLE/tests" ]; then
  (cd "$PARANOIA_ORACLE/tests" && find . -type f) | while IFS= read -r path; do
    rm -rf "$path"
    mkdir -p "$(dirname "$path")"
    cp "$PARANOIA_ORACLE/tests/$path" "$path"
  done
fi
{{command}}
