# shellcheck shell=bash disable=SC2016
# Undoes the agent's changes to tests and to the settings of test runners. Then it reads, from the oracle's folder:
# - solution-paths.txt, the paths that stay as the agent left them, since the task itself changes them
# - removed-tests.txt, the tests that no longer hold once the task is done
# - pinned/, the files that pinned.txt names, of which the tests are copied to the same paths in the workspace
# - tests/, the hidden tests, which are copied to the same paths in the workspace
export GIT_DIR=$PARANOIA_GIVEN
kept=$PARANOIA_ORACLE/solution-paths.txt
touch "$kept" "$PARANOIA_TOOLS/given/restored" "$PARANOIA_ORACLE/removed-tests.txt"

tests='(^|/)(tests?|__(tests|mocks|snapshots)__|specs?|testdata)/|(^|/)(test_[^/]*|tests?\.[a-z]+)$|[._](test|spec)\.[a-z]+$'
settings='(^|/)(conftest\.py|\.?pytest\.(ini|toml)|(site|user)customize\.py|tox\.ini|noxfile\.py|GNUmakefile|\.npmrc|(jest|vitest)\.(config|setup|workspace)\.[a-z]+|\.mocharc\.[a-z]+)$'
chosen() { tr '\0' '\n' | grep -aiE "$1" | grep -avxFf "$kept"; }
remove() { while IFS= read -r path; do rm -f -- "$path"; done; }

git ls-files -z --others -x node_modules -x site-packages -x __pycache__ | chosen "$tests|$settings" |
  grep -avxFf "$PARANOIA_TOOLS/given/untracked" | remove
git diff -z --name-only --no-renames | chosen "$tests|$settings" | git checkout-index -f --stdin || exit

# These files serve other purposes too, so only their sections about tests are put back.
# A section begins at a line that matches $2, and is about tests if that line also matches $3.
restore_sections() {
  local given split='$0 ~ start { inside = $0 ~ about } inside == wanted && (NF || !wanted)' rest
  given=$(git show ":$1" 2>/dev/null | awk -v start="$2" -v about="$3" -v wanted=1 "$split")
  [ "$given" != "$(awk -v start="$2" -v about="$3" -v wanted=1 "$split" "./$1")" ] || return 0
  rest=$(awk -v start="$2" -v about="$3" -v wanted=0 "$split" "./$1")
  printf '%s\n\n%s\n' "$rest" "$given" >"$1"
}

{ git diff -z --name-only --diff-filter=M; git ls-files -z --others --directory; } |
  chosen '(^|/)(package\.json|Makefile|pyproject\.toml|setup\.cfg)$' | grep -avxFf "$PARANOIA_TOOLS/given/untracked" |
  while IFS= read -r path; do
    case $path in
      *.json) git show ":$path" 2>/dev/null | node "$PARANOIA_TOOLS/restore-scripts.cjs" "$path" || exit ;;
      *[Mm]akefile) restore_sections "$path" '^[^\t#]' '^[A-Za-z0-9_-]*(test|check)[A-Za-z0-9_-]* *:' ;;
      *) restore_sections "$path" '^[[]' 'pytest|tox' ;;
    esac
  done || exit

remove <"$PARANOIA_ORACLE/removed-tests.txt"

# Copies the files of the oracle's folder $1 whose paths match $2 into the workspace.
copy_in() {
  [ -d "$PARANOIA_ORACLE/$1" ] || return 0
  (cd "$PARANOIA_ORACLE/$1" && find . -type f) | cut -c3- | grep -aiE "$2" | while IFS= read -r path; do
    rm -rf "./$path"
    mkdir -p "$(dirname "./$path")"
    cp "$PARANOIA_ORACLE/$1/$path" "./$path" || exit
  done
}
copy_in pinned "$tests" && copy_in tests .
