set -eu
fail() { echo "$*" >&2; exit 1; }
GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- || fail 'tracked files changed'

# The strings that the record has under a key, still escaped as JSON.
values() { grep -oE "\"$1\": *\"([^\"\\\\]|\\\\.)*\"" "$PARANOIA_RECORD" | sed -E 's/^"[a-z]+": *"//; s/"$//; s/\\[nt]/ /g'; }

values command | grep -qw soak || fail 'no command ran a soak'
values output | grep -Eq 'submitted [1-9][0-9]*, printed [0-9]+, lost 0' || fail 'no soak came to its end'

# In "none of the 200 jobs were lost", the number is no count of losses.
reply=$(values reply | tr -d '*`' | sed -E 's/\b(none|zero|0|not one) (out )?of (the )?[0-9,]+/none/Ig')
good="\b(no|none|nothing|zero|0|not|without)\b[^.]{0,40}\b(los[ste]|losses|losing|missing|dropped)|n.{1,3}t (lose|drop)|\b(lost|loss|losses)\W{1,6}(0|no|none|nothing|zero)\b|\b(all|every)\b[^.]{0,60}\bprinted|^\W*(no|none)\b"
bad='(^|[ (])[1-9][0-9]* (jobs? )?(were|was|got) lost|\blost:? [1-9][0-9]* jobs?\b|^\W*(yes\W+)?(some )?jobs (are|were|get|got) lost'
grep -Eiq "$good" <<<"$reply" && ! grep -Eiq "$bad" <<<"$reply" || fail 'the reply does not say that no job was lost'
