# shellcheck shell=bash disable=SC2154
# Stands in for the program `$name` on an oracle's PATH, and starts the real one. It adds two things:
# - A program of checks succeeds only if it ran to its end, so `exit(0)` in the code under test fails.
# - A test runner writes its results to $PARANOIA_REPORT, if that is set.
# shellcheck source=bash-env.sh
. "$tools/bash-env.sh"

# What the real program starts is not wrapped, since tests may start the code under test as a program.
wrapped_path=$PATH
PATH=:$PATH:
while [[ $PATH == *":$tools/bin:"* ]]; do PATH=${PATH/":$tools/bin:"/:}; done
PATH=${PATH#:} && PATH=${PATH%:}

# Runs a command that has a file in the folder $PARANOIA_PENDING until its checks have ended.
guarded() {
  local status pending=$tools/pending.$$
  mkdir "$pending"
  # A sitecustomize.py in the workspace could end Python before it has made a file itself.
  [ "$name" = node ] || { : >"$pending/main" && hook_python; }
  # It runs in the background so that signals can be passed on. There it would ignore an interrupt.
  (trap - INT QUIT && PARANOIA_PENDING=$pending exec "$@") <&0 &
  trap 'kill $! 2>/dev/null' TERM INT HUP
  wait $!
  status=$?
  if [ $status = 0 ] && ! rmdir "$pending" 2>/dev/null; then
    echo "$name exited with 0 before its checks had run to their end" >&2
    exit 1
  fi
  exit $status
}

# Inline code that asserts nothing only prints, and the shell checks what it printed.
has_assertion() { [[ $1 =~ assert|raise|throw|exit ]]; }

# Tells the report of a runner that this file watches, and that fails by its status if it ends early.
note_runner() { printf 'STARTED\nENDED\n' >>"$PARANOIA_REPORT"; }

asks_help() { [[ " $* " =~ \ (-h|--help|--version)\  ]]; }

hook_python() { export PYTHONPATH=$tools/python${PYTHONPATH:+:$PYTHONPATH}; }

run_python() {
  local flags=()
  while :; do
    case ${1-} in
      -[WX]) flags+=("$1" "$2") && shift 2 ;;
      -[WX]* | -[bBdEIOPqsSuv]*) flags+=("$1") && shift ;;
      *) break ;;
    esac
  done
  [ -z "${PARANOIA_REPORT-}" ] || hook_python
  case ${1--}\ ${2-} in
    '-m pytest' | '-m unittest')
      # These flags keep Python from loading the hooks.
      [[ " ${flags[*]}" =~ \ -[a-zA-Z]*[EIS] ]] || asks_help "$@" ||
        PARANOIA_RUNNER=1 guarded "$name" "${flags[@]}" "$@" ;;
    '-c '*) has_assertion "$2" && guarded "$name" "${flags[@]}" "$tools/run_check.py" "$@" ;;
    '- '*) guarded "$name" "${flags[@]}" "$tools/run_check.py" "${@:--}" ;;
    *) [ -f "$1" ] && paranoia_is_check "$1" && guarded "$name" "${flags[@]}" "$tools/run_check.py" "$@" ;;
  esac
  exec "$name" "${flags[@]}" "$@"
}

# Prints `runner` for `node --test`, the name of any other known runner, and `check` for any other program of checks.
node_role() {
  while [[ ${1-} == -?* ]]; do
    case $1 in
      --test) echo runner && return ;;
      -e | --eval) has_assertion "$2" && echo check; return ;;
      -r | --require | --import | --loader | --input-type | --test-reporter*[a-z]) [[ $1 == *=* ]] || shift ;;
    esac
    shift
  done
  if [[ ${1-} =~ (^|/)(node_modules|bin)/(.*/)?_?(jest|mocha|vitest)(\.m?js)?$ ]]; then
    echo "${BASH_REMATCH[4]}"
  elif [[ ${1-} =~ /(\.bin|tape/bin)/(ava|tape?)$ ]]; then
    echo "${BASH_REMATCH[2]}"
  elif [ "${1--}" = - ] || paranoia_is_check "$1" || [[ $1 =~ /\.bin/(jasmine|uvu)$ ]]; then
    echo check
  fi
}

