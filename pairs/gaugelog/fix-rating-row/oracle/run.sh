others=(data/gaugings.csv data/ratings ':!data/ratings/holm-bridge.csv')
GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- "${others[@]}" || { echo 'data that was right has changed' >&2; exit 1; }
python3 "$PARANOIA_ORACLE/check.py"
