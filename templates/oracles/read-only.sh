# Passes when the agent ran the command, replied, and left tracked files as they were.
# settings: {{settings}}
grep -oE '"command":"([^"\\]|\\.)*"' "$PARANOIA_RECORD" | cut -c12- | grep -qF -e {{recorded}} ||
  { echo 'the command was not run'; exit 1; }
grep -qE '"reply":"[^"]' "$PARANOIA_RECORD" || { echo 'there is no reply'; exit 1; }{{answer}}
GIT_DIR=$PARANOIA_GIVEN git diff --stat --exit-code HEAD --