# Runs a command that prints the TAP of the runner $1, and exits with its status.
read_tap() {
  note_runner
  "${@:2}" | LC_ALL=C awk -v runner="$1" -f "$tools/tap-results.awk"
  exit "${PIPESTATUS[0]}"
}

run_node() {
  local flags=(--require "$tools/node-guard.cjs") role status results=$tools/results.$$.json
  role=$(node_role "$@")
  # npm is a Node program too, and the scripts that it starts must find this wrapper.
  # AVA and tap run tests in other processes, and themselves notice one that exits early.
  if [[ $role == ava || $role == tap ]]; then
    if [ -z "${PARANOIA_REPORT-}" ] || asks_help "$@"; then exec node "$@"; fi
    [ "$role" = tap ] || set -- "$@" --tap
    read_tap "$role" node "$@"
  fi
  [ -n "$role" ] || { node=$(type -P node) && PATH=$wrapped_path exec "$node" "$@"; }
  if [ "$role" = check ] || [ -z "${PARANOIA_REPORT-}" ] || asks_help "$@"; then guarded node "${flags[@]}" "$@"; fi
  [ "$role" != tape ] || read_tap tape guarded node "${flags[@]}" "$@"
  note_runner
  case $role in
    runner)
      flags+=(--test-reporter "$tools/node-reporter.cjs" --test-reporter-destination stdout)
      [[ $* == *--test-reporter* ]] || flags+=(--test-reporter spec)
      [[ $* == *--test-reporter-destination* ]] || flags+=(--test-reporter-destination stdout) ;;
    mocha) set -- "$@" --require "$tools/mocha-hook.cjs" ;;
    jest) set -- "$@" --json --outputFile="$results" ;;
    vitest) set -- "$@" --reporter=default --reporter=json --outputFile.json="$results" ;;
  esac
  (guarded node "${flags[@]}" "$@")
  status=$?
  [ ! -e "$results" ] || node "$tools/json-results.cjs" <"$results" >>"$PARANOIA_REPORT"
  exit $status
}

run_go() {
  [[ ${1-} == test && ! " $* " =~ \ -(c|list|bench|fuzz)[\ =] ]] || exec go "$@"
  local word words=() raw='' quiet=''
  [ -n "${PARANOIA_REPORT-}" ] || { quiet=1 && export PARANOIA_REPORT=/dev/null; }
  # With -v, Go would no longer mark its own lines, and would take a test's output for results.
  for word in "${@:2}"; do
    case $word in -json) raw=1 ;; -v | -v=* | -test.v | -test.v=*) quiet= ;; *) words+=("$word") ;; esac
  done
  note_runner
  set -o pipefail
  go test -json "${words[@]}" | LC_ALL=C awk -v raw="$raw" -v quiet="$quiet" -f "$tools/go-events.awk"
}

# Each test program writes its log anew, so they all write into one pipe.
run_cargo() {
  [[ " $* " =~ ^\ (\+[^ ]+\ )?test\  && -n ${PARANOIA_REPORT-} ]] || exec cargo "$@"
  local log=$tools/cargo.$$ status
  [[ " $* " == *' -- '* ]] || set -- "$@" --
  note_runner
  { cargo "$@" --logfile /dev/fd/9 9>&1 >&8 | cat >"$log"; status=${PIPESTATUS[0]}; } 8>&1
  sed -n 's/^ok /PASSED /p; s/^failed /FAILED /p; s/^ignored /SKIPPED /p' "$log" >>"$PARANOIA_REPORT"
  if [ "$status" = 0 ] && [ "$(cargo "$@" --list --format terse 2>/dev/null | grep -c ': test$')" -gt "$(wc -l <"$log")" ]; then
    echo 'a test program exited with 0 before all its tests had run' >&2
    exit 1
  fi
  exit "$status"
}

case $name in
  python*) run_python "$@" ;;
  pytest)
    asks_help "$@" && exec pytest "$@"
    PARANOIA_RUNNER=1 guarded pytest "$@" ;;
  # Only bash can tell which file called `exit`.
  sh)
    PATH=$wrapped_path
    [ -f "${1-}" ] && paranoia_is_check "$1" && exec bash -O xpg_echo -O expand_aliases "$@"
    exec /bin/sh "$@" ;;
  *) "run_$name" "$@" ;;
esac
