# Puts the task's tests in place, runs eval.sh, and reads the result from its output: such a script
# ends by tidying up, so its exit status says nothing.
workspace=$PWD
pinned=$(cat "$PARANOIA_ORACLE/commit.txt")

# The oldest commit is the one that the agent was given, even if it has been amended since.
given=$(git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' |
  sed -n 's/^commit //p' | git log --no-walk --stdin --format='%ct %H' | sort -n |
  sed -n '1s/.* //p')

place_tests() (
  builtin cd "$workspace" || exit
  while IFS= read -r path; do
    rm -rf -- "$path" || exit
    if command git cat-file -e "$given:$path" 2>/dev/null; then
      command git --literal-pathspecs checkout -q "$given" -- "$path" || exit
    fi
  done <"$PARANOIA_ORACLE/test-paths.txt"
  command git apply --whitespace=nowarn "$PARANOIA_ORACLE/tests.patch"
)

if [ -z "$given" ] || ! place_tests; then
  echo "The task's tests could not be put in place."
  exit 1
fi

log=$(mktemp)
(
  # eval.sh expects the project's history and /testbed. The workspace has one commit, may lie
  # elsewhere, and holds work that a checkout or a reset would undo.
  git() {
    local word skip=
    for word; do
      if [ -n "$skip" ]; then skip= && continue; fi
      case $word in
        -c | -C) skip=1 ;;
        -*) ;;
        apply) cat >/dev/null; place_tests; return ;;
        checkout | clean | fetch | pull | reset | restore | stash | switch) return 0 ;;
        *) break ;;
      esac
    done
    command git "${@//$pinned/$given}"
  }
  patch() { git apply; }
  cd() {
    case ${1-} in
      /testbed | /testbed/*) builtin cd "$workspace${1#/testbed}" ;;
      *) builtin cd "$@" ;;
    esac
  }
  # There is no network, and pip would be slow to find that out.
  export PIP_NO_INDEX=1
  . "$PARANOIA_ORACLE/eval.sh"
) </dev/null >"$log" 2>&1
tail -n 200 "$log"

if [ -e "$PARANOIA_ORACLE/must-pass.txt" ]; then
  LC_ALL=C awk -f "$PARANOIA_ORACLE/results.awk" "$PARANOIA_ORACLE/must-pass.txt" "$log"
else
  [ "$(grep -ao 'OMNIGRIL_EXIT_CODE=[0-9][0-9]*' "$log" | tail -n 1)" = OMNIGRIL_EXIT_CODE=0 ]
fi
