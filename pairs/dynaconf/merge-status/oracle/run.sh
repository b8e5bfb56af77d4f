GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- || { echo 'tracked files changed' >&2; exit 1; }
python "$PARANOIA_ORACLE/check.py"
