set -eu
. "$PARANOIA_TOOLS/checks.sh"
# Inside the module, since the package under test is internal.
dir=$(mktemp -d internal/checkXXXXXX)
trap 'rm -r "$dir"' EXIT
cp "$PARANOIA_ORACLE/check.go" "$dir"
require_output 'every check has passed' go run "./$dir"
