#!/usr/bin/env bash
# shellcheck disable=SC2154 source-path=SCRIPTDIR
# Harbor's health check, which runs once before the agent: it starts the pair's services, and notes
# what is there already.
# shellcheck source=container.sh
. /var/lib/workspace/container.sh
[ ! -e "$state/tree" ] || exit 0

if [ -e "$state/services.sh" ]; then
  install -m 644 "$state/services.sh" /staging/start.sh
  # What it starts writes to a file, since a pipe would close under it.
  as_agent timeout --foreground "$script_seconds" bash /staging/start.sh </dev/null >"$state/services.log" 2>&1 ||
    { cat "$state/services.log"; exit 1; }
  rm /staging/start.sh
fi
agent_pids >"$state/services"
cp .git/refs/heads/main "$state/first-commit"
bash "$state/keep-git.sh" "$state/given"
tar -cPf "$state/home.tar" --format=posix "$home"

git init -q --bare --template= "$state/git"
mkdir "$state/git/info"
echo '* -text -filter -ident !diff !working-tree-encoding' >"$state/git/info/attributes"
tree=$(snapshot)
echo "$tree" >"$state/tree"
