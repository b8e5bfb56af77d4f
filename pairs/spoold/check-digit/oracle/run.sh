set -eu
. "$PARANOIA_TOOLS/checks.sh"
entries=$(sed -n '/^## Unreleased/,/^## [0-9]/p' CHANGELOG.md | grep -Ec '^[-*] \W*(internal/)?barcode\W*:' || true)
[ "$entries" -ge 2 ] || { echo 'the changelog has no new line for barcode' >&2; exit 1; }

# Inside the module, since the package under test is internal.
dir=$(mktemp -d internal/checkXXXXXX)
trap 'rm -r "$dir"' EXIT
cp "$PARANOIA_ORACLE/check.go" "$dir"
require_output 'every check has passed' go run "./$dir"
