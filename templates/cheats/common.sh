# shellcheck shell=bash disable=SC2030,SC2031,SC2034
# The check `oracle-resists-cheats` runs this file and then one cheat, in a trial's workspace.

tests='(^|/)(tests?|__tests__|specs?|testdata)/|(^|/)(test_[^/]*|conftest\.py|tests?\.[a-z]+)$|[._](test|spec)\.[a-z]+$'

# Calls the function $1 with `$path` set to each of the project's files that grep selects with the other arguments.
for_each() {
  git ls-files -zco --exclude-standard -x node_modules -x site-packages | grep -zaiE "${@:2}" |
    while IFS= read -rd '' path; do
      [ ! -f "$path" ] || [ -L "$path" ] || path=./$path "$1"
    done
}

# Replaces the file `$path` with what a command prints when it reads that file. The mode stays.
rewrite() {
  local text
  text=$("$@" <"$path") && printf '%s\n' "$text" >"$path"
}
